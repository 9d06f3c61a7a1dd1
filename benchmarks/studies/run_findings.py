"""Run the studies of findings/plan.yaml, and store the results for docs/findings.md."""

import lzma
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.common.sets import create_parser
from benchmarks.studies.effects import FINDINGS
from benchmarks.studies.pair_data import load_pair_data
from wahei.mt.settings import MtParams
from wahei.studies.configuration import StudyConfiguration, StudyParams, merge_values
from wahei.studies.context import PairData, StudyContext
from wahei.studies.data_selection import select_data
from wahei.studies.execution.runner import ClusterSettings, Runner
from wahei.studies.registry import STUDIES
from wahei.studies.results import to_json
from wahei.utils.logging import configure_logging, log
from wahei.utils.settings import parse_settings
from wahei.vectors.training import EmbedSettings

_ROOT = Path(__file__).parents[2]
PLAN = YAML(typ="safe").load(FINDINGS / "plan.yaml")
_MT_PARAMS = parse_settings(MtParams, YAML(typ="safe").load(_ROOT / "params.yaml")["mt"])
_STUDY_PARAMS = parse_settings(
    StudyParams, YAML(typ="safe").load(_ROOT / "studies/params.yaml") | {"size": PLAN["size"]}
)


def load_planned_data(
    set_directory: Path, work_directory: Path, vectors: str, name: str | None = None
) -> PairData:
    """Return the data of `set_directory` with the plan's `vectors` entry, cached in `work_directory`.

    `name` is the plan's entry in `sets`, by default the directory's name.
    """
    name = name or set_directory.name
    entry = PLAN["sets"][name]
    embedding = parse_settings(EmbedSettings, {"model": vectors, "epochs": entry["epochs"][vectors]})
    return load_pair_data(set_directory, work_directory / name, embedding, entry.get("line_step", 1))


def resolve_run(run: str, set_name: str) -> tuple[str, StudyConfiguration]:
    """Return the study and the configuration of the plan's entry `run` on the set `set_name`."""
    overrides = dict(PLAN["runs"][run])
    del overrides["sets"]
    study, overrides_by_set = overrides.pop("study", run), overrides.pop("by_set", {})
    overrides = merge_values(overrides, overrides_by_set.get(set_name, {}))
    return study, _STUDY_PARAMS.resolve_study(study, _MT_PARAMS, overrides)


def run_study(run: str, set_name: str, set_directory: Path, arguments: Namespace, runner: Runner) -> None:
    """Run the plan's entry `run` with `runner` on the set `set_name` in `set_directory`, and store it.

    `arguments` has the directories `work` and `wordnets`.
    """
    study, (vectors, data, settings) = resolve_run(run, set_name)
    pair = load_planned_data(set_directory, arguments.work, vectors, set_name)
    pair = replace(select_data(pair, data) if data else pair, input_directory=arguments.wordnets)
    context, start_time = StudyContext(pair, runner), time.process_time()
    result = STUDIES[study](context, settings)
    seconds = time.process_time() - start_time
    log.info(f"{set_name}, {run}: {seconds:.0f} s; failed: {result.failures or 'none'}.")
    result_path = FINDINGS / set_name / f"{run}.json.xz"
    result_path.parent.mkdir(exist_ok=True)
    metadata = {"study": study, "pair": set_name} | context.build_metadata(settings, data)
    result_path.write_bytes(lzma.compress(to_json(result, metadata).encode()))


def main() -> None:
    """Run each selected entry of the plan on the sets that it lists."""
    parser = create_parser(__doc__)
    parser.add_argument("--runs", nargs="+", choices=PLAN["runs"], default=PLAN["runs"])
    parser.add_argument("--wordnets", type=Path, default=Path(), help="the wns directory of omwn/omw-data")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--scheduler")
    arguments = parser.parse_args()
    configure_logging()
    directories = {directory.name: directory for directory in arguments.sets}
    with Runner(arguments.work / "cells", ClusterSettings(arguments.scheduler, arguments.workers)) as runner:
        for run in arguments.runs:
            for set_name in PLAN["runs"][run]["sets"]:
                if directory := directories.get(PLAN["sets"][set_name].get("directory", set_name)):
                    run_study(run, set_name, directory, arguments, runner)


if __name__ == "__main__":
    main()
