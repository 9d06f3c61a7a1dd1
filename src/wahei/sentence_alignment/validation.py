"""Detecting the line pairs of a parallel text that are not translations.

A logistic regression discriminates same-row pairs from pairs of different rows, which gives each pair a
likelihood ratio. A hidden Markov model combines the ratios to detect both isolated mismatches and misaligned
runs. No labeled data is required.
"""

from typing import NamedTuple

import numba
import numpy as np
import regex
from scipy.special import expit

from wahei.corpus.index import CorpusIndex
from wahei.sentence_alignment.scoring import LengthModel, compute_length_log_density, score_words
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import (
    ScoredPairs,
    TranslationTable,
    to_line_ranges,
    train_translation_table,
)
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import track_progress
from wahei.utils.logistic import fit_bounded_logistic
from wahei.utils.memory import map_with_bounded_memory

MIN_PROBABILITY = 0.5  # pairs below it are not translations
_MAX_FOLD_COUNT = 5
_MIN_TRAINING_PAIRS = 20
_FOLD_BUDGET = 12_000  # the fold count times the pair count; a small text gains from more folds
_BLOCK_SIZE = 50_000
_MIN_INFORMATIVE_WORDS = 4  # a glossary has neither lengths nor recurring words as evidence
_MIN_SHORT_PAIR_LOG_RATIO = -2.5  # so that a clean text loses no glossary line
_MIN_RELATIVE_COVERAGE = 0.2  # of the median pair's; below it, a pair's words count as unseen
_MAX_CLASSIFIER_PAIRS = 6000
_CLASSIFIER_ROUNDS = 4
_PRIOR_WEIGHTS = np.array([0.3, 0, 1, 0, 0, 0])  # of the columns of `_compute_features`
_PRIOR_STRENGTH = 2.0
_PRIOR_NOISE_RATE, _PRIOR_NOISE_PAIRS = 0.05, 20
_MAX_RUN_EVIDENCE = 3.0  # per pair, in log odds
_RUN_START_PROBABILITY, _RUN_END_PROBABILITY = 1e-4, 0.02
_RUN_PENALTY = 0.1  # per pair, so that a span without evidence counts as aligned
_MIN_MARGIN = 0.05
_MIN_VERIFIED_RUN = 20
_MIN_ALIGNED_WIN_RATE = 0.75

_NON_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


class PairScores(NamedTuple):
    """The result of `score_line_pairs`."""

    probabilities: Floats
    is_in_run: np.ndarray  # of consecutive misaligned pairs


def is_untranslated(source: str, target: str) -> bool:
    """Return whether `source` and `target` have letters and differ only in case, spaces or punctuation."""
    # Comparing the first letters, then the first words, rejects nearly all translations without a full pass.
    if source[:1].isalpha() and target[:1].isalpha() and source[0].casefold()[0] != target[0].casefold()[0]:
        return False
    starts = [_NON_WORD.sub("", text[:12]).casefold() for text in (source, target)]
    if not (starts[0].startswith(starts[1]) or starts[1].startswith(starts[0])):
        return False
    letters = _NON_WORD.sub("", source).casefold()
    return letters == _NON_WORD.sub("", target).casefold() and any(map(str.isalpha, letters))


