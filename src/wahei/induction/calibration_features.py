"""The evidence behind each word's first candidate, as inputs of the calibration model."""

import numpy as np
from scipy.special import logit

from wahei.dictionary.pair_array import PairArray, get_sparse_values
from wahei.induction.evidence import Evidence
from wahei.induction.features import Features
from wahei.utils.arrays import Floats

_SCORE_RANGE = 0.002, 0.998
_HALF_SUPERVISION_SEED_COUNT = 100
_FUNCTION_WORD_FREQUENCY = 1 / 3000


def compute_calibration_features(
    evidence: Evidence, pairs: PairArray, scores: Floats, supervised_word_count: int
) -> Features:
    """Return a column of values for each feature, with a row for each of `pairs`.

    The features come from `evidence` and the ranker's `scores`, which are trained for
    the `supervised_word_count` most frequent words.
    """
    source, target, links = evidence.source, evidence.target, evidence.links
    source_counts, target_counts = source.counts[pairs.source], target.counts[pairs.target]
    source_frequencies = source_counts / source.counts.sum()
    log_odds = logit(np.clip(scores, *_SCORE_RANGE))
    seed_count = len(evidence.accepted.starts)
    is_supervised = pairs.source < supervised_word_count
    supervision = is_supervised * seed_count / (seed_count + _HALF_SUPERVISION_SEED_COUNT)
    link_counts = sum(get_sparse_values(table, *pairs.pairs) for table in links.agreed) / len(links.agreed)
    transliteration_log_odds = evidence.transliteration_model.score_pairs(*pairs.pairs).whole
    letter_counts = source.lengths[pairs.source] + target.lengths[pairs.target]
    stems = target.get_prefix_index(5)
    features = {
        "constant": 1,
        "score": log_odds,
        "supervision": supervision,
        "supervised score": supervision * log_odds,
        "source rarity": 1 / source_counts,
        "target rarity": 1 / target_counts,
        "function word": np.maximum(np.log(source_frequencies / _FUNCTION_WORD_FREQUENCY), 0),
        "frequency gap": np.abs(np.log(target_counts / target.counts.sum() / source_frequencies)),
        "stem fraction": np.log(target_counts / stems.counts[stems.term_ids[pairs.target]]),
        "link count": np.log1p(np.minimum(link_counts, 20)),
        "link fraction": link_counts / (links.source_seen[pairs.source] + 1),
        "link coverage": np.log((link_counts + 0.2) / (np.maximum(source_counts, target_counts) + 1)),
        "transliteration": np.clip(transliteration_log_odds / 12, 0, 1),
        "transliteration per letter": np.clip(transliteration_log_odds / letter_counts, -0.5, 0.7),
    }
    if evidence.space:
        features |= {
            "paired fraction": np.log(links.source_seen.sum() / source.counts.sum() + 0.02),
            "csls": evidence.space.compute_features(pairs)["csls"],
        }
    return {name: np.full(len(pairs), values, np.float64) for name, values in features.items()}
