"""`wahei init`: creation and upgrade of a user's DVC project."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from wahei.api.arguments import Language, resolve_text_settings
from wahei.api.project_template import read_yaml, write_template, write_yaml
from wahei.api.project_upgrade import upgrade_project
from wahei.io.atomic import STAGING_PREFIX, open_staging_directory
from wahei.io.output_records import SYSTEM_FILES, record_output
from wahei.io.outputs import check_output
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.utils.errors import WaheiError

OWN_PAIR = "own"
_OUTPUT_KIND = "project file"


def init(
    directory: FilePath,
    source_text: FilePath | None = None,
    target_text: FilePath | None = None,
    *,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    dictionary: FilePath | None = None,
    parallel: bool = False,
    encoding: str = DEFAULT_ENCODING,
    force: bool = False,
    upgrade: bool = False,
) -> None:
    """Create a DVC project in `directory`, which must be new or empty.

    `source_text`, `target_text` and `dictionary`, in `encoding`, are copied into it and become the selected
    pair, with the languages `source_lang` and `target_lang`. `parallel` means that the texts are paired by
    line. `force` allows a non-empty `directory`, and overwrites files with conflicting names. `upgrade`
    instead converts the existing project of release 0.2.0 in `directory`.
    """
    pair_arguments = (source_text, target_text, source_lang, target_lang, dictionary)
    if upgrade:
        if any(pair_arguments) or parallel or force:
            raise WaheiError("`upgrade` takes only the project's directory")
        upgrade_project(Path(directory))
        return
    if (any(pair_arguments) or parallel) and not all(pair_arguments):
        raise WaheiError("a pair needs two texts, `source_lang`, `target_lang` and `dictionary`")
    if not shutil.which("git"):
        raise WaheiError("DVC needs git, which is not on the PATH. Install it from https://git-scm.com")
    with _write_project(Path(directory), (source_text, target_text, dictionary), force) as staging_directory:
        write_template(staging_directory)
        if source_text and target_text and dictionary:
            input_directory = staging_directory / "inputs" / OWN_PAIR
            pair = {
                "source": msgspec.to_builtins(resolve_text_settings(source_lang)),
                "target": msgspec.to_builtins(resolve_text_settings(target_lang)),
                "texts": [
                    {
                        "source": _copy_input(source_text, input_directory, "source"),
                        "target": _copy_input(target_text, input_directory, "target"),
                        "parallel": parallel,
                    }
                ],
                "dictionary": _copy_input(dictionary, input_directory, "dictionary"),
                "encoding": encoding,
            }
            _select_pair(staging_directory / "params.yaml", pair)
    _initialize_git(Path(directory))


@contextmanager
def _write_project(directory: Path, inputs: Sequence[object], force: bool) -> Iterator[Path]:
    """Yield a staging directory whose files are moved into `directory`, which may be the working directory.

    Each file is recorded before its move, so a rerun can complete an interrupted initialization.
    """
    if directory.is_file():
        raise WaheiError(f"cannot write {directory}: it is a file, and a project is a directory")
    _check_project_files(directory, force)
    with open_staging_directory(directory.resolve(), inside=True) as staging_directory:
        yield staging_directory
        _check_project_files(directory, force)
        moves = {
            path: directory / path.relative_to(staging_directory) for path in _list_files(staging_directory)
        }
        for path, destination in moves.items():
            check_output(destination, _OUTPUT_KIND, inputs=inputs, force=force)
            record_output(path, _OUTPUT_KIND)
        for path, destination in moves.items():
            destination.parent.mkdir(parents=True, exist_ok=True)
            path.replace(destination)


def _check_project_files(directory: Path, force: bool) -> None:
    """Raise a `WaheiError` if `directory` has a file that `init` did not write, unless `force` is set."""
    for path in () if force else _list_files(directory):
        check_output(path, _OUTPUT_KIND)


def _list_files(directory: Path) -> Iterator[Path]:
    for parent, directory_names, file_names in directory.walk():
        directory_names[:] = sorted(filter(_is_project_content, directory_names))
        yield from (parent / name for name in sorted(filter(_is_project_content, file_names)))


def _is_project_content(name: str) -> bool:
    return name != ".git" and name not in SYSTEM_FILES and not name.startswith(STAGING_PREFIX)


def _copy_input(input_path: FilePath, input_directory: Path, role: str) -> str:
    """Copy `input_path` into `input_directory`, and return its relative path there.

    Each `role` has its own subdirectory: two inputs may have the same name, and the name selects the format.
    """
    path = Path(input_path).absolute()
    if input_directory.is_relative_to(path.resolve()):
        raise WaheiError(f"the project cannot be inside its {role} directory {input_path}")
    (input_directory / role).mkdir(parents=True)
    try:
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, input_directory / role / path.name)
    except OSError as error:
        raise WaheiError(f"cannot copy {input_path}: {error.strerror or error}") from error
    return f"{role}/{path.name}"


def _select_pair(params_path: Path, pair: dict[str, Any]) -> None:
    """Add `pair` to `pairs` in `params_path` under the name `OWN_PAIR`, and select it."""
    params = read_yaml(params_path)
    params["pair"] = OWN_PAIR
    params["pairs"].insert(0, OWN_PAIR, pair)
    write_yaml(params, params_path)


def _initialize_git(directory: Path) -> None:
    result = subprocess.run(["git", "init"], cwd=directory, capture_output=True, text=True, check=False)
    if result.returncode:
        raise WaheiError(f"git init failed: {result.stderr.strip()}")
