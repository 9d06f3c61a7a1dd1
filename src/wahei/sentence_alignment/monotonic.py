"""Aligning the sentences of paired documents in order."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from wahei.corpus.index import expand_spans
from wahei.sentence_alignment.band import MAX_DRIFT, build_bands, find_longest_chain
from wahei.sentence_alignment.lattice import MAX_LINK_SIZE, SideScores, WordScores, decode_lattice
from wahei.sentence_alignment.link_model import DocumentSide, estimate_link_model
from wahei.sentence_alignment.retrieval import retrieve_candidates
from wahei.sentence_alignment.scoring import score_words
from wahei.sentence_alignment.translation_table import (
    ScoredPairs,
    TranslationTable,
    train_translation_table,
)
from wahei.utils.arrays import Floats, Ints, sample_rows
from wahei.utils.logging import track_progress
from wahei.utils.parallel import map_in_threads

_MIN_ROUNDS, _MAX_ROUNDS = 4, 10
_LOW_COVERAGE, _MEDIUM_COVERAGE, _HIGH_COVERAGE = 0.3, 0.6, 0.8
_STRONG_LOG_RATIO = 5
_MIN_ORDER_TEST_POINTS = 100
_MIN_CHAIN_LENGTH = 10
_MIN_CHANGE = 0.02  # new links in a round, as a fraction of the sentences
# Calibration. The posteriors are overconfident, because the model treats words as independent.
_TEMPERATURE, _MAX_POSTERIOR = 2, 0.9999
_LINK_COST = 0.3
_WORD_WEIGHT = 0.4  # of each direction
_MIN_TRAINING_POSTERIOR = 0.5
_MIN_ANCHOR_POSTERIOR = 0.9
_MIN_ANCHOR_MARGIN = 3
_MAX_TRAINING_PAIRS = 12_000
_FOLD_COUNT = 3
_FOLD_BLOCK_SIZE = 8  # consecutive source sentences
_BATCH_SENTENCES = 10_000


class SentenceLinks(NamedTuple):
    """Links between groups of consecutive sentences."""

    ranges: Ints  # source start, source stop, target start, target stop
    probabilities: Floats

    @classmethod
    def create_empty(cls) -> SentenceLinks:
        """Return an instance with no links."""
        return cls(np.empty((0, 4), np.int64), np.empty(0))

    @classmethod
    def from_parts(cls, parts: Iterable[SentenceLinks]) -> SentenceLinks:
        """Return the concatenation of `parts`."""
        return cls(*map(np.concatenate, zip(cls.create_empty(), *parts, strict=True)))

    def select_rows(self, rows: np.ndarray | slice) -> SentenceLinks:
        """Return the links that the index, mask or slice `rows` selects."""
        return SentenceLinks(self.ranges[rows], self.probabilities[rows])


class DocumentScores(NamedTuple):
    """How well each pair of documents is aligned."""

    log_ratios: Floats  # of translation to independence
    link_counts: Floats  # expected
    sizes: Ints  # the number of sentences of the shorter document

    @property
    def has_strong_links(self) -> np.ndarray:
        """A mask of the pairs whose log ratio per link exceeds `_STRONG_LOG_RATIO`."""
        return self.log_ratios > _STRONG_LOG_RATIO * np.maximum(self.link_counts, 2)

    @property
    def is_certain(self) -> np.ndarray:
        """A mask of the pairs with strong links, or with high coverage and a high total log ratio."""
        is_covered = self.link_counts > _HIGH_COVERAGE * self.sizes
        return self.has_strong_links | (is_covered & (self.log_ratios > 2 * _STRONG_LOG_RATIO))

    @property
    def is_plausible(self) -> np.ndarray:
        """A mask of the pairs that are certain or meet the lower coverage threshold for named pairs."""
        min_coverage = np.where(self.log_ratios > 0, _LOW_COVERAGE, _MEDIUM_COVERAGE)
        return self.is_certain | (self.link_counts > min_coverage * self.sizes)


def align_in_order(
    source: DocumentSide, target: DocumentSide, prior: ScoredPairs, known_ranges: Ints
) -> tuple[list[SentenceLinks], DocumentScores]:
    """Return the links of each pair of documents, as ranges of corpus lines, and the pairs' scores.

    `source` and `target` hold the paired documents. Alignment alternates with estimating the parameters. The
    translation table is also trained on `prior` and on the line ranges `known_ranges`. Every document must
    have a sentence.
    """
    links = SentenceLinks.create_empty()
    corners = np.column_stack(
        [np.append(0, np.cumsum(np.bincount(side.documents))) for side in (source, target)]
    )
    for round_index in track_progress(range(_MAX_ROUNDS), "aligning sentences", unit="round"):
        [table] = _train_tables(source, target, links, prior, known_ranges, 1)
        retrieved = _retrieve_anchors(source, target, table, corners)
        if not round_index and len(corners) == 2 and not _can_align_documents(retrieved, corners[1]):
            return [links], DocumentScores(np.zeros(1), np.zeros(1), corners[1:].min(axis=1))
        anchors = links.ranges[links.probabilities > _MIN_ANCHOR_POSTERIOR, ::2]
        anchors = find_longest_chain(np.vstack([anchors, retrieved]))
        previous = links
        links, scores = _decode_documents(source, target, [table], corners, anchors, previous, round_index)
        new_count = len(np.unique(np.vstack([previous.ranges, links.ranges]), axis=0)) - len(previous.ranges)
        if round_index >= _MIN_ROUNDS - 1 and new_count <= _MIN_CHANGE * corners[-1].min():
            break

    if not scores.has_strong_links.all():
        # Incorrect training links inflate their own scores, so weak evidence is cross-validated.
        tables = _train_tables(source, target, links, prior, known_ranges, _FOLD_COUNT)
        _, scores = _decode_documents(source, target, tables, corners, anchors, links, round_index)

    limits = np.searchsorted(links.ranges[:, 0], corners[:, 0])
    probabilities = expit(logit(links.probabilities.clip(max=_MAX_POSTERIOR)) / _TEMPERATURE)
    links = SentenceLinks(_to_corpus_lines(source, target, links.ranges), probabilities)
    return [links.select_rows(slice(start, stop)) for start, stop in pairwise(limits)], scores


def _assign_folds(source_ids: Ints, fold_count: int) -> Ints:
    return source_ids // _FOLD_BLOCK_SIZE % fold_count


def _train_tables(
    source: DocumentSide,
    target: DocumentSide,
    links: SentenceLinks,
    prior: ScoredPairs,
    known_ranges: Ints,
    fold_count: int,
) -> list[TranslationTable]:
    """Return a table per fold, trained without that fold's links, or on all links if `fold_count` is 1."""
    confident = links.ranges[links.probabilities > _MIN_TRAINING_POSTERIOR]
    folds, ranges = _assign_folds(confident[:, 0], fold_count), _to_corpus_lines(source, target, confident)
    subsets = [ranges[folds != fold] for fold in range(fold_count)] if fold_count > 1 else [ranges]
    return [
        train_translation_table(
            source.index.language,
            target.index.language,
            sample_rows(np.vstack([known_ranges, subset]), _MAX_TRAINING_PAIRS),
            prior,
            is_cross_validated=fold_count > 1,
        )
        for subset in subsets
    ]


