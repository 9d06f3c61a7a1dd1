"""From the ranker's scores to the probability that a dictionary lists each candidate.

The confidence of a word's first candidate is a ceiling times a logistic model of its evidence. The model has
fixed weights, which the seeds correct. The other candidates keep their order below the first.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from wahei.dictionary.pair_array import PairArray
from wahei.induction.calibration_features import compute_calibration_features
from wahei.induction.evidence import Evidence
from wahei.induction.features import Features
from wahei.morphology.oov import RelatedFormIndex
from wahei.utils.arrays import Floats
from wahei.utils.logistic import fit_bounded_logistic

# For each feature, its weight on parallel text and on unpaired text.
# Fitted by `python -m benchmarks dictionary fit-confidence`.
WEIGHTS = {
    "constant": (1.86, -0.59),
    "score": (0.59, 0.31),
    "supervision": (0.7, 1.05),
    "supervised score": (-0.01, 0.43),
    "source rarity": (-0.28, 0.95),
    "target rarity": (-1.46, -0.95),
    "function word": (0.21, -0.06),
    "frequency gap": (0.12, -0.46),
    "stem fraction": (-0.14, -0.1),
    "link count": (-0.46, 0.25),
    "link fraction": (2.11, 3.15),
    "link coverage": (0.44, -0.06),
    "transliteration": (0.54, 3.06),
    "transliteration per letter": (1.31, -0.02),
    "paired fraction": (0.0, 0.63),
    "csls": (0.0, 0.33),
}
_RUNNER_UP_FACTOR, _RUNNER_UP_EXPONENT = 0.8, 0.6
_UNCONFIRMED_CEILING, _UNCONFIRMED_PRIOR_COUNT = 0.75, 25
_MIN_LOANWORD_LOG_ODDS = 1.5
_MIN_PAIRED_FRACTION = 0.2  # of the source tokens; mining finds up to this much in unrelated texts
_CORRECTION_PENALTIES = np.array([8.0, 30.0, 10.0])  # of the intercept, the slope and the source rarity


class FirstCandidates(NamedTuple):
    """Each source word's first candidate, with the inputs of the calibration model."""

    pairs: PairArray
    features: Features
    count_ceilings: Floats  # a few occurrences cannot establish a translation
    # Loanwords, which only some dictionaries list, and all pairs of texts that are not translations.
    is_unconfirmed: np.ndarray
    is_copy: np.ndarray  # dictionaries omit identical spellings, so their labels are uninformative

    def compute_ceilings(self, unconfirmed_ceiling: float = _UNCONFIRMED_CEILING) -> Floats:
        """Return each pair's maximum confidence, capped at `unconfirmed_ceiling` if `is_unconfirmed`."""
        return np.minimum(self.count_ceilings, np.where(self.is_unconfirmed, unconfirmed_ceiling, 1))


def build_calibration_inputs(
    evidence: Evidence, pairs: PairArray, scores: Floats, supervised_word_count: int
) -> FirstCandidates:
    """Return the calibration features, count ceilings and class masks of the top-ranked `pairs`.

    `evidence`, `scores` and `supervised_word_count` are as in `compute_calibration_features`.
    """
    counts = np.minimum(evidence.source.counts[pairs.source], evidence.target.counts[pairs.target])
    target_forms = RelatedFormIndex(evidence.target.corpus.vocabulary)
    has_same_script = (
        np.mean([*map(target_forms.can_spell, evidence.source.corpus.vocabulary.words[:25])]) > 0.5
    )
    is_loanword = (
        evidence.transliteration_model.score_pairs(*pairs.pairs).whole > _MIN_LOANWORD_LOG_ODDS
    ) & ~has_same_script
    is_unrelated = evidence.links.source_seen.sum() < _MIN_PAIRED_FRACTION * evidence.source.counts.sum()
    return FirstCandidates(
        pairs,
        compute_calibration_features(evidence, pairs, scores, supervised_word_count),
        (counts + 2) / (counts + 3),
        is_loanword | is_unrelated,
        evidence.transliteration_model.is_identical(*pairs.pairs) & has_same_script,
    )


def calibrate_scores(
    evidence: Evidence, pool: PairArray, scores: Floats, supervised_word_count: int, seed_weights: Floats
) -> Floats:
    """Return a confidence for each row of `pool`, in the same order within each word as `scores`.

    `seed_weights` is positive in the rows of seed words, whose scores must be cross-fitted.
    `supervised_word_count` is the number of frequent words for which seeds trained the ranker. `evidence`
    provides the features.
    """
    if not len(pool):
        return scores
    rows = pool.argsort_by_source(scores)[pool.starts]
    first = build_calibration_inputs(evidence, pool[rows], scores[rows], supervised_word_count)
    confidence = np.repeat(_predict_confidence(evidence, first, seed_weights[rows]), pool.sizes)
    ratios = scores / np.maximum(pool.max_by_source(scores), np.finfo(np.float32).tiny)
    factors = _RUNNER_UP_FACTOR * ratios**_RUNNER_UP_EXPONENT
    factors[rows] = scores[rows] > 0
    return (confidence * factors).astype(np.float32)


def _predict_confidence(evidence: Evidence, first: FirstCandidates, seed_weights: Floats) -> Floats:
    column = int(evidence.space is not None)
    log_odds = np.sum([WEIGHTS[name][column] * values for name, values in first.features.items()], axis=0)
    is_correct = first.pairs.is_in(evidence.accepted)
    # A seed whose translation is not in the text is a negative example. Their total weight is capped at
    # that of the matched seeds, since the dictionary may use a different orthography.
    is_unmatched = np.isin(first.pairs.source, evidence.unmatched_seed_words)
    weights = seed_weights + is_unmatched * min(
        1, float(seed_weights.sum()) / max(int(is_unmatched.sum()), 1)
    )
    weights *= ~first.is_copy

    # The ceiling of unconfirmed pairs rises as far as such pairs are correct among the seeds.
    class_weights = weights * first.is_unconfirmed * expit(log_odds)
    observed = _UNCONFIRMED_PRIOR_COUNT * _UNCONFIRMED_CEILING + (class_weights * is_correct).sum()
    expected = _UNCONFIRMED_PRIOR_COUNT + (class_weights * expit(log_odds) * first.count_ceilings).sum()
    ceilings = first.compute_ceilings(max(observed / expected, _UNCONFIRMED_CEILING))

    # A reversed dictionary omits most translations of a word, so its negative labels are unreliable.
    if not evidence.is_reversed:
        table = np.column_stack([first.features["constant"], log_odds, first.features["source rarity"]])
        rows = np.flatnonzero(weights)
        correction = fit_bounded_logistic(
            table[rows],
            is_correct[rows],
            weights[rows],
            ceilings[rows],
            _CORRECTION_PENALTIES,
            log_odds[rows],
        )
        log_odds = log_odds + table @ correction
    return np.asarray(ceilings * expit(log_odds))
