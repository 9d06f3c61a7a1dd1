"""The default `dvc repro` in a fresh clone of HEAD, and the λ experiment: seconds per stage."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common.tables import print_header, print_row

_ROOT = Path(__file__).parents[2]
_STAGE_START = re.compile(r"Running stage '([^']+)'")
_GROUPED_STAGES = re.compile(r"(evaluate|align)\w*@(?!semi$|mace$).*|(evaluate)@.*")
_LOAD_ENCODER = """
from wahei.lm.loading import load_language_model
from wahei.lm.settings import EncoderSettings
from wahei.stages.common import parse_encoder_entry
load_language_model(parse_encoder_entry(EncoderSettings, "main"))
"""


def measure_stages(command: list[str]) -> dict[str, float]:
    """Run the DVC `command`, and return the seconds from each stage's start to the next one's, by name.

    These include DVC's hashing and lock file update. The time before the first stage is "DVC start-up".
    """
    names, start_times = ["DVC start-up"], [time.perf_counter()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or ():
            if match := _STAGE_START.match(line):
                names.append(match[1])
                start_times.append(time.perf_counter())
    if process.returncode:
        sys.exit(f"{' '.join(command)} exited with status {process.returncode}")
    end_times = [*start_times[1:], time.perf_counter()]
    return {name: end - start for name, start, end in zip(names, start_times, end_times, strict=True)}


def print_stage_times(seconds_by_stage: dict[str, float]) -> None:
    """Print `seconds_by_stage`, with one row for all closed-form maps and one for all evaluations."""
    groups = defaultdict(list)
    for name, seconds in seconds_by_stage.items():
        match = _GROUPED_STAGES.fullmatch(name)
        groups[f"{match[1] or match[2]}*" if match else name].append(seconds)
    print_header("Stage", "Count", "Seconds")
    for name, times in groups.items():
        print_row(name, len(times), sum(times))
    print_row("Total", len(seconds_by_stage) - 1, sum(seconds_by_stage.values()))
    print(flush=True)


def main() -> None:
    """Print the stage times of both runs, and `dvc metrics diff` between them. Downloads are not timed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="a new directory for the clone")
    clone_directory = parser.parse_args().work.resolve()
    subprocess.run(["git", "clone", "--quiet", _ROOT, clone_directory], check=True)
    os.chdir(clone_directory)
    os.environ |= {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(clone_directory / "src"),
        "PYTHONUNBUFFERED": "1",
    }
    for key, value in {"user.name": "benchmark", "user.email": "benchmark@example.org"}.items():
        subprocess.run(["git", "config", key, value], check=True)
    # `make setup` compiles the bytecode too.
    subprocess.run([sys.executable, "-m", "compileall", "-q", "src", "stages"], check=True)
    subprocess.run(["dvc", "repro", "--quiet", "fetch"], check=True)
    subprocess.run([sys.executable, "-c", _LOAD_ENCODER], check=True)

    print_stage_times(measure_stages(["dvc", "repro"]))
    subprocess.run(["git", "add", "--all"], check=True)
    subprocess.run(["git", "commit", "--quiet", "--allow-empty", "--message", "Default run"], check=True)
    print_stage_times(measure_stages(["dvc", "exp", "run", "-S", "lambda_delta=20"]))
    subprocess.run(["dvc", "metrics", "diff"], check=True)


if __name__ == "__main__":
    main()
