from collections import Counter

import numpy as np
import pytest

import wahei
from helpers.synthetic_data import generate_parallel_text, generate_rotated_pair
from wahei import WaheiError
from wahei.mapping import training
from wahei.mapping.solvers import create_ridge_solver


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pair")
    source, target, pairs = generate_parallel_text()
    texts = {"source_text": directory / "source.txt", "target_text": directory / "target.txt"}
    texts["source_text"].write_text("\n".join(source))
    texts["target_text"].write_text("\n".join(target[:1000]), encoding="utf-8")
    sides = [wahei.embed(path, "und", dimensions=16) for path in texts.values()]
    return lambda **options: wahei.align(*sides, pairs, **texts, **options), source, target[:1000]


def test_align_selects_most_frequent_seeds_and_computes_lambda(pair):
    align, *texts = pair
    source, target = (Counter(word for line in lines for word in line[:-1].split()) for lines in texts)
    model = align(method="procrustes", seeds=20, ridge="frequency", lambda_delta=2)
    assert [source[word] for word, _ in model.seeds] == [count for _, count in source.most_common(20)]
    gaps = [abs(source[a] / source.total() - target[b] / target.total()) for a, b in model.seeds]
    assert model.training["lambda"] == pytest.approx(sum(gaps) + 2)


@pytest.mark.parametrize(
    "method",
    [
        "regression",
        "procrustes",
        "self-learning",
        "iternorm-muse",
        "iternorm-vecmap",
        "vecmap-semi-supervised",
    ],
)
def test_align_combines_seed_selection_and_ridge_with_each_method(pair, method, monkeypatch):
    penalties = set()
    monkeypatch.setattr(
        training,
        "create_ridge_solver",
        lambda penalty: lambda *step: penalties.add(penalty) or create_ridge_solver(penalty)(*step),
    )
    plain, central, regularized = (
        pair[0](method=method, seeds=25, keep_unconverged=True, **options)
        for options in (
            {},
            {"select": "eigenvector"},
            {"select": "eigenvector", "ridge": "degree", "lambda_delta": -0.5},
        )
    )
    assert set(plain.seeds) != set(central.seeds) == set(regularized.seeds)
    assert list(penalties) == [pytest.approx(regularized.training["lambda"])]  # one λ, through every round
    assert regularized.training["lambda"] < 0


@pytest.mark.parametrize("seed_count", [8, 40])  # fewer and more than the 16 dimensions
def test_align_polar_is_the_orthogonal_factor_of_regression(pair, seed_count):
    regression, control = (
        pair[0](method="regression", seeds=seed_count, polar=polar) for polar in (False, True)
    )
    u, _, vt = np.linalg.svd(regression.source.map.matrix)
    rank = min(seed_count, 16)
    np.testing.assert_allclose(u[:, :rank].T @ control.source.map.matrix, vt[:rank], atol=1e-3)
    assert control.training["lambda"] == 0


def test_align_selects_one_translation_per_word():
    source, target, pairs = generate_rotated_pair()
    rarest_target = target.vocabulary[len(target) - 1]
    pairs = [pair for pair in pairs if pair[1] != rarest_target][:30]
    ambiguous_pairs = [*pairs, *((word, rarest_target) for word, _ in pairs)]
    expected, model = (
        wahei.align(source, target, dictionary, method="procrustes", seeds=20)
        for dictionary in (pairs, ambiguous_pairs)
    )
    assert model.seeds == expected.seeds


def test_align_applies_seed_weights(pair):
    maps = [pair[0](method="procrustes", weights=weights).source.map.matrix for weights in (None, "degree")]
    assert not np.allclose(*maps, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "vecmap-supervised", "ridge": "degree"}, "λ has no effect"),
        ({"method": "procrustes", "lambda_delta": 3}, "needs `ridge`"),
        ({"method": "procrustes", "select": "degree"}, "needs `seeds`, the number of pairs"),
        ({"method": "procrustes", "polar": True, "ridge": "degree"}, "`ridge` must not be set"),
        ({"method": "muse"}, "takes no seed dictionary"),
        ({"method": "magic"}, "unknown method 'magic'. The methods are regression"),
        ({"lamda": 1}, "unknown parameter `lamda`"),
        ({"seeds": 0}, ">= 1"),
    ],
)
def test_align_rejects_invalid_settings(pair, options, message):
    with pytest.raises(WaheiError, match=message):
        pair[0](**options)


@pytest.mark.parametrize(
    ("seeds", "method"), [(0, "unsupervised"), (50, "semi-supervised"), (200, "supervised")]
)
@pytest.mark.integration
def test_align_selects_default_method_by_seed_count(seeds, method):
    source, target, pairs = generate_rotated_pair()
    assert wahei.align(source, target, pairs[:seeds] or None).training["method"] == f"vecmap-{method}"
