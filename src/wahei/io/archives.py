"""The files in a directory or an archive. A member's name is never used to write a file."""

import lzma
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import Any

from wahei.utils.errors import WaheiError

FilePath = str | os.PathLike[str]

# zipfile raises NotImplementedError for a corrupt header.
ARCHIVE_ERRORS = (
    EOFError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,
)

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")
_MAX_UNCOPIED_MEMBERS = 8


@dataclass(frozen=True)
class Member:
    """A file in an open archive, usable as a `FilePath`."""

    path: Path
    open: Callable[[], Any]

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


def find_archive(path: FilePath) -> Path | None:
    """Return the archive that is `path` or one of its parents (`corpus.zip/news/1.txt`), or None."""
    candidates = (Path(path), *Path(path).parents)
    return next(
        (file for file in candidates if file.name.lower().endswith(_ARCHIVE_SUFFIXES) and file.is_file()),
        None,
    )


@contextmanager
def open_files(path: FilePath) -> Iterator[list[FilePath]]:
    """Yield the file at `path`, or the non-hidden files of the directory or archive at `path`."""
    archive = None if isinstance(path, Member) else find_archive(path)
    if archive:
        with _open_archive(archive) as members:
            selected = [member for member in members if member.path.is_relative_to(path)]
            if not selected and members:
                raise WaheiError(f"cannot find {path}. The archive contains, for example, {members[0]}")
            yield [member for member in selected if _is_visible(member.path.relative_to(path))]
    elif Path(path).is_dir():
        descendants = sorted(Path(path).rglob("*"))
        yield [file for file in descendants if file.is_file() and _is_visible(file.relative_to(path))]
    else:
        yield [path]


@contextmanager
def open_single_file(path: FilePath) -> Iterator[FilePath]:
    """Yield `path`, or the single archive member that it selects."""
    if isinstance(path, Member) or not find_archive(path):
        yield path
        return
    with open_files(path) as files:
        if len(files) != 1:
            example = f" Name one, as in {files[0]}" if files else ""
            raise WaheiError(f"expected one file, but {path} contains {len(files)} files.{example}")
        yield files[0]


@contextmanager
def open_sorted_by_name(files: list[FilePath]) -> Iterator[list[FilePath]]:
    """Yield `files` sorted by path.

    More than `_MAX_UNCOPIED_MEMBERS` unsorted archive members are copied to a temporary file, because seeking
    backward in a tar archive is slow.
    """
    ordered = sorted(files, key=Path)
    members = [file for file in files if isinstance(file, Member)]
    if len(members) <= _MAX_UNCOPIED_MEMBERS or ordered == files:
        yield ordered
        return
    with ExitStack() as stack:
        try:
            copies = stack.enter_context(zipfile.ZipFile(stack.enter_context(TemporaryFile()), "w"))
            for index, member in enumerate(members):
                with member.open() as stream, copies.open(str(index), "w", force_zip64=True) as copy:
                    shutil.copyfileobj(stream, copy)
        except (OSError, *ARCHIVE_ERRORS) as error:
            raise WaheiError(
                f"cannot copy {len(members)} archive members, such as {members[0]}, to a temporary file: "
                f"{error}"
            ) from error
        copied = (Member(file.path, partial(copies.open, str(index))) for index, file in enumerate(members))
        yield sorted(copied, key=Path)


def _is_visible(path: Path) -> bool:
    return not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


@contextmanager
def _open_archive(path: Path) -> Iterator[list[Member]]:
    """Yield the regular files of the archive `path`, without links. Tar members keep their stored order."""
    archive: zipfile.ZipFile | tarfile.TarFile
    try:
        if path.suffix.lower() == ".zip":
            archive = zipfile.ZipFile(path)
            members = list_zip_members(archive, path)
        else:
            archive = tarfile.open(path)  # noqa: SIM115
            members = [
                _create_member(path, info.name, partial(_open_tar_member, archive, info))
                for info in archive
                if info.isfile()
            ]
    except (OSError, ValueError, *ARCHIVE_ERRORS) as error:
        raise WaheiError(f"{path} is cut off or damaged: {' '.join(str(error).split())}") from error
    with archive:
        yield members


def list_zip_members(archive: zipfile.ZipFile, path: FilePath) -> list[Member]:
    """Return the files of `archive`, sorted by name, with `path` as the prefix of their paths."""
    names = sorted((name for name in archive.namelist() if not name.endswith("/")), key=PurePosixPath)
    return [_create_member(path, name, partial(_open_zip_member, archive, name, path)) for name in names]


def _create_member(archive: FilePath, name: str, open_: Callable[[], Any]) -> Member:
    return Member(Path(archive, name.replace("\\", "/").lstrip("/")), open_)


def _open_zip_member(archive: zipfile.ZipFile, name: str, path: FilePath) -> Any:
    try:
        return archive.open(name)
    except (RuntimeError, ValueError) as error:  # a password, or an unknown compression
        raise WaheiError(f"cannot read {path}: {error}") from error


def _open_tar_member(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    stream: Any = archive.extractfile(member)
    stream.raw.name = member.name  # with the archive's name, xopen would decompress it again
    return stream
