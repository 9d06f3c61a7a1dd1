"""The default decoder: logistic regression over a link's posteriors and those of its neighbors.

An HMM links each word to one other word at most, whereas annotators also attach function words, such as
articles, to the translation of their head. The features are the same for every language, and symmetric in
source and target. `benchmarks/alignment/fit_link_classifier.py` fits `FEATURE_WEIGHTS`.
"""

from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.jit import compile_inline, compile_kernel
from wahei.word_alignment.links import Links
from wahei.word_alignment.parameters import TermProfiles
from wahei.word_alignment.sentences import EncodedSentences
from wahei.word_alignment.terms import PUNCTUATION

MIN_INPUT_POSTERIOR = 0.02
MIN_LINK_PROBABILITY = 0.4

# In the order of `_add_features`. "Next" and "previous" are links of the adjacent words to the same partner.
FEATURE_WEIGHTS = {
    "bias": -0.57,
    "posterior": 2.25,
    "linked elsewhere": -2.21,
    "linked elsewhere x posterior": -1.57,
    "both linked elsewhere": 1.35,
    "antidiagonal neighbors": 0.46,
    "next x attaches right": 3.33,
    "next x next word attaches right": -1.21,
    "previous x previous word attaches right": 1.15,
    "second next x attaches right": 3.31,
    "adjacent x partner length": 0.73,
    "previous x partner longer than previous word": 1.72,
    "adjacent x punctuation": 1.52,
    "punctuation with a word": -2.21,
    "attaches right": -0.87,
    "both attach right": 0.53,
    "next x word before partner unlinked": -0.74,
}

_WEIGHTS = np.array(list(FEATURE_WEIGHTS.values()), np.float32)
_MIN_NEIGHBOR_SUPPORT = 0.1
_MARGIN = 2  # zeros around the matrices, so that no neighbor is out of bounds
_IS_PUNCTUATION, _ATTACHMENT, _LOG_LENGTH, _LINK_TOTAL = range(4)


class WordFeatures(NamedTuple):
    """One language's sentences, and a row per word with its columns up to `_LINK_TOTAL`."""

    tokens: Ints
    spans: Ints
    values: Floats

    @classmethod
    def from_sentences(cls, side: EncodedSentences, profiles: TermProfiles) -> WordFeatures:
        """Return the features of the words of `side`, given their term `profiles`."""
        vocabulary = side.vocabulary
        is_punctuation = vocabulary.shapes == PUNCTUATION
        attachment = profiles.right_attachment[vocabulary.term_ids[0]] * ~is_punctuation
        log_lengths = np.log1p(np.minimum(vocabulary.lengths, 24))
        values = np.column_stack([is_punctuation, attachment, log_lengths]).astype(np.float32)
        return cls(side.tokens, side.spans, values)


def classify_links(links: Links, source: WordFeatures, target: WordFeatures) -> tuple[Links, Floats]:
    """Return the links that the classifier accepts for one batch's `links`, and their probabilities.

    `source` and `target` hold the features of each side's words.
    """
    candidates, features = extract_features(links, source, target)
    probabilities = 1 / (1 + np.exp(-np.einsum("ij,j->i", features, _WEIGHTS)))
    rows = np.flatnonzero(probabilities > MIN_LINK_PROBABILITY)
    return candidates.select(rows), probabilities[rows]


def extract_features(links: Links, source: WordFeatures, target: WordFeatures) -> tuple[Links, Floats]:
    """Return the candidate links and a feature row for each.

    The candidates are `links` and the adjacent positions that pass `_is_supported`. `source` and `target`
    hold the features of each side's words.
    """
    pairs = links.pair_indices
    spans = [side.spans[pairs.min() : pairs.max() + 1] for side in (source, target)] if len(pairs) else []
    size = max((int(np.diff(side).max()) for side in spans), default=0) + 2 * _MARGIN
    capacity = (1 + 4 * _MARGIN) * len(pairs)  # a candidate is within `_MARGIN` of a link, along one axis
    candidates, features = Links.allocate(capacity), np.empty((capacity, len(_WEIGHTS)), np.float32)
    agreement, posteriors = np.zeros((2, 2, size, size), np.float32)
    values = np.empty((2, size, _LINK_TOTAL + 1), np.float32)
    count = _extract_features(links, (source, target), agreement, posteriors, values, candidates, features)
    return Links._make(column[:count] for column in candidates), features[:count]


