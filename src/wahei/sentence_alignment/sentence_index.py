"""Sentences as sets of stems."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from wahei.corpus.corpus import Corpus
from wahei.corpus.index import CorpusIndex, TermIndex, expand_spans
from wahei.utils.arrays import Floats, Ints

STEM_LENGTH = 4
_MIN_TERM_TOTAL = 300  # a stem that occurs once in a shorter text is still rare


@dataclass(frozen=True)
class SentenceIndex:
    """A sequence of segments of one corpus. A segment is usually one line, but can be a whole document."""

    language: CorpusIndex
    ranges: Ints  # one row per segment: its first line, and the line after its last

    @classmethod
    def from_lines(cls, language: CorpusIndex, lines: Ints) -> SentenceIndex:
        """Return the index with one segment for each of the `lines` of `language`."""
        return cls(language, np.column_stack([lines, lines + 1]))

    def __len__(self) -> int:
        return len(self.ranges)

    @property
    def lines(self) -> Ints:
        """The first line of each segment."""
        return self.ranges[:, 0]

    @property
    def terms(self) -> TermIndex:
        """The corpus's words, grouped into stems."""
        return self.language.get_prefix_index(STEM_LENGTH)

    @cached_property
    def term_sets(self) -> sparse.csr_array:
        """A matrix with one row per segment, and a 1 at each of its stems."""
        return build_presence_matrix(self.language.corpus, self.ranges, self.terms.tokens, len(self.terms))

    @cached_property
    def term_counts(self) -> Floats:
        """The number of distinct stems in each segment, at least 1."""
        return np.maximum(np.diff(self.term_sets.indptr), 1).astype(np.float32)

    @cached_property
    def term_probabilities(self) -> Floats:
        """The unigram distribution of stems, counting each once per segment."""
        frequencies = np.bincount(self.term_sets.indices, minlength=len(self.terms))
        return ((frequencies + 0.5) / max(float(self.term_counts.sum()), _MIN_TERM_TOTAL)).astype(np.float32)

    @cached_property
    def lengths(self) -> Floats:
        """The segment lengths in characters, which vary less between translations than word counts."""
        starts, tokens = _gather_tokens(self.language.corpus, self.ranges, self.language.corpus.tokens)
        totals = np.append(0, np.cumsum(self.language.lengths[tokens] + 1))
        return np.diff(totals[starts]) + 1.0


def build_presence_matrix(corpus: Corpus, ranges: Ints, labels: Ints, label_count: int) -> sparse.csr_array:
    """Return a matrix with one row per line range in `ranges`, and a 1 at the label of each of its tokens.

    `labels` has a value below `label_count` for each token of `corpus`.
    """
    starts, columns = _gather_tokens(corpus, ranges, labels)
    matrix = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(ranges), label_count)
    )
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return matrix


def _gather_tokens(corpus: Corpus, ranges: Ints, labels: Ints) -> tuple[Ints, Ints]:
    spans = corpus.line_starts[ranges]
    return np.append(0, np.cumsum(spans[:, 1] - spans[:, 0])).astype(np.int32), labels[expand_spans(spans)[1]]
