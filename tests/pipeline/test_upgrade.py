"""`wahei init --upgrade` on a project that release 0.2.0 created."""

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import wahei
from helpers.dvc_project import Project, unpack_released_project, write_synthetic_pair
from wahei.cli.main import main

PIPELINE_FILES = {"dvc.yaml", "studies/dvc.yaml"}
CUSTOM_STAGES = """
  # A comment of the user's.
  extra:
    cmd: [python stages/evaluate.py extra, echo done]
    deps: [stages/evaluate.py, stages/common.py, notes.txt]
  wrapper:
    cmd: sh wrapper.sh
    deps: [stages/fetch.py]

plots:
"""


@pytest.fixture
def directory(tmp_path):
    return unpack_released_project(tmp_path / "a project")


def read_tree(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def upgrade_with_cli(directory):
    result = CliRunner().invoke(main, ["init", "--upgrade", str(directory)])
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_upgrade_replaces_only_pipeline_files_and_scripts(directory, tmp_path, newline):
    replace_text(directory / "params.yaml", "lambda_delta: 0", "lambda_delta: 7  # edited")
    for name, content in read_tree(directory).items():
        (directory / name).write_bytes(content.replace(b"\n", newline))
    expected = {name: content for name, content in read_tree(directory).items() if not name.endswith(".py")}
    wahei.init(tmp_path / "new")
    expected |= {name: (tmp_path / "new" / name).read_bytes() for name in PIPELINE_FILES}
    for _ in range(2):
        wahei.init(directory, upgrade=True)
        assert read_tree(directory) == expected


def test_upgrade_preserves_edited_pipeline_and_scripts(directory):
    replace_text(directory / "dvc.yaml", "\nplots:\n", CUSTOM_STAGES)
    replace_text(directory / "stages/embed.py", "def embed", "# edited\ndef embed")
    (directory / "stages/custom.py").write_text("print(1)\n")
    before, old_pipeline = read_tree(directory), YAML(typ="safe").load(directory / "dvc.yaml")
    output = upgrade_with_cli(directory)
    assert "embed.py, which was edited" in output
    assert "fetch.py, which a stage of yours uses" in output
    scripts = {name: content for name, content in read_tree(directory).items() if name.endswith(".py")}
    assert scripts == {
        f"stages/{name}.py": before[f"stages/{name}.py"] for name in ("custom", "embed", "fetch")
    }

    assert "# A comment of the user's." in (directory / "dvc.yaml").read_text()
    pipeline = YAML(typ="safe").load(directory / "dvc.yaml")
    assert pipeline["plots"] == old_pipeline["plots"]
    stages, old_stages = pipeline["stages"], old_pipeline["stages"]
    assert list(stages) == list(old_stages)
    assert stages["wrapper"] == old_stages["wrapper"]
    assert stages["extra"] == {
        "cmd": ["python -m wahei.stages.evaluate extra", "echo done"],
        "deps": ["notes.txt", "wahei-version.txt"],
    }
    assert stages["align_regularised"]["do"] == old_stages["align_regularised"]["do"] | {
        "cmd": 'python -m wahei.stages.align regularised_maps "${key}"',
        "deps": ["models/vectors/${item.vectors}", "data/centrality", "data/seeds", "wahei-version.txt"],
    }
    assert "python stages/" not in (directory / "dvc.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "dvc.yaml",
            "stages: {fetch: {cmd: python stages/fetch.py}}",
            "no dvc.yaml with the `version` stage",
        ),
        ("dvc.yaml", "", "`stages` must map each name"),
        ("studies/dvc.yaml", "stages: [", "cannot read .*dvc.yaml"),
    ],
)
def test_upgrade_rejects_invalid_pipeline_without_changes(directory, name, content, message):
    (directory / name).write_text(content)
    before = read_tree(directory)
    with pytest.raises(wahei.WaheiError, match=message):
        wahei.init(directory, upgrade=True)
    assert read_tree(directory) == before


def test_upgrade_warns_if_data_split_changes(directory):
    assert "random_seed" not in upgrade_with_cli(directory)
    replace_text(directory / "params.yaml", "random_seed: 0", "random_seed: 3")
    assert "add `random_seed: 3` to `hold_out`" in upgrade_with_cli(directory)
    replace_text(directory / "params.yaml", "split: {", "split: {random_seed: 3, ")
    assert "random_seed" not in upgrade_with_cli(directory)


def test_upgrade_rejects_missing_directory_and_other_arguments(directory):
    with pytest.raises(wahei.WaheiError, match=r"no dvc\.yaml"):
        wahei.init(directory / "absent", upgrade=True)
    with pytest.raises(wahei.WaheiError, match="takes only the project's directory"):
        wahei.init(directory, dictionary="words.tsv", upgrade=True)


@pytest.mark.integration
def test_upgraded_project_runs_with_its_old_params(directory):
    names = ("source/source.txt", "target/target.txt", "dictionary/words.tsv")
    write_synthetic_pair(*(directory / "inputs/own" / name for name in names))
    project = Project(directory)
    project.set_small_params()
    replace_text(directory / "dvc.yaml", "title: Methods", "title: Edited")
    for command in ("git init", "wahei init --upgrade .", "dvc repro"):
        project.run(command)
    assert project.read_metrics()["p_at_5"] == {"DCA": 100, "DCAR": 100, "induce": 100}
