"""Checksums of the outputs that Wahei wrote, by which it recognizes them later.

A record is keyed by content, not by path, so it stays valid when an output is moved or copied, and nothing
is written next to the output. It is stored in the user's state directory, and as an extended attribute of the
output, which outlives a container's home directory.
"""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

SYSTEM_FILES = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})

_ATTRIBUTE = "user.wahei.record"


def compute_checksum(path: Path, excluded_names: Collection[str] = ()) -> str:
    """Return the SHA-256 of the file `path`, or of its names and contents if it is a directory.

    A directory's children with `excluded_names` are skipped.
    """
    if path.is_file():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    digest = hashlib.sha256(b"directory")
    for child in sorted(path.iterdir(), key=lambda entry: entry.name) if path.is_dir() else ():
        if child.name not in SYSTEM_FILES and child.name not in excluded_names:
            checksum = "link" if child.is_symlink() and child.is_dir() else compute_checksum(child)
            digest.update(os.fsencode(f"{child.name}\0{checksum}\0"))
    return digest.hexdigest()


def record_output(path: Path, kind: str) -> None:
    """Record that Wahei wrote the current content of `path` as an output of `kind`."""
    key = _compute_key(path, kind)
    # Without a record, the next run requires `force`. The output is valid, so errors are ignored.
    with suppress(OSError, RuntimeError):
        directory = _get_record_directory()
        directory.mkdir(0o700, parents=True, exist_ok=True)
        (directory / key).touch()
    with suppress(OSError, AttributeError):  # only Linux has `os.setxattr`
        os.setxattr(path, _ATTRIBUTE, key.encode())


def is_recorded(path: Path, kind: str) -> bool:
    """Return whether `record_output` was called for the current content of `path` and `kind`."""
    key = _compute_key(path, kind)
    with suppress(OSError, AttributeError):
        if os.getxattr(path, _ATTRIBUTE) == key.encode():
            return True
    with suppress(OSError, RuntimeError):
        return (_get_record_directory() / key).exists()
    return False


def _compute_key(path: Path, kind: str) -> str:
    return hashlib.sha256(f"{kind}\0{compute_checksum(path)}".encode()).hexdigest()


def _get_record_directory() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "wahei", "outputs")
