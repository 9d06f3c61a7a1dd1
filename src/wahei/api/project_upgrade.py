"""The upgrade of a project from release 0.2.0, which held its own copy of each stage script."""

import hashlib
from pathlib import Path
from typing import Any

from wahei.api.project_template import (
    PIPELINE_FILES,
    VERSION_FILE,
    build_pipeline,
    iterate_stages,
    read_yaml,
    remove_dependencies,
    write_yaml,
)
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

# SHA-256 prefixes of the files that release 0.2.0 wrote. A file that differs was edited.
_PIPELINE_CHECKSUMS = {"dvc.yaml": "fc68cf974a4ce57f", "studies/dvc.yaml": "dca779c6814807cc"}
_SCRIPT_CHECKSUMS = {
    "stages/align.py": "2840dd3ed93b2f53",
    "stages/centrality.py": "c41e4c5f762066bb",
    "stages/clean.py": "b5db6475b14c677a",
    "stages/common.py": "345e8dac55be1db7",
    "stages/crawl.py": "1544493afda3cbb4",
    "stages/embed.py": "6137aa0f76163eda",
    "stages/encode.py": "4eea0856763560f9",
    "stages/encoder.py": "c4f4b268bbd787f2",
    "stages/evaluate.py": "a31d8022b38f43b7",
    "stages/fetch.py": "726c79072d40666f",
    "stages/fuse.py": "22089fee9cb0ca40",
    "stages/induce.py": "daff413bc4620746",
    "stages/llm_common.py": "5636724f412450fe",
    "stages/llm_evaluate.py": "0823556c32da7253",
    "stages/llm_open.py": "4c52e108c3b4bd36",
    "stages/llm_pretrain.py": "f8887e6568d5f50a",
    "stages/mt_evaluate.py": "b3742f84f333de7b",
    "stages/mt_train.py": "92b50a6951020a80",
    "stages/report.py": "d72837341a7976f8",
    "stages/select_seeds.py": "015085bfe1e7d5af",
    "stages/split.py": "7427ba01020c3b82",
    "stages/study.py": "ec1b62fe9faaabfc",
    "stages/summarise.py": "baa2dcfeb54933ca",
    "stages/tune.py": "77da82f18f965b7f",
}


def upgrade_project(directory: Path) -> None:
    """Make the project in `directory` run the installed stages, and delete its unedited stage scripts.

    An unedited pipeline file is replaced. In an edited one, only the references to those scripts change.
    A repeated call completes an interrupted upgrade.
    """
    pipelines = {
        name: _read_pipeline(directory / name) for name in PIPELINE_FILES if (directory / name).is_file()
    }
    if "dvc.yaml" not in pipelines or "version" not in pipelines["dvc.yaml"]["stages"]:
        raise WaheiError(
            f"cannot upgrade {directory}: it has no dvc.yaml with the `version` stage that `init` writes"
        )
    _warn_about_split_seed(read_yaml(directory / "params.yaml"))
    for name, pipeline in pipelines.items():
        if _compute_checksum(directory / name) == _PIPELINE_CHECKSUMS[name]:
            pipelines[name] = build_pipeline(name)
            write_yaml(pipelines[name], directory / name)
        elif sum(map(_upgrade_stage, iterate_stages(pipeline))):
            write_yaml(pipeline, directory / name)
    stages = [stage for pipeline in pipelines.values() for stage in iterate_stages(pipeline)]
    for name, checksum in _SCRIPT_CHECKSUMS.items():
        path = directory / name
        if not path.is_file():
            continue
        if any(name in stage.get("deps", ()) or name in str(stage.get("cmd")) for stage in stages):
            log.warning(
                f"Kept {path}, which a stage of yours uses. It imports modules of Wahei 0.2.0: update it."
            )
        elif _compute_checksum(path) != checksum:
            log.warning(
                f"Kept {path}, which was edited, but no stage runs it now. To apply your changes, make them "
                f"in a copy of the module wahei.stages.{path.stem}, and run that from dvc.yaml."
            )
        else:
            path.unlink()


def _warn_about_split_seed(params: Any) -> None:
    """Warn if the data splits of `params` will change, because 0.2.0 seeded them with `random_seed`."""
    match params:
        case {"split": {"random_seed": _}}:
            pass
        case {"random_seed": random_seed} if random_seed:
            log.warning(
                "`random_seed` no longer seeds the data splits. To keep yours, add "
                f"`random_seed: {random_seed}` to `hold_out` and to `split` in params.yaml."
            )


def _read_pipeline(path: Path) -> Any:
    pipeline = read_yaml(path)
    stages = pipeline.get("stages") if isinstance(pipeline, dict) else None
    if not isinstance(stages, dict) or not all(
        isinstance(stage, dict) and isinstance(stage.get("do", stage), dict) for stage in stages.values()
    ):
        raise WaheiError(f"cannot upgrade {path}: `stages` must map each name to a stage definition")
    return pipeline


def _upgrade_stage(stage: Any) -> bool:
    """Replace each script of 0.2.0 that `stage` runs by its module. Return whether `stage` changed."""
    is_list = isinstance(stage.get("cmd"), list)
    commands = list(stage["cmd"]) if is_list else [stage.get("cmd", "")]
    upgraded = commands
    for name in _SCRIPT_CHECKSUMS:
        module_command = f"python -m wahei.stages.{Path(name).stem}"
        upgraded = [command.replace(f"python {name}", module_command) for command in upgraded]
    if upgraded == commands:
        return False
    stage["cmd"] = upgraded if is_list else upgraded[0]
    remove_dependencies(stage, _SCRIPT_CHECKSUMS.__contains__)
    if VERSION_FILE not in stage.setdefault("deps", []):
        stage["deps"].append(VERSION_FILE)
    return True


def _compute_checksum(path: Path) -> str:
    """Return the SHA-256 prefix of `path`. Line endings are normalized, because git may convert them."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
