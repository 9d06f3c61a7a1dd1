"""An unsupervised model of how names and loanwords are spelled in another language.

It is a stochastic edit distance over romanized letters (Ristad and Yianilos 1998), in a mixture with
unrelated words (Sajjad et al. 2012), so it can learn from pairs of which most are not transliterations.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numba
import numpy as np
from scipy.special import expit

from wahei.corpus.index import MAX_WORD_LENGTH, CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.text.romanization import compute_phonetic_keys
from wahei.utils.arrays import Floats, Ints

_SYMBOL_COUNT = 128  # ASCII, with 0 for no letter
_VOWELS = [ord(letter) for letter in "aeiouyhw"]
_PRIOR_EDIT_COUNT = 200  # the prior's weight, in pseudo-counts
_EM_ITERATION_COUNT = 4
_DECISION_LOG_ODDS = 6  # log odds for a probability of 0.5, since a word has many similar candidates
_MAX_PAIR_COUNT = 20_000


class TransliterationOdds(NamedTuple):
    """Log odds of a transliteration against two unrelated words."""

    whole: Floats
    with_target_suffix: Floats  # the best score over the target's prefixes
    with_source_suffix: Floats


@dataclass(frozen=True)
class TransliterationModel:
    """Edit probabilities between the letters of two vocabularies."""

    source: Ints  # each word's romanized letters
    target: Ints
    edits: Floats  # each edit's probability, divided by the unigram probabilities of its letters

    @classmethod
    def from_prior(cls, source: CorpusIndex, target: CorpusIndex) -> TransliterationModel:
        """Return the untrained model for the words of `source` and `target`."""
        letters = source.letters, target.letters
        return cls(*letters, _to_likelihood_ratios(_compute_prior_edits(*letters), *letters))

    def fit_pairs(self, sources: Ints, targets: Ints) -> TransliterationModel:
        """Return the model refitted by EM to the word ID pairs `sources` and `targets`.

        Only the first `_MAX_PAIR_COUNT` non-identical pairs are used, so order them by descending frequency.
        """
        is_different = ~self.is_identical(sources, targets)  # identical pairs would only reinforce copying
        sources, targets = sources[is_different][:_MAX_PAIR_COUNT], targets[is_different][:_MAX_PAIR_COUNT]
        prior, edits = _PRIOR_EDIT_COUNT * _compute_prior_edits(self.source, self.target), self.edits
        for _ in range(_EM_ITERATION_COUNT):
            counts = prior.copy()
            _count_edits(self.source[sources], self.target[targets], edits, counts)
            edits = _to_likelihood_ratios(counts / counts.sum(), self.source, self.target)
        return TransliterationModel(self.source, self.target, edits)

    def score_pairs(self, sources: Ints, targets: Ints) -> TransliterationOdds:
        """Return the log odds that each pair of the word IDs `sources` and `targets` is a transliteration."""
        odds = np.empty((len(sources), 3))
        _compute_pair_odds(
            self.source,
            self.target,
            np.asarray(sources, np.int64, order="C"),
            np.asarray(targets, np.int64, order="C"),
            self.edits,
            odds,
        )
        odds += 1e-6
        return TransliterationOdds(*np.log(odds, out=odds).astype(np.float32).T)

    def is_identical(self, sources: Ints, targets: Ints) -> np.ndarray:
        """Return a mask of the word ID pairs `sources` and `targets` whose romanizations are equal."""
        return np.asarray((self.source[sources] == self.target[targets]).all(axis=1))

    def select_likely_pairs(self, pairs: PairArray) -> tuple[Ints, Ints, Floats]:
        """Return the source IDs, target IDs and probabilities of the likely transliterations in `pairs`."""
        probabilities = expit(self.score_pairs(*pairs.pairs).with_target_suffix - _DECISION_LOG_ODDS)
        return *pairs[probabilities > 0.1].pairs, probabilities[probabilities > 0.1]

    def reversed(self) -> TransliterationModel:
        """Return the model with source and target exchanged."""
        return TransliterationModel(self.target, self.source, np.ascontiguousarray(self.edits.T))


def _compute_letter_frequencies(letters: Ints) -> Floats:
    counts = np.bincount(letters[:_MAX_PAIR_COUNT].ravel(), minlength=_SYMBOL_COUNT) + 0.1
    counts[0] = 0
    return counts / counts.sum()


def _compute_prior_edits(source: Ints, target: Ints) -> Floats:
    """Return the prior edit probabilities between the letters of `source` and `target`.

    The prior favors identical letters, letters with equal phonetic keys, and vowel insertion and deletion.
    """
    phonetic_keys = np.array(
        compute_phonetic_keys([chr(symbol) if symbol > 32 else "" for symbol in range(_SYMBOL_COUNT)])
    )
    source_frequencies, target_frequencies = (
        _compute_letter_frequencies(source),
        _compute_letter_frequencies(target),
    )
    edits = np.outer(source_frequencies, target_frequencies) * (
        0.02 + 0.7 * (phonetic_keys[:, None] == phonetic_keys)
    )
    edits += 0.6 * np.diag(np.sqrt(source_frequencies * target_frequencies))
    edits[:, 0], edits[0] = 0.02 * source_frequencies, 0.02 * target_frequencies
    edits[_VOWELS, 0] *= 6
    edits[0, _VOWELS] *= 6
    return edits / edits.sum()


def _to_likelihood_ratios(edits: Floats, source: Ints, target: Ints) -> Floats:
    source_frequencies, target_frequencies = (
        _compute_letter_frequencies(source),
        _compute_letter_frequencies(target),
    )
    source_frequencies[0] = target_frequencies[0] = 1
    return edits / np.outer(source_frequencies, target_frequencies)


# Inlined, so that rounding is identical in freshly compiled and cached code.
@numba.njit(cache=True, nogil=True, fastmath=True, forceinline=True)
def _run_forward_pass(source: Ints, target: Ints, edits: Floats, odds: Floats) -> tuple[int, int]:
    """Set `odds[i, j]` to the sum over all edit paths between prefixes, and return the words' lengths."""
    height = width = 0
    while height < len(source) and source[height]:
        height += 1
    odds[0, 0] = 1
    while width < len(target) and target[width]:
        odds[0, width + 1] = odds[0, width] * edits[0, target[width]]
        width += 1
    for i in range(height):
        edit = edits[source[i]]
        last = odds[i + 1, 0] = odds[i, 0] * edit[0]
        for j in range(width):
            last = odds[i, j] * edit[target[j]] + odds[i, j + 1] * edit[0] + last * edits[0, target[j]]
            odds[i + 1, j + 1] = last
    return height, width


