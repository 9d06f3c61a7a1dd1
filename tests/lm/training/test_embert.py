import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_corpus, build_vocabulary, generate_parallel_text
from wahei import WaheiError
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.encoders.word_vectors import encode_vocabulary
from wahei.lm.loading import load_language_model
from wahei.lm.saving import save_language_model
from wahei.lm.settings import EmbertSettings, EncodeSettings, ModelSettings
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.lm.training import embert
from wahei.lm.training.code_switching import CodeSwitchedCorpus
from wahei.lm.training.embert import train_embert
from wahei.lm.training.wordpiece import train_wordpiece_tokenizer
from wahei.models.shared_space import SharedSpace

TINY = EmbertSettings(layers=1, dimensions=16, epochs=2, batch=256)


def sample_switched_text(switch, words=100, max_length=9, seed=0):
    source, target = build_corpus("a a b", "b c a"), build_corpus("x x y z")
    text = CodeSwitchedCorpus(source, target, np.array([[0, 0], [0, 1]]), max_length)  # a is x or y
    rng, spellings = np.random.default_rng(seed), [*source.vocabulary.words, *target.vocabulary.words]
    return sorted(
        "".join(spellings[word] for word in passage)
        for batch in text.sample_batches(words, rng)
        for passage in text.sample_passages(batch, switch, rng)
    )


def test_sample_passages_replaces_only_seed_words_with_any_translation():
    passages = {passage for seed in range(40) for passage in sample_switched_text(1, seed=seed)}
    assert passages == {"xxb", "xyb", "yxb", "yyb", "bcx", "bcy", "aaaz"}


@given(st.integers(1, 12), st.integers(0, 99))
def test_sample_batches_covers_corpus_once(words, seed):
    assert sample_switched_text(0, words, 3, seed) == ["aab", "bca", "xxy", "z"]


def test_wordpiece_tokenizer_keeps_frequent_words_and_splits_rare_words():
    tokenizer = train_wordpiece_tokenizer([build_corpus("ev ev ev ev ev atlar otlar e l a r")], 10, 64)
    assert tokenizer.tokenize("ev evlar ж") == ["ev", "ev", "##lar", "[UNK]"]


@pytest.mark.integration
def test_train_embert_aligns_held_out_pairs_only_with_code_switching(tmp_path):
    """Each held-out word occurs between two occurrences of one seed word."""
    topics = np.random.default_rng(0).integers(12, size=400)
    corpora = [build_corpus(*(f"{side}{n} {side}{n + 12} {side}{n}" for n in topics)) for side in "st"]
    pairs = [(f"s{n}", f"t{n}") for n in range(24)]

    def count_correct(switch):
        settings = EmbertSettings(1, 32, switch=switch, epochs=12, batch=128, rate=0.01)
        save_language_model(train_embert(*corpora, pairs[:12], settings, tmp_path), tmp_path / f"at {switch}")
        encoder = WordEncoder(load_language_model(ModelSettings(str(tmp_path / f"at {switch}"))), "mean")
        space = SharedSpace.from_aligned(
            *(encode_vocabulary(encoder, side, EncodeSettings(5, 5)) for side in corpora)
        )
        candidate_rows = space.translate([word for word, _ in pairs[12:]], 3)
        return sum(
            any(candidate.word == expected for candidate in candidates)
            for candidates, (_, expected) in zip(candidate_rows, pairs[12:], strict=True)
        )

    assert count_correct(0.5) >= 11
    assert count_correct(0) <= 7


def test_train_embert_resumes_to_identical_weights(tmp_path, monkeypatch):
    source, target, pairs = generate_parallel_text(100, 20)
    training_arguments = build_corpus(*source), build_corpus(*target), pairs, TINY, tmp_path
    steps, loss = [], embert.compute_masked_lm_loss

    def count_loss_calls(*arguments):
        steps.append(None)
        if len(steps) == interrupt_step:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(embert, "compute_masked_lm_loss", count_loss_calls)
    monkeypatch.setattr("wahei.lm.training.loop.CHECKPOINT_INTERVAL_SECONDS", 0)
    interrupt_step = None
    uninterrupted, step_count = train_embert(*training_arguments), len(steps)
    interrupt_step = step_count + 6
    with pytest.raises(KeyboardInterrupt):
        train_embert(*training_arguments)
    resumed = train_embert(*training_arguments)
    assert len(steps) == 2 * step_count + 1  # only the interrupted step is done again
    assert all(
        a.equal(b)
        for a, b in zip(uninterrupted.network.parameters(), resumed.network.parameters(), strict=True)
    )
    assert not list(tmp_path.iterdir())


def test_embert_keeps_meitei_mayek_and_does_not_overwrite_user_files(tmp_path, write_file):
    model = train_embert(
        build_corpus("this " * 5), build_corpus("ꯃꯁꯤ " * 5), [("this", "ꯃꯁꯤ")], TINY, tmp_path
    )
    assert model.tokenizer.decode(tokenize_vocabulary(model, build_vocabulary("ꯃꯁꯤ")).words[0]) == "ꯃꯁꯤ"
    notes = write_file("mine/notes.txt", "keep")
    with pytest.raises(WaheiError, match="refusing to overwrite"):
        save_language_model(model, notes.parent)
    assert notes.read_text() == "keep"
