"""Turning the ranker's choice probabilities into the probability that a dictionary lists a translation.

The two differ because a dictionary may list several translations, which share one unit of choice probability.
"""

import numpy as np
from scipy.special import expit, logit

from wahei.entries.candidates import Direction
from wahei.entries.features import PHRASE, Features
from wahei.entries.text_index import get_by_word
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logistic import fit_bounded_logistic

# Of the constant, the choice's log odds, the query's log count and being a phrase query.
_SEEDED_WEIGHTS = np.array([0.0, 0.8, 0.02, -0.3])
# Without seeds, which form a dictionary cites is uncertain, most of all where there is no lemmatizer.
_UNSEEDED_WEIGHTS, _UNSEEDED_LEMMATIZER_WEIGHTS = (
    np.array([-0.4, 0.65, 0.02, -0.3]),
    np.array([-0.1, 0.7, 0.02, -0.3]),
)
_UNPAIRED_WEIGHTS = np.array([0.0, 1.0, 0.0, 0.0])
_HALF_SEEDED_COUNT = 40
_PENALTIES = np.array([8.0, 60.0, 150.0, 8.0])
_MIN_SLOPE = 0.3
_MAX_PROBABILITY = 0.995
_TYPICAL_COUNT = 20
_FULL_WORD_CONFIDENCE = 0.46  # of all its candidates together
_FULL_SUPPORT = 0.28  # the fraction of a query's occurrences that are aligned to forms of one stem
# Confidence factors by query count. They are fixed, because seeds rarely occur only once or twice.
_RARE_WORD_FACTORS = np.array([0.55, 0.55, 0.75, 1], np.float32)


def get_prior_weights(is_parallel: bool, has_lemmatizer: bool, seed_count: int) -> Floats:
    """Return the prior calibration weights for `seed_count` seeds.

    `is_parallel` states whether the text has sentence pairs, and `has_lemmatizer` whether the target language
    has a lemmatizer.
    """
    if not is_parallel:
        return _UNPAIRED_WEIGHTS
    unseeded = _UNSEEDED_LEMMATIZER_WEIGHTS if has_lemmatizer else _UNSEEDED_WEIGHTS
    return unseeded + (_SEEDED_WEIGHTS - unseeded) * seed_count / (seed_count + _HALF_SEEDED_COUNT)


def build_inputs(probabilities: Floats, counts: Floats, is_phrase: np.ndarray) -> Floats:
    """Return a row of inputs for each candidate's value in `probabilities`.

    `counts` and `is_phrase` describe the candidate's query.
    """
    # The second term keeps the order of the values above the bound.
    log_odds = logit(probabilities.clip(1e-6, _MAX_PROBABILITY)) + 0.1 * (
        probabilities - _MAX_PROBABILITY
    ).clip(0)
    log_counts = np.log(counts.clip(3, 300) / _TYPICAL_COUNT)
    return np.column_stack([np.ones(len(counts), np.float32), log_odds, log_counts, is_phrase])


def fit_calibration(inputs: Floats, labels: np.ndarray, ranks: Ints, prior_weights: Floats) -> Floats:
    """Return logistic regression weights for `inputs` and `labels`, shrunk toward `prior_weights`.

    Rows whose value in `ranks` is 0 have the highest sample weight.
    """
    importances = np.where(ranks == 0, 1, 0.15 * (ranks < 4))
    offsets = inputs @ prior_weights
    weights = prior_weights + fit_bounded_logistic(inputs, labels, importances, 1.0, _PENALTIES, offsets)
    weights[1] = max(weights[1], _MIN_SLOPE)
    return weights


def compute_confidences(inputs: Floats, weights: Floats, counts: Floats, is_parallel: bool) -> Floats:
    """Return the calibrated confidence of each row of `inputs`, whose query occurs `counts` times.

    `weights` are the calibration's. If `is_parallel`, the confidences of rare queries are rescaled.
    """
    confidences = expit(inputs @ weights).astype(np.float32)
    if is_parallel:
        confidences *= _RARE_WORD_FACTORS[np.minimum(counts, len(_RARE_WORD_FACTORS) - 1).astype(np.intp)]
    return confidences


def compute_support_factors(features: Features) -> Floats:
    """Return a confidence factor for each candidate of `features`.

    It is below 1 if the query's alignments are inconsistent. Calibration cannot learn this case, because
    every seed has a translation in the text.
    """
    rows, stem_weights = features.rows, features.matrix[features.names.index("stem weight, linear")]
    cited_weights = features.matrix[features.names.index("cited weight, linear")]
    support = rows.reduce(np.maximum, np.maximum(stem_weights, cited_weights))
    word_level = np.where(features.classes == PHRASE, 1, rows.reduce(np.add, features.word_confidences))
    return np.minimum(support / _FULL_SUPPORT, 1) * np.minimum(word_level / _FULL_WORD_CONFIDENCE, 1)


def restore_names(confidences: Floats, features: Features, direction: Direction) -> Floats:
    """Return `confidences` with names and copies raised to at least their word-level confidence.

    That applies to a name's copy, and to the top candidate if the query is a name or the candidate a copy.
    `features` describes the candidates of `direction`. Dictionaries rarely list names and copies, so a ranker
    trained on seeds underestimates them.
    """
    rows = features.rows
    capitalized = get_by_word(
        direction.evidence.source.capitalized_fractions, direction.lexemes.queries[rows.ids, 0]
    )
    is_name, is_copy = capitalized > 0.5, features.matrix[features.names.index("copy")] > 0
    is_top = confidences == rows.reduce(np.maximum, confidences)
    is_restored = is_name & is_copy | is_top & (is_name | is_copy)
    # A sum over forms may exceed 1, which is the confidence of an accepted translation.
    word_confidences = np.minimum(features.word_confidences, _MAX_PROBABILITY)
    return np.where(is_restored, np.maximum(confidences, word_confidences), confidences)
