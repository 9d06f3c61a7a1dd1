import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

from helpers.synthetic_data import generate_rotation
from wahei import WaheiError
from wahei.mapping.solvers import (
    compute_polar_factor,
    create_ridge_solver,
    solve_least_squares,
    solve_procrustes,
    solve_vecmap,
)
from wahei.mapping.weighted_pairs import WeightedPairs

SEEDS = st.integers(0, 999)


def generate_inputs(seed, pair_count=40, dimensions=6):
    x, z = np.random.default_rng(seed).standard_normal((2, pair_count, dimensions), np.float32)
    return x, z, WeightedPairs.from_ids(np.arange(pair_count), np.arange(pair_count))


def approximate(expected):
    return pytest.approx(expected, abs=1e-4)


@given(SEEDS, st.sampled_from([3, 40]))
def test_least_squares_equals_scipy(seed, pair_count):
    x, z, pairs = generate_inputs(seed, pair_count)
    assert solve_least_squares(x, z, pairs).source == approximate(linalg.lstsq(x, z)[0])


@given(SEEDS)
def test_procrustes_equals_scipy(seed):
    x, z, pairs = generate_inputs(seed)
    assert solve_procrustes(x, z, pairs).source == approximate(linalg.orthogonal_procrustes(x, z)[0])


@given(SEEDS, st.sampled_from([-2.5, 0.1, 20]))
def test_ridge_solver_follows_equations_4_4_and_4_5(seed, penalty):
    x, z, pairs = generate_inputs(seed)
    w = linalg.solve(x.T @ x + penalty * np.eye(6), x.T @ z)
    assert create_ridge_solver(penalty)(x, z, pairs).source == approximate(
        w @ linalg.inv(linalg.sqrtm(w.T @ w))
    )


def test_ridge_solver_approaches_procrustes_for_large_penalty():
    assert create_ridge_solver(1e9)(*generate_inputs(0)).source == approximate(
        solve_procrustes(*generate_inputs(0)).source
    )


@pytest.mark.parametrize(("rows", "penalty"), [([[1, 0], [0, 2]], -4), ([[1, 0]], 1e-12)])
def test_ridge_solver_rejects_singular_system(rows, penalty):
    x = np.array(rows, np.float32)
    with pytest.raises(WaheiError, match="singular"):
        create_ridge_solver(penalty)(x, x, WeightedPairs.from_ids(np.arange(len(x)), np.arange(len(x))))


@given(SEEDS)
def test_vecmap_solver_equals_stepwise_reference(seed):
    x, z, pairs = generate_inputs(seed)
    roots = [linalg.sqrtm(side.T.astype(float) @ side) for side in (x, z)]
    white_x, white_z = x @ linalg.inv(roots[0]), z @ linalg.inv(roots[1])
    u, s, vt = linalg.svd(white_x.T @ white_z)
    mapped_x = (white_x @ u * s**0.5) @ (u.T @ roots[0] @ u)
    mapped_z = (white_z @ vt.T * s**0.5) @ (vt @ roots[1] @ vt.T)
    source, target = solve_vecmap(x, z, pairs)
    assert (x @ source) @ (z @ target).T == approximate(mapped_x @ mapped_z.T)


@pytest.mark.parametrize("solver", [solve_least_squares, solve_procrustes, create_ridge_solver(3)])
def test_solver_treats_weight_two_as_repeated_pair(solver):
    x, z, pairs = generate_inputs(0)
    weighted = WeightedPairs(pairs.source, pairs.target, np.repeat([2.0, 1.0], [10, 30]))
    assert solver(x, z, weighted).source == approximate(solver(x, z, pairs + pairs[np.arange(10)]).source)


def test_polar_factor_is_nearest_to_identity_when_rank_deficient():
    factor = compute_polar_factor(np.outer([1, 0, 0], [0.6, 0.8, 0]))
    assert factor == approximate(np.array([[0.6, 0.8, 0], [-0.8, 0.6, 0], [0, 0, 1]]))


@pytest.mark.parametrize("matrix", [np.outer([1, 0, 0], [0, 1, 0]), np.outer([1, 2, 3], [3, -1, 2])])
def test_polar_factor_is_independent_of_null_space_basis(matrix, monkeypatch):
    expected, svd = compute_polar_factor(matrix), np.linalg.svd

    def compute_alternative_svd(argument):
        u, s, vt = svd(argument)
        is_null = s < 1e-12
        u[:, is_null] = -u[:, is_null] @ generate_rotation(is_null.sum(), np.random.default_rng(0))
        return u, s, vt

    monkeypatch.setattr(np.linalg, "svd", compute_alternative_svd)
    assert compute_polar_factor(matrix) == approximate(expected)
    assert expected @ expected.T == approximate(np.eye(3))


def test_ridge_solver_cache_does_not_change_results():
    rng = np.random.default_rng(0)
    x, z = rng.standard_normal((2, 30, 5), np.float32)
    first = WeightedPairs.from_ids(np.arange(20), np.arange(20))
    reused_solver = create_ridge_solver(0.5)
    for rows, pairs in [
        (x, first),
        (x, WeightedPairs.from_ids(first.source, first.target[::-1])),
        (x, WeightedPairs(first.source, first.target, rng.random(20))),
        (x, WeightedPairs.from_ids(first.source + 5, first.target)),
        (z, WeightedPairs.from_ids(first.source + 5, first.target)),
    ]:
        assert np.array_equal(
            reused_solver(rows, z, pairs).source, create_ridge_solver(0.5)(rows, z, pairs).source
        )


@given(SEEDS)
def test_vecmap_with_rank_deficient_pairs_is_invariant_to_input_rotation(seed):
    x, z, _ = generate_inputs(seed, dimensions=10)
    # Each side has 5 distinct words, but the many-to-many pairs have rank 4.
    pairs = WeightedPairs.from_ids(np.array([0, 0, 1, 2, 3, 4]), np.array([0, 1, 2, 2, 3, 4]))

    def compute_similarities(x):
        source, target = solve_vecmap(x, z, pairs)
        return x @ source @ (z @ target).T

    rotation = linalg.qr(np.random.default_rng(seed).standard_normal((10, 10)))[0]
    assert compute_similarities(x @ rotation) == approximate(compute_similarities(x))