@compile_kernel
def _extract_features(
    links: Links,
    sides: tuple[WordFeatures, WordFeatures],
    agreement: Floats,
    posteriors: Floats,
    values: Floats,
    candidates: Links,
    features: Floats,
) -> int:
    """Fill `candidates` and `features` from `links`, and return the candidate count.

    `agreement[side]` and `posteriors[side]` are zero-initialized buffers with a row per token of that side.
    """
    count = end = 0
    while end < len(links.source):
        start, pair = end, links.pair_indices[end]
        height, width = _gather_values(sides[0], pair, values, 0), _gather_values(sides[1], pair, values, 1)
        while end < len(links.source) and links.pair_indices[end] == pair:
            row, column = links.source[end] + _MARGIN, links.target[end] + _MARGIN
            weight = np.sqrt(links.forward[end] * links.backward[end])
            agreement[0, row, column] = agreement[1, column, row] = weight
            posteriors[0, row, column], posteriors[1, column, row] = links.backward[end], links.forward[end]
            values[0, row, _LINK_TOTAL] += weight
            values[1, column, _LINK_TOTAL] += weight
            end += 1
        for row in range(_MARGIN, _MARGIN + height):
            for column in range(_MARGIN, _MARGIN + width):
                if (
                    posteriors[0, row, column] + posteriors[1, column, row] > 0
                    or _is_supported(agreement, values, 0, row, column)
                    or _is_supported(agreement, values, 1, column, row)
                ):
                    candidates.pair_indices[count] = pair
                    candidates.source[count], candidates.target[count] = row - _MARGIN, column - _MARGIN
                    candidates.forward[count] = posteriors[1, column, row]
                    candidates.backward[count] = posteriors[0, row, column]
                    for feature in range(features.shape[1]):
                        features[count, feature] = 0
                    _add_features(agreement, posteriors, values, 0, row, column, features, count)
                    _add_features(agreement, posteriors, values, 1, column, row, features, count)
                    count += 1
        for link in range(start, end):
            row, column = links.source[link] + _MARGIN, links.target[link] + _MARGIN
            agreement[0, row, column] = agreement[1, column, row] = 0
            posteriors[0, row, column] = posteriors[1, column, row] = 0
    return count


@compile_inline
def _gather_values(words: WordFeatures, pair: int, values: Floats, side: int) -> int:
    """Fill `values[side]` for the sentence of `pair`, and return its length."""
    start, length = words.spans[pair, 0], words.spans[pair, 1] - words.spans[pair, 0]
    for position in range(length + 2 * _MARGIN):
        for column in range(_LINK_TOTAL + 1):
            values[side, position, column] = 0
    for position in range(length):
        for column in range(_LINK_TOTAL):
            values[side, position + _MARGIN, column] = words.values[words.tokens[start + position], column]
    return length


@compile_inline
def _is_supported(agreement: Floats, values: Floats, side: int, word: int, partner: int) -> bool:
    """Return whether `word` is unlinked and a neighboring word is linked to `partner`."""
    unlinked = 1 - values[side, word, _LINK_TOTAL]
    if unlinked < _MIN_NEIGHBOR_SUPPORT:
        return False
    support = agreement[side, word - 1, partner] + agreement[side, word + 1, partner]
    support += agreement[side, word + 2, partner] * max(1 - values[side, word + 1, _LINK_TOTAL], 0)
    return unlinked * support > _MIN_NEIGHBOR_SUPPORT


@compile_inline
def _add_features(
    agreement: Floats,
    posteriors: Floats,
    values: Floats,
    side: int,
    word: int,
    partner: int,
    features: Floats,
    row: int,
) -> None:
    """Add to `features[row]` the evidence that `word`, on `side`, attaches to `partner` on the other side."""
    partner_side, posterior = 1 - side, posteriors[side, word, partner]
    competing_weight = min(values[side, word, _LINK_TOTAL] - agreement[side, word, partner], 1)
    partner_competing_weight = min(
        values[partner_side, partner, _LINK_TOTAL] - agreement[side, word, partner], 1
    )
    following = (1 - competing_weight) * agreement[side, word + 1, partner]
    preceding = (1 - competing_weight) * agreement[side, word - 1, partner]
    is_next_unlinked = max(1 - values[side, word + 1, _LINK_TOTAL], 0)
    attachment, is_punctuation = values[side, word, _ATTACHMENT], values[side, word, _IS_PUNCTUATION]
    partner_length = values[partner_side, partner, _LOG_LENGTH]
    features[row, 0] += 1
    features[row, 1] += posterior
    features[row, 2] += competing_weight
    features[row, 3] += competing_weight * posterior
    features[row, 4] += competing_weight * partner_competing_weight
    features[row, 5] += agreement[side, word + 1, partner - 1] + agreement[side, word - 1, partner + 1]
    features[row, 6] += following * attachment
    features[row, 7] += following * values[side, word + 1, _ATTACHMENT]
    features[row, 8] += preceding * values[side, word - 1, _ATTACHMENT]
    features[row, 9] += (
        (1 - competing_weight) * agreement[side, word + 2, partner] * is_next_unlinked * attachment
    )
    features[row, 10] += (following + preceding) * partner_length
    features[row, 11] += preceding * (partner_length - values[side, word - 1, _LOG_LENGTH])
    features[row, 12] += (following + preceding) * is_punctuation
    features[row, 13] += is_punctuation * (1 - values[partner_side, partner, _IS_PUNCTUATION])
    features[row, 14] += attachment
    features[row, 15] += attachment * values[partner_side, partner, _ATTACHMENT]
    features[row, 16] += following * max(1 - values[partner_side, partner - 1, _LINK_TOTAL], 0)
