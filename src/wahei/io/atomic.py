"""Atomic writes: an output is written to a staging directory and then renamed to its destination."""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

STAGING_PREFIX = ".wahei-"

# I/O errors that are not raised as OSError: by safetensors and tokenizers (first), and by lxml (second).
_FOREIGN_OS_ERROR = re.compile(r"\(os error \d+\)|^IO_[A-Z]+$")


def check_file_destination(path: FilePath) -> None:
    """Raise a `WaheiError` if `path` exists and is not a regular file."""
    if Path(path).exists() and not Path(path).is_file():
        raise WaheiError(
            f"cannot write {path}: it is {'a directory' if Path(path).is_dir() else 'not a regular file'}"
        )


@contextmanager
def replace_file_atomically(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the file name of `path`, which replaces `path` if the block succeeds."""
    check_file_destination(path)
    destination = Path(path).resolve()
    with open_staging_directory(destination) as staging_directory:
        temp_path = staging_directory / destination.name
        yield temp_path
        copy_permissions(destination, temp_path)
        temp_path.replace(destination)


@contextmanager
def replace_directory_atomically(path: FilePath) -> Iterator[Path]:
    """Yield an empty temporary directory, which replaces `path` if the block succeeds."""
    destination = Path(path).resolve()
    with open_staging_directory(destination) as staging_directory:
        temp_directory = staging_directory / "new"
        temp_directory.mkdir()
        yield temp_directory
        copy_permissions(destination, temp_directory)
        if destination.exists():
            destination.rename(staging_directory / "old")
        temp_directory.rename(destination)


@contextmanager
def open_staging_directory(destination: Path, inside: bool = False) -> Iterator[Path]:
    """Yield an empty hidden directory next to `destination`, or in it if `inside` is set.

    A lock serializes the writers of `destination`, and the files of a killed writer are removed.
    """
    parent_directory = destination if inside else destination.parent
    staging_directory = (
        parent_directory / f"{STAGING_PREFIX}{zlib.crc32(os.fsencode(destination.name)):08x}.partial"
    )
    try:
        parent_directory.mkdir(parents=True, exist_ok=True)
        with acquire_lock(staging_directory.with_suffix(".lock"), destination):
            _remove_staging_directory(staging_directory, destination)
            try:
                staging_directory.mkdir(0o700)
                yield staging_directory
            finally:
                _remove_staging_directory(staging_directory, destination)
    except OSError as error:
        raise WaheiError(f"cannot write {destination}: {error.strerror or error}") from error
    except Exception as error:
        if isinstance(error, WaheiError) or not _FOREIGN_OS_ERROR.search(str(error)):
            raise
        raise WaheiError(f"cannot write {destination}: {error}. Is the disk full?") from error


@contextmanager
def acquire_lock(path: Path, destination: Path) -> Iterator[None]:
    """Hold the lock file `path` in this context, blocking while another process writes `destination`."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info(f"Waiting for another run that is writing {destination}.")
        lock.acquire()
    try:
        yield
    finally:
        # A blocked FileLock detects that its file was unlinked. On Windows, `release` removes the file.
        with suppress(OSError):
            path.unlink()
        lock.release()


def _remove_staging_directory(staging_directory: Path, destination: Path) -> None:
    if (
        (staging_directory / "old").exists()
        and (staging_directory / "new").exists()
        and not destination.exists()
    ):
        (staging_directory / "old").rename(destination)  # roll back an interrupted replacement
    if staging_directory.exists():
        shutil.rmtree(staging_directory)


def copy_permissions(destination: Path, temp_path: Path) -> None:
    """Copy the permission bits of `destination` to `temp_path`. Errors are ignored."""
    with suppress(OSError):  # `destination` is absent, or the file system has no permissions
        shutil.copymode(destination, temp_path)


def write_array(path: Path, array: Any) -> None:
    """Write `array` to the .npy file `path`. This is not atomic: `path` should be in a staging directory."""
    import numpy as np

    # With a file object, NumPy writes through C stdio and misses a full disk at the final flush.
    with path.open("wb") as stream:
        np.save(SimpleNamespace(write=stream.write), array, allow_pickle=False)


def write_lines(path: FilePath, lines: Iterable[str]) -> None:
    """Replace `path` atomically with `lines`, in UTF-8 with LF terminators."""
    with (
        replace_file_atomically(path) as temp_path,
        temp_path.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        stream.writelines(f"{line}\n" for line in lines)


def read_written_lines(path: Path) -> list[str]:
    """Return the lines that `write_lines` wrote to `path`, even if git converted LF to CRLF."""
    return path.read_bytes().decode().replace("\r\n", "\n").split("\n")[:-1]


def write_json(path: FilePath, value: Any) -> None:
    """Replace `path` atomically with `value` as indented JSON."""
    write_lines(path, [json.dumps(value, indent=2, ensure_ascii=False)])
