"""Run the README's experiment in a copy of the finished default run, and check what it reruns and changes."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

DEPENDENT_STAGES = {
    "align_regularised",
    "evaluate_regularised",
    "mt_signature",
    "mt_train",
    "mt_evaluate",
    "summarise",
    "report",
}


def read_scores(directory: Path) -> dict[str, float]:
    """Return the scores of the map `ridge` in the project `directory`."""
    summary = json.loads((directory / "metrics/summary.json").read_bytes())
    return {
        "p_at_5": summary["p_at_5"]["ridge"],
        "retrieval": summary["retrieval"]["ridge"],
        "bleu": summary["bleu"]["ridge"]["space"],
        "chrf": summary["chrf"]["ridge"]["space"],
    }


with TemporaryDirectory() as temp_directory:
    project = shutil.copytree(".", Path(temp_directory, "project"), ignore=shutil.ignore_patterns(".venv"))
    os.environ["DVC_SITE_CACHE_DIR"] = str(Path(temp_directory, "site"))
    for key, value in {"user.name": "ci", "user.email": "ci@example.org"}.items():
        subprocess.run(["git", "config", key, value], cwd=project, check=True)
    command = ["dvc", "exp", "run", "-S", "lambda_delta=20"]
    output = subprocess.run(command, cwd=project, check=True, stdout=subprocess.PIPE, text=True).stdout
    before, after = read_scores(Path()), read_scores(project)

print(f"Before: {before}\nAfter: {after}")
rerun_stages = set(re.findall(r"Running stage '(\w+)", output))
assert rerun_stages <= DEPENDENT_STAGES, f"also reran {rerun_stages - DEPENDENT_STAGES}"
assert after["p_at_5"] > before["p_at_5"]
assert after["retrieval"] > before["retrieval"]
# Either score alone can be equal by chance, at two decimals.
assert (after["bleu"], after["chrf"]) != (before["bleu"], before["chrf"])
