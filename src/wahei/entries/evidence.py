"""The aligned target spans of each source word and phrase, independent of the seeds."""

from dataclasses import dataclass

import numpy as np

from wahei.entries.bitext import Bitext
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import TextIndex
from wahei.phrases.extraction import COLUMN_COUNT, Occurrences, extract_spans
from wahei.phrases.ngrams import Terms, get_lengths, to_terms
from wahei.phrases.token_spans import Separator
from wahei.utils.arrays import Floats, Ints
from wahei.utils.grouping import group_indices

WORD_CONFIDENCE = COLUMN_COUNT  # the column of `Evidence.spans` after the aligned weights

_MIN_PHRASE_COUNT = 3
_SHORT_LINE_LENGTH = 2


@dataclass(frozen=True)
class Evidence:
    """A query is a source word, whose query ID is its word ID, or one of the phrases after the words."""

    source: TextIndex
    target: TextIndex
    queries: Terms
    phrase_ids: Ints  # of the phrase queries, in `source.phrases`
    counts: Floats  # of each query, in the aligned lines
    spans: TermTable  # by query
    masked_ids: Ints  # see `WordRanking`
    is_parallel: bool


def extract_evidence(bitext: Bitext, max_phrase_count: int) -> Evidence:
    """Return the target spans that are aligned to each source word and phrase of `bitext`.

    Besides compounds, there are at most `max_phrase_count` phrases.
    """
    source, target, ranking = bitext.source, bitext.target, bitext.forward
    corpus, phrases = source.corpus, source.phrases
    line_lengths = np.diff(corpus.line_starts)
    is_aligned = np.repeat(np.isin(np.arange(len(corpus)), bitext.sentence_pairs[:, 0]), line_lengths)
    line_weights = np.minimum(_SHORT_LINE_LENGTH / line_lengths.clip(1), 1).astype(np.float32) ** 2

    word_positions = np.flatnonzero(is_aligned)
    word_ids = corpus.tokens[word_positions]
    word_positions = word_positions[group_indices(word_ids, len(corpus.counts))[0]]
    phrase_counts = phrases.sum_over_occurrences(is_aligned).astype(np.int64)
    phrase_ids = _select_phrases(source, phrase_counts, max_phrase_count)
    phrase_positions = phrases.select(phrase_ids).positions
    queries = np.vstack([to_terms(np.arange(len(corpus.counts))), phrases.terms[phrase_ids]])
    counts = np.append(np.bincount(word_ids, minlength=len(corpus.counts)), phrase_counts[phrase_ids])
    occurrences = Occurrences(
        np.append(0, np.cumsum(counts)),
        np.append(word_positions, phrase_positions[is_aligned[phrase_positions]]),
        get_lengths(queries),
    )
    spans = extract_spans(
        occurrences,
        bitext.links,
        np.repeat(line_weights, line_lengths),
        target.corpus.tokens,
        target.separators == Separator.BOUNDARY,
        np.minimum(2 + 2 * counts, np.where(occurrences.lengths > 1, 8, 30)),
    )
    confidences = np.zeros((len(ranking.confidences), COLUMN_COUNT + 1), np.float32)
    confidences[:, WORD_CONFIDENCE] = ranking.confidences
    table = TermTable.from_rows(
        [
            (spans.source_ids, spans.targets, np.pad(spans.weights, ((0, 0), (0, 1)))),
            (ranking.source_ids.astype(np.int32), to_terms(ranking.target_ids), confidences),
        ]
    )
    return Evidence(
        source,
        target,
        queries,
        phrase_ids,
        counts.astype(np.float32),
        table,
        ranking.masked_ids,
        bitext.is_parallel,
    )


def compute_cohesion(text: TextIndex, phrase_ids: Ints) -> Floats:
    """Return each phrase's count over the geometric mean of the counts of its first and last word.

    `phrase_ids` index the phrases of `text`.
    """
    terms = text.phrases.terms[phrase_ids]
    first, last = (
        text.corpus.counts[terms[np.arange(len(terms)), index]] for index in (0, get_lengths(terms) - 1)
    )
    return (text.phrases.counts[phrase_ids] / np.sqrt(first.astype(np.float64) * last)).astype(np.float32)


def find_compounds(text: TextIndex) -> np.ndarray:
    """Return by phrase of `text` whether it is mostly joined by hyphens or apostrophes, as "e-mail" is."""
    phrases = text.phrases
    is_attached = np.isin(text.separators, (Separator.HYPHEN, Separator.APOSTROPHE))
    first, second = (
        2 * phrases.sum_over_occurrences(is_attached, offset) > phrases.counts for offset in (0, 1)
    )
    return first & (second | (get_lengths(phrases.terms) == 2))


def _select_phrases(text: TextIndex, aligned_counts: Ints, max_count: int) -> Ints:
    """Return the IDs of the compounds, and of up to `max_count` frequent and cohesive phrases."""
    is_compound = find_compounds(text)
    recurring = np.flatnonzero((aligned_counts >= _MIN_PHRASE_COUNT) & ~is_compound)
    priorities = aligned_counts[recurring] * np.sqrt(compute_cohesion(text, recurring))
    recurring = recurring[np.argsort(-priorities, kind="stable")[:max_count]]
    return np.union1d(recurring, np.flatnonzero(is_compound & (aligned_counts > 0)))
