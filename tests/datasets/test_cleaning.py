import logging
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import generate_parallel_text
from wahei import WaheiError
from wahei.corpus.readers.dispatch import Document
from wahei.corpus.readers.tables import UnsplitRow
from wahei.datasets.cleaning import HoldOutSettings, clean_text
from wahei.datasets.raw_text import DocumentSet, Paired, RawText, Unpaired
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import Tokenizer


@pytest.fixture(scope="module")
def run_cleaning(tmp_path_factory):
    def run_cleaning(pairs=(), hold_out=(0, 0), unpaired=(), test_sentences=None, check_alignment=True):
        lines = [Unpaired(f"side {side}", side, iter(part)) for side, part in enumerate(unpaired)]
        text = RawText([Paired("pairs", iter(pairs), check_alignment)], lines, test_sentences)
        languages = TextSettings("en"), TextSettings("it")
        return clean_text(text, languages, HoldOutSettings(*hold_out), 0, tmp_path_factory.mktemp("temp"))

    return run_cleaning


def decode_lines(corpus):
    return [
        " ".join(corpus.vocabulary[word] for word in corpus.get_line(index)) for index in range(len(corpus))
    ]


def get_misaligned_rows(text):
    return {line["line"] - 1 for line in text.read_dropped_lines() if line["reason"] == "misaligned"}


def test_clean_text_drops_empty_and_repeated_pairs(run_cleaning):
    text = run_cleaning([("a b", "x y"), ("lost", ""), ("A b.", "x y!"), ("c", "z"), ("a b", "w")])
    assert [decode_lines(corpus) for corpus in text.corpora] == [["a b", "c", "a b"], ["x y", "z", "w"]]
    assert list(text.read_lines(1)) == ["x y", "z", "w"]
    assert text.dropped == {"no words": 1, "repeated": 1}
    assert text.corpora[0].vocabulary.find("lost") is None


def test_dropped_lines_have_location_and_reason(run_cleaning):
    pairs = [("a", "x"), UnsplitRow("b y"), ("A!", "x"), ("c", "z")]
    text = run_cleaning(pairs, unpaired=(["d", "..."], ["w", "Z"]), test_sentences=[("e", "z")])
    assert list(text.read_dropped_lines()) == [
        {"file": "pairs", "line": 2, "reason": "not two columns", "source": "b y", "target": ""},
        {"file": "pairs", "line": 3, "reason": "repeated", "source": "A!", "target": "x"},
        {"file": "pairs", "line": 4, "reason": "held out", "source": "c", "target": "z"},
        {"file": "side 0", "line": 2, "reason": "no words", "source": "..."},
        {"file": "side 1", "line": 2, "reason": "held out", "target": "Z"},
    ]
    assert text.dropped == {"repeated": 1, "no words": 1, "not two columns": 1, "held out": 2}


def test_clean_text_removes_held_out_sentences_from_corpus(run_cleaning):
    pairs = [(f"The source says {index % 150}.", f"La frase dice {index}.") for index in range(300)]
    text = run_cleaning(pairs, hold_out=(10, 5), check_alignment=False)
    assert {part: len(held) for part, held in text.held_out.items()} == {"test": 10, "dev": 5}
    held = text.held_out["test"] + text.held_out["dev"]
    assert set(held) <= set(pairs)
    assert len({source for source, _ in held}) == 15
    assert not {source.lower()[:-1] for source, _ in held} & set(decode_lines(text.corpora[0]))
    assert text.paired_lines == 270


def test_clean_text_removes_test_sentences_from_unpaired_text(run_cleaning):
    text = run_cleaning(
        unpaired=(["Seen before", "other", "other"], ["uno", "due"]), test_sentences=[("seen before.", "due")]
    )
    assert [decode_lines(corpus) for corpus in text.corpora] == [["other"], ["uno"]]
    assert [list(text.read_lines(side)) for side in (0, 1)] == [["other"], ["uno"]]
    assert text.paired_lines == 0
    assert text.held_out == {"test": [("seen before.", "due")], "dev": []}


def test_clean_text_rejects_empty_result(run_cleaning):
    with pytest.raises(WaheiError, match="no en text is left"):
        run_cleaning([("...", "x")])


LINE = st.text("aAb .\r\n\u2028", max_size=5)


@given(st.lists(st.tuples(LINE, LINE)), st.lists(LINE))
def test_clean_text_matches_reference_implementation(run_cleaning, pairs, more):
    pairs = [("c", "c"), *pairs]
    words = Tokenizer(TextSettings("en")).split_words
    spelled = ((" ".join(words(source)), " ".join(words(target))) for source, target in pairs)
    expected = [source for source, target in dict.fromkeys(spelled) if source and target]
    paired = len(expected)
    expected += filter(None, dict.fromkeys(" ".join(words(line)) for line in more))

    text = run_cleaning(pairs, unpaired=[more], check_alignment=False)
    assert decode_lines(text.corpora[0]) == [" ".join(words(line)) for line in text.read_lines(0)] == expected
    assert not any(unicodedata.category(mark) in {"Cc", "Zl"} for line in text.read_lines(0) for mark in line)
    assert text.paired_lines == paired
    assert (
        len(list(text.read_dropped_lines()))
        == sum(text.dropped.values())
        == len(pairs + more) - len(expected)
    )


