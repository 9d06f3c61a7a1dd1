"""The algorithm that runs every preset: normalize, initialize, self-learn, solve, tune, check convergence."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from wahei.mapping.convergence import ConvergenceResult, check_convergence
from wahei.mapping.inputs import Initialization, MappingInputs
from wahei.mapping.presets import Preset
from wahei.mapping.solvers import (
    ProjectionMatrices,
    Solver,
    create_ridge_solver,
    solve_procrustes,
    solve_vecmap,
)
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats
from wahei.vectors.normalization import Normalizer
from wahei.vectors.transform import VectorTransform
from wahei.vectors.vectors import Vectors

PenaltyFunction = Callable[[WeightedPairs], float]  # λ, from the initial pairs

_ROWS_PER_BLOCK = 4096


@dataclass(frozen=True)
class MappingResult:
    """The mapped vectors of both sides, and the transforms that produced them."""

    source: Floats  # in the shared space, with unit length
    target: Floats
    source_map: VectorTransform
    target_map: VectorTransform
    ridge_lambda: float | None
    convergence: ConvergenceResult | None  # None if unchecked, as for a closed-form supervised map


def fit_mapping(
    source: Vectors,
    target: Vectors,
    preset: Preset,
    seeds: WeightedPairs,
    compute_penalty: PenaltyFunction | None = None,
    random_seed: int = 0,
    device: str = "cpu",
    checks_convergence: bool = True,
) -> MappingResult:
    """Return `source` and `target` mapped into one space by `preset`, starting from `seeds`.

    If `compute_penalty` is set, ridge regression with its result replaces the orthogonal and least-squares
    solvers. `random_seed` seeds the stochastic components, and searches run on `device`. If
    `checks_convergence` is set, an iterative or unsupervised method is also validated.
    """
    x, z = np.array(source.matrix, np.float32), np.array(target.matrix, np.float32)
    source_before, target_before = (Normalizer.fit(preset.normalization, side) for side in (x, z))
    rng = np.random.default_rng(random_seed)
    inputs = MappingInputs(x, z, source.vocabulary, target.vocabulary, seeds, rng, device)

    initialization = preset.initializer(inputs)
    ridge_lambda = compute_penalty(initialization.pairs) if compute_penalty else None
    matrices = _train_matrices(inputs, preset, initialization, ridge_lambda)

    def refit_matrices(initial_pairs: WeightedPairs) -> ProjectionMatrices:
        fold_inputs = replace(inputs, seeds=initial_pairs) if preset.takes_seeds else inputs
        return _train_matrices(fold_inputs, preset, Initialization(initial_pairs), ridge_lambda)

    convergence = None
    if checks_convergence and (preset.learner or not preset.takes_seeds):
        convergence = check_convergence(
            inputs,
            matrices,
            initialization.pairs if initialization.is_known else WeightedPairs.create_empty(),
            refit_matrices,
        )

    x, z = _multiply_in_place(x, matrices.source), _multiply_in_place(z, matrices.target)
    if preset.postprocessor:
        preset.postprocessor(x, z, device)
    source_after, target_after = (Normalizer.fit(preset.final_normalization, side) for side in (x, z))
    return MappingResult(
        x,
        z,
        VectorTransform(source_before, matrices.source, source_after),
        VectorTransform(target_before, matrices.target, target_after),
        ridge_lambda,
        convergence,
    )


def _train_matrices(
    inputs: MappingInputs, preset: Preset, initialization: Initialization, ridge_lambda: float | None
) -> ProjectionMatrices:
    pairs, matrices = initialization.pairs, initialization.matrices
    if preset.learner:
        pairs = preset.learner(inputs, pairs, _regularize_solver(solve_procrustes, ridge_lambda))
    if preset.solver:
        matrices = _regularize_solver(preset.solver, ridge_lambda)(inputs.x, inputs.z, pairs)
    assert matrices
    return preset.tuner(inputs, matrices) if preset.tuner else matrices


def _regularize_solver(solver: Solver, ridge_lambda: float | None) -> Solver:
    return solver if ridge_lambda is None or solver is solve_vecmap else create_ridge_solver(ridge_lambda)


def _multiply_in_place(rows: Floats, matrix: Floats) -> Floats:
    """Return `rows @ matrix`. A square `matrix` overwrites `rows`, which saves a copy of the vectors."""
    if matrix.shape[0] != matrix.shape[1]:
        return rows @ matrix
    if np.array_equal(matrix, np.eye(len(matrix))):  # most methods do not transform the target
        return rows
    for start in range(0, len(rows), _ROWS_PER_BLOCK):
        block = rows[start : start + _ROWS_PER_BLOCK]
        block[:] = block @ matrix
    return rows
