"""Argument handling that the encoder and language model functions share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wahei.io.text_files import FilePath
from wahei.lm.settings import ModelSettings
from wahei.utils.settings import parse_settings

_CHECKPOINT_DIRECTORY_NAME = ".wahei-checkpoints"


def split_settings[Parsed: ModelSettings](
    settings_type: type[Parsed], model: FilePath, settings: dict[str, Any]
) -> tuple[Parsed, dict[str, Any]]:
    """Return the `settings_type` for loading `model`, and the items of `settings` that are not its fields."""
    fields = {name: value for name, value in settings.items() if name in settings_type.__struct_fields__}
    remainder = {name: value for name, value in settings.items() if name not in fields}
    return parse_settings(settings_type, fields | {"model": str(model)}), remainder


@contextmanager
def open_checkpoint_directory(output: FilePath | None) -> Iterator[Path]:
    """Yield a directory for training checkpoints: next to `output`, or temporary if `output` is None."""
    if output is None:
        with TemporaryDirectory() as temp_directory:
            yield Path(temp_directory)
        return
    directory = Path(output).resolve().parent / _CHECKPOINT_DIRECTORY_NAME
    try:
        yield directory
    finally:
        with suppress(OSError):  # not empty: it contains the checkpoints of an unfinished run
            directory.rmdir()
