"""Ranks each source word's candidates with a linear model, an affix model and boosted trees."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from wahei.dictionary.pair_array import PairArray
from wahei.induction.affix_model import compute_affix_log_odds
from wahei.induction.boosting import train_trees
from wahei.induction.calibration import calibrate_scores
from wahei.induction.candidates import generate_candidates
from wahei.induction.evidence import Evidence
from wahei.induction.features import (
    FEATURE_GROUPS,
    Features,
    extract_additional_features,
    extract_core_features,
)
from wahei.induction.linear_ranker import compute_prior_scores, compute_trained_scores, to_probabilities
from wahei.induction.transliteration_confidence import restore_transliteration_confidence
from wahei.utils.arrays import Floats, Ints
from wahei.utils.memory import release_free_memory, run_concurrently

_MIN_SUPERVISED_FREQUENCY = 4
_MAX_SUPERVISED_WORD_COUNT = 40_000
_MASKED_LABEL_PERIOD = 12
_MASKED_LABEL_WEIGHT = 0.5  # in the calibration, of a seed whose labels are masked
_FOLD_COUNT = 3
_MIN_CONSISTENT_LINK_FRACTION = 0.2
_MIN_TREE_TRAINING_WORD_COUNT = 100
_MAX_SHORTLIST_SIZE, _MIN_SHORTLIST_SIZE = 16, 6
_PRUNING_THRESHOLD = 0.002


class Ranking(NamedTuple):
    """Candidate pairs, and a score between 0 and 1 for each."""

    pool: PairArray
    confidence: Floats


class _TrainingData(NamedTuple):
    """Candidate pairs with their features and labels. A seed word's other candidates are negatives."""

    pool: PairArray
    features: Features
    is_seed: np.ndarray  # the source word has an accepted translation
    is_labeled: np.ndarray  # a seed word's row, or a rejected pair
    is_correct: np.ndarray

    def select_rows(self, rows: Ints) -> _TrainingData:
        features = {name: values[rows] for name, values in self.features.items()}
        return _TrainingData(
            self.pool[rows], features, self.is_seed[rows], self.is_labeled[rows], self.is_correct[rows]
        )


def rank_candidates(evidence: Evidence, random_seed: int, groups: Set[str] = FEATURE_GROUPS) -> Ranking:
    """Return the result of `score_candidates(evidence, random_seed, groups)`, with calibrated scores."""
    pool, scores = score_candidates(evidence, random_seed, groups)
    release_free_memory()
    weights = np.where(is_label_masked(pool.source), _MASKED_LABEL_WEIGHT, 1)
    weights *= np.isin(pool.source, evidence.accepted.source)
    return Ranking(pool, calibrate_scores(evidence, pool, scores, count_supervised_words(evidence), weights))


def score_candidates(evidence: Evidence, random_seed: int, groups: Set[str] = FEATURE_GROUPS) -> Ranking:
    """Return each source word's candidates, with uncalibrated scores from the feature `groups`.

    Frequent words are scored by models trained on `evidence.accepted`, with cross-fitting for the seed words
    themselves, and rarer words by the prior weights. `random_seed` seeds the trees.
    """
    word_count = count_supervised_words(evidence)
    pool = _remove_masked_labels(evidence, generate_candidates(evidence, word_count))
    scores, data = _extract_training_data(evidence, pool, word_count, groups)
    if data:
        release_free_memory()
        prior_scores = scores[: len(data.pool)]
        trained_scores = _predict_cross_fitted_scores(evidence, data, prior_scores, groups, random_seed)
        if "spelling" in groups:
            trained_scores = restore_transliteration_confidence(
                evidence, data.pool, trained_scores, prior_scores
            )
        scores[: len(data.pool)] = trained_scores
    if "links" in groups and not evidence.space:
        scores *= _compute_link_consistency(evidence)[pool.source]
    return Ranking(pool, scores)


def score_frequent_words(evidence: Evidence, max_word_count: int) -> Ranking:
    """Return the linear model's scores for the `max_word_count` most frequent source words of `evidence`.

    Self-training uses this instead of `score_candidates`, since it is several times faster.
    """
    word_count = count_supervised_words(evidence, max_word_count)
    pool = generate_candidates(evidence, word_count)
    pool = pool[pool.source < max_word_count]
    scores, data = _extract_training_data(evidence, pool, word_count, FEATURE_GROUPS)
    if data:
        scores[: len(data.pool)] = restore_transliteration_confidence(
            evidence, data.pool, _predict_linear_scores(data, data.is_labeled), scores[: len(data.pool)]
        )
    return Ranking(pool, scores)


def count_supervised_words(evidence: Evidence, max_word_count: int = _MAX_SUPERVISED_WORD_COUNT) -> int:
    """Return how many source words of `evidence` the trained models score, at most `max_word_count`."""
    return min(evidence.source.corpus.count_frequent_words(_MIN_SUPERVISED_FREQUENCY), max_word_count)


def is_label_masked(word_ids: Ints) -> np.ndarray:
    """Return, for each seed word in `word_ids`, whether its translations are removed from the pool."""
    return word_ids % _MASKED_LABEL_PERIOD == _MASKED_LABEL_PERIOD - 1


def _remove_masked_labels(evidence: Evidence, pool: PairArray) -> PairArray:
    """Return `pool` without the translations, and their related forms, of the `is_label_masked` seeds.

    These seeds simulate words that have no translation in the target text.
    """
    masked = evidence.accepted[is_label_masked(evidence.accepted.source)]
    stem_ids = evidence.target.get_prefix_index(5).term_ids
    answers = PairArray.from_arrays([(masked.source, stem_ids[masked.target])])
    return pool[~PairArray(pool.source, stem_ids[pool.target]).is_in(answers)]


