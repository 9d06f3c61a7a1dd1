"""Pairing documents by name or by content, and aligning the sentences of each pair."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from wahei.corpus.index import CorpusIndex, expand_spans
from wahei.dictionary.pair_array import PairArray
from wahei.dictionary.pairs import Dictionary, look_up_pair_ids
from wahei.sentence_alignment.documents import DocumentCollection
from wahei.sentence_alignment.mining import mine_sentence_pairs
from wahei.sentence_alignment.monotonic import SentenceLinks, align_in_order
from wahei.sentence_alignment.retrieval import retrieve_candidates
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import (
    ScoredPairs,
    build_prior,
    find_cognates,
    to_line_ranges,
    train_translation_table,
)
from wahei.utils.arrays import Ints

_MAX_PAIRING_ROUNDS = 5
_MIN_MINED_FRACTION = 0.15  # of the sentences; fewer unmatched ones are taken to have no translation
_MIN_MINED_SENTENCES = 10
_MIN_MINED_PROBABILITY = 0.5


class DocumentAlignment(NamedTuple):
    """The result of `align_documents`."""

    links: SentenceLinks  # ranges of sentence indices, ordered by source
    document_pairs: Ints  # whose sentences were aligned in order


class _DocumentPair(NamedTuple):
    source: int
    target: int
    links: SentenceLinks
    log_ratio: float
    is_certain: bool


def look_up_dictionary(dictionary: Dictionary, source: CorpusIndex, target: CorpusIndex) -> PairArray:
    """Return the word IDs of the entries of `dictionary` whose two words occur in `source` and `target`."""
    return PairArray.from_arrays(
        [tuple(look_up_pair_ids(dictionary, source.corpus.vocabulary, target.corpus.vocabulary).T)]
    )


def align_documents(
    source: DocumentCollection,
    target: DocumentCollection,
    named_pairs: Ints,
    dictionary: Dictionary,
    *,
    mine_remainder: bool,
) -> DocumentAlignment:
    """Return the sentence links and the document pairs of the collections `source` and `target`.

    Documents are paired by `named_pairs` or else by content, and `dictionary` has known word pairs. A named
    pair with uncertain alignment can be replaced by a content-based pair. With `mine_remainder`, unmatched
    sentences are mined regardless of order and document, if their count exceeds `_MIN_MINED_FRACTION` of the
    links.
    """
    if not (source.has_words.any() and target.has_words.any()):
        return DocumentAlignment(SentenceLinks.create_empty(), named_pairs[:0])
    cognates = find_cognates(source.language, target.language)
    word_pairs = look_up_dictionary(dictionary, source.language, target.language)
    prior = build_prior(cognates, word_pairs)
    pairs = named_pairs[source.has_words[named_pairs[:, 0]] & target.has_words[named_pairs[:, 1]]].tolist()
    results: list[_DocumentPair] = []
    attempts: dict[tuple[int, ...], int] = {}  # the number of known links at each pair's last attempt
    for round_index in range(_MAX_PAIRING_ROUNDS + 1):
        certain = [result for result in results if result.is_certain]
        known_ranges = SentenceLinks.from_parts(result.links for result in certain).ranges
        if round_index:
            candidates = _pair_documents_by_content(
                source, target, _get_document_ids(certain), known_ranges, prior
            ).tolist()
            pairs = [pair for pair in candidates if 2 * attempts.get(tuple(pair), -1) < len(known_ranges)]
            if not pairs:
                break
        if pairs:
            attempts |= dict.fromkeys(map(tuple, pairs), len(known_ranges))
            results += _align_pairs(source, target, np.array(pairs), prior, known_ranges, not round_index)
    results = _select_best_pairs(results)
    links = SentenceLinks.from_parts(result.links for result in results)
    if mine_remainder:
        links = SentenceLinks.from_parts(
            [links, _mine_remainder(source, target, links, cognates, word_pairs)]
        )
    return DocumentAlignment(links.select_rows(np.argsort(links.ranges[:, 0])), _get_document_ids(results))


def _align_pairs(
    source: DocumentCollection,
    target: DocumentCollection,
    pairs: Ints,
    prior: ScoredPairs,
    known_ranges: Ints,
    is_named: bool,
) -> list[_DocumentPair]:
    """Align the document `pairs`, and return the certain results, or the plausible ones if `is_named`."""
    sides = source.select_documents(pairs[:, 0]), target.select_documents(pairs[:, 1])
    links, scores = align_in_order(*sides, prior, known_ranges)
    results = map(_DocumentPair, *pairs.T, links, scores.log_ratios, scores.is_certain, strict=True)
    return list(compress(results, scores.is_plausible if is_named else scores.is_certain))


def _select_best_pairs(results: list[_DocumentPair]) -> list[_DocumentPair]:
    """Return a greedy one-to-one matching of `results`, by certainty and then by log likelihood ratio."""
    selected, used_sources, used_targets = [], set(), set()
    for result in sorted(results, key=lambda result: (result.is_certain, result.log_ratio), reverse=True):
        if result.source not in used_sources and result.target not in used_targets:
            selected.append(result)
            used_sources.add(result.source)
            used_targets.add(result.target)
    return selected


def _get_document_ids(results: list[_DocumentPair]) -> Ints:
    return np.array([(result.source, result.target) for result in results], int).reshape(-1, 2)


def _pair_documents_by_content(
    source: DocumentCollection,
    target: DocumentCollection,
    accepted: Ints,
    known_ranges: Ints,
    prior: ScoredPairs,
) -> Ints:
    """Return the pairs of documents, other than those in `accepted`, that are each other's best match."""
    sides = source, target
    ids = [
        np.setdiff1d(np.flatnonzero(side.has_words), used)
        for side, used in zip(sides, accepted.T, strict=True)
    ]
    if not min(map(len, ids)) or len(source.names) == len(target.names) == 1:
        return accepted[:0]
    table = train_translation_table(
        source.language, target.language, known_ranges, prior, is_cross_validated=True
    )
    left, right = (SentenceIndex(side.language, side.ranges) for side in sides)
    candidates = retrieve_candidates(left, right, table, ids[0], ids[1])
    return np.column_stack(candidates.pairs[candidates.is_mutual_best].pairs)


def _mine_remainder(
    source: DocumentCollection,
    target: DocumentCollection,
    links: SentenceLinks,
    cognates: ScoredPairs,
    dictionary: PairArray,
) -> SentenceLinks:
    """Return the links mined among the sentences outside `links`, or none if too few sentences remain."""
    sides = (source, links.ranges[:, :2]), (target, links.ranges[:, 2:])
    lines = [np.setdiff1d(np.arange(len(side.sentences)), expand_spans(ranges)[1]) for side, ranges in sides]
    if min(map(len, lines)) < max(_MIN_MINED_FRACTION * len(links.ranges), _MIN_MINED_SENTENCES):
        return SentenceLinks.create_empty()
    indices = (
        SentenceIndex.from_lines(source.language, lines[0]),
        SentenceIndex.from_lines(target.language, lines[1]),
    )
    mined = mine_sentence_pairs(*indices, cognates, dictionary, links.ranges)
    return SentenceLinks(to_line_ranges(mined.lines), mined.probabilities).select_rows(
        mined.probabilities > _MIN_MINED_PROBABILITY
    )