def _score_cells(
    source: DocumentSide, target: DocumentSide, tables: list[TranslationTable], rows: Ints, columns: Ints
) -> Floats:
    """Return the word scores [direction, cell, window], each from the table of its row's fold."""
    scores, folds = np.empty((2, len(rows), MAX_LINK_SIZE), np.float32), _assign_folds(rows, len(tables))
    for fold, table in enumerate(tables):
        mask = folds == fold
        scores[0, mask], scores[1, mask] = score_words(
            source.index, target.index, table, rows[mask], columns[mask], MAX_LINK_SIZE
        )
    scores *= _WORD_WEIGHT
    return scores


def _can_align_documents(anchors: Ints, sizes: Ints) -> bool:
    """Return whether two documents with `anchors` and sentence counts `sizes` can align monotonically."""
    chain_length = len(find_longest_chain(anchors))
    if len(anchors) >= _MIN_ORDER_TEST_POINTS:
        # The longest chain in a random permutation of n points has about 2 * sqrt(n) of them.
        return chain_length >= 2.5 * np.sqrt(len(anchors))
    # Without anchors, only the diagonal is searched, and `MAX_LINK_SIZE` limits the slope of a path.
    is_steep = sizes.max() > MAX_LINK_SIZE * sizes.min() and sizes.min() > 2 * MAX_DRIFT
    return chain_length >= _MIN_CHAIN_LENGTH or not is_steep


