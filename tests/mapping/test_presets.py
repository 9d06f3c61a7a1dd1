from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import expm, orthogonal_procrustes

import wahei
from helpers.synthetic_data import (
    build_vectors,
    generate_rotated_pair,
    generate_rotation,
    generate_word_vectors,
)
from wahei import WaheiError
from wahei.mapping.initialization.adversarial import AdversarialInitializer
from wahei.mapping.inputs import MappingInputs
from wahei.mapping.presets import PRESETS
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.settings import AlignSettings
from wahei.mapping.space_training import fit_space
from wahei.search.dense import Neighbors
from wahei.utils.arrays import normalize_rows
from wahei.utils.logging import log

BENGALI_DIGITS = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")


NUMERALS = [(str(number), str(number).translate(BENGALI_DIGITS)) for number in range(30)]


SUPERVISED_METHODS = [name for name, preset in PRESETS.items() if preset.takes_seeds]


FAST_METHODS = [
    name for name, preset in PRESETS.items() if not isinstance(preset.initializer, AdversarialInitializer)
]
SLOW_METHODS = {*PRESETS.keys() - FAST_METHODS, "contrastive", "midway", "vecmap-unsupervised"}


def mark_slow_methods(names):
    return [
        pytest.param(name, marks=pytest.mark.integration if name in SLOW_METHODS else ()) for name in names
    ]


def align_with_method(method, source, target, seeds, **options):
    return wahei.align(
        source, target, seeds if method in SUPERVISED_METHODS else None, method=method, **options
    )


@pytest.mark.parametrize("method", mark_slow_methods(PRESETS))
def test_align_recovers_rotation_with_every_method(method):
    source, target, pairs = generate_rotated_pair(
        shared=NUMERALS if method in ("numerals", "vecmap-identical") else ()
    )
    model = align_with_method(method, source, target, pairs[:100])
    assert wahei.evaluate(model, pairs[100:500])["p_at_1"] > 97
    if method != "midway":  # whose postprocessor is not part of the map
        assert model.source.map.apply(source.matrix) == pytest.approx(model.source.vectors.matrix, abs=1e-5)
        assert model.target.map.apply(target.matrix[7]) == pytest.approx(
            model.target.vectors.matrix[7], abs=1e-5
        )


@pytest.mark.parametrize(
    "method", ["self-learning", "iternorm-muse", "iternorm-vecmap", "vecmap-semi-supervised"]
)
def test_self_learning_outperforms_procrustes_with_few_seeds(method):
    source, target, pairs = generate_rotated_pair()
    scores = [
        wahei.evaluate(align_with_method(name, source, target, pairs[:10]), pairs[10:])["p_at_1"]
        for name in ("procrustes", method)
    ]
    assert scores[1] > scores[0] + 20


def test_self_learning_equals_reference_loop():
    source, target, pairs = generate_rotated_pair(noise=0.2)
    x, z = (
        normalize_rows(side.matrix) - normalize_rows(side.matrix).mean(axis=0) for side in (source, target)
    )
    rows, target_ids = range(30), [target.vocabulary.find(word) for _, word in pairs[:30]]
    for _ in range(100):
        matrix = orthogonal_procrustes(x[rows], z[target_ids])[0]
        rows, target_ids = range(len(x)), (x @ matrix @ z.T).argmax(axis=1)
    model = align_with_method("self-learning", source, target, pairs[:30])
    assert model.source.map.matrix == pytest.approx(matrix, abs=1e-4)


@pytest.mark.integration
def test_adversarial_training_improves_rotation():
    rng = np.random.default_rng(0)
    x = generate_word_vectors(2000, 6, rng)
    x = normalize_rows(x - x.mean(axis=0)).astype(np.float32)
    skew = rng.normal(0, 0.12, (6, 6))
    initial_rotation = expm(skew - skew.T).astype(np.float32)
    trained_rotation, _ = AdversarialInitializer((64,), 3).train_rotation(
        x, x, initial_rotation, MappingInputs(x, x, None, None, None, rng, "cpu")
    )
    assert np.linalg.norm(trained_rotation - np.eye(6)) < np.linalg.norm(initial_rotation - np.eye(6)) / 4


@pytest.mark.integration
def test_midway_increases_cosine_of_translations():
    source, target, _ = generate_rotated_pair(noise=0.05)
    cosines = {}
    for method in ("vecmap-unsupervised", "midway"):
        model = wahei.align(source, target, method=method)
        cosines[method] = np.mean(
            [
                candidates[0].score
                for candidates in replace(model, retrieval="nn").translate(source.vocabulary.words)
            ]
        )
    assert cosines["vecmap-unsupervised"] < 0.99 < 0.999 < cosines["midway"]


