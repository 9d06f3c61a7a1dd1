"""What `wahei init` writes and refuses. test_pipeline.py runs the project that it makes."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import wahei
from wahei.cli.main import main
from wahei.datasets.config import LanguagePairConfig
from wahei.utils.settings import parse_settings

ROOT = Path(__file__).parents[2]
LANGUAGES = {"source_lang": "en", "target_lang": "mni"}


def read_params(project):
    return YAML(typ="safe").load(project / "params.yaml")


def test_init_creates_input_directory_for_each_valid_pair(tmp_path):
    wahei.init(tmp_path)
    assert read_params(tmp_path) == read_params(ROOT)
    pairs = read_params(ROOT)["pairs"]
    targets = {parse_settings(LanguagePairConfig, pair).target.language for pair in pairs.values()}
    assert targets == {"mni", "it", "fi", "hi", "ja", "tr", "ta"}
    for project in (ROOT, tmp_path):
        assert {path.parent.name for path in project.glob("inputs/*/README.md")} == set(pairs)


def test_init_writes_pipeline_that_runs_installed_stages(tmp_path):
    wahei.init(tmp_path)
    for name in ("dvc.yaml", "studies/dvc.yaml"):
        text = (tmp_path / name).read_text()
        paths = set(re.findall(r"\b(?:src|stages|studies)/[\w/]+\.(?:py|json|yaml)", text))
        assert paths
        assert all((tmp_path / path).is_file() for path in paths)
        expected = YAML(typ="safe").load(ROOT / name)
        for stage in expected["stages"].values():
            definition = stage.get("do", stage)
            assert find_spec(definition["cmd"].split()[2])
            data_paths = [
                path
                for path in definition["deps"]
                if not path.startswith(("src/", "stages/", "wahei-version"))
            ]
            definition["deps"] = [*data_paths, "wahei-version.txt"]
        pipeline = YAML(typ="safe").load(text)
        assert bool(pipeline["stages"].pop("version", None)) == (name == "dvc.yaml")
        assert pipeline == expected
    assert not list(tmp_path.rglob("*.py"))


def test_init_fills_working_directory_from_inputs_with_special_characters(tmp_path, write_file, monkeypatch):
    name = 'a: "b" #ꯃ.txt'
    source, target, dictionary = (
        write_file(f"en/{name}", "one"),
        write_file(f"mni/{name}/1.txt", "two"),
        write_file("d.tsv", ""),
    )
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    options = ["--source-lang", "en", "--target-lang", "no", "--target-letters", "-:", "-d", str(dictionary)]
    result = CliRunner().invoke(main, ["init", ".", str(source), str(target.parent), *options])
    assert result.exit_code == 0, result.output
    pair = parse_settings(LanguagePairConfig, read_params(Path())["pairs"][read_params(Path())["pair"]])
    assert (pair.target.language, pair.target.letters, pair.texts[0].parallel) == ("no", "-:", False)
    assert Path("inputs/own", pair.texts[0].source).read_text() == "one"
    assert Path("inputs/own", pair.texts[0].target, "1.txt").read_text() == "two"


def test_init_rejects_nonempty_directory(tmp_path, write_file):
    existing_file = write_file("params.yaml", "mine")
    for destination in (tmp_path, existing_file):
        with pytest.raises(wahei.WaheiError, match=r"refusing to overwrite|it is a file"):
            wahei.init(destination)
    assert (list(tmp_path.iterdir()), existing_file.read_text()) == ([existing_file], "mine")


def test_init_can_reuse_directory_after_error(tmp_path, write_file):
    text, project = write_file("text.txt", "one"), tmp_path / "project"
    with pytest.raises(wahei.WaheiError, match="needs two texts, `source_lang`"):
        wahei.init(project, text, text, **LANGUAGES)
    with pytest.raises(wahei.WaheiError, match=r"cannot copy absent\.tsv: No such file"):
        wahei.init(project, text, text, dictionary="absent.tsv", **LANGUAGES)
    with pytest.raises(wahei.WaheiError, match="cannot be inside its source directory"):
        wahei.init(project, tmp_path, text, dictionary=text, **LANGUAGES)
    wahei.init(project, text, text, dictionary=text, **LANGUAGES)
    assert read_params(project)["pair"] == "own"
