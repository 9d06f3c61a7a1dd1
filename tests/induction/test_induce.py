import filecmp
import random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import wahei
from helpers.synthetic_data import format_tsv
from helpers.synthetic_languages import generate_language_pair
from wahei.cli.main import main
from wahei.dictionary.translator import Candidate

PAIR = generate_language_pair()
SEEDS, HELD_OUT = PAIR.words[::2], PAIR.words[1::2]


@pytest.fixture(scope="module")
def induce(tmp_path_factory):
    def induce(source, target, seeds=None, **options):
        paths = [tmp_path_factory.mktemp("texts") / name for name in ("source.txt", "target.txt")]
        for path, lines in zip(paths, (source, target), strict=True):
            path.write_text("\n".join(lines), encoding="utf-8")
        return wahei.induce(*paths, seeds, source_lang="xx", target_lang="yy", **options)

    return induce


@pytest.fixture(scope="module")
def model(induce):
    return induce(PAIR.source, PAIR.target, SEEDS, parallel=True)


def measure_precision(model, pairs=HELD_OUT, **options):
    return wahei.evaluate(model, pairs, **options)["p_at_1"]


def test_induce_returns_citation_forms_in_both_directions(model):
    assert measure_precision(model) > 90
    assert measure_precision(model, reverse=True) > 95


@pytest.mark.parametrize("seeds", [[], SEEDS[:3]])
def test_induce_needs_no_seeds_for_parallel_text(induce, seeds):
    assert measure_precision(induce(PAIR.source, PAIR.target, seeds, parallel=True)) > 90


@pytest.mark.parametrize("parallel", [False, True])
def test_induce_mines_shuffled_text_even_if_declared_parallel(induce, caplog, parallel):
    shuffled = random.Random(0).sample(PAIR.target, len(PAIR.target))
    assert measure_precision(induce(PAIR.source, shuffled, SEEDS, parallel=parallel)) > 85
    assert ("are not translations" in caplog.text) == parallel


@pytest.mark.integration
def test_induce_learns_from_unrelated_text(induce):
    assert measure_precision(induce(PAIR.source, generate_language_pair(text_seed=1).target, SEEDS)) > 70


def test_induce_gives_names_high_confidence_without_name_seeds(model):
    candidates = wahei.translate(model, [name for name, _ in PAIR.names], 1)
    assert (
        np.mean([candidates[name][0].word == transliteration for name, transliteration in PAIR.names]) > 0.9
    )
    assert np.median([candidates[name][0].score for name, _ in PAIR.names]) > 0.7
    assert len(set(model.transliterations) & set(PAIR.names)) > 0.8 * len(PAIR.names)
    assert not set(model.transliterations) & set(PAIR.words)


def test_induce_gives_low_confidence_if_translation_is_absent(induce, model):
    words, removed_words = zip(*HELD_OUT[:20], strict=True)
    target = [
        " ".join(word for word in line.split() if not word.startswith(removed_words)) for line in PAIR.target
    ]
    ablated_model = induce(PAIR.source, target, SEEDS, parallel=True)
    before, after = (
        np.mean([candidates[0].score for candidates in variant.translate(words)])
        for variant in (model, ablated_model)
    )
    assert before > 0.8 > 0.3 > after


def test_example_returns_line_pair_with_both_words(model):
    word, translation = HELD_OUT[3]
    source, target = model.example(word, translation)
    assert PAIR.target[PAIR.source.index(source)] == target
    assert word in source.split()
    assert translation in target.split()
    assert model.reversed().example(translation, word) == (target, source)


def test_translate_falls_back_to_related_form(induce):
    word, translation = HELD_OUT[3]
    target = [line.replace(f"{translation}да", translation) for line in PAIR.target]
    backward = induce(PAIR.source, target, SEEDS, parallel=True).reversed()
    seen, unseen = (candidates[0] for candidates in backward.translate([translation, f"{translation}да"]))
    assert seen.word == unseen.word == word
    assert unseen.score < seen.score


def test_translate_copies_names_and_numbers(induce):
    source, target = ([f"{line} Tomba" for line in side[:9]] + side[9:] for side in PAIR[:2])
    model = induce(source, target, SEEDS, parallel=True)
    translations = wahei.translate(model, ["Tomba", "1891", "zzzz"], 1)
    assert [[candidate.word for candidate in candidates] for candidates in translations.values()] == [
        ["Tomba"],
        ["1891"],
        [],
    ]
    assert translations["Tomba"][0].score > 0.5


@pytest.mark.integration
def test_induce_uses_external_translator_when_texts_are_uninformative(induce):
    class OracleTranslator:
        seeds = ()

        def __init__(self, pairs):
            self.pairs = dict(pairs)

        def translate(self, words, k):
            return [[Candidate(self.pairs[word], 1.0)] if word in self.pairs else [] for word in words]

        def reversed(self):
            return OracleTranslator(pair[::-1] for pair in self.pairs.items())

    words = " ".join(PAIR.target).split()
    random.Random(0).shuffle(words)
    assert measure_precision(induce(PAIR.source, words, SEEDS)) < 20
    assert measure_precision(induce(PAIR.source, words, SEEDS, evidence=[OracleTranslator(PAIR.words)])) > 90


def test_induce_command_writes_same_model_as_python_call(model, induce, write_file, tmp_path):
    text_paths = write_file("a.txt", "\n".join(PAIR.source)), write_file("b.txt", "\n".join(PAIR.target))
    options = ["--source-lang", "xx", "--target-lang", "yy", "--parallel", "-d"]
    arguments = [
        "induce",
        *text_paths,
        *options,
        write_file("seeds.tsv", format_tsv(SEEDS)),
        "-o",
        tmp_path / "command",
    ]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, "")
    induce(PAIR.source, PAIR.target, SEEDS, parallel=True, output=tmp_path / "python")
    paths = [path.relative_to(tmp_path / "python") for path in (tmp_path / "python").rglob("*.*")]
    assert filecmp.cmpfiles(tmp_path / "command", tmp_path / "python", paths, shallow=False)[0] == paths
    words = [word for word, _ in PAIR.words]
    assert wahei.translate(tmp_path / "command", words) == wahei.translate(model, words)


LINES = st.lists(
    st.lists(st.sampled_from(["a", "b", "cat", "cats", "7", "ঈ", "."])).map(" ".join), max_size=6
)


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(LINES, LINES, st.sampled_from([[], [("a", "b")], [("cat", "cat"), ("b", "ঈ")]]), st.booleans())
def test_induce_returns_probabilities_or_clear_error_for_tiny_texts(induce, source, target, seeds, parallel):
    try:
        model = induce(source, target, seeds, parallel=parallel)
    except wahei.WaheiError as error:
        assert any(cause in str(error) for cause in ("no words", "lines", "vocabular", "swapped", "empty"))
    else:
        for side in (model, model.reversed()):
            assert all(
                0 <= candidate.score <= 1
                for candidates in side.translate(side.source_words.words)
                for candidate in candidates
            )
