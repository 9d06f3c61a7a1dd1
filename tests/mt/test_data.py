import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_vectors
from wahei.mt.data import batch_by_tokens, prepare_dataset, truncate_sentence
from wahei.mt.embeddings import create_random_embeddings, reduce_dimensions
from wahei.mt.settings import MAX_SENTENCE_TOKENS, Hyperparameters, MtParams
from wahei.mt.subword_tokenizer import END, PAD, UNKNOWN, SubwordTokenizer
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError

ENGLISH = TextSettings("en")
ALPHABET = "abIİ'’(.-1 \tকি।￭▁<>/s"


def tokenize_sentence(tokenizer, sentence):
    return [tokenizer.tokens[index] for index in tokenizer.encode(sentence)]


def test_tokenizer_keeps_frequent_words_and_splits_rare_words():
    tokenizer = SubwordTokenizer.from_sentences(
        ["The cat (the dog).", "the cat"], ENGLISH, Hyperparameters(min_count=2, words=2, pieces=1)
    )
    assert tokenize_sentence(tokenizer, "(The cat).") == ["(￭", "the", "cat", "￭)", "￭.", "</s>"]
    assert tokenize_sentence(tokenizer, "god") == ["g", "￭o", "￭d", "</s>"]
    assert tokenizer.encode("the ж").count(UNKNOWN) == 1


@given(
    st.lists(st.text(ALPHABET, max_size=30), max_size=8),
    st.sampled_from([ENGLISH, TextSettings("tr"), TextSettings("mni"), TextSettings(tokenised=True)]),
)
def test_tokenizer_round_trip_returns_normalized_text(sentences, language):
    tokenizer = SubwordTokenizer.from_sentences(
        [*sentences, "a <s> </s>"], language, Hyperparameters(min_count=2, pieces=20)
    )
    for sentence in [*sentences, "a <s> </s>"]:
        expected = normalize_text(sentence.replace("￭", "■").replace("▁", "_"), language)
        assert tokenizer.decode(tokenizer.encode(sentence)) == " ".join(expected.split())


def test_loaded_tokenizer_matches_saved_tokenizer(tmp_path):
    tokenizer = SubwordTokenizer.from_sentences(
        ["Işık ışıklar, kitaplar."], TextSettings("tr"), Hyperparameters()
    )
    tokenizer.save(tmp_path)
    assert SubwordTokenizer.load(tmp_path).encode("IŞIKLARI, kitap") == tokenizer.encode("ışıkları, kitap")


def test_copy_with_vectors_changes_only_known_word_rows():
    tokenizer = SubwordTokenizer.from_sentences(["cat dog."], ENGLISH, Hyperparameters(min_count=1))
    control = create_random_embeddings(tokenizer, 2, np.random.default_rng(0))
    embeddings = control.copy_with_vectors(
        tokenizer, build_vectors("</s> Dog bird", [[1, 0], [0.6, 0.8], [0, 1]])
    )
    dog_id = tokenizer.tokens.index("dog")
    assert embeddings.pretrained_ids.tolist() == [dog_id]
    assert embeddings.matrix[dog_id].tolist() == pytest.approx([0.6, 0.8])
    assert np.flatnonzero((embeddings.matrix != control.matrix).any(axis=1)).tolist() == [dog_id]
    assert np.linalg.norm(np.delete(control.matrix, PAD, axis=0), axis=1) == pytest.approx(1)


@given(st.integers(0, 999))
def test_reduce_dimensions_preserves_cross_lingual_cosines_within_subspace(seed):
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((10, 3)) @ rng.standard_normal((3, 8))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    sides = [build_vectors(list("abcde"), half) for half in np.split(rows, 2)]
    source, target = reduce_dimensions(sides, 3)
    assert source.dimensions == target.dimensions == 3
    assert source.matrix @ target.matrix.T == pytest.approx(rows[:5] @ rows[5:].T, abs=1e-3)
    assert reduce_dimensions(sides, 8) is sides


def test_prepare_dataset_drops_long_and_empty_pairs_and_excludes_dev_vocabulary():
    train = [("a b", "c"), ("a " * 9, "c"), ("a", " ")]
    data = prepare_dataset(
        train, [("z " * 9, "c")], (ENGLISH, ENGLISH), Hyperparameters(longest=5, min_count=1), 0
    )
    assert [data.source.decode(source) for source, _ in data.train] == ["a b"]
    assert data.dev[0][0] == [UNKNOWN] * 9 + [END]


@pytest.mark.parametrize(
    ("train", "dev", "message"),
    [
        ([], [("a", "b")], "got 0 and 1 pairs"),
        ([("a", "b")], [], "got 1 and 0 pairs"),
        ([("a " * 70, "b")], [("a", "b")], "every training pair .* longer than 64"),
    ],
)
def test_prepare_dataset_rejects_empty_splits(train, dev, message):
    with pytest.raises(WaheiError, match=message):
        prepare_dataset(train, dev, (ENGLISH, ENGLISH), Hyperparameters(), 0)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30))), st.integers(1, 100))
def test_batch_by_tokens_partitions_items_within_limit(lengths, max_tokens):
    groups = batch_by_tokens(lengths, max_tokens)
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    for group in groups:
        assert len(group) == 1 or len(group) * max(max(lengths[index]) for index in group) <= max_tokens


def test_truncate_sentence_changes_only_long_sentences():
    assert truncate_sentence([7, END]) == [7, END]
    assert truncate_sentence([7] * 2000 + [END]) == [7] * (MAX_SENTENCE_TOKENS - 1) + [END]


def test_mt_params_reject_invalid_size():
    def build_settings(size):
        return MtParams(
            [], "fairseq", False, True, 4, size, {"a": {"epochs": 3}, "b": {"epoch": 3}}
        ).to_settings(0, "cpu")

    assert build_settings("a").size == Hyperparameters(epochs=3)
    with pytest.raises(WaheiError, match=r"mt\.sizes\.b: unknown parameter `epoch`"):
        build_settings("b")
    with pytest.raises(WaheiError, match="no entry 'c', only a, b"):
        build_settings("c")