@numba.njit(cache=True, nogil=True)
def _compute_pair_odds(
    source: Ints, target: Ints, sources: Ints, targets: Ints, edits: Floats, scores: Floats
) -> None:
    """Fill `scores[pair]` with the odds of the whole words, the best target prefix and best source prefix."""
    odds = np.empty((MAX_WORD_LENGTH + 1, MAX_WORD_LENGTH + 1))
    for pair in range(len(sources)):
        height, width = _run_forward_pass(source[sources[pair]], target[targets[pair]], edits, odds)
        best_target_prefix = best_source_prefix = scores[pair, 0] = odds[height, width]
        for j in range(1, width):
            best_target_prefix = max(best_target_prefix, odds[height, j])
        for i in range(1, height):
            best_source_prefix = max(best_source_prefix, odds[i, width])
        scores[pair, 1], scores[pair, 2] = best_target_prefix, best_source_prefix


@numba.njit(cache=True, nogil=True)
def _count_edits(sources: Ints, targets: Ints, edits: Floats, counts: Floats) -> None:
    """Add the expected edit counts of the word pairs `sources` and `targets` to `counts`."""
    odds = np.empty((MAX_WORD_LENGTH + 1, MAX_WORD_LENGTH + 1))
    for pair in range(len(sources)):
        source, target = sources[pair], targets[pair]
        height, width = _run_forward_pass(source, target, edits, odds)
        # The backward pass, as the derivative of the log-likelihood of a mixture with 20 unrelated pairs.
        backward = np.zeros((height + 1, width + 1))
        backward[height, width] = 1 / (odds[height, width] + 20)
        for i in range(height, -1, -1):
            for j in range(width, -1, -1):
                for source_step, target_step in ((1, 1), (1, 0), (0, 1)):
                    if i >= source_step and j >= target_step:
                        source_letter, target_letter = (
                            source[i - 1] * source_step,
                            target[j - 1] * target_step,
                        )
                        weight = backward[i, j] * edits[source_letter, target_letter]
                        backward[i - source_step, j - target_step] += weight
                        counts[source_letter, target_letter] += (
                            weight * odds[i - source_step, j - target_step]
                        )
