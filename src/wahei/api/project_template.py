"""The files of a new project, derived from those of Wahei's own pipeline."""

import shutil
from collections.abc import Callable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter

from wahei.io.atomic import write_lines
from wahei.utils.errors import WaheiError

PIPELINE_FILES = ("dvc.yaml", "studies/dvc.yaml")
VERSION_FILE = "wahei-version.txt"

# pyproject.toml puts the same files into the wheel.
_COPIED_FILES = (
    ".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore", "params.yaml", "stages/plots/curves.json",
    "stages/plots/methods.json", "studies/.gitignore", "studies/curves.json", "studies/params.yaml",
    "studies/plots/.gitkeep",
)  # fmt: skip
_INPUTS_NOTE = "Put your own files for this pair here, and list them in `params.yaml`."
_VERSION_STAGE = f"""\
# The stages run the installed Wahei. Each depends on its version, so an upgrade reruns it.
stages:
  version:
    cmd: wahei --version > {VERSION_FILE}
    always_changed: true
    outs: [{VERSION_FILE}: {{cache: false}}]

"""


class _Representer(RoundTripRepresenter):
    """Writes None as `null` instead of an empty value."""


_Representer.add_representer(
    type(None), lambda representer, _: representer.represent_scalar("tag:yaml.org,2002:null", "null")
)


def write_template(directory: Path) -> None:
    """Write the files of a project for the default pair into `directory`."""
    for name in _COPIED_FILES:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_get_template_directory() / name, directory / name)
    for name in PIPELINE_FILES:
        write_yaml(build_pipeline(name), directory / name)
    # DVC needs each pair's input directory, and git does not track an empty one.
    for pair in read_yaml(directory / "params.yaml")["pairs"]:
        write_lines(directory / "inputs" / pair / "README.md", [_INPUTS_NOTE])


def build_pipeline(name: str) -> Any:
    """Return the pipeline file `name`, with stages that depend on Wahei's version instead of its source."""
    pipeline = read_yaml(_get_template_directory() / name)
    for stage in iterate_stages(pipeline):
        remove_dependencies(stage, lambda path: path.startswith(("src/", "stages/")))
        if VERSION_FILE not in stage["deps"]:  # YAML aliases share one list between stages
            stage["deps"].append(VERSION_FILE)
    if name != "dvc.yaml":
        return pipeline
    extended = _create_yaml().load(_VERSION_STAGE)
    for stage_name, stage in pipeline["stages"].items():
        extended["stages"][stage_name] = stage
        extended["stages"].yaml_set_comment_before_after_key(stage_name, before="\n")
    extended["plots"] = pipeline["plots"]
    return extended


def iterate_stages(pipeline: Any) -> Iterator[Any]:
    """Yield the mapping that holds `cmd` and `deps` for each stage of a parsed `pipeline` file."""
    for stage in pipeline["stages"].values():
        yield stage.get("do", stage)


def remove_dependencies(stage: Any, is_removed: Callable[[str], bool]) -> None:
    """Remove from the `deps` of `stage`, in place, each path for which `is_removed` is true."""
    for path in list(filter(is_removed, stage.get("deps", ()))):
        stage["deps"].remove(path)


def read_yaml(path: Path) -> Any:
    """Return the document in `path`, with the comments, anchors and styles that `write_yaml` preserves."""
    try:
        return _create_yaml().load(path)
    except (OSError, YAMLError) as error:
        raise WaheiError(f"cannot read {path}: {error}") from error


def write_yaml(document: Any, path: Path) -> None:
    """Write `document` to `path` atomically."""
    stream = StringIO()
    _create_yaml().dump(document, stream)
    write_lines(path, [stream.getvalue().removesuffix("\n")])


def _create_yaml() -> YAML:
    yaml = YAML()
    yaml.Representer = _Representer
    yaml.preserve_quotes = True
    yaml.width = 1000  # no line is folded
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _get_template_directory() -> Path:
    package_directory = Path(__file__).parents[1]
    template_directory = package_directory / "template"
    # An editable install uses the repository itself.
    return template_directory if template_directory.exists() else package_directory.parents[1]
