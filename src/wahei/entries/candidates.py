"""Candidate translations: the aligned spans of a query and of its other forms, and their citation forms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wahei.entries.citation import Citations
from wahei.entries.correspondences import Correspondences
from wahei.entries.evidence import WORD_CONFIDENCE, Evidence
from wahei.entries.lexemes import Lemmas, Lexemes
from wahei.entries.term_table import TermTable
from wahei.phrases.extraction import COOCCURRING, EXACT
from wahei.phrases.ngrams import PADDING, Terms, get_lengths, has_any_word
from wahei.utils.arrays import Floats, Ints
from wahei.utils.grouping import rank_in_groups

# Of the best candidate's weight. Phrases and rare words are numerous, so they get fewer candidates.
_MIN_RATIO, _MIN_RATIO_FOR_MINOR_QUERY = 0.02, 0.15
_MIN_RANKED_FORM_COUNT = 3
_MAX_FORM_COUNT = 24
_MAX_DERIVED_COUNT, _MAX_DERIVED_COUNT_FOR_PHRASE = 12, 3


@dataclass(frozen=True)
class Direction:
    """The inputs for translating from one language into the other."""

    evidence: Evidence
    lexemes: Lexemes
    source_lemmas: Lemmas
    target_lemmas: Lemmas

    @cached_property
    def correspondences(self) -> Correspondences:
        """The regularities between the headwords and their best word-level translations."""
        return Correspondences.from_evidence(
            self.evidence, self.lexemes, self.source_lemmas, self.target_lemmas
        )

    @cached_property
    def is_inflected(self) -> np.ndarray:
        """By query, whether any of its words differs from its lemma."""
        queries = self.lexemes.queries
        return has_any_word(self.source_lemmas.lemmatize(queries) != queries)

    @cached_property
    def is_ranked(self) -> np.ndarray:
        """By query, whether its candidates are ranked. A rare inflected word keeps its word-level ranking."""
        lexemes = self.lexemes
        is_frequent = lexemes.text_counts >= _MIN_RANKED_FORM_COUNT
        return lexemes.is_headword | is_frequent | lexemes.is_phrase


class PooledSpans(NamedTuple):
    """The aligned spans of a batch of queries, and their sums by lexeme."""

    query_ids: Ints  # ascending, and of whole lexemes
    own: TermTable  # by query, with the columns of `Evidence.spans`
    pooled: TermTable  # the same by headword
    forms: TermTable  # by headword: the top spans, with their weight, word-level confidence and EXACT


@dataclass(frozen=True)
class Candidates:
    """The candidates of a batch of queries, with the tables from which their features come."""

    rows: TermTable  # by query, with no values
    own: TermTable  # see `PooledSpans`
    pooled: TermTable
    forms: TermTable
    lemmatized: TermTable  # by headword: the same columns, summed by lemma
    cited: TermTable  # by headword: the same columns and the number of forms, summed by citation form
    headword_ids: Ints  # by row

    @cached_property
    def own_columns(self) -> Floats:
        """The columns of `own` at `rows`."""
        return self.own.get(self.rows.ids, self.rows.terms)

    @cached_property
    def cited_columns(self) -> Floats:
        """The columns of `cited` at `rows`."""
        return self.cited.get(self.headword_ids, self.rows.terms)


def pool_spans(direction: Direction, query_ids: Ints) -> PooledSpans:
    """Return the spans in `direction` of `query_ids`, which are sorted and cover whole lexemes."""
    lexemes = direction.lexemes
    query_spans = direction.evidence.spans.select(query_ids, query_ids)
    values = query_spans.values.copy()
    values[:, WORD_CONFIDENCE] *= (
        lexemes.text_counts[query_spans.ids] / lexemes.pooled_text_counts[query_spans.ids]
    )
    pooled = TermTable.from_rows([(lexemes.headword_ids[query_spans.ids], query_spans.terms, values)])
    columns = np.column_stack([_compute_weights(pooled), pooled.values[:, [WORD_CONFIDENCE, EXACT]]])
    forms = TermTable(pooled.ids, pooled.terms, columns)
    priorities = _compute_priorities(pooled, lexemes.pooled_counts)
    forms = forms.select_top(priorities, _MAX_FORM_COUNT, _get_min_ratios(lexemes, forms.ids) / 2)
    return PooledSpans(query_ids, query_spans, pooled, forms)


def build_candidates(direction: Direction, spans: PooledSpans, citations: Citations) -> Candidates:
    """Return the candidates in `direction` of those queries of `spans` that are ranked.

    `citations` provides the proposed citation forms.
    """
    lexemes = direction.lexemes
    query_ids, query_spans, pooled, forms = spans
    query_ids, query_spans = (
        query_ids[direction.is_ranked[query_ids]],
        query_spans[direction.is_ranked[query_spans.ids]],
    )
    lemmatized = TermTable.from_rows(_lemmatize_forms(forms, direction.target_lemmas))
    cited = TermTable.from_rows([_cite_forms(forms, direction.target_lemmas, citations)])

    selections = [
        query_spans.select_top(
            _compute_priorities(query_spans, lexemes.counts),
            _MAX_FORM_COUNT,
            _get_min_ratios(lexemes, query_spans.ids),
        )
    ]
    for table in (forms, lemmatized, cited):
        priorities = table.values[:, 0] / (lexemes.pooled_counts[table.ids] + 1) + table.values[:, 1]
        is_kept = priorities > _get_min_ratios(lexemes, table.ids) * table.reduce(np.maximum, priorities)
        ranks = rank_in_groups(table.ids, priorities)
        is_kept &= ranks < np.where(
            lexemes.is_phrase[table.ids], _MAX_DERIVED_COUNT_FOR_PHRASE, _MAX_DERIVED_COUNT
        )
        ranked = TermTable(table.ids, table.terms, ranks[:, None])[is_kept]
        shared = ranked.select(lexemes.headword_ids[query_ids], query_ids)
        # A rare inflected form inherits only a few candidates from its lexeme.
        limits = np.minimum(1 + lexemes.counts[shared.ids], 6)
        selections.append(shared[lexemes.is_headword[shared.ids] | (shared.values[:, 0] < limits)])
    rows = TermTable.from_rows((table.ids, table.terms, table.values[:, :0]) for table in selections)
    # An inflected query gets only aligned phrases, since words that are lemmatized one by one may not agree.
    indices = np.flatnonzero((rows.terms[:, 1] != PADDING) & direction.is_inflected[rows.ids])
    is_candidate = np.ones(len(rows), bool)
    is_candidate[indices] = (
        pooled.find_rows(lexemes.headword_ids[rows.ids[indices]], rows.terms[indices]) >= 0
    )
    rows = rows[is_candidate]
    return Candidates(rows, query_spans, pooled, forms, lemmatized, cited, lexemes.headword_ids[rows.ids])


def _get_min_ratios(lexemes: Lexemes, query_ids: Ints) -> Floats:
    is_rare = lexemes.pooled_text_counts[query_ids] < _MIN_RANKED_FORM_COUNT
    return np.where(is_rare | lexemes.is_phrase[query_ids], _MIN_RATIO_FOR_MINOR_QUERY, _MIN_RATIO)


def _compute_weights(spans: TermTable) -> Floats:
    exact, cooccurring = spans.values[:, EXACT], spans.values[:, COOCCURRING]
    return np.where(spans.terms[:, 1] == PADDING, (exact + cooccurring) / 2, exact)


def _compute_priorities(spans: TermTable, counts: Floats) -> Floats:
    weights = _compute_weights(spans) + 0.1 * np.maximum(spans.values[:, COOCCURRING] - 1, 0)
    return weights / (counts[spans.ids] + 1) + spans.values[:, WORD_CONFIDENCE]


def _replace_word(terms: Terms, indices: Ints | int, word_ids: Ints) -> Terms:
    terms = terms.copy()
    terms[np.arange(len(terms)), indices] = word_ids
    return terms


def _lemmatize_forms(forms: TermTable, lemmas: Lemmas) -> Iterator[tuple[Ints, Terms, Floats]]:
    """Yield each span lemmatized, and a phrase also with only its first or last word lemmatized."""
    lemmatized = lemmas.lemmatize(forms.terms)
    yield forms.ids, lemmatized, forms.values
    is_phrase = forms.terms[:, 1] != PADDING
    phrases, lemmatized = forms[is_phrase], lemmatized[is_phrase]
    for indices in (0, get_lengths(phrases.terms) - 1):
        terms = _replace_word(phrases.terms, indices, lemmatized[np.arange(len(phrases)), indices])
        is_new = has_any_word(terms != lemmatized)
        yield phrases.ids[is_new], terms[is_new], phrases.values[is_new] / 2


def _cite_forms(forms: TermTable, lemmas: Lemmas, citations: Citations) -> tuple[Ints, Terms, Floats]:
    """Return each span with its last word, and each phrase also with its first word, in citation form."""
    is_phrase = forms.terms[:, 1] != PADDING
    rows = np.append(np.arange(len(forms)), np.flatnonzero(is_phrase))
    indices = np.append(get_lengths(forms.terms) - 1, np.zeros(is_phrase.sum(), np.int8))
    lemma_ids = lemmas.ids[forms.terms[rows, indices]]
    values = np.column_stack([forms.values, np.minimum(forms.values[:, 0], 1)])
    values[is_phrase] /= 2
    probabilities = citations.probabilities.take(lemma_ids, axis=0)
    kept, ranks = np.nonzero(probabilities > np.where(is_phrase[rows], 0.15, 0)[:, None])
    rows, word_ids = rows[kept], citations.word_ids[lemma_ids[kept], ranks]
    terms = _replace_word(forms.terms.take(rows, axis=0), indices[kept], word_ids)
    return forms.ids[rows], terms, values.take(rows, axis=0) * probabilities[kept, ranks][:, None]