def _extract_training_data(
    evidence: Evidence, pool: PairArray, word_count: int, groups: Set[str]
) -> tuple[Floats, _TrainingData | None]:
    """Return the prior scores of `pool`, and the data of its leading rows, for the first `word_count` words.

    The data is None if those rows contain no accepted pair.
    """
    if evidence.is_reversed:
        # A dictionary lists source words, so in reverse every positive example would have a listed target,
        # and these features would train the models to reject all unlisted targets.
        groups -= {"seeds"}
    features = extract_core_features(evidence, pool, groups)
    scores = to_probabilities(pool, compute_prior_scores(features))
    frequent = pool[: np.searchsorted(pool.source, word_count)]
    is_correct = frequent.is_in(evidence.accepted)
    if not is_correct.any():
        return scores, None
    for name in features:
        features[name] = features[name][: len(frequent)].copy()  # releases the rare words' rows
    features |= extract_additional_features(evidence, frequent, groups)
    is_seed = np.isin(frequent.source, evidence.accepted.source)
    is_labeled = is_seed | frequent.is_in(evidence.rejected)
    return scores, _TrainingData(frequent, features, is_seed, is_labeled, is_correct)


def _predict_cross_fitted_scores(
    evidence: Evidence, data: _TrainingData, prior_scores: Floats, groups: Set[str], random_seed: int
) -> Floats:
    """Return a score for each row of `data`. A labeled word's scores come from the other folds' models."""
    labeled_word_count = len(data.pool[data.is_labeled].starts)
    # A reversed dictionary omits most translations of a word, and trees would fit those omissions.
    use_trees = labeled_word_count >= _MIN_TREE_TRAINING_WORD_COUNT and not evidence.is_reversed

    def predict_scores(subset: _TrainingData, is_training: np.ndarray) -> Floats:
        scores = _predict_linear_scores(subset, is_training)
        if not use_trees:
            return scores
        return _rerank_shortlist(evidence, subset, scores, is_training, groups, random_seed)

    rows = np.flatnonzero(np.isin(data.pool.source, data.pool.source[data.is_labeled]))
    labeled = data.select_rows(rows)
    folds = labeled.pool.source % _FOLD_COUNT

    def predict_held_out_scores() -> Floats:
        scores = prior_scores[rows]
        for fold in range(_FOLD_COUNT):
            is_training = labeled.is_labeled & (folds != fold)
            if labeled.is_correct[is_training].any():
                scores[folds == fold] = predict_scores(labeled, is_training)[folds == fold]
        return scores

    scores, held_out_scores = run_concurrently(
        lambda: predict_scores(data, data.is_labeled),
        predict_held_out_scores,
        len(evidence.source.corpus.tokens),
    )
    scores[rows] = held_out_scores
    return scores


def _predict_linear_scores(data: _TrainingData, is_training: np.ndarray) -> Floats:
    logits = compute_trained_scores(data.features, data.pool, is_training & data.is_seed, data.is_correct)
    return to_probabilities(data.pool, logits)


def _rerank_shortlist(
    evidence: Evidence,
    data: _TrainingData,
    linear_scores: Floats,
    is_training: np.ndarray,
    groups: Set[str],
    random_seed: int,
) -> Floats:
    """Return the affix model's and the trees' scores of each word's best candidates, and 0 for the rest."""
    sizes = np.where(linear_scores > _PRUNING_THRESHOLD, _MAX_SHORTLIST_SIZE, _MIN_SHORTLIST_SIZE)
    rows = np.flatnonzero(data.pool.rank_by_source(linear_scores) < sizes)
    probabilities, shortlist = linear_scores[rows], data.pool[rows]
    is_training, is_correct = is_training[rows], data.is_correct[rows]
    log_odds = logit(np.clip(probabilities, 1e-4, 0.95))
    stacked_features = [
        np.log(probabilities + 1e-4),
        probabilities / (shortlist.sum_by_source(probabilities) + 1e-9),
        shortlist.max_by_source(probabilities),
    ]
    if "affixes" in groups:
        stacked_features.append(
            compute_affix_log_odds(evidence, shortlist, log_odds, is_training, is_correct)
        )
        log_odds += stacked_features[-1]
    # Expanding the stacked features to all rows avoids copying `data.features`.
    stacked_columns = np.zeros((len(stacked_features), len(data.pool)), np.float32)
    stacked_columns[:, rows] = stacked_features
    columns = [*data.features.values(), *stacked_columns]
    trees = train_trees(
        columns, rows[is_training], is_correct[is_training], log_odds[is_training], random_seed
    )
    scores = np.zeros_like(linear_scores)
    scores[rows] = expit(log_odds + trees.predict(columns, rows))
    return scores


def _compute_link_consistency(evidence: Evidence) -> Floats:
    """Return a score factor in (0, 1] per source word.

    It is below 1 if no target stem receives `_MIN_CONSISTENT_LINK_FRACTION` of the word's occurrences as
    links.
    """
    links = evidence.links
    max_counts = (links.agreed[-1] @ evidence.target.get_prefix_index(4).membership).max(axis=1).toarray()
    return np.minimum((max_counts + 1) / (_MIN_CONSISTENT_LINK_FRACTION * links.source_seen + 1), 1)
