"""An induced dictionary in a model directory."""

from pathlib import Path

import msgspec
import numpy as np

from wahei.io.atomic import write_array
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.induced_dictionary import CandidateTable, ExamplePairs, InducedDictionary
from wahei.models.serialization import entries
from wahei.models.serialization.arrays import SIDES, check_range, read_array, read_pairs, write_pairs
from wahei.models.serialization.shared_space import read_space
from wahei.text.vocabulary import Vocabulary
from wahei.utils.settings import NonNegative

SIDE_FILES = (*(f"{part}.npy" for part in CandidateTable._fields), *entries.SIDE_FILES)
FILES = ("examples.tsv", "examples.npy", "rejected.tsv", "transliterations.tsv")


class Sizes(msgspec.Struct, omit_defaults=True):
    """Row counts, by which a truncated file is detected."""

    vectors: tuple[NonNegative, NonNegative]
    examples: int
    rejected: int
    transliterations: int
    entry_sizes: entries.EntrySizes | None = msgspec.field(default=None, name="entries")


def write_induced(directory: Path, model: InducedDictionary) -> Sizes:
    """Write to `directory` the files that are specific to `model`'s kind, and return their sizes."""
    for side, table in zip(SIDES, (model.forward, model.backward), strict=True):
        for part, array in table._asdict().items():
            write_array(directory / f"{side}-{part}.npy", array)
    write_array(directory / "examples.npy", model.examples.words)
    lists = {
        "examples": model.examples.sentences,
        "rejected": model.rejected,
        "transliterations": model.transliterations,
    }
    for name, pairs in lists.items():
        write_pairs(directory / f"{name}.tsv", pairs)
    return Sizes(
        (len(model.space.source_words), len(model.space.target_words)),
        **{name: len(pairs) for name, pairs in lists.items()},
        entry_sizes=entries.write_entries(directory, model) if isinstance(model, EntryDictionary) else None,
    )


def read_induced(directory: Path, vocabularies: list[Vocabulary], sizes: Sizes) -> InducedDictionary:
    """Return the dictionary in `directory`, without its seeds and its training record.

    `vocabularies` are its source and target words, and `sizes` the expected sizes from the manifest.
    """
    source, target = vocabularies
    example_rows = read_array(directory / "examples.npy", np.int32, None, 3)
    for column, limit in zip(example_rows.T, (len(source), len(target), sizes.examples), strict=True):
        check_range(column, limit, "examples.npy")
    model = InducedDictionary(
        source,
        target,
        _read_candidates(directory, "source", len(source), len(target)),
        _read_candidates(directory, "target", len(target), len(source)),
        ExamplePairs(read_pairs(directory / "examples.tsv", sizes.examples), example_rows),
        read_space(
            directory, [source.truncate(sizes.vectors[0]), target.truncate(sizes.vectors[1])], [None, None]
        ),
        rejected=read_pairs(directory / "rejected.tsv", sizes.rejected),
        transliterations=read_pairs(directory / "transliterations.tsv", sizes.transliterations),
    )
    return entries.read_entries(directory, model, sizes.entry_sizes) if sizes.entry_sizes else model


def _read_candidates(directory: Path, side: str, word_count: int, translation_count: int) -> CandidateTable:
    starts = read_array(directory / f"{side}-starts.npy", np.int64, word_count + 1)
    candidates = read_array(directory / f"{side}-candidates.npy", np.int32, starts[-1])
    check_range(np.diff(starts, prepend=0), translation_count + 1, f"{side}-starts.npy")
    check_range(candidates, translation_count, f"{side}-candidates.npy")
    confidences = read_array(directory / f"{side}-confidence.npy", np.float32, starts[-1])
    return CandidateTable(starts, candidates, confidences)
