"""Translation probabilities of stems, learned from sentence pairs, cognates and a dictionary."""

import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from wahei.corpus.index import CorpusIndex, TermIndex
from wahei.dictionary.pair_array import PairArray
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.text.vocabulary import Vocabulary
from wahei.transliteration.candidates import find_transliteration_candidates
from wahei.transliteration.model import TransliterationModel
from wahei.utils.arrays import Floats, Ints, sample_rows
from wahei.word_alignment.sentences import EncodedSentences
from wahei.word_alignment.terms import AlignerVocabulary
from wahei.word_alignment.trainer import train_aligner

_MAX_PAIRS, _MAX_FOLD_PAIRS = 100_000, 6000
_FOLD_DISCOUNT = 0.3  # in links
_MAX_TRAINING_TOKENS = 150  # per side of a pair
_MIN_PROBABILITY = 0.01
_PRIOR_WEIGHT = 0.5  # in occurrences
_COGNATE_WEIGHT = 0.4  # relative to a dictionary entry
_SMOOTHING = 1.0  # in occurrences

ScoredPairs = tuple[Ints, Ints, Floats]  # source word IDs, target word IDs, probabilities

_aligner_vocabularies: WeakKeyDictionary[Vocabulary, AlignerVocabulary] = WeakKeyDictionary()
_aligner_vocabularies_lock = threading.Lock()


def find_cognates(source: CorpusIndex, target: CorpusIndex) -> ScoredPairs:
    """Return the word pairs of `source` and `target` that are probably transliterations, numbers included."""
    model = TransliterationModel.from_prior(source, target)
    source_ids, target_ids, probabilities = model.select_likely_pairs(
        find_transliteration_candidates(source, target)
    )
    # The model has too little evidence for short numbers.
    numbers = {word: word_id for word_id, word in enumerate(target.romanized) if word.isdigit()}
    equal = [(word_id, numbers[word]) for word_id, word in enumerate(source.romanized) if word in numbers]
    equal_ids = np.array(equal, int).reshape(-1, 2).T
    return (
        np.append(source_ids, equal_ids[0]),
        np.append(target_ids, equal_ids[1]),
        np.append(probabilities, np.ones(len(equal))),
    )


def build_prior(cognates: ScoredPairs, dictionary: PairArray | None = None) -> ScoredPairs:
    """Return the weighted word pairs that are assumed before training: `cognates` and `dictionary`."""
    dictionary = dictionary or PairArray.create_empty()
    return (
        np.append(cognates[0], dictionary.source),
        np.append(cognates[1], dictionary.target),
        np.append(_COGNATE_WEIGHT * cognates[2], np.ones(len(dictionary))),
    )


def to_line_ranges(lines: Ints) -> Ints:
    """Return (source start, source stop, target start, target stop) for each line pair of `lines`."""
    return np.repeat(lines, 2, axis=1) + np.array([0, 1, 0, 1])


class TranslationTable(NamedTuple):
    """One row per stem with the probability of each translation. The mass missing from 1 is unknown."""

    forward: sparse.csr_array
    backward: sparse.csr_array


