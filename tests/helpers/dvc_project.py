"""A DVC project on disk, for the tests that run the real pipeline."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from helpers.synthetic_data import format_tsv, generate_parallel_text

# The output of release 0.2.0 for
# `wahei init project source.txt target.txt --source-lang en --target-lang no -d words.tsv --parallel`.
_RELEASED_PROJECT = Path(__file__).parents[1] / "pipeline/project-0.2.0.tar.xz"


class Project:
    def __init__(self, directory):
        self.directory = directory

    def run(self, command, fails=False):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | {"PATH": path, "DVC_SITE_CACHE_DIR": str(self.directory.parent / "site")}
        result = subprocess.run(
            command.split(), cwd=self.directory, env=environment, capture_output=True, text=True, check=False
        )
        assert bool(result.returncode) == fails, result.stdout + result.stderr
        return result.stdout + result.stderr

    def run_and_list_stages(self, command):
        return set(re.findall(r"Running stage '(.+)'", self.run(command))) - {"version"}

    def list_changed_stages(self):
        return set(json.loads(self.run("dvc status --json dvc.yaml"))) - {"version"}

    def commit_all(self):
        for arguments in (
            "config user.name test",
            "config user.email test@example.org",
            "add .",
            "commit -m first",
        ):
            self.run(f"git {arguments}")

    def read_metrics(self, name="summary"):
        return json.loads((self.directory / "metrics" / f"{name}.json").read_bytes())

    def read_params(self):
        return YAML(typ="safe").load(self.directory / "params.yaml")

    def set_params(self, **changes):
        YAML(typ="safe").dump(self.read_params() | changes, self.directory / "params.yaml")

    def update_group(self, group, **changes):
        self.set_params(**{group: self.read_params()[group] | changes})

    def set_small_params(self):
        """Select two maps and no neural model, so that only the tests that need transformers load it."""
        entry = {"vectors": "ppmi", "method": "procrustes", "seeds": 30, "select": "degree"}
        self.set_params(
            vectors={"ppmi": {"dimensions": 16}},
            maps={"DCA": entry},
            regularised_maps={"DCAR": entry | {"ridge": "degree"}},
            encoders={},
            encoder_vectors={},
            tuned_maps={},
            fused_maps={},
        )
        size = {"sentences": 300, "epochs": 1, "feed_forward": 16}
        self.update_group("mt", maps=[], beam=1, size="toy", sizes={"toy": size})


def write_synthetic_pair(source_path, target_path, dictionary_path):
    source, target, pairs = generate_parallel_text()
    source_path.write_text("\n".join(source), encoding="utf-8")
    target_path.write_text("\n".join(target), encoding="utf-8")
    dictionary_path.write_text(format_tsv(pairs), encoding="utf-8")


def create_project(parent_directory):
    """Return a small project from `wahei init` on a synthetic pair, in a directory whose name has a space."""
    write_synthetic_pair(*(parent_directory / name for name in ("source.txt", "target.txt", "words.tsv")))
    Project(parent_directory).run(
        "wahei init new source.txt target.txt --source-lang en --target-lang no -d words.tsv --parallel"
    )
    project = Project((parent_directory / "new").rename(parent_directory / "a project"))
    project.set_small_params()
    return project


def unpack_released_project(directory):
    shutil.unpack_archive(_RELEASED_PROJECT, directory)
    return directory
