"""Score correction for names, numbers and loanwords, which are underrepresented in seed dictionaries."""

import numpy as np

from wahei.dictionary.pair_array import PairArray, get_sparse_values
from wahei.induction.evidence import Evidence
from wahei.utils.arrays import Floats

MIN_TRANSLITERATION_LOG_ODDS = 4
_PRIOR_LINK_COUNT = 0.3
_LINK_FRACTION_EXPONENT = 4


def restore_transliteration_confidence(
    evidence: Evidence, pool: PairArray, trained_scores: Floats, prior_scores: Floats
) -> Floats:
    """Return `trained_scores`, raised toward `prior_scores` for the transliterations in `pool`.

    The increase is scaled by the fraction of the word's links in `evidence` that go to transliterations.
    """
    link_counts = get_sparse_values(evidence.links.agreed[-1], *pool.pairs)
    rows = np.flatnonzero((link_counts > 0) | (np.maximum(trained_scores, prior_scores) > 0.01))
    log_odds = evidence.transliteration_model.score_pairs(*pool[rows].pairs)
    is_identical = evidence.transliteration_model.is_identical(*pool[rows].pairs)
    is_uninflected, is_any_form = np.zeros((2, len(pool)), bool)
    is_uninflected[rows] = is_identical | (log_odds.whole > MIN_TRANSLITERATION_LOG_ODDS)
    is_any_form[rows] = is_identical | (log_odds.with_target_suffix > MIN_TRANSLITERATION_LOG_ODDS)
    link_fractions = pool.sum_by_source((link_counts + _PRIOR_LINK_COUNT * prior_scores) * is_any_form) / (
        pool.sum_by_source(link_counts) + _PRIOR_LINK_COUNT
    )
    remaining_mass = np.maximum(1 - pool.sum_by_source(trained_scores * ~is_any_form), 0)
    return np.maximum(
        trained_scores,
        is_uninflected * prior_scores * link_fractions**_LINK_FRACTION_EXPONENT * remaining_mass,
    )
