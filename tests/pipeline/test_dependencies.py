"""The code dependencies that dvc.yaml lists for each stage."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from helpers.stage_imports import ROOT, build_import_graph, find_code_dependencies

STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]


@pytest.fixture(scope="module")
def import_graph():
    return build_import_graph()


def get_definition(name):
    return STAGES[name].get("do", STAGES[name])


@pytest.mark.parametrize("name", STAGES)
def test_stage_depends_on_exactly_the_code_it_imports(import_graph, name):
    stage = get_definition(name)
    module = stage["cmd"].split()[2].removeprefix("wahei.stages.")
    listed_paths = {path for path in stage["deps"] if path.startswith(("src/", "stages/"))}
    assert listed_paths == find_code_dependencies(module, import_graph)


def test_crawler_change_reruns_no_default_stage():
    crawler_files = [path.relative_to(ROOT) for path in (ROOT / "src/wahei/crawler").rglob("*.py")]
    crawler_files += map(Path, ["stages/crawl.py", "src/wahei/api/crawl.py", "src/wahei/cli/crawl.py"])
    affected_stages = {
        name
        for name in STAGES
        for dependency in get_definition(name)["deps"]
        if any(path.is_relative_to(dependency) for path in crawler_files)
    }
    assert affected_stages == {"crawl"}
    assert STAGES["crawl"]["foreach"] == "${crawls}"
    assert YAML(typ="safe").load(ROOT / "params.yaml")["crawls"] == {}
