from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import wahei
from helpers.synthetic_data import generate_parallel_text
from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.cli.main import main
from wahei.sentence_alignment.scoring import score_words
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import TranslationTable
from wahei.sentence_alignment.validation import is_untranslated

PAIR = generate_language_pair(500)


def test_score_words_matches_dense_formula():
    source = SentenceIndex.from_lines(build_corpus_index("a b", "b c c", "d", "a d"), np.arange(4))
    target = SentenceIndex.from_lines(build_corpus_index("x y", "z", "y z"), np.arange(3))
    backward = np.random.default_rng(0).dirichlet(np.ones(5), 3)[:, :4]
    table = TranslationTable(sparse.csr_array((4, 3)), sparse.csr_array(backward))
    pairs = np.array(list(product([3, 1, 2], range(3))))
    scores, _ = score_words(source, target, table, *pairs.T, max_window=2)
    for (row, (i, j)), offset in product(enumerate(pairs), range(2)):
        context = source.term_sets.toarray()[i - offset : i + 1].sum(axis=0)
        ratios = 1 + 0.9 * backward @ (context / context.sum() / source.term_probabilities - 1)
        assert scores[row, offset] == pytest.approx(np.log(ratios) @ target.term_sets.toarray()[j], abs=1e-4)


def test_score_pairs_rejects_mismatched_and_untranslated_pairs():
    target = list(PAIR.target)
    target[::7] = np.roll(target[::7], 1).tolist()
    target[3::21] = PAIR.source[3::21]
    is_rejected = np.array(wahei.score_pairs(PAIR.source, target)) < 0.5
    assert np.count_nonzero(is_rejected != (np.array(target) != PAIR.target)) <= 12


def test_score_pairs_keeps_clean_text_and_glossary_lines():
    glossary = [
        (f"term{index}", "слово" * (1 + index % 4) + "абвгдежзик"[index % 10]) for index in range(200)
    ]
    source, target = zip(*zip(PAIR.source, PAIR.target, strict=True), *glossary, strict=True)
    assert min(wahei.score_pairs(source, target)) > 0.5


@pytest.mark.parametrize("line_count", [190, 499])
def test_score_pairs_rejects_text_shifted_by_one_line(line_count):
    assert np.mean(wahei.score_pairs(PAIR.source[:line_count], PAIR.target[1 : line_count + 1])) < 0.1


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [("The boat, at last.", "the boat , at last", True), ("1947", "1947", False), ("boat", "boats", False)],
)
def test_is_untranslated(source, target, expected):
    assert is_untranslated(source, target) == expected


def test_command_prints_one_probability_per_line(write_file):
    paths = (
        write_file("en.txt", "He came in 1947.\n\nboat\nlost\n"),
        write_file("it.txt", "Venne nel 1947.\n\nboat\n\n"),
    )
    first, *others = CliRunner().invoke(main, ["score-pairs", *map(str, paths)]).stdout.splitlines()
    assert float(first) > 0.5
    assert others == ["0.0000"] * 3


def test_score_pairs_rejects_unequal_line_counts(write_file):
    with pytest.raises(wahei.WaheiError, match=r"en\.txt has 2 lines and `target` has 1.*align_sentences"):
        wahei.score_pairs(write_file("en.txt", "a\nb\n"), ["x"])


@given(st.lists(st.tuples(*[st.text("ab1 .ঈ", max_size=9)] * 2), max_size=30))
def test_any_pairs_give_one_probability_each(pairs):
    probabilities = wahei.score_pairs([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    assert len(probabilities) == len(pairs)
    assert all(0 <= probability <= 1 for probability in probabilities)


def test_score_pairs_keeps_pair_of_unseen_words_unless_lengths_differ():
    source, target, _ = generate_parallel_text(150, 30)
    source = [*source, "zork blip quux frob nitz wug", "vorpal snark boojum tove"]
    target = [*target, "жук щи чай эхо юла яма", " ".join(map("".join, product("бвгдж", "аеиоуы", "ц")))]
    probabilities = wahei.score_pairs(source, target)
    assert probabilities[-2] > 0.5 > probabilities[-1]