def train_translation_table(
    source: CorpusIndex,
    target: CorpusIndex,
    ranges: Ints,
    prior: ScoredPairs,
    *,
    is_cross_validated: bool,
) -> TranslationTable:
    """Return the table learned from `prior` and from evenly spaced rows of the line `ranges`.

    `ranges` index the lines of `source` and `target`. If `is_cross_validated`, the table is meant for
    held-out pairs, and counts are discounted by `_FOLD_DISCOUNT`. Otherwise they are discounted by one link,
    which approximates leave-one-out estimation on the training pairs.
    """
    max_pairs, discount = (_MAX_FOLD_PAIRS, _FOLD_DISCOUNT) if is_cross_validated else (_MAX_PAIRS, 1.0)
    spans = np.hstack([source.corpus.line_starts[ranges[:, :2]], target.corpus.line_starts[ranges[:, 2:]]])
    token_counts = spans[:, 1::2] - spans[:, ::2]
    is_usable = ((token_counts > 0) & (token_counts <= _MAX_TRAINING_TOKENS)).all(axis=1)
    rows = sample_rows(np.flatnonzero(is_usable), max_pairs)
    sides = SentenceIndex(source, ranges[rows, :2]), SentenceIndex(target, ranges[rows, 2:])
    terms = sides[0].terms, sides[1].terms
    shape = len(terms[0]), len(terms[1])

    counts = _count_links(source, target, spans[rows], terms) if len(rows) else sparse.csr_array(shape)
    counts.data = np.maximum(counts.data - discount, 0)
    prior_stems = terms[0].term_ids[prior[0]], terms[1].term_ids[prior[1]]
    prior_counts = sparse.csr_array((prior[2], prior_stems), shape).minimum(1)
    frequencies = [side.term_sets.sum(axis=0) - discount for side in sides]
    return TranslationTable(
        _normalize_counts(counts, _cap_prior(prior_counts, *terms), frequencies[0]),
        _normalize_counts(counts.T, _cap_prior(prior_counts.T, *terms[::-1]), frequencies[1]),
    )


def prune_table(table: sparse.csr_array, min_probability: float) -> sparse.csr_array:
    """Return a copy of `table` without the entries below `min_probability`."""
    table = table.astype(np.float32)
    table.data[table.data < min_probability] = 0
    table.eliminate_zeros()
    return table


def encode_sentences(language: CorpusIndex, spans: Ints) -> EncodedSentences:
    """Return the token ranges `spans` of `language` as input for the word aligner."""
    vocabulary = language.corpus.vocabulary
    with _aligner_vocabularies_lock:
        if vocabulary not in _aligner_vocabularies:
            _aligner_vocabularies[vocabulary] = AlignerVocabulary.from_vocabulary(vocabulary)
    return EncodedSentences(_aligner_vocabularies[vocabulary], language.corpus.tokens, spans)


def _count_links(
    source: CorpusIndex, target: CorpusIndex, spans: Ints, terms: tuple[TermIndex, TermIndex]
) -> sparse.csr_array:
    """Return the summed link posteriors of each pair of stems, capped at 1 per sentence pair."""
    _, links = train_aligner(
        encode_sentences(source, spans[:, :2]), encode_sentences(target, spans[:, 2:]), fast=True
    )
    sources = terms[0].tokens[spans[links.pair_indices, 0] + links.source].astype(np.int64)
    targets = terms[1].tokens[spans[links.pair_indices, 2] + links.target]
    shape = len(terms[0]), len(terms[1])
    keys, columns = np.unique(sources * shape[1] + targets, return_inverse=True)
    posteriors = links.forward * links.backward
    per_pair = sparse.csr_array((posteriors, (links.pair_indices, columns)), (len(spans), len(keys)))
    return sparse.csr_array((per_pair.minimum(1).sum(axis=0), np.divmod(keys, shape[1])), shape)


def _cap_prior(prior: sparse.csr_array, source: TermIndex, target: TermIndex) -> sparse.csr_array:
    """Return `prior` with each entry scaled by the target-to-source stem frequency ratio, capped at 1."""
    entries = prior.tocoo()
    limits = np.minimum(target.counts[entries.col] / source.counts[entries.row], 1)
    return sparse.csr_array((entries.data * limits, entries.coords), prior.shape)


def _normalize_counts(
    counts: sparse.csr_array, prior: sparse.csr_array, frequencies: Floats
) -> sparse.csr_array:
    """Return the pruned translation probabilities from `counts` plus `prior`, per smoothed stem frequency."""
    prior = prior * (_PRIOR_WEIGHT / np.maximum(prior.sum(axis=1), 1))[:, None]
    totals = np.maximum(frequencies, counts.sum(axis=1)) + _SMOOTHING
    return prune_table(sparse.csr_array((counts + prior) / totals[:, None]), _MIN_PROBABILITY)