@pytest.fixture(scope="module")
def noisy_text():
    """Translations that lose a fifth of their words, so that neither lengths nor words match exactly."""
    source, target, _ = generate_parallel_text(600, 160)
    rng = np.random.default_rng(0)
    return source, [" ".join(word for word in line.split() if rng.random() > 0.2) or "t0" for line in target]


def test_clean_text_keeps_aligned_pairs(run_cleaning, noisy_text):
    assert not get_misaligned_rows(run_cleaning(zip(*noisy_text, strict=True)))


@pytest.mark.parametrize(
    ("start", "stop", "shift"), [(0, 60, 1), (300, 330, 2), (200, 400, 1), (540, 600, -7)]
)
def test_clean_text_drops_shifted_run(run_cleaning, noisy_text, start, stop, shift):
    source, target = noisy_text
    shifted = [*target[:start], *np.roll(target[start:stop], shift), *target[stop:]]
    misaligned_rows = get_misaligned_rows(run_cleaning(zip(source, shifted, strict=True)))
    assert len(misaligned_rows ^ set(range(start, stop))) <= 4


def test_clean_text_keeps_correct_copy_of_duplicated_block(run_cleaning, noisy_text):
    source, target = noisy_text
    pairs = list(zip(source, [*target[:300], *target[500:550], *target[350:]], strict=True))
    assert len(get_misaligned_rows(run_cleaning(pairs)) ^ set(range(300, 350))) <= 4
    assert not get_misaligned_rows(run_cleaning(pairs, check_alignment=False))


def test_clean_text_keeps_aligned_pairs_of_another_domain(run_cleaning, noisy_text):
    rng = np.random.default_rng(0)
    other = [
        (
            " ".join(f"x{row}x{position}" for position in range(size)),
            " ".join(f"y{row}y{position}" for position in range(size)),
        )
        for row, size in enumerate(rng.integers(4, 40, 80))
    ]
    assert not get_misaligned_rows(run_cleaning([*zip(*noisy_text, strict=True), *other]))


def test_clean_text_warns_of_non_parallel_text(run_cleaning, noisy_text, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wahei"), "handlers", [caplog.handler])
    text = run_cleaning(zip(noisy_text[0], reversed(noisy_text[1]), strict=True), unpaired=(["a"], ["b"]))
    assert len(get_misaligned_rows(text)) > 0.95 * len(noisy_text[0])
    assert "Is it parallel?" in caplog.text


def test_clean_text_rejects_swapped_columns(noisy_text, tmp_path):
    source, target = noisy_text
    parts = [Paired("a", zip(source, target, strict=True)), Paired("b", zip(target, source, strict=True))]
    with pytest.raises(WaheiError, match="b and a seem to have their languages in opposite orders"):
        clean_text(RawText(parts), (TextSettings(), TextSettings()), HoldOutSettings(), 0, tmp_path)


def test_clean_text_drops_untranslated_copies(run_cleaning):
    text = run_cleaning([("The boat.", "the boat"), ("12", "12"), ("boat", "barca")])
    assert list(text.read_lines(1)) == ["12", "barca"]
    assert text.dropped == {"untranslated": 1}


def test_clean_text_aligns_sentences_of_document_pairs(run_cleaning, noisy_text):
    source, target = ([f"{line.capitalize().rstrip('.।')}!" for line in side[:200]] for side in noisy_text)
    starts = range(0, 200, 25)
    text = run_cleaning(
        [(" ".join(source[row : row + 25]), " ".join(target[row : row + 25])) for row in starts]
    )
    pairs = list(zip(text.read_lines(0), text.read_lines(1), strict=False))[: text.paired_lines]
    assert text.dropped["split into sentences"] == len(starts)
    assert len(set(pairs) & set(zip(source, target, strict=True))) > 190


def test_clean_text_pairs_articles_by_content_and_keeps_the_others_unpaired(noisy_text, tmp_path):
    source = [Document(f"a{row}", noisy_text[0][row : row + 20]) for row in range(0, 220, 20)]
    target = [Document(f"b{row}", noisy_text[1][row : row + 20]) for row in range(180, -1, -20)]
    raw_text = RawText(document_sets=[DocumentSet("crawls", source, target)])
    text = clean_text(raw_text, (TextSettings("en"), TextSettings("it")), HoldOutSettings(0, 0), 0, tmp_path)
    pairs = list(zip(text.read_lines(0), text.read_lines(1), strict=False))[: text.paired_lines]
    assert len(set(pairs) & set(zip(*noisy_text, strict=True))) > 190
    assert set(noisy_text[0][200:220]) <= set(list(text.read_lines(0))[text.paired_lines :])
