"""Overwrite protection, directly and through the commands."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import wahei
from helpers.model_fixtures import write_dictionary_model
from helpers.synthetic_data import generate_parallel_text
from wahei import WaheiError
from wahei.cli.main import main
from wahei.io.outputs import check_output, write_output, write_outputs
from wahei.models.serialization.manifest import save_model

COMMANDS = {
    "a.vec": "embed text.txt --lang en --dimensions 4 -o a.vec",
    "a.html": "report model -o a.html",
    "a.json": "export model --lexicon a.json",
    "a.tbx": "export model --lexicon a.tbx",
    "a.lift": "export model --lexicon a.lift",
    "a.tsv": "export model --transliterations a.tsv",
    "v/target.vec": "export model --vectors v",
    "p/params.yaml": "init p",
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def model(tmp_path):
    return wahei.load(write_dictionary_model(tmp_path / "model"))


def write_guarded(path, text, kind="note", **options):
    with write_output(check_output(path, kind, **options)) as temp_path:
        temp_path.write_text(text)


def read_tree(directory):
    paths = (path for path in Path(directory).rglob("*") if ".git" not in path.parts and path.is_file())
    return {path.relative_to(directory): path.read_bytes() for path in paths}


def interrupt_rename(monkeypatch, name):
    original_replace = Path.replace

    def replace_path(path, destination):
        if Path(destination).name == name:
            raise KeyboardInterrupt
        return original_replace(path, destination)

    monkeypatch.setattr(Path, "replace", replace_path)


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_command_replaces_only_its_unedited_output_unless_forced(model, write_file, name, command):
    write_file("text.txt", "\n".join(generate_parallel_text(100, 20)[0]))
    for _ in range(2):
        assert CliRunner().invoke(main, command).exit_code == 0
    content = Path(name).read_bytes()
    for other_content in (content + b"\n", b"1 2\nmine 0.6 0.8\n"):
        write_file(name, other_content)
        assert "refusing to overwrite" in CliRunner().invoke(main, command).stderr
        assert Path(name).read_bytes() == other_content
    assert CliRunner().invoke(main, f"{command} --force").exit_code == 0
    assert Path(name).read_bytes() == content


def test_cli_output_commands_have_force_option():
    commands = [*main.commands.values(), *main.commands["llm"].commands.values()]
    for command in commands:
        names = {parameter.name for parameter in command.params}
        assert "output" not in names or "force" in names, command.name


def test_output_check_recognizes_copy_and_writes_nothing_else():
    write_guarded("a/note.txt", "first")
    shutil.copytree("a", "b", copy_function=shutil.copyfile)
    write_guarded("b/note.txt", "second")
    assert read_tree("b") == {Path("note.txt"): b"second"}


def test_output_check_works_without_state_directory(monkeypatch, write_file):
    try:
        os.setxattr(write_file("probe", ""), "user.probe", b"")
    except AttributeError, OSError:
        pytest.skip("needs extended attributes")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("probe").resolve()))
    for text in ("first", "second"):
        write_guarded("note.txt", text)
    assert Path("note.txt").read_text() == "second"


def test_output_check_rejects_different_kind():
    write_guarded("note.txt", "first")
    with pytest.raises(WaheiError, match="not an unedited report"):
        write_guarded("note.txt", "second", "report")


def test_file_that_appears_during_the_work_is_kept(write_file):
    output = check_output("note.txt", "note")
    with pytest.raises(WaheiError, match="refusing to overwrite"), write_output(output) as temp_path:
        temp_path.write_text("new")
        write_file("note.txt", "mine")
    assert Path("note.txt").read_text() == "mine"


def test_output_check_rejects_input_path_even_with_force(write_file):
    path = write_file("texts/en.txt", "mine")
    Path("link.txt").symlink_to(path)
    Path("hard.txt").hardlink_to(path)
    for name in ("texts/en.txt", "link.txt", "hard.txt", "texts"):
        with pytest.raises(WaheiError, match="input"):
            check_output(name, "note", inputs=[None, path], force=True, is_directory=name == "texts")


def test_output_check_rejects_one_path_for_two_outputs(model):
    with pytest.raises(WaheiError, match="two outputs"):
        wahei.export(model, lexicon="a.tsv", transliterations="a.tsv")


def test_output_check_accepts_identical_output_without_record(model, monkeypatch, tmp_path):
    wahei.export(model, vectors="a", transliterations="a/names.tsv")
    wahei.report(model, "a/page.html")
    shutil.copytree("a", "b", copy_function=shutil.copyfile)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other machine"))
    wahei.export(model, vectors="b", transliterations="b/names.tsv")
    wahei.report(model, "b/page.html")
    assert read_tree("a") == read_tree("b")


def test_output_check_recognizes_model_by_embedded_checksum(model, monkeypatch, tmp_path):
    save_model(model, "model")  # over one without a checksum, as release 0.2.0 wrote it
    shutil.copytree("model", "edited")
    shutil.copytree("model", "copy")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other machine"))
    save_model(model.reversed(), "copy")
    Path("edited/seeds.tsv").write_text("su\tjuice\n")
    with pytest.raises(WaheiError, match="not an unedited model"):
        save_model(model, "edited")


def test_forced_model_deletes_no_unrelated_file(model, write_file):
    thesis = write_file("model/notes/thesis.txt", "mine")
    save_model(replace(model.space, seeds=[]), "model", force=True)
    assert (thesis.read_text(), wahei.load("model").seeds) == ("mine", [])
    assert not Path("model/examples.tsv").exists()


def test_interrupted_renames_never_mix_old_and_new_files(monkeypatch):
    def write_pair(text):
        with write_outputs([check_output(f"v/{name}", "note") for name in "ab"]) as temp_paths:
            for path in temp_paths:
                path.write_text(text)

    write_pair("old")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_rename(patch, "b")
        write_pair("new")
    assert set(read_tree("v").values()) == {b"new"}
    write_pair("newer")
    assert read_tree("v") == {Path("a"): b"newer", Path("b"): b"newer"}


def test_init_completes_an_interrupted_project(monkeypatch):
    wahei.init("expected")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_rename(patch, "params.yaml")
        wahei.init("project")
    assert 0 < len(read_tree("project")) < len(read_tree("expected"))
    wahei.init("project")
    assert read_tree("project") == read_tree("expected")
    assert Path("project/.git").is_dir()
