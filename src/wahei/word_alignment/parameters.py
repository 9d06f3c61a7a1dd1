"""Word classes, and the M-step of the jump model and the class prior."""

from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.sentences import EncodedSentences, iter_token_blocks
from wahei.word_alignment.simd import LANE_COUNT
from wahei.word_alignment.terms import CAPITALIZED, NUMBER, PUNCTUATION, AlignerVocabulary

JUMP_CLASS_COUNT = 64  # each of the most frequent terms has its own; all others share class 0
MAX_LEARNED_JUMP = 48
WORD_CLASS_COUNT = 26

_FREQUENCY_BOUNDARIES = (1e-4, 3e-4, 1e-3, 5e-3)
_LENGTH_BOUNDARIES = (4, 7, 10)
_CLASS_PRIOR_COUNT = 20
_JUMP_PRIOR_COUNT = 30
_JUMP_FLOOR = 0.002


class TermProfiles(NamedTuple):
    """Monolingual statistics of the whole-word terms. The last element is for unknown terms."""

    frequencies: Floats  # relative
    # From 0 to 1: how much less often than other words the term ends a clause. Articles are near 1.
    right_attachment: Floats

    @classmethod
    def from_sentences(cls, side: EncodedSentences, batches: list[range]) -> TermProfiles:
        """Return the profiles of the terms in the `batches` of `side`."""
        size = len(side.vocabulary.terms[0]) + 1
        counts = np.zeros((2, size))
        for words, lengths in iter_token_blocks(side, batches):
            terms, is_punctuation = (
                side.vocabulary.term_ids[0, words],
                side.vocabulary.shapes[words] == PUNCTUATION,
            )
            is_last = np.roll(is_punctuation, -1)
            is_last[np.cumsum(lengths)[lengths > 0] - 1] = True
            counts[0] += np.bincount(terms, minlength=size)
            counts[1] += np.bincount(terms[is_last & ~is_punctuation], minlength=size)
        frequencies = counts[0] / max(counts[0].sum(), 1)
        attachment = 1 - np.minimum((counts[1] + 1) / (frequencies * counts[1].sum() + 1), 1)
        return cls(frequencies.astype(np.float32), attachment.astype(np.float32))


def assign_word_classes(vocabulary: AlignerVocabulary, profiles: TermProfiles) -> Ints:
    """Return the class of each word of `vocabulary` by its shape, length, and frequency in `profiles`."""
    frequency_bins = np.digitize(profiles.frequencies[vocabulary.term_ids[0]], _FREQUENCY_BOUNDARIES)
    shapes = vocabulary.shapes
    return np.select(
        [shapes == CAPITALIZED, shapes == NUMBER, shapes == PUNCTUATION],
        [20 + np.minimum(frequency_bins, 3), 24, 25],
        4 * frequency_bins + np.digitize(vocabulary.lengths, _LENGTH_BOUNDARIES),
    ).astype(np.int32)


def assign_jump_classes(vocabulary: AlignerVocabulary, profiles: TermProfiles) -> Ints:
    """Return for each word of `vocabulary` the row of the jump table that applies when the word is generated.

    The most frequent words in `profiles` have a row each.
    """
    most_frequent = np.argsort(-profiles.frequencies[:-1], kind="stable")[: JUMP_CLASS_COUNT - 1]
    classes = np.zeros(len(profiles.frequencies), np.int32)
    classes[most_frequent] = np.arange(1, len(most_frequent) + 1)
    return classes[vocabulary.term_ids[0]]


def estimate_jumps(counts: Floats) -> Floats:
    """Return jump probabilities from `counts[direction, class, distance]`, smoothed by the pooled counts."""
    prior = (1 + np.abs(np.arange(-MAX_LEARNED_JUMP, MAX_LEARNED_JUMP + 1) - 1)) ** -1.5
    pooled = counts.sum(axis=1, keepdims=True) + prior
    smoothed = counts + _JUMP_PRIOR_COUNT * pooled / pooled.sum(axis=2, keepdims=True)
    return (smoothed / smoothed.sum(axis=2, keepdims=True)).astype(np.float32)


def expand_jumps(jumps: Floats, max_length: int) -> tuple[Floats, Floats]:
    """Return positive weights for the distances in sentences of `max_length` tokens, and their prefix sums.

    The sums are zero at distance 0, so that their rounding does not depend on `max_length`. `jumps` has a row
    of weights per jump class.
    """
    center = max(max_length, MAX_LEARNED_JUMP) + LANE_COUNT
    floor = _JUMP_FLOOR / (1 + (np.arange(-center, center + 1) / MAX_LEARNED_JUMP) ** 2)
    weights = np.pad(jumps, ((0, 0), (0, 0), (center - MAX_LEARNED_JUMP,) * 2)) + floor
    backward = -np.cumsum(weights[:, :, center - 1 :: -1], axis=2)[:, :, ::-1]
    forward = np.cumulative_sum(weights[:, :, center:], axis=2, include_initial=True)
    return weights.astype(np.float32), np.concatenate([backward, forward], axis=2, dtype=np.float32)


def estimate_class_ratios(counts: Floats) -> Floats:
    """Return the ratio of observed links, `counts[0]`, to chance links, `counts[1]`, per class pair."""
    observed, baseline = counts
    expected = baseline * observed.sum() / max(baseline.sum(), 1e-9)
    return ((observed + _CLASS_PRIOR_COUNT) / (expected + _CLASS_PRIOR_COUNT)).astype(np.float32)
