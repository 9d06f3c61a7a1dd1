"""The sentence pairs that `induce` learns from."""

import logging

import numpy as np
import pytest

import wahei
from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.corpus.readers.dispatch import Document
from wahei.dictionary.pair_array import PairArray
from wahei.sentence_alignment.preparation import prepare_documents, prepare_line_pairs
from wahei.sentence_alignment.selection import select_sentence_pairs
from wahei.sentence_alignment.tokenized_text import split_long_lines
from wahei.sentence_alignment.translation_table import find_cognates
from wahei.text.settings import TextSettings

PAIR = generate_language_pair(700)
SOURCE, TARGET = ([f"{line.capitalize()}." for line in side] for side in PAIR[:2])
LANGUAGES = TextSettings("xx"), TextSettings("yy")


@pytest.fixture(autouse=True)
def capture_logs(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wahei"), "handlers", [caplog.handler])


def select_pairs(order, paired_count):
    """Return whether each selected pair is correct, if the target lines are in `order`."""
    source, target = (
        build_corpus_index(*SOURCE[: len(order)]),
        build_corpus_index(*(TARGET[line] for line in order)),
    )
    lines = select_sentence_pairs(
        source, target, paired_count, PairArray.create_empty(), find_cognates(source, target)
    ).lines
    return lines[:, 0] == order[lines[:, 1]]


def test_selection_pairs_shuffled_lines_from_names_alone():
    is_correct = select_pairs(np.random.default_rng(0).permutation(len(TARGET)), 0)
    assert is_correct.sum() > 0.8 * len(TARGET)
    assert is_correct.mean() > 0.95


def test_paired_lines_are_kept_without_message(caplog):
    assert select_pairs(np.arange(300), 300).sum() == 300
    assert not caplog.text


def test_selection_reports_and_realigns_misaligned_run(caplog):
    is_correct = select_pairs(np.r_[0:200, 201:300, 200], 300)
    assert abs(int(caplog.text.partition("from about pair ")[2].split()[0]) - 201) <= 3
    assert is_correct.sum() >= 295


def test_selection_realigns_short_text_shifted_by_one_line():
    is_correct = select_pairs(np.arange(1, 191), 190)
    assert is_correct.sum() >= 180
    assert is_correct.mean() > 0.97


def test_prepare_line_pairs_aligns_documents_and_keeps_short_lines():
    documents = [
        (" ".join(SOURCE[row : row + 20]), " ".join(TARGET[row : row + 20])) for row in range(0, 200, 20)
    ]
    pairs = prepare_line_pairs([("One. Two.", "Uno. Due."), *documents], LANGUAGES, []).pairs
    assert pairs[0] == ("One. Two.", "Uno. Due.")
    assert len(set(pairs) & set(zip(SOURCE, TARGET, strict=True))) >= 195


def test_prepare_documents_leaves_unaligned_lines_whole():
    source = [Document("a", SOURCE[:100]), Document("b", ["One. Two."])]
    text = prepare_documents(source, [Document("a", TARGET[:100])], LANGUAGES, [])
    assert len(text.pairs) >= 97
    assert "One. Two." in text.unpaired[0]


def test_split_long_lines_keeps_short_lines_whole():
    lines = split_long_lines(["One. Two.", " ", "ঈশিং থক্লি। " * 60], TextSettings("mni"))
    assert list(lines) == ["One. Two.", *["ঈশিং থক্লি।"] * 60]


def test_induce_leaves_out_bad_pairs(caplog):
    source, target = SOURCE[:400], TARGET[:400]
    target[::10] = TARGET[400:440]
    with caplog.at_level(logging.INFO, "wahei"):
        model = wahei.induce(
            [*source, *["a boat"] * 9],
            [*target, *["a boat"] * 9],
            source_lang="xx",
            target_lang="yy",
            parallel=True,
        )
    assert "9 of 409 sentence pairs are untranslated copies" in caplog.text
    assert "of 400 sentence pairs are not translations" in caplog.text
    assert model.target_words.find("boat") is None
    examples = {model.example(*pair) for pair in PAIR.words} - {None}
    assert len(examples) > 50
    assert set(map(tuple, examples)) <= set(zip(SOURCE, TARGET, strict=True))
