"""Correcting a lemmatizer's errors by the translations of the forms."""

import re

import numpy as np

from wahei.entries.evidence import WORD_CONFIDENCE, Evidence
from wahei.entries.lexemes import Lemmas
from wahei.phrases.extraction import COOCCURRING
from wahei.phrases.ngrams import PADDING
from wahei.utils.arrays import Ints
from wahei.utils.grouping import argsort_in_groups, rank_in_groups

_TRANSLATION_COUNT, _COMPARED_FORM_COUNT = 4, 4
_MIN_SIMILARITY = 0.4
_MIN_DETACHED_FRACTION = 0.75  # of the lexeme's occurrences
# simplemma's English data has obsolete or wrong lemmas such as "develope" and "preferr".
_SPURIOUS_ENDING = re.compile(r"(?<=...)e$|(?<=..(.))\1$")
_MIN_DETACHED_COUNT, _MIN_COMPARED_COUNT = 10, 3


def verify_lemmas(evidence: Evidence, source: Lemmas, target: Lemmas) -> Lemmas:
    """Return the `source` lemmas of `evidence`, with two kinds of errors corrected.

    An out-of-vocabulary lemma ("develope") is replaced by a shorter word with similar translations
    ("develop"). A lexeme's dominant form whose translations differ from those of its remaining forms ("file",
    of "fila") becomes a lemma. `target` are the lemmas of the target language.
    """
    if evidence.source.lemmas is None:
        return source
    translations, words = _find_translations(evidence, target), source.table.words
    word_count, ids = len(source.ids), source.ids.copy()

    def have_similar_translations(first_ids: Ints, second_ids: Ints) -> np.ndarray:
        first, second = np.broadcast_arrays(
            translations[first_ids, :, None], translations[second_ids, None, :]
        )
        similarities = target.table.hashes.compute_similarity(first, second)
        return ((similarities >= _MIN_SIMILARITY) & (first != PADDING) & (second != PADDING)).any(axis=(1, 2))

    word_ids = np.arange(word_count)
    lemma_ids = {words[word_id]: word_id for word_id in np.flatnonzero(ids == word_ids).tolist()}
    forms = np.flatnonzero(ids >= word_count)
    stems = (_SPURIOUS_ENDING.sub("", words[lemma_id]) for lemma_id in ids[forms].tolist())
    stem_ids = np.array([lemma_ids.get(stem, PADDING) for stem in stems], np.int32)
    is_repaired = (stem_ids != PADDING) & have_similar_translations(forms, stem_ids)
    ids[forms[is_repaired]] = stem_ids[is_repaired]

    if evidence.is_parallel:
        is_dominant = source.counts >= np.maximum(
            _MIN_DETACHED_FRACTION * np.bincount(ids, source.counts)[ids], _MIN_DETACHED_COUNT
        )
        forms, order = np.flatnonzero((ids != word_ids) & is_dominant), argsort_in_groups(ids, source.counts)
        ranks = rank_in_groups(ids[order], source.counts[order])
        # Keep a lemma that only drops a suffix, or that changes the last letter if no form conflicts.
        forms = forms[[not words[form].startswith(words[ids[form]]) for form in forms.tolist()]]
        is_suspect = np.array([words[form][:-1] != words[ids[form]][:-1] for form in forms.tolist()], bool)
        is_confirmed = np.zeros(len(forms), bool)
        for rank in range(1, _COMPARED_FORM_COUNT + 1):
            by_lemma = np.full(source.table_size, PADDING)
            by_lemma[ids[order[ranks == rank]]] = order[ranks == rank]
            compared_ids = by_lemma[ids[forms]]
            is_confirmed |= (compared_ids != PADDING) & have_similar_translations(forms, compared_ids)
            is_suspect |= (compared_ids != PADDING) & (source.counts[compared_ids] >= _MIN_COMPARED_COUNT)
        ids[forms[is_suspect & ~is_confirmed]] = forms[is_suspect & ~is_confirmed]
    return Lemmas(source.table, ids, source.counts)


def _find_translations(evidence: Evidence, target: Lemmas) -> Ints:
    """Return a row for each source word: the lemmas of its best one-word translations, then padding."""
    word_count, spans = len(evidence.source.corpus.counts), evidence.spans
    spans = spans[(spans.ids < word_count) & (spans.terms[:, 1] == PADDING)]
    weights = (
        spans.values[:, COOCCURRING] / (evidence.counts[spans.ids] + 1) + spans.values[:, WORD_CONFIDENCE]
    )
    ranks = rank_in_groups(spans.ids, weights)
    is_kept = (ranks < _TRANSLATION_COUNT) & (weights > 0.05 * spans.reduce(np.maximum, weights))
    translations = np.full((word_count, _TRANSLATION_COUNT), PADDING, np.int32)
    translations[spans.ids[is_kept], ranks[is_kept]] = target.ids[spans.terms[is_kept, 0]]
    return translations