@pytest.mark.parametrize(
    "method", ["vecmap-unsupervised", "vecmap-semi-supervised", "self-learning", "vecmap-identical"]
)
@pytest.mark.integration
@pytest.mark.parametrize("dimensions", [24, 200])  # 200 fits any seeds
def test_align_rejects_unrelated_spaces_and_writes_nothing(method, dimensions, tmp_path):
    source, _, pairs = generate_rotated_pair(400, dimensions, shared=NUMERALS, seed=1)
    _, target, _ = generate_rotated_pair(400, dimensions, shared=NUMERALS, seed=2)
    with pytest.raises(WaheiError, match="did not converge"):
        align_with_method(method, source, target, pairs[:60], output=tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.integration
def test_load_warns_about_unconverged_map(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(log, "propagate", True)
    source, target = generate_rotated_pair(seed=1)[0], generate_rotated_pair(seed=2)[1]
    wahei.align(source, target, keep_unconverged=True, output=tmp_path)
    caplog.clear()
    assert wahei.load(tmp_path).training["converged"] is False
    assert "did not converge" in caplog.text


@pytest.mark.parametrize("method", ["vecmap-unsupervised", "adversarial"])
@pytest.mark.integration
def test_align_is_deterministic_for_random_seed(method):
    source, target, _ = generate_rotated_pair(words=300, dimensions=8, noise=0.3)
    first, repeated, reseeded = (
        wahei.align(source, target, method=method, random_seed=seed, keep_unconverged=True).source.map.matrix
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, reseeded)


@pytest.mark.parametrize("method", mark_slow_methods(FAST_METHODS))
def test_align_returns_finite_vectors_for_degenerate_inputs(method):
    source, target, pairs = generate_rotated_pair(words=60, shared=NUMERALS[:3])
    source.matrix[:, 0], source.matrix[:, 1], source.matrix[2], target.matrix[5] = 1, 0, 0, 0
    model = align_with_method(method, source, target, pairs[:4], keep_unconverged=True)
    assert np.isfinite(
        [score for candidates in model.translate(["s2", "s9"], 60) for _, score in candidates]
    ).all()
    assert np.isfinite(model.target.vectors.matrix).all()


@pytest.mark.parametrize(
    "method", mark_slow_methods(["regression", "procrustes", "vecmap-semi-supervised", "vecmap-unsupervised"])
)
@pytest.mark.parametrize("wider_side", ["source", "target"])
def test_align_supports_different_dimensions(method, wider_side):
    source, target, pairs = generate_rotated_pair()
    embedding = generate_rotation(30, np.random.default_rng(0))[:24]
    sides = {"source": source, "target": target}
    sides[wider_side] = build_vectors(
        sides[wider_side].vocabulary.words, sides[wider_side].matrix @ embedding
    )
    assert wahei.evaluate(align_with_method(method, *sides.values(), pairs[:100]), pairs[100:])["p_at_1"] > 97


def test_sample_pairs_matches_dropout_distribution():
    neighbors = Neighbors(np.tile(np.arange(32), (20_000, 1)), None)
    sampled_ranks = Matching(neighbors, neighbors).sample_pairs(0.3, np.random.default_rng(0)).target[:20_000]
    first_kept_ranks = (np.random.default_rng(1).random((20_000, 32)) < 0.3).argmax(axis=1)
    assert np.bincount(sampled_ranks)[:8] / 20_000 == pytest.approx(
        np.bincount(first_kept_ranks)[:8] / 20_000, abs=0.015
    )


def test_numerals_method_requires_shared_numerals():
    with pytest.raises(WaheiError, match="share no numerals"):
        wahei.align(*generate_rotated_pair()[:2], method="numerals")


def test_check_convergence_setting_changes_only_the_convergence_result():
    source, target, pairs = generate_rotated_pair(200)
    checked, unchecked = (
        fit_space(source, target, pairs[:60], AlignSettings("self-learning", check_convergence=is_checked))
        for is_checked in (True, False)
    )
    assert checked.training["converged"] is True
    assert "check_convergence" not in checked.training
    assert unchecked.training == checked.training | {"converged": None, "evidence": None}
    assert np.array_equal(checked.source.map.matrix, unchecked.source.map.matrix)
