"""A model as a directory of JSON, arrays and plain text. The layout is in docs/formats.md."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from wahei.io.atomic import write_json
from wahei.io.output_records import SYSTEM_FILES, compute_checksum
from wahei.io.outputs import Output, check_output, create_overwrite_error, write_output_directory
from wahei.io.text_files import FilePath
from wahei.models.induced_dictionary import InducedDictionary
from wahei.models.serialization import induced_dictionary, shared_space
from wahei.models.serialization.arrays import SIDES, read_pairs, read_words, write_pairs, write_words
from wahei.models.shared_space import SharedSpace
from wahei.text.settings import StoredTextSettings
from wahei.utils.errors import WaheiError

StoredModel = SharedSpace | InducedDictionary

# Each kind states the version that last changed it, so that older releases open what they can.
_VERSIONS = {"space": 3, "dictionary": 3}
FORMAT_VERSION = max(_VERSIONS.values())
_FORMAT = "wahei-model"
_MANIFEST = "model.json"
_CHECKSUM = "checksum"
_SEEDS = "seeds.tsv"
_SIDE_FILES = ("words.txt", "variants.tsv", *shared_space.SIDE_FILES, *induced_dictionary.SIDE_FILES)
_MODEL_FILES = {
    _MANIFEST,
    _SEEDS,
    *induced_dictionary.FILES,
    *(f"{side}-{name}" for side in SIDES for name in _SIDE_FILES),
}


class _SideManifest(msgspec.Struct):
    text: StoredTextSettings
    map: shared_space.MapEntry | None


class _Manifest(msgspec.Struct, omit_defaults=True):
    format: str
    version: int
    kind: Literal["space", "dictionary"]
    source: _SideManifest
    target: _SideManifest
    seeds: int
    training: dict[str, Any]
    sizes: induced_dictionary.Sizes | None = None


def get_space(model: StoredModel) -> SharedSpace:
    """Return the shared space of `model`."""
    return model.space


def save_model(model: StoredModel, directory: FilePath, *, force: bool = False) -> None:
    """Write `model` to `directory`. If `force` is set, unrecognized or edited files are overwritten."""
    space = model.space
    with write_output_directory(check_model_output(directory, force=force), _MODEL_FILES) as staging:
        sides = []
        for name, words, side in zip(
            SIDES, (model.source_words, model.target_words), (space.source, space.target), strict=True
        ):
            write_words(staging, name, words)
            settings = StoredTextSettings.from_settings(words.settings)
            sides.append(_SideManifest(settings, shared_space.write_side(staging, name, side)))
        write_pairs(staging / _SEEDS, model.seeds)
        sizes = (
            induced_dictionary.write_induced(staging, model) if isinstance(model, InducedDictionary) else None
        )
        kind: Literal["space", "dictionary"] = "dictionary" if sizes else "space"
        manifest = _Manifest(
            _FORMAT, _VERSIONS[kind], kind, sides[0], sides[1], len(model.seeds), model.training, sizes
        )
        fields = msgspec.to_builtins(manifest)
        write_json(staging / _MANIFEST, fields | {_CHECKSUM: _compute_model_checksum(staging, fields)})


def check_model_output(path: FilePath, *, inputs: Iterable[object] = (), force: bool = False) -> Output:
    """Return the result of `check_output` for the model directory `path`, `inputs` and `force`."""
    return check_output(
        path, "model", inputs=inputs, force=force, is_directory=True, recognize=_is_unedited_model
    )


def _is_unedited_model(directory: Path) -> bool:
    """Return whether `directory` holds a model that matches its manifest's checksum.

    A model of release 0.2.0 has no checksum, and must load instead. Raise `WaheiError` if an unverified model
    directory contains an unknown file.
    """
    fields = _read_manifest_fields(directory)
    if fields.get("format") != _FORMAT:
        return False
    checksum = fields.pop(_CHECKSUM, None)
    if checksum is not None and checksum == _compute_model_checksum(directory, fields):
        return True
    if extra_names := {entry.name for entry in directory.iterdir()} - _MODEL_FILES - SYSTEM_FILES:
        raise create_overwrite_error(directory, f"it contains {min(extra_names)}, which is not a model file")
    if checksum is not None:
        return False
    try:
        load_model(directory)  # which fails if lines were added to a file, or removed
    except WaheiError:
        return False
    return True


def _compute_model_checksum(directory: Path, manifest_fields: dict[str, Any]) -> str:
    contents = json.dumps([compute_checksum(directory, [_MANIFEST]), manifest_fields])
    return hashlib.sha256(contents.encode()).hexdigest()


def check_not_in_model(file: FilePath) -> None:
    """Raise `WaheiError` if `file` is one of the files of a model."""
    path = Path(file).resolve()
    if path.name in _MODEL_FILES and _read_manifest_fields(path.parent).get("format") == _FORMAT:
        raise WaheiError(f"{file} is part of a model. Choose another output.")


def load_model(directory: FilePath) -> StoredModel:
    """Return the model in `directory`. Raise `WaheiError` if it is missing, damaged or of a newer format."""
    path = Path(directory)
    if not (path / _MANIFEST).is_file():
        raise WaheiError(
            f"{directory} is not a model: "
            + (f"it has no {_MANIFEST}" if path.exists() else "no such directory")
        )
    fields = _read_manifest_fields(path)
    if fields and fields.get("format") != _FORMAT:
        raise WaheiError(
            f"{directory} is not a model: `format` in {_MANIFEST} must be {_FORMAT!r}, "
            f"got {fields.get('format')!r}"
        )
    kind = fields.get("kind")
    max_version = _VERSIONS.get(str(kind), FORMAT_VERSION)
    if isinstance(version := fields.get("version"), int) and version > max_version:
        raise WaheiError(
            f"{directory} has format version {version}, and this Wahei reads up to {max_version}. Upgrade it."
        )
    if isinstance(kind, str) and kind not in _VERSIONS:
        raise WaheiError(f"{directory} is of the kind {kind!r}, which this Wahei does not know. Upgrade it.")
    try:
        return _read_model(path)
    except (OSError, ValueError, EOFError, msgspec.MsgspecError) as error:
        raise WaheiError(f"the model {directory} is damaged: {error}") from error


def load_space(directory: FilePath) -> SharedSpace:
    """Return the shared space of the model in `directory`."""
    return load_model(directory).space


def _read_model(directory: Path) -> StoredModel:
    manifest = msgspec.json.decode((directory / _MANIFEST).read_bytes(), type=_Manifest)
    sides = manifest.source, manifest.target
    words = [
        read_words(directory, side, manifest_side.text)
        for side, manifest_side in zip(SIDES, sides, strict=True)
    ]
    model: StoredModel
    if manifest.kind == "space":
        model = shared_space.read_space(directory, words, [side.map for side in sides])
    elif manifest.sizes:
        model = induced_dictionary.read_induced(directory, words, manifest.sizes)
    else:
        raise ValueError(f"{_MANIFEST} lacks `sizes`")
    return replace(model, seeds=read_pairs(directory / _SEEDS, manifest.seeds), training=manifest.training)


def _read_manifest_fields(directory: Path) -> dict[str, Any]:
    """Return the fields of the manifest in `directory`, or an empty dict if it is missing or invalid."""
    try:
        fields = json.loads((directory / _MANIFEST).read_bytes())
    except OSError, ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}
