import string
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

import wahei
from helpers.synthetic_data import build_vectors, generate_rotated_pair, generate_rotation
from helpers.tiny_models import tiny_model
from wahei.api.encoders import fuse, tune
from wahei.lm.encoders import fine_tuning as tuning
from wahei.lm.encoders.fusion import Fusion
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.loading import load_language_model
from wahei.lm.settings import ModelSettings
from wahei.mapping.contrastive.sampling import MISSING, ContrastiveExamples
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.models.shared_space import SharedSpace
from wahei.utils.arrays import normalize_rows

# The target spells each of the letters a to h as a digit.
WORDS = [first + second for first in "abcdefgh" for second in "abcdefgh" if first <= second]
PAIRS = [
    (word, word.translate(str.maketrans(string.ascii_lowercase[:8], string.digits[:8]))) for word in WORDS
]
SEEDS, UNSEEN = [pair for index, pair in enumerate(PAIRS) if index % 4], PAIRS[::4]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_model("bert", tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def static():
    """A space of random vectors."""
    rng = np.random.default_rng(0)
    sides = (build_vectors(words, rng.normal(size=(len(PAIRS), 8))) for words in zip(*PAIRS, strict=True))
    return replace(SharedSpace.from_aligned(*sides), seeds=SEEDS)


def test_batch_loss_matches_equation_5_11_and_encodes_each_word_once(bert, monkeypatch):
    encoder = WordEncoder(load_language_model(ModelSettings(bert, mixed_precision=False)), "mean")
    words = [(5,), (6, 7), (8,), (9, 10, 11), (12,), (13, 14)]
    rows = normalize_rows(encoder.encode_words(words)).astype(float)
    similarities = np.exp(rows @ rows.T / 0.1)
    translation = -np.log(similarities[0, 3] / (similarities[0, 3] + similarities[0, 5] + similarities[1, 3]))
    same_root = -np.log(similarities[3, 4] / (similarities[3, 4] + similarities[3, 5]))
    pairs = ContrastiveExamples(*map(np.array, ([0], [3], [[5, MISSING]], [[1]])))
    root_examples = ContrastiveExamples(*map(np.array, ([3], [4], [[5]])), np.empty((1, 0), int))
    encoded, states = [], encoder.compute_states
    monkeypatch.setattr(encoder, "compute_states", lambda texts: encoded.extend(texts) or states(texts))
    loss = tuning.compute_batch_loss(encoder, words, pairs, root_examples, TuneSettings(beta2=0.5))
    assert loss.item() == pytest.approx(translation + 0.5 * same_root, abs=1e-4)
    assert sorted(encoded) == sorted(words[:2] + words[3:])


def test_tune_generalizes_to_unseen_words(bert, static, tmp_path):
    assert wahei.evaluate(tune(static, bert, epochs=0), UNSEEN)["p_at_1"] < 30
    tune(static, bert, output=tmp_path / "tuned", epochs=40, rate=0.01, beta2=0, mixed_precision=False)
    assert wahei.evaluate(tmp_path / "tuned", UNSEEN)["p_at_1"] > 75
    assert wahei.load(tmp_path / "tuned").training["unknown_words"] == {"source": 0, "target": 0}


def test_tune_increases_same_root_similarity(bert, static):
    def measure_similarity_gap(beta2):
        target = tune(static, bert, epochs=10, rate=0.01, beta2=beta2).target.vectors
        words, similarities = target.vocabulary.words, target.matrix @ target.matrix.T
        edits = np.array([[(a[0] != b[0]) + (a[1] != b[1]) for b in words] for a in words])
        return similarities[edits == 1].mean() - similarities[edits == 2].mean()

    assert measure_similarity_gap(1) > measure_similarity_gap(0) + 0.02


def test_tune_encoder_changes_only_top_layers(bert, static, tmp_path):
    model = load_language_model(ModelSettings(bert))
    before = {name: weights.clone() for name, weights in model.network.named_parameters()}
    words = [(index + 5,) for index in range(2 * len(PAIRS))]
    sides, seeds = (
        (static.source.vectors, static.target.vectors),
        WeightedPairs.from_ids(np.arange(9), np.arange(9)),
    )
    tuning.tune_encoder(
        tuning.create_tunable_encoder(model, "mean", 1), words, sides, seeds, TuneSettings(), tmp_path
    )
    changed = {
        name for name, weights in model.network.named_parameters() if not torch.equal(weights, before[name])
    }
    assert {name[:15] for name in changed} == {"encoder.layer.2"}


def test_tune_resumes_to_identical_vectors(bert, static, tmp_path, monkeypatch):
    settings = {"output": tmp_path / "tuned", "epochs": 4, "rate": 0.01, "top_layers": 2}
    uninterrupted = tune(static, bert, **settings)
    steps, loss = [], tuning.compute_batch_loss

    def interrupt_third_step(*arguments):
        steps.append(None)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(tuning, "compute_batch_loss", interrupt_third_step)
    monkeypatch.setattr("wahei.lm.training.loop.CHECKPOINT_INTERVAL_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        tune(static, bert, **settings)
    assert np.array_equal(
        tune(static, bert, **settings).source.vectors.matrix, uninterrupted.source.vectors.matrix
    )
    assert len(steps) == 4 + 1


def test_fusion_matches_equation_5_12_with_scipy():
    rng = np.random.default_rng(0)
    static, encoded = ([normalize_rows(rng.normal(size=(30, 6))) for _ in range(2)] for _ in range(2))
    seeds = WeightedPairs.from_ids(np.arange(10), np.arange(10, 20))
    stacked = (np.vstack([space[0][:10], space[1][10:20]]) for space in (static, encoded))
    rotation_matrix = orthogonal_procrustes(*stacked)[0]
    for actual, static_side, encoded_side in zip(
        Fusion(static, encoded, seeds).interpolate(0.3), static, encoded, strict=True
    ):
        assert actual == pytest.approx(
            normalize_rows(0.7 * static_side @ rotation_matrix + 0.3 * encoded_side), abs=1e-6
        )


@given(st.integers(2, 9), st.integers(2, 9), st.integers(1, 12))
def test_fusion_preserves_similarities_at_weights_0_and_1(static_width, encoder_width, seeds):
    rng = np.random.default_rng(0)
    spaces = [
        [normalize_rows(rng.normal(size=(12, width))) for _ in range(2)]
        for width in (static_width, encoder_width)
    ]
    fusion = Fusion(*spaces, WeightedPairs.from_ids(np.arange(seeds), np.arange(seeds)))
    for weight, (source, target) in enumerate(spaces):
        x, z = fusion.interpolate(weight)
        assert x @ z.T == pytest.approx(source @ target.T, abs=1e-5)


def test_fuse_selects_weight_on_dev_and_outperforms_both_spaces():
    x, _, pairs = generate_rotated_pair(400)
    rng = np.random.default_rng(1)
    latent_vectors = rng.normal(size=x.matrix.shape)

    def build_space(noise):
        rotation_matrix = generate_rotation(24, rng)
        sides = (
            build_vectors(
                words, (latent_vectors + noise * rng.normal(size=latent_vectors.shape)) @ rotation_matrix
            )
            for words in zip(*pairs, strict=True)
        )
        return replace(SharedSpace.from_aligned(*sides), seeds=pairs[:150])

    dev, test = pairs[150:250], pairs[250:]
    first, second, noisy = build_space(0.9), build_space(0.9), build_space(30)
    assert fuse(first, noisy, dev).training["weight"] <= 0.2
    assert fuse(noisy, first, dev).training["weight"] >= 0.8
    scores = [wahei.evaluate(model, test)["p_at_1"] for model in (first, second, fuse(first, second, dev))]
    assert scores[2] > max(scores[:2]) + 15


def test_tune_and_fuse_reject_invalid_input(bert, static, tmp_path):
    tuned = tune(static, bert, output=tmp_path / "tuned", epochs=0)
    for call, message in [
        (lambda: tune(replace(static, seeds=()), bert), "no seed pairs"),
        (lambda: tune(static, bert, beta1=0.5), "unknown parameter `beta1`"),
        (lambda: tune(tmp_path / "tuned", bert, output=tmp_path / "tuned"), "it is also an input"),
        (lambda: fuse(static, tuned), "needs development words"),
        (lambda: fuse(static, tuned, SEEDS), "among the model's seeds"),
        (lambda: fuse(static, tuned.reversed(), UNSEEN), "different words"),
        (lambda: fuse(static, tuned, weight=2), "weight"),
    ]:
        with pytest.raises(wahei.WaheiError, match=message):
            call()
