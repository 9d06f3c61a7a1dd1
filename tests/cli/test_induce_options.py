import json
import random

import pytest
from click.testing import CliRunner

import wahei
from helpers.synthetic_data import format_tsv
from helpers.synthetic_languages import generate_language_pair
from wahei.cli.main import main

PAIR = generate_language_pair(400, 60)
SEEDS, HELD_OUT = PAIR.words[::2], PAIR.words[1::2]
LANGUAGE_OPTIONS = ["--source-lang", "xx", "--target-lang", "yy"]


def run_command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def parallel_model(tmp_path_factory):
    directory = tmp_path_factory.mktemp("parallel")
    paths = [directory / "source.txt", directory / "target.txt"]
    for path, lines in zip(paths, (PAIR.source, PAIR.target), strict=True):
        path.write_text("\n".join(lines), encoding="utf-8")
    run_command("induce", *paths, *LANGUAGE_OPTIONS, "--parallel", "-o", directory / "model")
    return directory / "model"


@pytest.mark.integration
def test_evidence_option_improves_precision_on_uninformative_texts(parallel_model, write_file, tmp_path):
    tokens = " ".join(PAIR.target).split()
    random.Random(0).shuffle(tokens)
    paths = write_file("source.txt", "\n".join(PAIR.source)), write_file("target.txt", "\n".join(tokens))
    arguments = ["induce", *paths, *LANGUAGE_OPTIONS, "-d", write_file("seeds.tsv", format_tsv(SEEDS))]
    run_command(*arguments, "-o", tmp_path / "without")
    run_command(*arguments, "--evidence", parallel_model, "-o", tmp_path / "with")
    assert wahei.evaluate(tmp_path / "without", HELD_OUT)["p_at_1"] < 30
    assert wahei.evaluate(tmp_path / "with", HELD_OUT)["p_at_1"] > 85


@pytest.mark.parametrize("output_format", ["table", "tsv", "json"])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_examples_option_prints_a_line_pair_with_both_words(parallel_model, output_format, is_reversed):
    word, translation = HELD_OUT[2]
    query = [translation, "--reverse"] if is_reversed else [word]
    arguments = ["translate", parallel_model, *query, "-k", 1, "--format", output_format]
    line_pairs = [
        (source, target)
        for source, target in zip(PAIR.source, PAIR.target, strict=True)
        if word in source.split() and translation in target.split()
    ]

    def has_example(output):
        return any(source in output and target in output for source, target in line_pairs)

    assert has_example(run_command(*arguments, "--examples"))
    assert not has_example(run_command(*arguments))


@pytest.mark.parametrize(
    ("options", "expected"), [([], "লাই"), (["--script", "Beng"], "লাই"), (["--script", "Mtei"], "ꯂꯥꯏ")]
)
def test_script_option_spells_translations_and_exports(write_file, tmp_path, options, expected):
    entries = [("god", "লাই"), ("fish", "ঙা"), ("fire", "মৈ"), ("house", "য়ুম")]
    line_pairs = [(first, second) for first in entries for second in entries if first != second] * 5
    paths = [
        write_file(f"{side}.txt", "\n".join(f"{first[side]} {second[side]}" for first, second in line_pairs))
        for side in (0, 1)
    ]
    model = tmp_path / "model"
    run_command("induce", *paths, "--source-lang", "en", "--target-lang", "mni", "--parallel", "-o", model)
    translations = json.loads(run_command("translate", model, "god", "--format", "json", *options))
    assert translations["god"][0]["target"] == expected
    run_command("export", model, "--lexicon", tmp_path / "lexicon.tsv", *options)
    assert f"god\t{expected}\t" in (tmp_path / "lexicon.tsv").read_text(encoding="utf-8")
