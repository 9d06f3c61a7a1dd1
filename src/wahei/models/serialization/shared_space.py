"""Serialization of a shared space in a model directory."""

from pathlib import Path

import msgspec
import numpy as np

from wahei.io.atomic import write_array
from wahei.models.serialization.arrays import read_array
from wahei.models.shared_space import SharedSpace, SpaceSide
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats
from wahei.vectors.normalization import NormalizationStep, Normalizer
from wahei.vectors.transform import VectorTransform
from wahei.vectors.vectors import Vectors

SIDE_FILES = ("vectors.npy", "hubness-floor.npy", "matrix.npy", "means-before.npy", "means-after.npy")


class MapEntry(msgspec.Struct):
    """The normalization steps around a side's linear map."""

    before: tuple[NormalizationStep, ...]
    after: tuple[NormalizationStep, ...]


def write_side(directory: Path, name: str, side: SpaceSide) -> MapEntry | None:
    """Write the arrays of `side` to `directory` under the prefix `name`, and return the manifest entry of its
    map.
    """
    arrays = {"vectors": side.vectors.matrix, "hubness-floor": side.hubness.lower_bound}
    if side.map:
        arrays |= {
            "matrix": side.map.matrix,
            "means-before": side.map.before.means,
            "means-after": side.map.after.means,
        }
    for part, array in arrays.items():
        write_array(directory / f"{name}-{part}.npy", array)
    return MapEntry(side.map.before.steps, side.map.after.steps) if side.map else None


def read_space(directory: Path, words: list[Vocabulary], maps: list[MapEntry | None]) -> SharedSpace:
    """Return the space in `directory`. `words` and `maps` have an item for each side."""
    source, source_map, source_lower_bound = _read_side(directory, "source", words[0], maps[0])
    target, target_map, target_lower_bound = _read_side(directory, "target", words[1], maps[1])
    if source.dimensions != target.dimensions:
        raise ValueError(
            "source-vectors.npy and target-vectors.npy must have equal dimensions, "
            f"got {source.dimensions} and {target.dimensions}"
        )
    return SharedSpace(
        SpaceSide.from_vectors(source, target, source_map, source_lower_bound),
        SpaceSide.from_vectors(target, source, target_map, target_lower_bound),
    )


def _read_side(
    directory: Path, name: str, words: Vocabulary, entry: MapEntry | None
) -> tuple[Vectors, VectorTransform | None, Floats]:
    def read_part(part: str, *shape: int | None) -> Floats:
        return read_array(directory / f"{name}-{part}.npy", np.float32, *shape)

    def read_normalizer(stage: str, steps: tuple[NormalizationStep, ...], dimensions: int) -> Normalizer:
        return Normalizer(steps, read_part(f"means-{stage}", steps.count("centre"), dimensions))

    vectors = Vectors(words, read_part("vectors", len(words), None))
    side_map = None
    if entry:
        matrix = read_part("matrix", None, vectors.dimensions)
        before = read_normalizer("before", entry.before, len(matrix))
        side_map = VectorTransform(before, matrix, read_normalizer("after", entry.after, vectors.dimensions))
    return vectors, side_map, read_part("hubness-floor", len(words))
