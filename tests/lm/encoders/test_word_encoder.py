import logging
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_corpus, build_vocabulary
from helpers.tiny_models import ARCHITECTURES, tiny_model
from wahei import WaheiError
from wahei.lm.encoders.top_layers import TopLayersEncoder
from wahei.lm.encoders.word_encoder import WordEncoder, get_batch_tokens
from wahei.lm.encoders.word_vectors import encode_vocabulary
from wahei.lm.loading import load_language_model
from wahei.lm.settings import EncoderSettings, EncodeSettings, ModelSettings
from wahei.lm.tokenization import batch_by_length, tokenize_vocabulary

WORDS = build_vocabulary("house a cat dog houses be ox")


@pytest.fixture
def load_model(tmp_path):
    def load_model(architecture="bert", mixed_precision=False):
        name = tiny_model(architecture, tmp_path / architecture)
        return load_language_model(ModelSettings(name, mixed_precision=mixed_precision))

    return load_model


def compute_reference_states(model, text):
    """Return the library's own hidden states of `text`, with and without special tokens."""
    inputs = model.tokenizer(text, return_tensors="pt", return_special_tokens_mask=True)
    states = model.network(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"])[0][0]
    return states, states[inputs["special_tokens_mask"][0] == 0]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_encode_words_matches_unbatched_reference(load_model, architecture):
    model = load_model(architecture)
    expected = torch.stack([compute_reference_states(model, word)[1].mean(dim=0) for word in WORDS.words])
    actual = WordEncoder(model, "mean").encode_words(tokenize_vocabulary(model, WORDS).words)
    assert actual == pytest.approx(expected.detach().numpy(), abs=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta"])
def test_truncated_model_returns_intermediate_hidden_states(load_model, architecture):
    full_model = load_model(architecture)
    states = full_model.network(
        **full_model.tokenizer("house", return_tensors="pt"), output_hidden_states=True
    )
    truncated_model = load_language_model(EncoderSettings(full_model.name, mixed_precision=False, layers=2))
    actual = WordEncoder(truncated_model, "cls").encode_words(
        tokenize_vocabulary(truncated_model, WORDS).words
    )
    assert actual[0] == pytest.approx(states.hidden_states[2][0, 0].detach().numpy(), abs=1e-5)
    with pytest.raises(WaheiError, match="`layers` must be at most 3"):
        load_language_model(EncoderSettings(full_model.name, layers=4))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_layers_setting_truncates_every_architecture(load_model, architecture):
    truncated_model = load_language_model(EncoderSettings(load_model(architecture).name, layers=2))
    assert (
        len(
            truncated_model.network(input_ids=torch.tensor([[5, 6]]), output_hidden_states=True).hidden_states
        )
        == 3
    )


def test_cls_pooling_returns_cls_state_and_requires_cls_token(load_model):
    model = load_model()
    actual = WordEncoder(model, "cls").encode_words(tokenize_vocabulary(model, WORDS).words)
    assert actual[0] == pytest.approx(
        compute_reference_states(model, "house")[0][0].detach().numpy(), abs=1e-5
    )
    with pytest.raises(WaheiError, match="`pooling` must be 'mean'"):
        WordEncoder(load_model("mt5"), "cls")


@pytest.mark.parametrize(
    ("device", "gibibytes", "expected"),
    [("cpu", 80, 2048), ("cuda", 80, 32_768), ("cuda", 6, 4096), ("cuda", 1, 2048)],
)
def test_get_batch_tokens_scales_with_gpu_memory(monkeypatch, device, gibibytes, expected):
    properties = SimpleNamespace(total_memory=gibibytes << 30)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: properties)
    assert get_batch_tokens(torch.device(device), 768) == expected


def test_mixed_precision_approximates_float32(load_model):
    words = tokenize_vocabulary(load_model(), WORDS).words
    exact, mixed = (
        WordEncoder(load_model(mixed_precision=is_enabled), "mean").encode_words(words)
        for is_enabled in (False, True)
    )
    assert mixed == pytest.approx(exact, abs=0.02)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("max_saved_states", [0, 1 << 25])
def test_top_layers_encoder_matches_reference_vectors_and_gradients(
    load_model, monkeypatch, architecture, max_saved_states
):
    monkeypatch.setattr("wahei.lm.encoders.word_encoder._MAX_SAVED_STATES", max_saved_states)
    model = load_model(architecture)
    words = tokenize_vocabulary(model, WORDS).words
    encoder = TopLayersEncoder(model, "mean", 2)
    encoder.cache_frozen_states(words[:3])
    direction = torch.randn(len(words), 16)
    reference_rows = torch.stack(
        [compute_reference_states(model, word)[1].mean(dim=0) for word in WORDS.words]
    )
    expected = torch.autograd.grad((reference_rows * direction).sum(), encoder.parameters())
    for _ in range(2):
        rows = encoder.encode_with_gradient(words)
        torch.testing.assert_close(rows, reference_rows)
        actual = torch.autograd.grad((rows * direction).sum(), encoder.parameters())
        torch.testing.assert_close(actual, expected, atol=1e-3, rtol=1e-3)


def test_top_layers_encoder_skips_cached_frozen_layers(load_model):
    model = load_model()
    words = tokenize_vocabulary(model, WORDS).words
    encoder = TopLayersEncoder(model, "mean", 1)
    encoder.cache_frozen_states(words)
    encoder.encode_with_gradient(words)
    calls = []
    for index, layer in enumerate(model.network.encoder.layer):
        layer.output.register_forward_hook(lambda *_, index=index: calls.append(index))
    encoder.encode_with_gradient(words)
    assert set(calls) == {2}
    with pytest.raises(WaheiError, match="`top_layers` must be at most 3"):
        TopLayersEncoder(model, "mean", 4)


def test_top_layers_encoder_rejects_skip_connection_across_layers(load_model):
    model = load_model()
    model.network.encoder.register_forward_hook(  # a connection from the embeddings to the output
        lambda _, arguments, output: type(output)(last_hidden_state=output[0] + arguments[0])
    )
    with pytest.raises(WaheiError, match="`top_layers` must be unset"):
        TopLayersEncoder(model, "mean", 1)


def test_tokenize_vocabulary_reports_unknown_fraction_and_rejects_majority(load_model, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wahei"), "propagate", True)
    with caplog.at_level(logging.INFO, "wahei"):
        assert tokenize_vocabulary(load_model(), build_vocabulary("cat dog ox кот")).unknown_fraction == 0.25
    assert "25.0% of the 4 words" in caplog.text
    with pytest.raises(WaheiError, match=r"66\.7% of the 3 words \(ru\) as unknown"):
        tokenize_vocabulary(load_model(), build_vocabulary("cat кот пёс", "ru"))


def test_tokenize_vocabulary_transliterates_unsupported_meitei_mayek(load_model):
    meitei, bengali = (
        tokenize_vocabulary(load_model(), build_vocabulary(words)) for words in ("ꯃꯁꯤ ꯃꯤ", "মসি মি")
    )
    assert (meitei.words, meitei.is_transliterated, bengali.is_transliterated) == (bengali.words, True, False)


def test_tokenize_vocabulary_applies_nfc(load_model):
    tokenized = tokenize_vocabulary(load_model(), build_vocabulary(["\u09df", "\u09af\u09bc"]))
    assert (tokenized.unknown_fraction, tokenized.words[0]) == (0, tokenized.words[1])


@pytest.mark.parametrize(("contexts", "lines"), [(1, 2), (3, 3)])
def test_encode_vocabulary_averages_states_over_contexts(load_model, contexts, lines):
    model = load_model()
    text = ["ox a z", "b ox b", "a b ox"]
    actual = encode_vocabulary(WordEncoder(model, "mean"), build_corpus(*text), EncodeSettings(2, contexts))
    states = [
        compute_reference_states(model, line)[1][start : start + 2] for start, line in enumerate(text[:lines])
    ]
    assert sorted(actual.vocabulary.words) == ["a", "b", "ox"]
    expected = torch.cat(states).mean(dim=0).detach().numpy()
    assert actual.matrix[actual.vocabulary.find("ox")] == pytest.approx(expected, abs=1e-5)


def test_encode_vocabulary_splits_lines_above_max_length(load_model):
    actual = encode_vocabulary(
        WordEncoder(load_model(), "mean"), build_corpus("a " * 600 + "b"), EncodeSettings(1, 1)
    )
    assert np.linalg.norm(actual.matrix, axis=1).min() > 1


@given(st.lists(st.text(min_size=1, max_size=9)), st.integers(1, 20))
def test_batch_by_length_partitions_texts_into_equal_length_batches(texts, batch_tokens):
    batches = list(batch_by_length(texts, batch_tokens))
    assert sorted(index for batch in batches for index in batch) == list(range(len(texts)))
    for batch in batches:
        (length,) = {len(texts[index]) for index in batch}
        assert len(batch) == 1 or len(batch) * length <= batch_tokens
