"""The file of a trained aligner: a NumPy .npz archive with a JSON manifest, and no pickle."""

import zipfile
import zlib
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from wahei.io.text_files import FilePath
from wahei.text.settings import TextSettings
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.word_alignment.model import AlignmentModel, SideModel
from wahei.word_alignment.parameters import JUMP_CLASS_COUNT, MAX_LEARNED_JUMP, WORD_CLASS_COUNT, TermProfiles
from wahei.word_alignment.terms import VIEW_COUNT

FORMAT_VERSION = 1
_MANIFEST_NAME = "manifest.json"
_SIDE_NAMES = ("source", "target")


class _Header(msgspec.Struct):
    format: Literal["wahei-word-aligner"]
    version: int


class _Side(msgspec.Struct):
    settings: TextSettings
    terms: tuple[list[str], list[str]]


class _Manifest(_Header):
    source: _Side
    target: _Side


def write_aligner(model: AlignmentModel, path: Path) -> None:
    """Write `model` to the file `path`. The bytes depend only on the model."""
    sides = model.source, model.target
    arrays: dict[str, Any] = {"table": model.table, "class_ratios": model.class_ratios, "jumps": model.jumps}
    for name, side in zip(_SIDE_NAMES, sides, strict=True):
        arrays[f"{name}_profiles"] = np.array(side.profiles)
        arrays[f"{name}_counts"] = np.array([side.occurrences, side.link_totals])
    descriptions = (_Side(side.settings, (side.terms[0], side.terms[1])) for side in sides)
    manifest = _Manifest("wahei-word-aligner", FORMAT_VERSION, *descriptions)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_MANIFEST_NAME, "w") as stream:
            stream.write(msgspec.json.encode(manifest))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.save(stream, array, allow_pickle=False)


def read_aligner(path: FilePath) -> AlignmentModel:
    """Return the aligner that `write_aligner` wrote to `path`."""
    try:
        with zipfile.ZipFile(path) as archive:
            text = archive.read(_MANIFEST_NAME)
            if (version := msgspec.json.decode(text, type=_Header).version) != FORMAT_VERSION:
                raise WaheiError(
                    f"{path} is a word aligner of format version {version}, and this release reads version "
                    f"{FORMAT_VERSION}. Upgrade Wahei, or train the aligner again."
                )
            return _read_model(archive, msgspec.json.decode(text, type=_Manifest))
    except OSError as error:
        raise WaheiError(f"cannot read {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise WaheiError(f"{path} is not a saved word aligner, or it is damaged: {error}") from error


def _read_model(archive: zipfile.ZipFile, manifest: _Manifest) -> AlignmentModel:
    sides = []
    for name, side in zip(_SIDE_NAMES, (manifest.source, manifest.target), strict=True):
        size = max(map(len, side.terms)) + 1
        profiles = _read_array(archive, f"{name}_profiles", len(TermProfiles._fields), size)
        counts = _read_array(archive, f"{name}_counts", 2, VIEW_COUNT, size)
        sides.append(SideModel(side.settings, side.terms, TermProfiles(*profiles), *counts))
    return AlignmentModel(
        sides[0],
        sides[1],
        _read_array(archive, "table", VIEW_COUNT, None, 4),
        _read_array(archive, "class_ratios", WORD_CLASS_COUNT, WORD_CLASS_COUNT),
        _read_array(archive, "jumps", 2, JUMP_CLASS_COUNT, 2 * MAX_LEARNED_JUMP + 1),
    )


def _read_array(archive: zipfile.ZipFile, name: str, *shape: int | None) -> Floats:
    """Return the array `name` of `archive`, or raise `ValueError` unless it is finite float32 of `shape`.

    None in `shape` matches a bucket count: a power of two plus 1. The kernels do not check bounds.
    """
    with archive.open(f"{name}.npy") as stream:
        array = np.lib.format.read_array(stream, allow_pickle=False)
    is_valid = array.ndim == len(shape) and all(
        (actual - 1).bit_count() == 1 and actual > 1 if expected is None else actual == expected
        for actual, expected in zip(array.shape, shape, strict=True)
    )
    if array.dtype != np.float32 or not is_valid or not np.isfinite(array).all():
        raise ValueError(
            f"{name}.npy must be finite float32 of shape {str(shape).replace('None', '2**n + 1')}, "
            f"got {array.dtype} of shape {array.shape}"
        )
    return np.ascontiguousarray(array)
