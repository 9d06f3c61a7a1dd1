"""The real studies/dvc.yaml, run by DVC on a small local pair."""

import json
import shutil

import pytest
from ruamel.yaml import YAML

from helpers.dvc_project import create_project

pytestmark = pytest.mark.integration


def test_studies_run_only_when_named_and_reuse_cached_tasks(tmp_path):
    dvc_project, yaml = create_project(tmp_path), YAML(typ="safe")
    project, run = dvc_project.directory, dvc_project.run

    def set_study(**values):
        params = yaml.load(project / "studies/params.yaml")
        params["cluster"]["workers"] = 0
        params["studies"]["seeds"] |= {
            "vectors": "ppmi",
            "variants": ["FA", "DCA"],
            "few_seeds": {},
            "data": None,
        } | values
        yaml.dump(params, project / "studies/params.yaml")

    stages = yaml.load(project / "dvc.yaml")["stages"]
    required_stages = {name: stages[name] for name in ("version", "fetch", "clean", "split", "embed")}
    yaml.dump({"stages": required_stages}, project / "dvc.yaml")
    set_study(methods=["procrustes"], seeds=[10, 20])
    assert "study" not in run("dvc repro")
    assert dvc_project.list_changed_stages() == set()
    run("dvc remote add --local -d storage ../remote")
    run("dvc push")
    for name in ("data", "models", ".dvc/cache"):
        shutil.rmtree(project / name)
    run("dvc pull")  # though no study has ever run

    assert "Tasks: 4 to run, 0 cached" in run("dvc repro studies/dvc.yaml:study@seeds")
    dvc_project.commit_all()

    set_study(seeds=[10, 20, 30])
    assert "Tasks: 2 to run, 4 cached" in run("dvc repro studies/dvc.yaml:study@seeds")
    results = json.loads((project / "studies/results/seeds/results.json").read_bytes())
    assert (results["about"]["pair"], results["rows"][-1]["p_at_5"]) == ("own", 100)
    plots = json.loads(run("dvc plots diff --json"))["data"]
    (plot,) = (versions[0] for name, versions in plots.items() if name.endswith("seeds/procrustes.csv"))
    assert (
        sorted(point["rev"] for point in plot["content"]["data"]["values"])
        == ["HEAD"] * 4 + ["workspace"] * 6
    )

    study_params = yaml.load(project / "studies/params.yaml")
    study_params["studies"]["methods"] = {"vectors": "ppmi", "methods": ["numerals", "procrustes"]}
    yaml.dump(study_params, project / "studies/params.yaml")
    output = run("python -m wahei.stages.study methods", fails=True)
    assert "the others are cached. The first:" in output
    assert "share no numerals" in output
    rows = json.loads((project / "studies/results/methods/results.json").read_bytes())["rows"]
    assert ["error" in row for row in rows] == [True, False]

    # At the size `cpu`, the translation studies take their size from the pipeline's `mt` group.
    study_params["size"] = "cpu"
    study_params["studies"]["seed-translation"] |= {"vectors": "ppmi", "variants": ["FA"], "seeds": 30}
    yaml.dump(study_params, project / "studies/params.yaml")
    dvc_project.update_group("mt", sizes={"toy": {"sentences": 40, "epochs": 1, "feed_forward": 8}})
    dvc_project.set_params(hold_out={"test": 10, "dev": 10})
    run("dvc repro studies/dvc.yaml:study@seed-translation")
    results = json.loads((project / "studies/results/seed-translation/results.json").read_bytes())
    assert results["about"]["settings"]["mt"]["size"]["sentences"] == 40
