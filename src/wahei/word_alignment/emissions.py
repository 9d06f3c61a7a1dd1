"""Emission weights of a sentence pair, as ratios to the generated word's unigram probability.

The weight of two words backs off from whole-word counts to prefix counts, and from there to a prior on the
words' classes and spelling similarity. Counts are leave-one-out (Wang et al. 2015): a link's weight from the
previous pass is subtracted, so that a rare word cannot confirm its own links.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wahei.utils.arrays import Floats, Ints
from wahei.utils.bits import count_bits
from wahei.word_alignment.count_table import get_count
from wahei.word_alignment.hmm import Lattice
from wahei.word_alignment.jit import compile_inline
from wahei.word_alignment.links import Links
from wahei.word_alignment.simd import LANE_COUNT, broadcast, load, store
from wahei.word_alignment.terms import VIEW_COUNT

_NULL_WEIGHT = np.float32(0.04)
_NULL_PRIOR_COUNT = np.float32(3)
_MIN_EMISSION = np.float32(1e-6)

# The prior ratio of two words by their signatures' total and shared bits, from the Dice coefficient.
_DICE = 2 * np.arange(129) / (np.arange(257)[:, None] + 4)
_SIMILARITY_RATIOS = np.exp(9.6 * np.clip(_DICE - 0.28, 0, 0.72)).astype(np.float32)
_IDENTITY_RATIO = _SIMILARITY_RATIOS.max()


class SideArrays(NamedTuple):
    """One language's sentences and parameters, in the form that the kernels read."""

    tokens: Ints
    spans: Ints
    term_ids: Ints  # (view, word)
    signatures: NDArray[np.uint64]
    hashes: Ints
    word_classes: Ints
    jump_classes: Ints
    occurrences: Floats  # (view, term), in the pairs that have been counted
    link_totals: Floats  # (view, term)
    token_count: np.float32
    unlinked_fraction: np.float32
    backoff_count: np.float32  # the weight of the coarser estimate, in links


class TokenArrays(NamedTuple):
    """The values of one sentence's tokens, gathered into contiguous arrays."""

    term_ids: Ints  # (view, position)
    signatures: NDArray[np.uint64]  # (2, position)
    bit_counts: Ints
    hashes: Ints
    word_classes: Ints
    own_weights: Floats  # the sum of the token's links in the previous pass
    inverse_probabilities: Floats  # (view, position)
    normalizers: Floats  # (view, position)

    @classmethod
    def allocate(cls, max_length: int) -> TokenArrays:
        """Return arrays for a sentence of up to `max_length` tokens."""
        return cls(
            np.zeros((VIEW_COUNT, max_length), np.int32),
            np.zeros((2, max_length), np.uint64),
            np.zeros(max_length, np.uint32),
            np.zeros(max_length, np.uint32),
            np.zeros(max_length, np.uint32),
            np.zeros(max_length, np.float32),
            np.zeros((VIEW_COUNT, max_length), np.float32),
            np.zeros((VIEW_COUNT, max_length), np.float32),
        )


@compile_inline
def gather_tokens(
    side: SideArrays, pair: int, is_counted: bool, tokens: TokenArrays, lattice: Lattice
) -> None:
    """Fill `tokens` and the per-step arrays of `lattice` for sentence `pair` of `side`.

    `tokens.own_weights` must already be set. If `is_counted`, the sentence's tokens are subtracted from the
    occurrence counts.
    """
    start, zero, one = side.spans[pair, 0], np.float32(0), np.float32(1)
    for position in range(side.spans[pair, 1] - start):
        word = side.tokens[start + position]
        first, second = side.signatures[word, 0], side.signatures[word, 1]
        tokens.signatures[0, position], tokens.signatures[1, position] = first, second
        tokens.bit_counts[position] = count_bits(first) + count_bits(second)
        tokens.hashes[position], tokens.word_classes[position] = side.hashes[word], side.word_classes[word]
        lattice.jump_classes[position] = side.jump_classes[word]
        for view in range(VIEW_COUNT):
            term = tokens.term_ids[view, position] = side.term_ids[view, word]
            occurrences = side.occurrences[view, term] - np.float32(is_counted)
            linked = max(side.link_totals[view, term] - tokens.own_weights[position], zero)
            tokens.inverse_probabilities[view, position] = side.token_count / (occurrences + one)
            tokens.normalizers[view, position] = one / (linked + side.backoff_count)
            if view == 0:
                unlinked = max(occurrences - linked, zero) / side.unlinked_fraction
                ratio = (unlinked + _NULL_PRIOR_COUNT) / (occurrences + _NULL_PRIOR_COUNT)
                lattice.null_emissions[position] = _NULL_WEIGHT * ratio


