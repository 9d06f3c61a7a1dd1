"""Lemmas without a lemmatizer: forms that align to one lexeme and share a stem have one lemma."""

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from wahei.entries.candidates import Direction
from wahei.entries.lexemes import Lemmas
from wahei.entries.term_table import TermTable
from wahei.phrases.extraction import COOCCURRING
from wahei.phrases.ngrams import PADDING, to_terms

_CANDIDATE_COUNT = 4
_MIN_SIMILARITY, _FULL_SIMILARITY = 0.35, 0.55
_MIN_SHARED_LETTER_FRACTION = 0.45
_MIN_VOTE = 0.01


def learn_lemmas(direction: Direction, translations: TermTable) -> Lemmas:
    """Return the lemmas of the target language of `direction`, given its ranked `translations`.

    A target word that is aligned to a source lexeme votes for the similarly spelled translations of the
    lexeme's headword. Each vote is weighted by the translation's confidence and by the aligned fraction of
    the word's occurrences.
    """
    lexemes, spans, initial_lemmas = direction.lexemes, direction.evidence.spans, direction.target_lemmas
    spans = spans[~lexemes.is_phrase[spans.ids] & (spans.terms[:, 1] == PADDING)]
    forms = TermTable.from_rows(
        [(lexemes.headword_ids[spans.ids], spans.terms, spans.values[:, [COOCCURRING]])]
    )
    fractions = forms.values[:, 0] / initial_lemmas.counts[forms.terms[:, 0]]
    forms, fractions = forms[fractions > 0.1], fractions[fractions > 0.1]

    candidates = translations[translations.terms[:, 1] == PADDING]
    candidates = candidates.select_top(candidates.values[:, 0], _CANDIDATE_COUNT)
    candidates = candidates.select(forms.ids, np.arange(len(forms)))
    form_ids = forms.terms[candidates.ids, 0]
    similarities = initial_lemmas.table.hashes.compute_similarity(form_ids, candidates.terms[:, 0])
    relatedness = np.clip((similarities - _MIN_SIMILARITY) / (_FULL_SIMILARITY - _MIN_SIMILARITY), 0, 1)
    # Hashed trigrams collide, most of all in short words, so the related pairs are compared exactly.
    rows, words = np.flatnonzero(relatedness), initial_lemmas.table.words
    spellings = (
        [words[word_id] for word_id in ids[rows].tolist()] for ids in (form_ids, candidates.terms[:, 0])
    )
    relatedness[rows] *= cpdist(*spellings, scorer=Indel.normalized_similarity) >= _MIN_SHARED_LETTER_FRACTION
    weights = fractions[candidates.ids] * relatedness * candidates.values[:, 0]
    word_ids = np.arange(len(initial_lemmas.ids), dtype=np.int32)
    votes = TermTable.from_rows(
        [
            (form_ids, candidates.terms, weights[:, None]),
            (word_ids, to_terms(word_ids), np.full((len(word_ids), 1), _MIN_VOTE)),
        ]
    )
    return Lemmas.from_ids(
        initial_lemmas.table, votes.select_top(votes.values[:, 0], 1).terms[:, 0], initial_lemmas.counts
    )
