"""Word pair statistics from word-aligned sentence pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wahei.corpus.index import CorpusIndex, expand_spans
from wahei.dictionary.pair_array import PairArray, get_sparse_values, pack_pair_keys, select_top_k_per_row
from wahei.sentence_alignment.translation_table import encode_sentences
from wahei.utils.arrays import Floats, Ints
from wahei.utils.key_index import KeyIndex
from wahei.word_alignment.trainer import train_aligner

_MAX_SPAN_LENGTH = 400  # tokens; longer lines, such as whole documents, are aligned in parts
_MAX_REPEATED_PASS_TOKEN_COUNT = 800_000  # in a larger text, a second full pass improves no entry
_MIN_CONFIDENT_WEIGHT = 0.5
_MIN_ANCHOR_LINK_COUNT, _MIN_ANCHOR_FRACTION = 2, 0.15
_BLOCK_SIZE = 1 << 21  # links


class TokenLinks(NamedTuple):
    """Word alignment links, sorted by sentence pair, source token and target token.

    Every array except `lines` has one element per link.
    """

    lines: Ints  # a source line and a target line per row
    pair_indices: Ints  # row of `lines`
    source: Ints  # index into the corpus's tokens
    target: Ints
    forward: Floats  # posterior that the source token generated the target token
    backward: Floats


@dataclass(frozen=True)
class LinkCounts:
    """Expected link counts, in tables with a row per source word and a column per target word."""

    forward: sparse.csr_array
    backward: sparse.csr_array
    agreed: tuple[sparse.csr_array, ...]  # by both directions: in confident links only, and in all
    in_short_lines: sparse.csr_array  # such as headings, where words are in citation form
    source_seen: Floats  # how often each word occurs in the sentence pairs
    target_seen: Floats
    tokens: TokenLinks | None = None  # the links that were counted; `reversed` omits them

    @cached_property
    def both(self) -> sparse.csr_array:
        """The mean of the forward and backward counts."""
        return (self.forward + self.backward) / 2

    def reversed(self) -> LinkCounts:
        """Return the counts with source and target swapped."""
        return LinkCounts(
            self.backward.T.tocsr(),
            self.forward.T.tocsr(),
            tuple(table.T.tocsr() for table in self.agreed),
            self.in_short_lines.T.tocsr(),
            self.target_seen,
            self.source_seen,
        )

    def select_anchors(self) -> PairArray:
        """Return each source word's most linked pair, if it meets the count and fraction thresholds."""
        best_pairs = select_top_k_per_row(self.both, 1)
        links = sum(get_sparse_values(table, *best_pairs.pairs) for table in self.agreed) / len(self.agreed)
        occurrence_counts = np.maximum(
            self.source_seen[best_pairs.source], self.target_seen[best_pairs.target]
        )
        is_anchor = (links >= _MIN_ANCHOR_LINK_COUNT) & (links > _MIN_ANCHOR_FRACTION * occurrence_counts)
        return PairArray.from_arrays([best_pairs[is_anchor].pairs])


def align_lines(source: CorpusIndex, target: CorpusIndex, lines: Ints) -> TokenLinks:
    """Return the word alignment of `lines`, which has a line of `source` and one of `target` per row."""
    pair_indices, spans = _split_into_spans(source, target, lines)
    sides = encode_sentences(source, spans[:, :2]), encode_sentences(target, spans[:, 2:])
    links = train_aligner(*sides, fast=int(sides[0].lengths.sum()) > _MAX_REPEATED_PASS_TOKEN_COUNT)[1]
    source_starts, target_starts = spans[:, ::2].T.astype(np.int32)
    return TokenLinks(
        lines,
        pair_indices[links.pair_indices],
        source_starts[links.pair_indices] + links.source,
        target_starts[links.pair_indices] + links.target,
        links.forward,
        links.backward,
    )


def count_links(source: CorpusIndex, target: CorpusIndex, lines: Ints) -> LinkCounts:
    """Return the link counts of `lines`, which has a line of `source` and one of `target` per row."""
    links = align_lines(source, target, lines)
    lengths = [
        np.diff(side.corpus.line_starts)[column]
        for side, column in zip((source, target), lines.T, strict=True)
    ]
    sizes = lengths[0] + lengths[1]

    shape = len(source), len(target)
    tables = [sparse.csr_array(shape, dtype=np.float32) for _ in range(5)]
    for start in range(0, len(links.source), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        pairs, forward, backward = links.pair_indices[block], links.forward[block], links.backward[block]
        words = source.corpus.tokens[links.source[block]], target.corpus.tokens[links.target[block]]
        agreed = forward * backward
        confident = agreed * (agreed > _MIN_CONFIDENT_WEIGHT)
        *_, firsts, pair_ids = KeyIndex.from_keys(pack_pair_keys(*words))
        coordinates = words[0][firsts], words[1][firsts]
        # The structure of all five tables is built once, with the ID of each word pair as its value.
        structure = sparse.csr_array((np.arange(len(firsts)), coordinates), shape)
        for index, weights in enumerate(
            (forward, backward, confident, agreed, agreed * (4 / sizes[pairs]) ** 2)
        ):
            sums = np.bincount(pair_ids, weights).astype(np.float32)[structure.data]
            tables[index] += sparse.csr_array((sums, structure.indices, structure.indptr), shape)

    has_both_sides = (lengths[0] > 0) & (lengths[1] > 0)
    return LinkCounts(
        tables[0],
        tables[1],
        (tables[2], tables[3]),
        tables[4],
        _count_words(source, lines[has_both_sides, 0]),
        _count_words(target, lines[has_both_sides, 1]),
        links,
    )


def _split_into_spans(source: CorpusIndex, target: CorpusIndex, lines: Ints) -> tuple[Ints, Ints]:
    """Return each span's row of `lines`, and its start and end in the source's tokens and in the target's."""
    starts, ends = (
        np.column_stack([source.corpus.line_starts[rows[:, 0]], target.corpus.line_starts[rows[:, 1]]])
        for rows in (lines, lines + 1)
    )
    part_counts = -(-(ends - starts).max(axis=1) // _MAX_SPAN_LENGTH)
    pairs, parts = expand_spans(np.column_stack([np.zeros_like(part_counts), part_counts]))
    first, last = (
        starts[pairs] + (ends - starts)[pairs] * cuts[:, None] // part_counts[pairs, None]
        for cuts in (parts, parts + 1)
    )
    return pairs, np.column_stack([first[:, 0], last[:, 0], first[:, 1], last[:, 1]])


def _count_words(language: CorpusIndex, line_indices: Ints) -> Floats:
    corpus = language.corpus
    ones = np.ones(len(corpus.tokens), np.float32)
    words_by_line = sparse.csr_array((ones, corpus.tokens, corpus.line_starts), (len(corpus), len(language)))
    return np.bincount(line_indices, minlength=len(corpus)).astype(np.float32) @ words_by_line
