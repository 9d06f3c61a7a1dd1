"""Fault injection for each command that writes: a kill during the write, a full disk, and concurrent runs."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from helpers.subprocess_runner import CommandProcess
from helpers.synthetic_data import format_tsv, generate_parallel_text
from helpers.tiny_generators import tiny_generator

pytestmark = pytest.mark.integration

LANGUAGES = "--source-lang en --target-lang und"
# The commands of the first group also make the others' inputs.
SETUP_COMMANDS = {
    "s.vec": "embed s.txt --lang en --dimensions 16 -o {}",
    "t.vec.gz": "embed t.txt --lang und --dimensions 16 -o {}",
    "space": "align s.vec t.vec.gz -d seeds.tsv --method procrustes -o {}",
    "induced": f"induce s.txt t.txt -d seeds.tsv --parallel {LANGUAGES} -o {{}}",
    "encoder": "embert s.txt t.txt -d seeds.tsv --dimensions 8 --epochs 1 -o {}",
    "tuned": "tune space --encoder encoder --top-layers 1 --epochs 1 -o {}",
}
COMMANDS = SETUP_COMMANDS | {
    "encoded.vec": "encode s.txt --lang en --encoder encoder -o {}",
    "fused": "fuse space tuned --weight 0.3 -o {}",
    "lexicon.tsv": "export induced --lexicon {}",
    "lexicon.xlsx": "export induced --lexicon {}",
    "lexicon.lift": "export induced --lexicon {}",
    "names.tsv": "export induced --transliterations {}",
    "vectors": "export space --vectors {}",
    "llm-space": "llm space space --llm llm -o {}",
    "pretrained": "llm pretrain s.txt --llm llm --steps 2 --length 16 --lora 0 -o {}",
    "page.html": "report induced -o {}",
    "project": "init {}",
}


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("faults") / "ꯋꯥꯍꯩ inputs"
    directory.mkdir()
    source, target, pairs = generate_parallel_text(200, 40)
    for name, content in {"s.txt": source, "t.txt": target, "seeds.tsv": [format_tsv(pairs[:25])]}.items():
        (directory / name).write_text("\n".join(content), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        tiny_generator("llama", "llm")
        for name, command in SETUP_COMMANDS.items():
            assert CommandProcess(command.format(name)).wait_for_exit()[0] == 0
    return directory


def read_snapshot(directory):
    """Return the files' contents, without the timestamps of workbooks and gzip files, and without .git."""

    def read_content(path):
        if path.suffix == ".xlsx" and ".wahei-" not in str(path):  # a killed run leaves a partial one
            with zipfile.ZipFile(path) as workbook:
                return workbook.read("xl/worksheets/sheet1.xml")
        return path.read_bytes()[8 * (path.suffix == ".gz") :]

    return {
        path: path.is_file() and read_content(path)
        for path in directory.rglob("*")
        if ".git" not in path.parts
    }


def select_visible_files(files):
    return {path: content for path, content in files.items() if content and ".wahei-" not in str(path)}


@pytest.mark.parametrize("name", COMMANDS)
def test_command_preserves_output_on_fault_and_reruns(input_directory, monkeypatch, tmp_path, name):
    monkeypatch.chdir(input_directory)
    output = tmp_path / "ꯋꯥꯍꯩ files" / name
    command = COMMANDS[name].format(f"'{output}'")
    concurrent_results = [run.wait_for_exit() for run in [CommandProcess(command), CommandProcess(command)]]
    assert sorted(status for status, _ in concurrent_results) == [0, 0], concurrent_results
    complete_snapshot = read_snapshot(tmp_path)
    assert not [path for path in complete_snapshot if path.name.startswith(".wahei-")]
    max_file_size = max(Path(path).stat().st_size for path in select_visible_files(complete_snapshot)) // 2
    before = select_visible_files(read_snapshot(tmp_path))

    status, message = CommandProcess(command, max_file_size).wait_for_exit()
    assert (status, message.partition(str(tmp_path))[0]) == (1, "Error: cannot write "), message
    assert select_visible_files(read_snapshot(tmp_path)) == before
    assert CommandProcess(command, max_file_size, kill_on_limit=True).wait_for_exit() == (None, "killed")
    assert select_visible_files(read_snapshot(tmp_path)) == before
    assert CommandProcess(command).wait_for_exit()[0] == 0
    assert read_snapshot(tmp_path) == complete_snapshot


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_translate_reports_full_stdout_in_one_message(input_directory):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "wahei", "translate", input_directory / "space", "s1"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode
    assert result.stderr.splitlines()[0] == "Error: No space left on device"
