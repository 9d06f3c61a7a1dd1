"""A model of the affixes that the seed dictionary prefers, such as one verb form or one noun case."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from wahei.dictionary.pair_array import PairArray, pack_pair_keys
from wahei.induction.evidence import Evidence
from wahei.utils.arrays import Floats
from wahei.utils.key_index import KeyIndex

_FOLD_COUNT = 5
_L2_PENALTY = 8
_NEWTON_STEP_COUNT = 8


def compute_affix_log_odds(
    evidence: Evidence, pool: PairArray, log_odds: Floats, is_training: np.ndarray, is_correct: np.ndarray
) -> Floats:
    """Return the correction that the words' affixes add to `log_odds`, for each row of `pool`.

    The model is fitted to the labels `is_correct` of the rows in `is_training`, whose own corrections are
    cross-fitted. `evidence` provides the affixes.
    """
    affixes = _build_affix_matrix(evidence, pool, log_odds)

    def fit_weights(rows: np.ndarray) -> Floats:
        # Logistic regression, by Newton steps that are damped because each row has several affixes.
        training_affixes, weights = affixes[rows], np.zeros(affixes.shape[1])
        prior_log_odds, labels = log_odds[rows], is_correct[rows]
        damping = affixes.nnz / len(pool) / 2
        for _ in range(_NEWTON_STEP_COUNT):
            probabilities = expit(prior_log_odds + training_affixes @ weights)
            gradient = (labels - probabilities) @ training_affixes - _L2_PENALTY * weights
            weights += gradient / (
                _L2_PENALTY + damping * (probabilities * (1 - probabilities)) @ training_affixes
            )
        return weights

    corrections = affixes @ fit_weights(is_training)
    for fold in range(_FOLD_COUNT):
        is_held_out = is_training & (pool.source % _FOLD_COUNT == fold)
        corrections[is_held_out] = affixes[is_held_out] @ fit_weights(is_training & ~is_held_out)
    return corrections


def _build_affix_matrix(evidence: Evidence, pool: PairArray, log_odds: Floats) -> sparse.csr_array:
    source, target = evidence.source, evidence.target
    best_target_ids = np.repeat(pool.target[pool.argsort_by_source(log_odds)[pool.starts]], pool.sizes)
    feature_keys = [
        *(target.get_suffix_ids(length)[pool.target] for length in (1, 2, 3, 4)),
        *(target.get_prefix_index(length).term_ids[pool.target] for length in (1, 2)),
        *(
            pack_pair_keys(
                source.get_suffix_ids(source_length)[pool.source],
                target.get_suffix_ids(target_length)[pool.target],
            )
            for source_length, target_length in ((1, 1), (1, 2), (2, 2), (1, 3), (3, 3))
        ),
        pack_pair_keys(target.get_suffix_ids(2)[best_target_ids], target.get_suffix_ids(2)[pool.target]),
    ]
    columns = np.empty((len(pool), len(feature_keys)), np.int32)
    for index, keys in enumerate(feature_keys):
        columns[:, index] = KeyIndex.from_keys(keys).ids
    sizes = columns.max(axis=0) + 1
    columns += np.cumsum(sizes) - sizes
    return sparse.csr_array(
        (
            np.ones(columns.size),
            columns.ravel(),
            np.arange(0, columns.size + 1, len(feature_keys), dtype=np.int32),
        )
    )
