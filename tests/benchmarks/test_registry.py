"""The entry point of the benchmarks."""

import importlib
import sys
from pathlib import Path

import pytest

import benchmarks
from benchmarks.__main__ import main
from benchmarks.registry import find_benchmarks

ROOT = Path(benchmarks.__file__).parent
MODULE_PATHS = sorted(ROOT.glob("*/[a-z]*.py"))


def test_listing_describes_every_runnable_module(capsys):
    runnable_names = [
        path.stem.replace("_", "-") for path in MODULE_PATHS if '"__main__"' in path.read_text()
    ]
    main([])
    entries = [
        line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines() if line.startswith(" ")
    ]
    assert "induce" in runnable_names
    assert [name for name, _description in entries] == runnable_names


@pytest.mark.parametrize("path", MODULE_PATHS, ids=lambda path: f"{path.parent.name}.{path.stem}")
def test_module_imports_and_is_listed_if_it_has_main(path, registered_benchmarks):
    module = importlib.import_module(f"benchmarks.{path.parent.name}.{path.stem}")
    is_listed = path.stem.replace("_", "-") in registered_benchmarks.get(path.parent.name, {})
    assert is_listed == hasattr(module, "main")


@pytest.fixture(scope="module")
def registered_benchmarks():
    return find_benchmarks()


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
def test_main_passes_arguments_to_benchmark(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["benchmarks"])
    with pytest.raises(SystemExit, match="0"):
        main(["mapping", "self-learning", "--help"])
    assert "--timeout" in capsys.readouterr().out


def test_main_rejects_unknown_benchmark():
    with pytest.raises(SystemExit, match="unknown benchmark 'common sets'"):
        main(["common", "sets"])
