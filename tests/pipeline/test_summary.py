"""The summary that the `summarise` stage derives from the models' metrics."""

import json
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from wahei.stages.common import get_params
from wahei.stages.summarise import write_summary

from wahei.io.atomic import write_json

PARAMS = YAML(typ="safe").load(Path(__file__).parents[2] / "params.yaml")


def write_model_metrics(name, p_at_5, retrieval, converged=None):
    word_scores = {"p_at_1": 1, "p_at_5": p_at_5, "words": 400}
    metrics = {
        "training": {"converged": converged},
        "dev": {"mrr": p_at_5},
        "induction": {"forward": {"csls": word_scores}},
        "sentence_retrieval": retrieval and {"forward": {"csls": {"p_at_1": retrieval, "sentences": 100}}},
    }
    write_json(f"metrics/maps/{name}.json", metrics)


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    groups = {"maps": {"good": {}, "diverged": {}}, "mt": {"maps": []}}
    empty_groups = {name: {} for name in ("regularised_maps", "tuned_maps", "fused_maps")}
    YAML(typ="safe").dump(PARAMS | groups | empty_groups, tmp_path / "params.yaml")
    get_params.cache_clear()
    yield
    get_params.cache_clear()


def compute_summary():
    write_summary()
    return json.loads(Path("metrics/summary.json").read_bytes())


def test_summary_has_both_tasks_and_mean_margins_of_converged_models():
    write_model_metrics("good", 50, 90)
    write_model_metrics("diverged", 99, 99, converged=False)
    write_model_metrics("induce", 20, 50)
    summary = compute_summary()
    assert summary["best"] == {"map": "good", "p_at_1": 1, "p_at_5": 50, "retrieval": 90}
    assert summary["p_at_5"] == {"good": 50, "diverged": "not converged", "induce": 20}
    assert summary["retrieval"] == {"good": 90, "induce": 50}
    # The standard errors are 2.5 and 2 points on 400 words, and 3 and 5 points on 100 sentences.
    assert summary["margin"] == pytest.approx({"p_at_5": 1.96 * 2.25, "retrieval": 1.96 * 4})


def test_summary_without_parallel_text_omits_retrieval():
    for name in ("good", "diverged", "induce"):
        write_model_metrics(name, 50, None)
    summary = compute_summary()
    assert "retrieval" not in {*summary, *summary["best"], *summary["margin"]}
