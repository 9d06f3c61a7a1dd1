"""A log-linear model of the choice among a query's candidates, or none of them.

It starts from `PRIOR_WEIGHTS`, or on unpaired text from the word-level confidences. Decisions correct the
weights of the numeric features, jointly and for each class of query, and give weights to the indicators.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from wahei.entries.features import CLASS_COUNT, INDICATOR_BITS, INFLECTED, Features
from wahei.entries.prior import PRIOR_WEIGHTS
from wahei.entries.term_table import TermTable
from wahei.utils.arrays import Floats, Ints

_INDICATOR_PENALTY = 8.0  # the inverse variance of the Gaussian prior on an indicator's weight
_MAX_SCORE = 30
_MIN_REMAINDER = 0.02  # of the word-level confidences, for no candidate being correct


class TrainingSettings(NamedTuple):
    """The Gaussian priors on the numeric weights, and the iteration limit. The defaults are for decisions."""

    shared_penalty: float = 70.0  # an inverse variance
    class_penalty: float = 200.0
    # Inflected queries need inflected translations, so they depend less on the shared weights.
    inflected_factors: tuple[float, float] = 0.5, 1.5  # of the shared and the class standard deviation
    min_scale: float = 0.2  # added to the standard deviation of each feature
    constant_scale: float = 0.3
    max_iterations: int = 30


_DEFAULT_SETTINGS = TrainingSettings()


class TrainingSet(NamedTuple):
    """Each array has a column or an item for each candidate."""

    query_ids: Ints
    classes: Ints
    matrix: Floats
    indicators: Ints
    prior_scores: Floats
    is_admissible: (
        np.ndarray
    )  # the candidate is accepted, or else undecided and of a query with no accepted one
    has_accepted: np.ndarray  # the candidate's query has an accepted translation, be it a candidate or not

    @classmethod
    def from_features(
        cls, features: Features, is_parallel: bool, accepted: TermTable, rejected: TermTable
    ) -> TrainingSet:
        """Return the candidates of `features`, labeled by the `accepted` and `rejected` translations.

        `is_parallel` selects the prior scores.
        """
        rows = features.rows
        is_accepted, is_rejected = (table.get(rows.ids, rows.terms)[0] > 0 for table in (accepted, rejected))
        has_accepted = np.isin(rows.ids, accepted.ids)
        return cls(
            rows.ids,
            features.classes,
            features.matrix,
            features.indicators,
            compute_prior_scores(features, is_parallel),
            np.where(has_accepted, is_accepted, ~is_rejected),
            has_accepted,
        )

    @classmethod
    def concatenate(cls, parts: Sequence[TrainingSet]) -> TrainingSet:
        """Return the candidates of all `parts`."""
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))

    def select(self, mask: np.ndarray) -> TrainingSet:
        """Return the candidates in `mask`."""
        return TrainingSet(*(array.compress(mask, axis=-1) for array in self))


@dataclass(frozen=True)
class Corrections:
    """The trained weights whose scores are added to the prior scores."""

    weights: Floats | None = None  # a row for each class of query
    indicator_weights: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def score(self, examples: Features | TrainingSet) -> Floats:
        """Return the correction of the score of each candidate of `examples`."""
        if self.weights is None:
            return np.zeros(len(examples.classes), np.float32)
        numeric = _apply_class_weights(self.weights, examples.matrix, examples.classes)
        return numeric + sum(self.indicator_weights[row] for row in examples.indicators)


def compute_prior_scores(features: Features, is_parallel: bool) -> Floats:
    """Return the untrained log odds of each candidate of `features` against no candidate being correct.

    They come from `PRIOR_WEIGHTS` if `is_parallel`, and otherwise from the word-level confidences.
    """
    if is_parallel:
        weights = np.array([PRIOR_WEIGHTS[name] for name in features.names], np.float32).T
        return _apply_class_weights(weights, features.matrix, features.classes)
    confidences = features.word_confidences
    remainder = np.maximum(1 - features.rows.reduce(np.add, confidences), _MIN_REMAINDER)
    return np.log((confidences + 1e-4) / remainder)


def compute_probabilities(query_ids: Ints, scores: Floats) -> Floats:
    """Return the softmax of `scores` over each run of `query_ids` and one further option with the score 0."""
    starts = np.flatnonzero(np.diff(query_ids, prepend=-1))
    odds = np.exp(scores.clip(-_MAX_SCORE, _MAX_SCORE))
    return odds / np.repeat(np.add.reduceat(odds, starts) + 1, np.diff(starts, append=len(odds)))


def compute_excess_masses(query_ids: Ints, prior_scores: Floats) -> Floats:
    """Return the factor by which the softmax of `prior_scores` reduces the word-level confidences.

    These confidences sum to more than 1 for a word with several translations. `query_ids` has each
    candidate's query.
    """
    shrunk = compute_probabilities(query_ids, prior_scores)
    return np.maximum(np.exp(prior_scores) * _MIN_REMAINDER / shrunk, 1)


def _compute_loss(examples: TrainingSet, scores: Floats) -> tuple[float, Floats]:
    """Return the negative log-likelihood of the admissible `examples`, and its gradient by `scores`."""
    starts = np.flatnonzero(np.diff(examples.query_ids, prepend=-1))
    sizes = np.diff(starts, append=len(scores))
    odds = np.exp(scores.clip(-_MAX_SCORE, _MAX_SCORE), dtype=np.float64)
    admissible_odds = odds * examples.is_admissible
    totals, admissible_totals = np.add.reduceat(odds, starts) + 1, np.add.reduceat(admissible_odds, starts)
    admissible_totals += (admissible_totals == 0) | ~examples.has_accepted[starts]
    slopes = odds / np.repeat(totals, sizes) - admissible_odds / np.repeat(admissible_totals, sizes)
    return float(np.log(totals / admissible_totals).sum()), slopes.astype(np.float32)


def train_corrections(examples: TrainingSet, settings: TrainingSettings = _DEFAULT_SETTINGS) -> Corrections:
    """Return the maximum a posteriori corrections of the prior scores of `examples`, under `settings`."""
    if not (row_count := len(examples.query_ids)):
        return Corrections()
    # The first feature is the constant.
    means, scales = examples.matrix.mean(axis=1), examples.matrix.std(axis=1) + settings.min_scale
    means[0], scales[0] = 0, settings.constant_scale
    is_used = np.zeros(1 << INDICATOR_BITS, bool)
    is_used[examples.indicators] = True
    indicator_ids = np.flatnonzero(is_used)
    columns = np.cumsum(is_used, dtype=np.int32)[examples.indicators.T].ravel() - 1
    row_starts = np.arange(row_count + 1, dtype=np.int32) * len(examples.indicators)
    indicators = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, row_starts), (row_count, len(indicator_ids))
    )
    class_masks = (examples.classes == np.arange(CLASS_COUNT)[:, None]).astype(np.float32)
    mixing = np.column_stack(
        [
            np.full(CLASS_COUNT, settings.shared_penalty**-0.5),
            np.eye(CLASS_COUNT) * settings.class_penalty**-0.5,
        ]
    )
    mixing[INFLECTED, [0, 1 + INFLECTED]] *= settings.inflected_factors
    numeric_count = mixing.shape[1] * len(means)

    def unpack_parameters(parameters: Floats) -> tuple[Floats, Floats]:
        weights = mixing @ parameters[:numeric_count].reshape(-1, len(means)) / scales
        weights[:, 0] -= weights @ means
        return weights.astype(np.float32), (parameters[numeric_count:] * _INDICATOR_PENALTY**-0.5).astype(
            np.float32
        )

    def compute_objective(parameters: Floats) -> tuple[float, Floats]:
        weights, indicator_weights = unpack_parameters(parameters)
        scores = _apply_class_weights(weights, examples.matrix, examples.classes)
        loss, slopes = _compute_loss(
            examples, examples.prior_scores + scores + indicators @ indicator_weights
        )
        gradient = np.dot(class_masks * slopes, examples.matrix.T)  # `@` would hold the GIL
        gradient = mixing.T @ ((gradient - gradient[:, :1] * means) / scales)
        gradient = np.append(gradient, slopes @ indicators * _INDICATOR_PENALTY**-0.5)
        return loss + float(parameters @ parameters) / 2, gradient + parameters

    start = np.zeros(numeric_count + len(indicator_ids))
    result = minimize(
        compute_objective,
        start,
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": settings.max_iterations, "maxcor": 5},
    )
    indicator_weights = np.zeros(1 << INDICATOR_BITS, np.float32)
    weights, indicator_weights[indicator_ids] = unpack_parameters(result.x)
    return Corrections(weights, indicator_weights)


def _apply_class_weights(weights: Floats, matrix: Floats, classes: Ints) -> Floats:
    return np.take_along_axis(weights @ matrix, classes[None].astype(np.intp), axis=0)[0]