def _to_corpus_lines(source: DocumentSide, target: DocumentSide, ranges: Ints) -> Ints:
    """Convert `ranges` of sentence indices in `source` and `target` to ranges of corpus lines."""
    inclusive = np.array([0, 1])
    sides = (source, ranges[:, :2]), (target, ranges[:, 2:])
    return np.hstack([side.index.lines[part - inclusive] + inclusive for side, part in sides])


def _decode_documents(
    source: DocumentSide,
    target: DocumentSide,
    tables: list[TranslationTable],
    corners: Ints,
    anchors: Ints,
    previous: SentenceLinks,
    round_index: int,
) -> tuple[SentenceLinks, DocumentScores]:
    """Return the links, as ranges of indices into the two sides, and the scores of the document pairs."""
    model = estimate_link_model(source, target, previous.ranges, round_index)
    side_scores = (
        source.estimate_scores(previous.ranges[:, :2]),
        target.estimate_scores(previous.ranges[:, 2:]),
    )

    def align_batch(limits: tuple[int, int]) -> tuple[SentenceLinks, Floats]:
        origin, end = corners[limits[0]], corners[limits[1]]
        inner = anchors[(anchors[:, 0] >= origin[0]) & (anchors[:, 0] < end[0])]
        batch_corners = corners[limits[0] : limits[1] + 1] - origin
        nodes, cells = build_bands(batch_corners, inner - origin)
        rows, columns = expand_spans(np.column_stack([cells.first, cells.stop]))
        word_scores = _score_cells(source, target, tables, rows + origin[0], columns + origin[1])
        left, right = (
            SideScores._make(values[start:] for values in side)
            for side, start in zip(side_scores, origin, strict=True)
        )
        ranges, posteriors, forward = decode_lattice(
            nodes, left, right, WordScores(cells, *word_scores), model, _LINK_COST
        )
        log_ratios = np.diff(forward[nodes.offsets[batch_corners[:, 0]] + batch_corners[:, 1]])
        return SentenceLinks(ranges + np.repeat(origin, 2), posteriors), log_ratios

    batch_starts = np.unique(corners[:-1, 0] // _BATCH_SENTENCES, return_index=True)[1]
    parts, log_ratios = zip(
        *map_in_threads(align_batch, pairwise([*batch_starts, len(corners) - 1])), strict=True
    )
    links = SentenceLinks.from_parts(parts)
    link_counts = np.bincount(source.documents[links.ranges[:, 0]], links.probabilities, len(corners) - 1)
    return links, DocumentScores(
        np.concatenate(log_ratios), link_counts, np.diff(corners, axis=0).min(axis=1)
    )


def _retrieve_anchors(
    source: DocumentSide, target: DocumentSide, table: TranslationTable, corners: Ints
) -> Ints:
    """Return the high-margin sentence pairs retrieved within document pairs longer than `MAX_DRIFT`."""
    is_large = np.diff(corners, axis=0).min(axis=1) > MAX_DRIFT
    if not is_large.any():
        return corners[:0]
    source_ids, target_ids = (np.flatnonzero(is_large[side.documents]) for side in (source, target))
    pairs, log_odds, margins = retrieve_candidates(source.index, target.index, table, source_ids, target_ids)
    is_anchor = np.minimum(margins.min(axis=0), log_odds) > _MIN_ANCHOR_MARGIN
    is_anchor &= source.documents[pairs.source] == target.documents[pairs.target]
    return np.column_stack(pairs[is_anchor].pairs)
