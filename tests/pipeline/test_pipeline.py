"""The real dvc.yaml and stages, run by DVC on a small pair, in a project that `wahei init` made."""

import json
import os
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from helpers.dvc_project import Project, create_project
from helpers.synthetic_data import format_tsv, generate_parallel_text
from helpers.tiny_generators import tiny_generator
from helpers.tiny_models import tiny_model

ARTICLE = " ".join(f"ord{letter}" for letter in "abcdefghijklmnopqrstuvwxyz") + "."
NO_MICROMAMBA = not shutil.which("micromamba") and not os.environ.get("WAHEI_REQUIRE_FAIRSEQ")

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    project = create_project(tmp_path_factory.mktemp("first"))
    project.run("dvc repro")
    project.commit_all()
    return project


@pytest.fixture
def project(first_run, tmp_path):
    return Project(shutil.copytree(first_run.directory, tmp_path / "a project"))


@pytest.fixture
def site():
    """One article, on a loopback server."""

    class ArticleHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requested_paths.append(self.path)
            self.send_response(200 if self.path == "/" else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<!DOCTYPE html><html><body><article><p>{ARTICLE}</p></article>".encode())

    with HTTPServer(("127.0.0.1", 0), ArticleHandler) as server:
        server.url, server.requested_paths = f"http://127.0.0.1:{server.server_port}/", []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_repro_scores_both_tasks_and_second_run_is_cached(project):
    assert project.read_metrics()["best"] == {
        "map": "DCA",
        "p_at_1": 100,
        "p_at_5": 100,
        "retrieval": pytest.approx(100, abs=5),
    }
    assert project.read_metrics()["p_at_5"] == {"DCA": 100, "DCAR": 100, "induce": 100}
    assert set(project.read_metrics()["retrieval"]) == {"DCA", "DCAR", "induce"}
    assert project.run_and_list_stages("dvc repro") == set()


def test_lambda_delta_reruns_only_regularized_maps(project):
    before = project.read_metrics()["lambda"]["DCAR"]
    rerun = project.run_and_list_stages("dvc exp run -S lambda_delta=20")
    assert rerun == {"align_regularised@DCAR", "evaluate_regularised@DCAR", "summarise", "report"}
    assert project.read_metrics()["lambda"]["DCAR"] == pytest.approx(before + 20)
    assert "lambda.DCAR" in project.run("dvc metrics diff")
    assert not project.run("git ls-files inputs/own")


def test_report_and_dvc_plots_show_run_metrics(project):
    assert "3 methods, shown: <b>DCA</b>" in (project.directory / "report.html").read_text("utf-8")
    project.run("dvc exp run -S lambda_delta=1000")
    for command, revisions in {"show": {"workspace"}, "diff": {"workspace", "HEAD"}}.items():
        plots = json.loads(project.run(f"dvc plots {command} --json"))
        assert "errors" not in plots
        plot_rows = {
            Path(name).stem: plot[0]["content"]["data"]["values"] for name, plot in plots["data"].items()
        }
        assert set(plot_rows) == {"methods", "precision-at-k", "frequency", "surest-first", "zipf"}
        assert all({row["rev"] for row in rows} == revisions for rows in plot_rows.values())
        scores = {row["series"]: float(row["y"]) for row in plot_rows["methods"] if row["rev"] == "workspace"}
        assert scores == project.read_metrics()["p_at_5"]


def test_encoder_stages_use_embert_or_overridden_model(project, tmp_path):
    project.set_params(
        encoders={"main": {"model": "embert", "pooling": "cls", "layers": 2}},
        embert={"layers": 1, "dimensions": 16, "epochs": 1},
        encoder_vectors={"encoder": {"encoder": "main", "contexts": 2}},
        maps={
            "static": {"vectors": "ppmi", "method": "procrustes"},
            "encoded": {"vectors": "encoder", "method": "procrustes"},
        },
        regularised_maps={},
        tuned_maps={"tuned": {"encoder": "main", "static": "static", "epochs": 1}},
        fused_maps={"fused": {"static": "static", "tuned": "tuned"}},
    )
    project.run("dvc repro")
    scores = project.read_metrics()["p_at_5"]
    assert (set(scores), scores["fused"]) == ({"static", "encoded", "tuned", "fused", "induce"}, 100)
    pretrained = tiny_model("bert", tmp_path / "pretrained")
    project.run(f"dvc exp run -S encoders.main.model={pretrained} evaluate_tuned")
    assert project.read_metrics("maps/tuned")["training"]["model"] == pretrained


@pytest.mark.parametrize(
    "backend",
    [
        "transformers",
        pytest.param("fairseq", marks=pytest.mark.skipif(NO_MICROMAMBA, reason="needs micromamba")),
    ],
)
def test_translation_is_scored_and_beam_change_skips_training(project, backend):
    rerun = project.run_and_list_stages(f"dvc exp run -S mt.maps=[DCA] -S mt.backend={backend}")
    translation_stages = {f"mt_{step}@DCA" for step in ("signature", "control", "train", "evaluate")}
    assert rerun == translation_stages | {"summarise", "report"}
    assert project.read_metrics("maps/mt/DCA")["backend"] == backend
    for metric in ("bleu", "chrf"):
        assert set(project.read_metrics()[metric]["DCA"]) == {"space", "random", "copy"}
    project.update_group("mt", beam=2)
    assert project.list_changed_stages() == {"mt_evaluate@DCA"}


def test_lambda_delta_retrains_translation_but_not_its_control(project):
    project.update_group("mt", maps=["DCAR"])
    project.run("dvc repro mt_control")
    rerun = project.run_and_list_stages("dvc exp run -S lambda_delta=20 mt_control mt_train")
    assert rerun == {"align_regularised@DCAR", "mt_signature@DCAR", "mt_train@DCAR"}
    # An edited dvc.yaml from release 0.2.0 names no system, and trains both in one stage.
    paths = [project.directory / f"models/mt/DCAR/{name}/model.safetensors" for name in ("space", "random")]
    expected = [path.read_bytes() for path in paths]
    shutil.rmtree(project.directory / "models/mt")
    project.run("python -m wahei.stages.mt_train DCAR")
    assert [path.read_bytes() for path in paths] == expected


def test_llm_override_pretrains_and_scores_model(project, tmp_path):
    name = tiny_generator("byt5", tmp_path / "byt5")
    prompt_settings = {"shots": 1, "template": "mt5-base"}
    project.update_group(
        "llm", base="DCA", test_words=4, supervised={"epochs": 1, "negatives": 2}, rescored=prompt_settings
    )
    project.update_group("llm", settings=["supervised", "rescored"], pretrain={"steps": 1, "length": 16})
    assert project.run_and_list_stages(f"dvc exp run -S llm.models=[{name}]") == {
        f"llm_open@{name}",
        f"llm_pretrain@{name}",
        f"llm_evaluate@{name}-supervised",
        f"llm_evaluate@{name}-rescored",
    }
    assert project.read_metrics(f"llm/{name}/rescored") == {"p_at_5": {"forward": 100, "reverse": 100}}
    details = project.read_metrics(f"llm/{name}/supervised.details")
    assert details["forward"]["words"] == 4
    assert details["forward"]["training"]["model"].endswith("continued/weights")


def test_crawl_adds_text_to_pair_and_requests_each_page_once(project, site):
    project.set_params(crawls={"news": {"pair": "own", "side": "target", "urls": [site.url], "delay": 0}})
    before = project.read_metrics("corpus")
    assert project.run_and_list_stages("dvc repro clean") == {"crawl@news", "clean"}
    after = project.read_metrics("corpus")
    assert (after["source"], after["paired_lines"]) == (before["source"], before["paired_lines"])
    assert after["target"]["tokens"] == before["target"]["tokens"] + len(ARTICLE.split())
    assert project.run_and_list_stages("dvc repro --force crawl") == {"crawl@news"}
    assert site.requested_paths.count("/") == 1
    assert "inputs" not in project.run("git status --short")


def test_version_change_reruns_every_stage(project):
    assert project.list_changed_stages() == set()
    assert "src/" not in (project.directory / "dvc.lock").read_text()
    (project.directory / "wahei-version.txt").write_text("wahei, version 99\n")
    assert project.list_changed_stages() == set(project.run("dvc stage list --name-only").split()) - {
        "version"
    }


def test_random_seed_does_not_rerun_data_split(project):
    project.set_params(random_seed=1)
    changed_stages = project.list_changed_stages()
    assert "embed@ppmi" in changed_stages
    assert not changed_stages & {"clean", "split"}
    path = project.directory / "data/dictionary/test.tsv"
    original = path.read_bytes()
    project.run("python -m wahei.stages.split")
    assert path.read_bytes() == original
    project.update_group("split", random_seed=1)
    project.run("python -m wahei.stages.split")
    assert path.read_bytes() != original


def test_push_and_pull_restore_outputs(project):
    words = project.directory / "models/maps/DCA/source-words.txt"
    expected = words.read_bytes()
    project.run("dvc remote add --local -d storage ../remote")
    project.run("dvc push")
    for name in ("data", "models", ".dvc/cache"):
        shutil.rmtree(project.directory / name)
    project.run("dvc pull")
    assert words.read_bytes() == expected
    assert project.run_and_list_stages("dvc repro") == set()


def test_repro_detects_edited_corpus_and_recovers_from_failure(project):
    text = project.directory / "inputs/own/source/source.txt"
    original = text.read_text()
    text.write_text(original + "\ns1 s2")
    message = project.run("dvc repro", fails=True)
    assert "has 1501 lines" in message
    assert "Traceback" not in message
    text.write_text(original)
    project.run("dvc repro --no-run-cache")
    assert not project.run("git status --short")  # the same lock file and metrics as the first run


def test_unpaired_text_with_splits_skips_retrieval_and_translation(project):
    pairs = generate_parallel_text()[2]
    splits = {"train": pairs[:70], "dev": pairs[70:90], "test": pairs[90:]}
    for part, words in splits.items():
        (project.directory / f"inputs/own/{part}.tsv").write_text(format_tsv(words))
    pair = project.read_params()["pairs"]["own"]
    pair |= {"dictionary": None, "splits": {part: f"{part}.tsv" for part in splits}}
    pair["texts"][0]["parallel"] = False
    project.set_params(pairs={"own": pair}, regularised_maps={})
    project.update_group("mt", maps=["DCA"])
    assert "Sentence retrieval is skipped: this language pair has no held-out" in project.run("dvc repro")
    assert project.read_metrics("maps/mt/DCA") is None
    scores = project.read_metrics("maps/DCA")
    assert (scores["sentence_retrieval"], scores["induction"]["forward"]["csls"]["words"]) == (None, 30)


@pytest.mark.parametrize(
    ("stage", "changes", "message"),
    [
        (
            "embed ppmi",
            {"vectors": {"ppmi": {"dimension": 8}}},
            "vectors.ppmi: unknown parameter `dimension`",
        ),
        ("fetch", {"lamda_delta": 1}, "unknown parameter `lamda_delta`"),
        ("fetch", {"pair": "en-xx"}, "`pairs` has no entry 'en-xx', only en-fi, "),
    ],
)
def test_stage_error_names_invalid_parameter(project, stage, changes, message):
    project.set_params(**changes)
    output = project.run(f"python -m wahei.stages.{stage}", fails=True)
    assert message in output
    assert len(output.splitlines()) == 1
