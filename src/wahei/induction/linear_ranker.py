"""The first-stage ranker: a softmax over each word's candidates and a "no translation" class."""

import numpy as np
from scipy.optimize import minimize

from wahei.dictionary.pair_array import PairArray
from wahei.induction.features import PRIOR_WEIGHTS, Features
from wahei.utils.arrays import Floats, sample_rows
from wahei.utils.parallel import limit_blas_threads

_L2_PENALTY = 15.0
_MAX_ITERATIONS = 20
_MAX_TRAINING_WORD_COUNT = 1500  # of more seed words, an evenly spaced sample is used
_CONSTANT_VALUE = 3  # larger than a standardized feature, so the intercept is penalized less
# The standardized table is built in blocks, since a full copy would double the memory of the features.
_BLOCK_SIZE = 1 << 14  # rows
_FEATURE_BATCH_SIZE = 4


def compute_prior_scores(features: Features) -> Floats:
    """Return the logit of each row of `features` under `PRIOR_WEIGHTS`."""
    logits = np.zeros_like(features["constant"])
    for name, values in features.items():
        if weight := PRIOR_WEIGHTS.get(name, PRIOR_WEIGHTS.get(name.partition(":")[0])):
            logits += weight * values
    return logits


@limit_blas_threads()  # L-BFGS makes hundreds of small BLAS and LAPACK calls
def compute_trained_scores(
    features: Features, pool: PairArray, is_training: np.ndarray, is_correct: np.ndarray
) -> Floats:
    """Return the logit of each row of `pool`: the prior score plus a linear function of `features`.

    The function is fitted, with an L2 penalty, to the labels `is_correct` of the rows in `is_training`.
    """
    means = np.array([values.mean() for values in features.values()])
    columns, squares = list(features.values()), np.empty_like(means)
    for indices in np.array_split(np.arange(len(columns)), -(-len(columns) // _FEATURE_BATCH_SIZE)):
        centered = np.stack([columns[index] for index in indices])
        centered -= means[indices, None]
        squares[indices] = np.einsum("ij,ij->i", centered, centered)
    del centered
    scales = np.sqrt(squares / len(pool)) + 1e-3

    def standardize_rows(rows: np.ndarray | slice) -> Floats:
        table = np.stack([values[rows] for values in columns])
        table -= means[:, None]
        table /= scales[:, None]
        table[list(features).index("constant")] = _CONSTANT_VALUE
        return table

    word_ids = np.unique(pool.source[is_training])
    is_sampled = np.isin(pool.source, sample_rows(word_ids, _MAX_TRAINING_WORD_COUNT))
    logits, rows = compute_prior_scores(features), np.flatnonzero(is_training & is_sampled)
    weights = _fit_weights(
        np.asfortranarray(standardize_rows(rows)), pool[rows], logits[rows], is_correct[rows]
    )
    for start in range(0, len(pool), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        logits[block] += weights @ standardize_rows(block)
    return logits


def to_probabilities(pool: PairArray, logits: Floats) -> Floats:
    """Return the softmax of `logits` within each source word of `pool`, with one more logit of 0."""
    odds = np.exp(np.clip(logits, -30, 30))
    return odds / (pool.sum_by_source(odds) + 1)


def _fit_weights(table: Floats, pool: PairArray, prior_logits: Floats, is_correct: np.ndarray) -> Floats:
    """Return the weights that maximize the probability of each word's correct rows, or of no translation."""
    has_answer = np.logical_or.reduceat(is_correct, pool.starts)

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        # Unlike `@`, `np.dot` releases the GIL even if its output is small.
        odds = np.exp(
            np.clip(prior_logits + np.dot(weights.astype(np.float32), table), -30, 30), dtype=np.float64
        )
        correct_odds = odds * is_correct
        totals = np.add.reduceat(odds, pool.starts) + 1
        correct_totals = np.where(has_answer, np.add.reduceat(correct_odds, pool.starts), 1)
        slopes = odds / totals.repeat(pool.sizes) - correct_odds / correct_totals.repeat(pool.sizes)
        loss = np.log(totals / correct_totals).sum() + _L2_PENALTY / 2 * weights @ weights
        return loss, np.dot(table, slopes.astype(np.float32)) + _L2_PENALTY * weights

    result = minimize(
        compute_loss, np.zeros(len(table)), jac=True, method="L-BFGS-B", options={"maxiter": _MAX_ITERATIONS}
    )
    return np.asarray(result.x, np.float32)
