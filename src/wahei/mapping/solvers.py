"""Closed-form solvers. Each fits the projection matrices of vectors `x` and `z` to weighted word pairs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats
from wahei.utils.decompositions import compute_eigh, compute_svd
from wahei.utils.errors import WaheiError

_RELATIVE_TOLERANCE = 1e-10  # relative to the largest singular value or eigenvalue
_MIN_CORRELATION = 1e-7  # above the rounding error of whitened products


class ProjectionMatrices(NamedTuple):
    """The matrices that map row vectors of each language into the shared space."""

    source: Floats
    target: Floats

    @classmethod
    def from_arrays(cls, source: Floats, target: Floats | None = None) -> ProjectionMatrices:
        """Return `source` and `target` as float32 matrices. `target` defaults to the identity."""
        target = np.eye(source.shape[1]) if target is None else target
        return cls(source.astype(np.float32), target.astype(np.float32))


Solver = Callable[[Floats, Floats, WeightedPairs], ProjectionMatrices]


def solve_least_squares(x: Floats, z: Floats, pairs: WeightedPairs) -> ProjectionMatrices:
    """Return the minimum-norm least-squares map from `x` to `z` on `pairs` (eq 4.1)."""
    return ProjectionMatrices.from_arrays(
        _compute_matrix_power(pairs.compute_source_gram(x), -1) @ pairs.compute_cross_product(x, z)
    )


def solve_procrustes(x: Floats, z: Floats, pairs: WeightedPairs) -> ProjectionMatrices:
    """Return the orthogonal map from `x` to `z` with the least squared error on `pairs`."""
    return ProjectionMatrices.from_arrays(compute_polar_factor(pairs.compute_cross_product(x, z)))


def create_ridge_solver(penalty: float) -> Solver:
    """Return a solver: ridge regression with λ = `penalty` (eq 4.4), then orthogonalization (eq 4.5).

    A `penalty` of 0 gives the limit of ridge regression, the minimum-norm least-squares solution.
    """
    cache: tuple[Floats, WeightedPairs, tuple[Floats, Floats]] | None = None

    def solve_ridge(x: Floats, z: Floats, pairs: WeightedPairs) -> ProjectionMatrices:
        nonlocal cache
        # Deterministic self-learning uses the same source rows in every iteration.
        if not (cache and cache[0] is x and cache[1].has_same_sources(pairs)):
            cache = x, pairs, compute_eigh(pairs.compute_source_gram(x))
        eigenvalues, eigenvectors = cache[2]
        shifted = eigenvalues + penalty
        is_singular = np.abs(shifted) <= _RELATIVE_TOLERANCE * np.abs(eigenvalues).max()
        if penalty and is_singular.any():
            raise WaheiError(
                f"the ridge system is singular: λ = {penalty:g} cancels an eigenvalue of XᵀX. "
                "Change `lambda_delta`."
            )
        shifted[is_singular] = np.inf
        return ProjectionMatrices.from_arrays(
            compute_polar_factor(
                (eigenvectors / shifted) @ eigenvectors.T @ pairs.compute_cross_product(x, z)
            )
        )

    return solve_ridge


def solve_vecmap(x: Floats, z: Floats, pairs: WeightedPairs) -> ProjectionMatrices:
    """Return VecMap's maps of `x` and `z`, fitted on `pairs` (Artetxe et al. 2018).

    The steps are whitening, rotation, re-weighting and de-whitening.
    """
    grams = pairs.compute_source_gram(x), pairs.compute_target_gram(z)
    whiteners = [_compute_matrix_power(gram, -0.5) for gram in grams]
    u, correlations, vt = compute_svd(
        whiteners[0] @ pairs.compute_cross_product(x, z) @ whiteners[1], full_matrices=False
    )
    # The SVD pairs uncorrelated directions arbitrarily, and de-whitening would give them nonzero weights.
    is_correlated = correlations > _MIN_CORRELATION
    source, target = (
        (whitener @ rotation * np.sqrt(correlations))
        @ rotation.T
        @ _compute_matrix_power(gram, 0.5)
        @ (rotation * is_correlated)
        for gram, whitener, rotation in zip(grams, whiteners, (u, vt.T), strict=True)
    )
    return ProjectionMatrices.from_arrays(source, target)


def solve_cca(x: Floats, z: Floats, pairs: WeightedPairs, shrinkage: float) -> ProjectionMatrices:
    """Return the canonical correlation projections of `x` and `z` on `pairs`.

    The covariances are interpolated with a scaled identity by `shrinkage`, so that few pairs do not overfit.
    """
    whiteners = [
        _compute_matrix_power(
            (1 - shrinkage) * gram
            + (shrinkage * gram.diagonal().mean() + _RELATIVE_TOLERANCE) * np.eye(len(gram)),
            -0.5,
        )
        for gram in (pairs.compute_source_gram(x), pairs.compute_target_gram(z))
    ]
    u, correlations, vt = compute_svd(
        whiteners[0] @ pairs.compute_cross_product(x, z) @ whiteners[1], full_matrices=False
    )
    return ProjectionMatrices.from_arrays(whiteners[0] @ u * correlations, whiteners[1] @ vt.T * correlations)


def compute_polar_factor(matrix: Floats) -> Floats:
    """Return the orthogonal matrix nearest to `matrix`.

    For a rank-deficient `matrix` the solution is not unique, and the SVD's choice depends on the BLAS. Ties
    are broken by the distance to the identity, and then to a fixed generic matrix.
    """
    row_basis, column_basis = np.eye(matrix.shape[0]), np.eye(matrix.shape[1])  # undetermined subspaces
    factor = np.zeros(matrix.shape)
    for create_objective in (
        lambda _: matrix,
        lambda shape: np.eye(*shape),
        np.random.RandomState(0).random_sample,
    ):
        u, singular_values, vt = compute_svd(
            row_basis.T @ (objective := create_objective(matrix.shape)) @ column_basis
        )
        rank = np.count_nonzero(singular_values > _RELATIVE_TOLERANCE * np.abs(objective).max())
        row_basis, column_basis = row_basis @ u, column_basis @ vt.T
        factor += row_basis[:, :rank] @ column_basis[:, :rank].T
        if rank == len(singular_values):
            break
        row_basis, column_basis = row_basis[:, rank:], column_basis[:, rank:]
    return factor


def _compute_matrix_power(gram: Floats, exponent: float) -> Floats:
    """Return the symmetric matrix `gram` raised to `exponent`, excluding its null space."""
    eigenvalues, eigenvectors = compute_eigh(gram)
    is_nonzero = eigenvalues > _RELATIVE_TOLERANCE * eigenvalues[-1]
    return (eigenvectors[:, is_nonzero] * eigenvalues[is_nonzero] ** exponent) @ eigenvectors[:, is_nonzero].T