def score_line_pairs(source: CorpusIndex, target: CorpusIndex, lines: Ints, prior: ScoredPairs) -> PairScores:
    """Return the probability that line n of `target` translates line n of `source`, for each n in `lines`.

    A pair with a side that has no words has probability 0. `prior` has the word pairs that are assumed before
    training.
    """
    word_counts = np.stack([np.diff(side.corpus.line_starts)[lines] for side in (source, target)])
    has_words = word_counts.min(axis=0, initial=1) > 0
    scores = PairScores(np.zeros(len(lines)), np.zeros(len(lines), bool))
    if not has_words.any():
        return scores
    lines, is_informative = lines[has_words], word_counts.max(axis=0)[has_words] >= _MIN_INFORMATIVE_WORDS
    ranges = to_line_ranges(np.column_stack([lines, lines]))
    features = np.empty((3, len(lines), len(_PRIOR_WEIGHTS)), np.float32)
    coverages = np.empty(len(lines), np.float32)
    # Cross-validation: a table overestimates its training pairs, including mismatched pairs.
    fold_count = int(np.clip(_FOLD_BUDGET // len(lines), 2, _MAX_FOLD_COUNT))
    if len(lines) < _MIN_TRAINING_PAIRS:
        fold_count = 1  # which leaves no training pairs, so only `prior` is used

    def score_fold(fold: int) -> None:
        training_ranges = ranges[np.arange(len(lines)) % fold_count != fold]
        table = train_translation_table(source, target, training_ranges, prior, is_cross_validated=True)
        fold_rows = np.arange(fold, len(lines), fold_count)
        for rows in np.array_split(fold_rows, -(-len(fold_rows) // _BLOCK_SIZE)):
            indices = (
                SentenceIndex.from_lines(source, lines[rows]),
                SentenceIndex.from_lines(target, lines[rows]),
            )
            features[:, rows] = _compute_features(*indices, table)
            coverages[rows] = _compute_coverages(*indices, table)
        bar.update()

    with track_progress(None, "scoring sentence pairs", total=fold_count, unit="fold") as bar:
        map_with_bounded_memory(score_fold, range(fold_count), len(source.corpus.tokens))
    is_unseen = coverages < _MIN_RELATIVE_COVERAGE * np.median(coverages)
    scores.probabilities[has_words], scores.is_in_run[has_words] = _classify_pairs(
        features, is_informative, is_unseen
    )
    return scores


def _compute_coverages(source: SentenceIndex, target: SentenceIndex, table: TranslationTable) -> Floats:
    """Return, for each pair, the mean probability mass that `table` has for the translations of its stems."""
    masses = source.term_sets @ table.forward.sum(axis=1) + target.term_sets @ table.backward.sum(axis=1)
    return masses / (source.term_counts + target.term_counts)


def _compute_features(source: SentenceIndex, target: SentenceIndex, table: TranslationTable) -> Floats:
    """Return features[pairing, pair, feature] for the same-row, an adjacent and a random target line."""
    rows = np.arange(len(source))
    sources = np.tile(rows, 3)
    targets = np.concatenate([rows, np.roll(rows, 1), np.random.default_rng(0).permutation(rows)])
    word_scores = np.add(*score_words(source, target, table, sources, targets))[:, 0]
    length_model = LengthModel.from_pairs(source.lengths, target.lengths)
    length_scores = compute_length_log_density(length_model, source.lengths[sources], target.lengths[targets])
    length_scores -= np.log(np.exp(length_scores[len(rows) :]).mean())  # relative to the negative pairs
    sizes = np.sqrt(source.term_counts[sources] + target.term_counts[targets])
    columns = word_scores, word_scores / sizes, length_scores, 1 / sizes, sizes / 5, np.ones(len(sizes))
    return np.stack(columns, axis=1, dtype=np.float32).reshape(3, len(rows), -1)


def _classify_pairs(features: Floats, is_informative: np.ndarray, is_unseen: np.ndarray) -> PairScores:
    """Return each pair's translation probability and whether it is in a misaligned run.

    The classifier weights and the rate of isolated mismatches are estimated by expectation maximization.
    """
    weights, noise_rate = _PRIOR_WEIGHTS, _PRIOR_NOISE_RATE
    sample = slice(None, None, -(-len(is_informative) // _MAX_CLASSIFIER_PAIRS))
    run_bias = _RUN_PENALTY - _run_sign_test(features[:2] @ weights, is_informative)
    for round_index in range(_CLASSIFIER_ROUNDS + 1):
        log_ratios, negative_log_ratios = (features[:2] @ weights).clip(-30, 30)
        # The fitted weights penalize a lack of matching words, which is no evidence if the words are unseen.
        log_ratios = np.where(is_unseen, (features[0] @ _PRIOR_WEIGHTS).clip(-30, 30), log_ratios)
        log_ratios = np.where(is_informative, log_ratios, np.maximum(log_ratios, _MIN_SHORT_PAIR_LOG_RATIO))
        run_probabilities = _detect_runs(
            log_ratios, negative_log_ratios, is_informative, noise_rate, run_bias
        )
        aligned_weights = (1 - run_probabilities) * is_informative
        for _ in range(5):
            probabilities = expit(log_ratios + np.log((1 - noise_rate) / noise_rate))
            noise_count = (
                aligned_weights * (1 - probabilities)
            ).sum() + _PRIOR_NOISE_RATE * _PRIOR_NOISE_PAIRS
            noise_rate = noise_count / (aligned_weights.sum() + _PRIOR_NOISE_PAIRS)
        probabilities *= 1 - run_probabilities
        if round_index < _CLASSIFIER_ROUNDS and len(is_informative) >= _MIN_TRAINING_PAIRS:
            weights = _fit_weights(features[:, sample], probabilities[sample])
    return PairScores(probabilities, run_probabilities > 0.5)


def _fit_weights(features: Floats, probabilities: Floats) -> Floats:
    """Return ridge logistic regression weights for `features`, shrunk toward `_PRIOR_WEIGHTS`.

    Pairs are weighted by `probabilities`. The classes are balanced, so a logit is a log likelihood ratio.
    """
    inputs = features.reshape(-1, features.shape[2]).astype(np.float64)
    labels = np.repeat([1.0, 0, 0], len(probabilities))
    sample_weights = np.concatenate([probabilities, probabilities / 2, probabilities / 2])
    penalties, prior_logits = np.full(len(_PRIOR_WEIGHTS), _PRIOR_STRENGTH), inputs @ _PRIOR_WEIGHTS
    return _PRIOR_WEIGHTS + fit_bounded_logistic(inputs, labels, sample_weights, 1.0, penalties, prior_logits)


def _run_sign_test(log_ratios: Floats, is_informative: np.ndarray) -> Floats:
    """Return each pair's probability of being in a run where same-row pairs do not outscore adjacent lines.

    A sign test needs no calibration, so it also works if no pair of the text is aligned.
    """
    margins = log_ratios[0] - log_ratios[1]
    ratios = np.where(margins > 0, 2 * _MIN_ALIGNED_WIN_RATE, 2 * (1 - _MIN_ALIGNED_WIN_RATE))
    is_decisive = is_informative & (np.abs(margins) > _MIN_MARGIN)
    return _compute_run_posteriors(np.where(is_decisive, ratios, np.exp(_RUN_PENALTY)))


def _detect_runs(
    log_ratios: Floats,
    negative_log_ratios: Floats,
    is_informative: np.ndarray,
    noise_rate: float,
    bias: Floats,
) -> Floats:
    """Return the probability that each pair lies in a misaligned run."""
    evidence = np.log(noise_rate + (1 - noise_rate) * np.exp(np.minimum(log_ratios, _MAX_RUN_EVIDENCE)))
    probabilities = _compute_run_posteriors(np.exp(evidence * is_informative + bias))
    for start, stop in find_runs(probabilities > 0.5).tolist():
        # Out-of-domain pairs can have low scores and still outscore their negative pairs.
        wins = (log_ratios[start:stop] > negative_log_ratios[start:stop])[is_informative[start:stop]]
        if len(wins) >= _MIN_VERIFIED_RUN and wins.mean() > _MIN_ALIGNED_WIN_RATE:
            probabilities[start:stop] = 0
    return probabilities


def find_runs(mask: np.ndarray) -> Ints:
    """Return the (start, stop) indices of each maximal run of true values in `mask`."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


@numba.njit(cache=True, nogil=True)
def _compute_run_posteriors(ratios: Floats) -> Floats:
    """Return each pair's posterior of being in a misaligned run, by two-state forward-backward.

    `ratios` are likelihood ratios of aligned to misaligned.
    """
    start, end = _RUN_START_PROBABILITY, _RUN_END_PROBABILITY
    posteriors, in_run = np.empty(len(ratios)), start / (start + end)
    for index in range(len(ratios)):
        filtered = posteriors[index] = in_run / (in_run + (1 - in_run) * ratios[index])
        in_run = filtered * (1 - end) + (1 - filtered) * start
    for index in range(len(ratios) - 2, -1, -1):
        filtered, following = posteriors[index], posteriors[index + 1]
        in_run = filtered * (1 - end) + (1 - filtered) * start
        posteriors[index] *= (1 - end) * following / in_run + end * (1 - following) / (1 - in_run)
    return np.minimum(posteriors, 1)
