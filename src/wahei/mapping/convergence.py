"""The convergence check: whether self-learning found translations, measured without test words.

The self-learning objective cannot show this, because a wrong map scores nearly as well as a correct one.
Neither can the initial pairs: in hundreds of dimensions a map fits any of them. So the check validates the
map on held-out pairs or, without pairs, on held-out principal axes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wahei.mapping.initialization.seeds import find_shared_strings
from wahei.mapping.inputs import MappingInputs
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.solvers import ProjectionMatrices, solve_procrustes
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.csls import Hubness, find_csls_neighbors
from wahei.utils.arrays import compute_principal_axes, invert_singular_values, normalize_rows

_MAX_WORDS = 4000
_MAX_VALIDATION_PAIRS = 400
_FOLD_COUNT = 5
_MIN_HELD_OUT_WORDS = 60
_CHANCE_ACCURACY = 0.015  # wrong maps of real text still translate about 1% of frequent words
_REFIT_ITERATIONS = 3


class ConvergenceResult(NamedTuple):
    """The outcome of the convergence check, and the measurement that supports it."""

    converged: bool
    evidence: str


def check_convergence(
    inputs: MappingInputs,
    matrices: ProjectionMatrices,
    known_pairs: WeightedPairs,
    refit_matrices: Callable[[WeightedPairs], ProjectionMatrices],
) -> ConvergenceResult:
    """Return whether `matrices` map `inputs` better than chance.

    `known_pairs` are the method's initial pairs, if it has any, and `refit_matrices` reruns the method on a
    subset of them.
    """
    shared_pairs = find_shared_strings(inputs)
    unseen_pairs = _select_most_frequent_pairs(shared_pairs[~_find_overlap_mask(shared_pairs, known_pairs)])
    correct_count, query_count = _count_correct_translations(inputs, matrices, unseen_pairs)
    evidence = (
        [f"it finds {correct_count} of {query_count} shared strings that it was not given"]
        if query_count
        else []
    )
    if _is_above_chance(correct_count, query_count, inputs):
        return ConvergenceResult(True, evidence[0])
    result = (
        _cross_validate_mapping(inputs, known_pairs, refit_matrices)
        if len(known_pairs)
        else _check_axis_agreement(inputs, matrices)
    )
    return result if result.converged else ConvergenceResult(False, "; ".join([*evidence, result.evidence]))


def _cross_validate_mapping(
    inputs: MappingInputs,
    known_pairs: WeightedPairs,
    refit_matrices: Callable[[WeightedPairs], ProjectionMatrices],
) -> ConvergenceResult:
    """Return whether maps refitted without a fold of `known_pairs` translate that fold above chance.

    Folds are added until the accuracy is above chance or `_MIN_HELD_OUT_WORDS` words have been tested.
    """
    validation_pairs = _select_most_frequent_pairs(known_pairs)
    words = np.unique(validation_pairs.source)
    correct_count = query_count = 0
    for fold in range(_FOLD_COUNT):
        held_out_pairs = validation_pairs[np.isin(validation_pairs.source, words[fold::_FOLD_COUNT])]
        training_pairs = known_pairs[~_find_overlap_mask(known_pairs, held_out_pairs)]
        if len(held_out_pairs) and len(training_pairs):
            correct_count, query_count = np.add(
                (correct_count, query_count),
                _count_correct_translations(inputs, refit_matrices(training_pairs), held_out_pairs),
            ).tolist()
        if _is_above_chance(correct_count, query_count, inputs) or query_count >= _MIN_HELD_OUT_WORDS:
            break
    return ConvergenceResult(
        _is_above_chance(correct_count, query_count, inputs),
        f"it finds {correct_count} of {query_count} starting pairs held out from it",
    )


def _check_axis_agreement(inputs: MappingInputs, matrices: ProjectionMatrices) -> ConvergenceResult:
    """Return whether the leading and trailing principal axes rank the same candidate first often enough.

    The leading axes select each held-out word's shortlist, and the trailing axes rerank it. A correct
    translation is similar along all axes, and a chance match only along the leading axes.
    """
    word_count, device = min(_MAX_WORDS, len(inputs.x), len(inputs.z)), inputs.device
    x, z = inputs.x[:word_count], inputs.z[:word_count]
    fitted_count, leading_count = word_count // 2, max(z.shape[1] // 6, min(z.shape[1] // 2, 16))
    if not fitted_count or not leading_count:
        return ConvergenceResult(False, "there are too few words or dimensions to tell")
    for _ in range(_REFIT_ITERATIONS):
        matching = Matching.from_vectors(*inputs.project_frequent_words(matrices, fitted_count), device)
        matrices = solve_procrustes(x, z, matching.get_best_pairs())
    projected = np.vstack(inputs.project_frequent_words(matrices, word_count))
    axes, singular_values = compute_principal_axes(projected)
    source, target = np.split(projected @ (axes * np.sqrt(invert_singular_values(singular_values))), 2)
    shortlists = Matching.from_vectors(
        normalize_rows(source[:, :leading_count]), normalize_rows(target[:, :leading_count]), device
    ).forward.ids[fitted_count:]
    trailing_scores = np.einsum(
        "id,ikd->ik",
        source[fitted_count:, leading_count:],
        normalize_rows(target[:, leading_count:])[shortlists],
    )
    agreement = float((trailing_scores[:, 0] > trailing_scores[:, 1:].max(axis=1)).mean())
    # Chance agreement is 0.1. A wrong map exceeds it, increasingly so with fewer words per dimension.
    min_agreement = min(0.15 + 0.75 * z.shape[1] / word_count + 0.5 / len(trailing_scores) ** 0.5, 0.95)
    evidence = (
        f"its strong and weak axes agree on {agreement:.0%} of the rarer words, "
        f"where {min_agreement:.0%} is needed"
    )
    return ConvergenceResult(agreement >= min_agreement, evidence)


def _count_correct_translations(
    inputs: MappingInputs, matrices: ProjectionMatrices, validation_pairs: WeightedPairs
) -> tuple[int, int]:
    """Return the number of source words of `validation_pairs` translated correctly, and their total."""
    if not len(validation_pairs):
        return 0, 0
    x, z = inputs.project_frequent_words(
        matrices, max(_MAX_WORDS, validation_pairs.source.max() + 1, validation_pairs.target.max() + 1)
    )
    hubness = Hubness(x, z, device=inputs.device), Hubness(z, x, device=inputs.device)
    is_correct = (
        find_csls_neighbors(validation_pairs.source, *hubness, 1, inputs.device).ids[:, 0]
        == validation_pairs.target
    )
    return len(np.unique(validation_pairs.source[is_correct])), len(np.unique(validation_pairs.source))


def _is_above_chance(correct_count: int, query_count: int, inputs: MappingInputs) -> bool:
    expected_count = query_count * max(_CHANCE_ACCURACY, 1 / len(inputs.z))
    return correct_count >= 1 + expected_count + 3 * expected_count**0.5


def _select_most_frequent_pairs(pairs: WeightedPairs) -> WeightedPairs:
    return pairs[np.argsort(np.maximum(pairs.source, pairs.target), kind="stable")[:_MAX_VALIDATION_PAIRS]]


def _find_overlap_mask(pairs: WeightedPairs, reference_pairs: WeightedPairs) -> np.ndarray:
    return np.isin(pairs.source, reference_pairs.source) | np.isin(pairs.target, reference_pairs.target)
