"""Checkpoint directories, keyed by a job's inputs so that only an identical job resumes from them."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from wahei.io.atomic import STAGING_PREFIX, acquire_lock
from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError


@contextmanager
def open_checkpoint_directory(root: FilePath, *key: Any) -> Iterator[Path]:
    """Yield the locked directory under `root` for `key`. It is removed only if the block succeeds.

    `key` is everything that determines the result: settings, JSON values, NumPy arrays, and `Path`s of files
    or directories. Write checkpoints with `replace_file_atomically`, so that none is incomplete.
    """
    directory = Path(root) / compute_fingerprint(*key)
    with ExitStack() as stack:
        try:
            # The lock is outside `root`, which another process may remove.
            stack.enter_context(
                acquire_lock(Path(root).parent / f"{STAGING_PREFIX}{directory.name}.lock", directory)
            )
            directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WaheiError(f"cannot write {directory}: {error.strerror}") from error
        try:
            yield directory
            shutil.rmtree(directory)
        finally:
            with suppress(OSError):
                directory.rmdir()  # succeeds only if no checkpoint was written


def compute_fingerprint(*key: Any) -> str:
    """Return a 16-digit hexadecimal hash of `key`. A `Path` is hashed by content, not by location."""
    return hashlib.sha256(msgspec.json.encode(key, enc_hook=_encode_by_content, order="sorted")).hexdigest()[
        :16
    ]


def _encode_by_content(value: Any) -> Any:
    if not isinstance(value, Path):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if value.is_dir():
        return {child.name: child for child in value.iterdir()}
    with value.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
