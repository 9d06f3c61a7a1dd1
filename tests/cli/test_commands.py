import filecmp
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors

import wahei
from helpers.synthetic_data import build_vectors, format_tsv, generate_parallel_text
from wahei.cli.main import main
from wahei.mapping.presets import PRESETS


def run_command(command, **options):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False, **options)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("ꯋꯥꯍꯩ files") / "with spaces ꯋꯥꯍꯩ"
    directory.mkdir()
    source, target, pairs = generate_parallel_text()
    files = {"en.txt": "\n".join(source), "mni.txt": "\n".join(target), "empty.txt": ""}
    files |= {
        "train.tsv": format_tsv(pairs[:60]),
        "test.tsv": format_tsv(pairs[55:]),
        "swapped.tsv": format_tsv(pair[::-1] for pair in pairs),
    }
    for name, content in files.items():
        (directory / name).write_text(content, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        for language in ("en", "mni"):
            assert (
                run_command(
                    f"embed {language}.txt --lang {language} --dimensions 20 -o {language}.vec"
                ).exit_code
                == 0
            )
        assert (
            run_command("align en.vec mni.vec --dictionary train.tsv --method procrustes -o model").exit_code
            == 0
        )
    return directory


@pytest.fixture(autouse=True)
def working_directory(project, monkeypatch):
    monkeypatch.chdir(project)


def test_translate_reports_unknown_words_and_continues():
    result = run_command("translate model S70 nonsense s71 -k 2 --format tsv")
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert rows[0] == ["source", "rank", "target", "score", "guessed from", "headword"]
    assert [row[:2] for row in rows[1:]] == [["S70", "1"], ["S70", "2"], ["s71", "1"], ["s71", "2"]]
    assert [rows[1][2], rows[3][2]] == ["t70", "t71"]
    assert (result.exit_code, result.stderr) == (0, "Not in the vocabulary: nonsense\n")


def test_translate_reverse_from_file_equals_python_call(write_file):
    words = write_file("words.txt", "t70\r\n\r\n t71 \tnote\r\n")
    cli_result = json.loads(
        CliRunner()
        .invoke(main, ["translate", "model", "--reverse", "--format", "json", "--words", str(words)])
        .stdout
    )
    python_result = wahei.translate("model", ["t70", "t71"], reverse=True)
    assert {word: candidates[0]["target"] for word, candidates in cli_result.items()} == {
        "t70": "s70",
        "t71": "s71",
    }
    assert [candidate["target"] for candidate in cli_result["t70"]] == [
        candidate.word for candidate in python_result["t70"]
    ]


@pytest.mark.parametrize("flags", ["", "--reverse", "--retrieval nn"])
def test_evaluate_excludes_seeds(flags):
    scores = json.loads(run_command(f"evaluate model test.tsv --format json {flags}").stdout)
    assert scores["covered"]["p_at_1"] == 100
    assert scores["p_at_1"] == scores["coverage"] > 90
    assert scores["seed_words_left_out"] == 5
    assert (
        "Left out: 5 words that are among the seeds" in run_command(f"evaluate model test.tsv {flags}").stdout
    )


def test_export_vectors_match_model_scores_and_load_in_gensim():
    assert run_command("export model --vectors out --lexicon out/words.tsv -k 1").exit_code == 0
    result = run_command("evaluate out/source.vec out/target.vec test.tsv --seeds train.tsv --format json")
    assert json.loads(result.stdout) == json.loads(
        run_command("evaluate model test.tsv --format json").stdout
    )
    source, target = (KeyedVectors.load_word2vec_format(f"out/{side}.vec") for side in ("source", "target"))
    assert target.similar_by_vector(source["s70"])[0][0] == "t70"


def test_export_replaces_an_earlier_export_but_not_the_original_vectors(tmp_path):
    for _ in range(2):
        wahei.export("model", vectors=tmp_path)
    shutil.copy("mni.vec", tmp_path / "target.vec")
    with pytest.raises(wahei.WaheiError, match="not an unedited vector export"):
        wahei.export("model", vectors=tmp_path)
    assert filecmp.cmp("mni.vec", tmp_path / "target.vec", shallow=False)


def test_export_does_not_overwrite_unreadable_vector_file(write_file):
    original = write_file("source.vec", b"caf\xe9 1 2\n")
    with pytest.raises(wahei.WaheiError, match="not an unedited vector export"):
        wahei.export("model", vectors=original.parent)
    assert original.read_bytes() == b"caf\xe9 1 2\n"


def test_align_reads_dictionary_with_separate_encoding():
    Path("wide.tsv").write_text(Path("train.tsv").read_text(), encoding="utf-16")
    result = run_command("align en.vec mni.vec -d wide.tsv --encoding utf-16 -o wide")
    assert (result.exit_code, wahei.load("wide").seeds) == (0, wahei.load("model").seeds)


def test_export_escapes_spreadsheet_formulas(tmp_path):
    model = wahei.load_aligned(
        build_vectors("=1+1 a", [[1, 0], [0, 1]]), build_vectors('@x "b', [[1, 0], [0, 1]])
    )
    wahei.export(model, lexicon=tmp_path / "words.tsv", k=1)
    assert (tmp_path / "words.tsv").read_text().splitlines()[1:] == [
        "'=1+1\t1\t'@x\t1.0000",
        'a\t1\t"""b"\t1.0000',
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("embed missing.txt --lang en -o a.vec", "cannot read missing.txt: No such file"),
        ("embed empty.txt --lang en -o a.vec", "empty.txt holds no words"),
        ("embed en.txt --lang en -o en.txt", "is also an input"),
        ("embed en.txt --lang en -o model", "it is a directory"),
        ("embed en.txt --lang en --encoding hex -o a.vec", "unknown encoding"),
        ("align en.txt mni.vec -d train.tsv -o new", "en.txt, line 1"),
        ("align en.vec mni.vec -d swapped.tsv -o new", "swapped"),
        ("align en.vec en.vec -d train.tsv -o new", "no pair of the dictionary is in the vocabulary"),
        ("align en.vec mni.vec -d empty.txt -o new", "no word pairs"),
        ("align en.vec mni.vec --method procrustes -o new", "needs a seed dictionary"),
        ("align en.vec mni.vec -d train.tsv --ridge degree -o new", "--source-text"),
        (
            "align en.vec mni.vec -d train.tsv --ridge degree -o new "
            "--source-text mni.txt --target-text en.txt",
            "right language",
        ),
        ("align en.vec mni.vec -d train.tsv -o .", "contains the input en.vec"),
        ("translate nowhere s1", "nowhere is not a model"),
        ("translate model", "no words to translate"),
        ("evaluate model train.tsv", "among the model's seeds"),
        ("export model --lexicon model/seeds.tsv", "part of a model"),
        ("export model", "nothing to export"),
    ],
)
def test_command_reports_invalid_input_in_one_message(command, message):
    result = run_command(command)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert message in result.stderr


def test_help_lists_every_method():
    assert set(PRESETS) <= set(run_command("align --help").stdout.replace(",", " ").split())


@pytest.mark.parametrize(
    ("command", "forbidden_modules"),
    [
        ("--help", {"numpy", "torch"}),
        ("translate model s70", {"torch", "numba", "scipy", "gensim", "pyarrow"}),
    ],
)
def test_lightweight_commands_skip_heavy_imports(command, forbidden_modules):
    arguments = [sys.executable, "-X", "importtime", "-m", "wahei", *command.split()]
    report = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in imported
    assert not imported & forbidden_modules