@compile_inline
def compute_emissions(
    source: TokenArrays,
    target: TokenArrays,
    source_length: int,
    target_length: int,
    table: Floats,
    key_filter: Ints,
    class_ratios: Floats,
    backoff_counts: tuple[np.float32, np.float32],
    counted_links: Links,
    counted_start: int,
    counted_end: int,
    work_buffer: Floats,
    forward: Floats,
    backward: Floats,
) -> None:
    """Fill the emissions `forward[target, source]` and `backward[source, target]`.

    `source` and `target` have `source_length` and `target_length` tokens. `key_filter` is the filter of
    `table`, `class_ratios` and `backoff_counts` smooth its counts, and `work_buffer` is overwritten. Rows
    `counted_start` to `counted_end` of `counted_links` are this pair's contribution to `table`.
    """
    link, columns, zero = counted_start, np.uint64(target_length), np.float32(0)
    prior, result = VIEW_COUNT, VIEW_COUNT + 1  # rows of `work_buffer`, after those of the views' counts
    for row in range(np.uint64(source_length)):
        for view in range(VIEW_COUNT):
            term = source.term_ids[view, row]
            for column in range(columns):
                work_buffer[view, column] = get_count(
                    table, key_filter, view, term, target.term_ids[view, column]
                )
        while link < counted_end and counted_links.source[link] == row:
            for view in range(VIEW_COUNT):
                count = (
                    work_buffer[view, counted_links.target[link]]
                    - counted_links.forward[link] * counted_links.backward[link]
                )
                work_buffer[view, counted_links.target[link]] = max(count, zero)
            link += 1

        first, second, bit_count = (
            source.signatures[0, row],
            source.signatures[1, row],
            source.bit_counts[row],
        )
        word_hash, word_class = source.hashes[row], source.word_classes[row]
        for column in range(columns):
            shared = count_bits(first & target.signatures[0, column]) + count_bits(
                second & target.signatures[1, column]
            )
            ratio = _SIMILARITY_RATIOS[bit_count + target.bit_counts[column], shared]
            if word_hash == target.hashes[column]:
                ratio = _IDENTITY_RATIO
            work_buffer[prior, column] = ratio * class_ratios[word_class, target.word_classes[column]]

        for start in range(0, target_length, LANE_COUNT):
            forward_ratios = backward_ratios = load(work_buffer, prior, start)
            for view in range(VIEW_COUNT - 1, -1, -1):
                counts = load(work_buffer, view, start)
                forward_ratios = broadcast(source.normalizers[view, row]) * (
                    counts * load(target.inverse_probabilities, view, start)
                    + broadcast(backoff_counts[0]) * forward_ratios
                )
                backward_ratios = load(target.normalizers, view, start) * (
                    counts * broadcast(source.inverse_probabilities[view, row])
                    + broadcast(backoff_counts[1]) * backward_ratios
                )
            store(work_buffer, result, start, forward_ratios + broadcast(_MIN_EMISSION))
            store(backward, row, start, backward_ratios + broadcast(_MIN_EMISSION))
        for column in range(columns):
            forward[column, row] = work_buffer[result, column]
