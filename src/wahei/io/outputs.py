"""Overwrite protection for the outputs of every command.

Wahei replaces only its own unedited outputs, unless `force` is set, and never an input. Call `check_output`
before the computation, and pass its result to `write_output`, which checks again.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from wahei.io.atomic import check_file_destination, copy_permissions, open_staging_directory
from wahei.io.output_records import SYSTEM_FILES, compute_checksum, is_recorded, record_output
from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError


class OverwriteError(WaheiError):
    """The output exists, and only `force` replaces it."""


@dataclass(frozen=True)
class Output:
    """A destination that passed `check_output`."""

    path: Path
    kind: str
    force: bool = False
    is_directory: bool = False
    recognize: Callable[[Path], bool] | None = None


def check_output(
    path: FilePath,
    kind: str,
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
    is_directory: bool = False,
    recognize: Callable[[Path], bool] | None = None,
) -> Output:
    """Return `path` as an `Output`, or raise a `WaheiError` if writing it could overwrite user data.

    An earlier output is replaced only by one of the same `kind`, a noun such as "report". Items of `inputs`
    that are not paths are ignored. `recognize` accepts, by its content, an output that has no record. `force`
    allows replacing unrecognized content. `is_directory` states whether the output is a directory.
    """
    output = Output(Path(path), kind, force, is_directory, recognize)
    check_not_input(path, inputs)
    check_replaceable(output)
    return output


def check_not_input(path: FilePath, inputs: Iterable[object]) -> None:
    """Raise a `WaheiError` if `path` is one of `inputs`, or a directory that contains one."""
    if not Path(path).exists():
        return
    for input_path in inputs:
        if isinstance(input_path, str | os.PathLike) and os.path.exists(input_path):  # noqa: PTH110
            resolved = Path(input_path).resolve()
            if any(candidate.samefile(path) for candidate in (resolved, *resolved.parents)):
                relation = (
                    "is also an input" if resolved.samefile(path) else f"contains the input {input_path}"
                )
                raise WaheiError(f"refusing to overwrite {path}: it {relation}. Choose another output.")


def check_distinct(outputs: Iterable[Output]) -> None:
    """Raise a `WaheiError` if two of one command's `outputs` are the same file."""
    for first, second in combinations(outputs, 2):
        if first.path.resolve() == second.path.resolve():
            raise WaheiError(f"output paths must be distinct, but {first.path} is given for two outputs")


def check_replaceable(output: Output) -> None:
    """Raise a `WaheiError` unless `output.path` is absent, empty or an unedited output, or `force` is set."""
    path = output.path
    if not output.is_directory:
        check_file_destination(path)
    elif path.exists() and not path.is_dir():
        raise WaheiError(f"cannot write {path}: it is a file, and the {output.kind} is a directory")
    if output.force or not has_content(path):
        return
    try:
        if is_recorded(path, output.kind) or (output.recognize and output.recognize(path)):
            return
    except OSError as error:
        raise WaheiError(f"refusing to overwrite {path}: cannot read it: {error.strerror}") from error
    raise create_overwrite_error(path, f"it is not an unedited {output.kind} that Wahei wrote")


def create_overwrite_error(path: FilePath, reason: str) -> OverwriteError:
    """Return the error that refuses to overwrite `path` for `reason` unless `force` is set."""
    return OverwriteError(f"refusing to overwrite {path}: {reason}. Choose another output, or set `force`.")


def recognize_by_rewriting(write: Callable[[Path], object], prefix: str) -> Callable[[Path], bool]:
    """Return a `recognize` function that accepts a file with exactly the bytes that `write` produces.

    This covers the outputs of release 0.2.0 and of other machines. A file that does not start with `prefix`
    is rejected without calling `write`.
    """

    @cache
    def compute_expected_checksum(name: str) -> str:
        with TemporaryDirectory() as directory:
            write(Path(directory, name))
            return compute_checksum(Path(directory, name))

    def is_identical(path: Path) -> bool:
        with path.open("rb") as stream:
            has_prefix = stream.read(len(prefix.encode())) == prefix.encode()
        return has_prefix and compute_checksum(path) == compute_expected_checksum(path.name)

    return is_identical


def has_content(path: Path) -> bool:
    """Return whether `path` is a non-empty file or directory."""
    if path.is_dir():
        return any(child.name not in SYSTEM_FILES for child in path.iterdir())
    return path.exists() and path.stat().st_size > 0


@contextmanager
def write_output(output: Output) -> Iterator[Path]:
    """Yield a temporary path with the file name of `output`, which it replaces if the block succeeds."""
    with write_outputs([output]) as (temp_path,):
        yield temp_path


@contextmanager
def write_outputs(outputs: Sequence[Output]) -> Iterator[list[Path]]:
    """Yield a temporary path for each of `outputs`, which they replace if the block succeeds.

    If the process is killed, some outputs may be absent until the next run, but old and new files are never
    mixed.
    """
    check_distinct(outputs)
    destinations = [output.path.resolve() for output in outputs]
    with ExitStack() as stack:
        # A fixed lock order prevents deadlock between two runs.
        directories = {
            path: stack.enter_context(open_staging_directory(path)) for path in sorted(destinations)
        }
        temp_paths = [
            directories[path] / output.path.name for output, path in zip(outputs, destinations, strict=True)
        ]
        yield temp_paths
        for output in outputs:
            check_replaceable(output)
        for output, temp_path in zip(outputs, temp_paths, strict=True):
            record_output(temp_path, output.kind)
            copy_permissions(output.path, temp_path)
        for path in destinations[1:]:
            path.unlink(missing_ok=True)
        for path, temp_path in zip(destinations, temp_paths, strict=True):
            temp_path.replace(path)


@contextmanager
def write_output_directory(output: Output, managed_names: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty temporary directory, which replaces `output` if the block succeeds.

    With `output.force`, unrelated files are preserved: only the files named in the temporary directory or in
    `managed_names` are replaced.
    """
    destination = output.path.resolve()
    with open_staging_directory(destination) as directory:
        temp_directory = directory / "new"
        temp_directory.mkdir()
        yield temp_directory
        check_replaceable(output)
        record_output(temp_directory, output.kind)
        names = {child.name for child in temp_directory.iterdir()}.union(managed_names)
        if (
            output.force
            and _has_unmanaged_files(destination, names)
            and not is_recorded(destination, output.kind)
        ):
            _replace_children(destination, temp_directory, names)
            return
        copy_permissions(destination, temp_directory)
        if destination.exists():
            destination.rename(directory / "old")
        temp_directory.rename(destination)


def _has_unmanaged_files(directory: Path, names: set[str]) -> bool:
    return any(child.name not in names | SYSTEM_FILES for child in directory.glob("*"))


def _replace_children(destination: Path, temp_directory: Path, names: Iterable[str]) -> None:
    for name in names:
        (destination / name).unlink(missing_ok=True)
    for child in sorted(temp_directory.iterdir()):
        child.replace(destination / child.name)
