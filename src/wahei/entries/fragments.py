"""How the aligned phrases of a lexeme extend their parts, and which parts are only fragments."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wahei.entries.candidates import Candidates, Direction
from wahei.entries.lexemes import Lemmas
from wahei.entries.term_table import TermTable
from wahei.phrases.extraction import COOCCURRING, EXACT, UNCLAIMED
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, Terms, get_lengths, to_terms
from wahei.utils.arrays import Floats, Ints

_MIN_WHOLE_FRACTION, _MIN_WHOLE_COUNT = 0.7, 3
_MIN_ADDED_WORD_FRACTION = 0.15
_MIN_EXACT_COUNT = 1.5
FUNCTION_WORD_COUNT = 60  # the most frequent words of a text
# The rows of `Extensions.parts`: a phrase without its last or first word, and only its first or last word.
_SHORTENED, _OUTER_WORDS = slice(0, 2), slice(2, 4)


class Extensions(NamedTuple):
    """Each array has a row for each `_SHORTENED` part of the phrases.

    `parts` and `is_fragment` also have rows for the `_OUTER_WORDS`, which count only in three-word phrases.
    """

    phrases: TermTable  # by headword
    parts: Terms
    regularities: Floats  # the fraction of the part's aligned occurrences that are in the phrase
    surprisals: Floats  # of the added word, from 0 for a frequent word to 1
    is_fragment: np.ndarray

    @classmethod
    def from_candidates(cls, direction: Direction, candidates: Candidates) -> Extensions:
        """Return the extensions among the pooled spans of `candidates` in `direction`."""
        pooled, target = candidates.pooled, direction.evidence.target.corpus
        phrases = pooled[pooled.terms[:, 1] != PADDING]
        indices, last_indices = np.arange(len(phrases)), get_lengths(phrases.terms) - 1
        without_last = phrases.terms.copy()
        without_last[indices, last_indices] = PADDING
        without_first = np.pad(phrases.terms[:, 1:], ((0, 0), (0, 1)), constant_values=PADDING)
        first_words, last_words = phrases.terms[:, 0], phrases.terms[indices, last_indices]
        parts = np.stack([without_last, without_first, to_terms(first_words), to_terms(last_words)])
        added_words = np.stack([last_words, first_words] * 2)
        added_counts = target.counts[added_words]
        weights, unclaimed = phrases.values[:, COOCCURRING], phrases.values[:, UNCLAIMED]
        part_weights = np.maximum([pooled.get(phrases.ids, part)[COOCCURRING] for part in parts], weights)
        # A part is a fragment if it rarely occurs alone, and the added word translates nothing else.
        # An article also precedes a noun regularly, but mostly occurs elsewhere.
        is_content_word = added_words >= FUNCTION_WORD_COUNT
        is_fragment = np.vstack(
            [weights >= _MIN_ADDED_WORD_FRACTION * added_counts[_SHORTENED], is_content_word[_OUTER_WORDS]]
        )
        is_fragment &= unclaimed >= np.maximum(_MIN_WHOLE_FRACTION * part_weights, _MIN_WHOLE_COUNT)
        # For a phrase query, it is also one if the phrase is the whole translation more often than the part.
        lemmas, exact = direction.target_lemmas, phrases.values[:, EXACT]
        part_exact = [candidates.lemmatized.get(phrases.ids, lemmas.lemmatize(part))[-1] for part in parts]
        is_fragment |= (
            direction.lexemes.is_phrase[phrases.ids]
            & (exact >= np.maximum(part_exact, _MIN_EXACT_COUNT))
            & is_content_word
        )
        is_fragment[_OUTER_WORDS] &= last_indices == 2
        return cls(
            phrases,
            parts,
            np.maximum(weights - 0.7, 0) / (part_weights[_SHORTENED] + 0.3),
            (np.log(len(target.tokens) / added_counts[_SHORTENED]).clip(3, 8) - 3) / 5,
            is_fragment,
        )

    def extract_features(self, rows: TermTable, headword_ids: Ints) -> Iterator[tuple[str, Floats]]:
        """Yield named features of how often each of `rows` is part of a longer span or extends its parts.

        `headword_ids` has the headword of each row's query.
        """
        ids, regularities, surprisals = self.phrases.ids, self.regularities, self.surprisals
        by_part = TermTable.from_rows(
            (ids, part, np.column_stack([regularity**2, regularity**2 * surprisal]))
            for part, regularity, surprisal in zip(
                self.parts[_SHORTENED], regularities, surprisals, strict=True
            )
        )
        yield from zip(
            ("extended", "extended by a rare word"),
            by_part.get(headword_ids, rows.terms).clip(max=1),
            strict=True,
        )
        columns = regularities.min(axis=0), regularities.max(axis=0), (regularities * surprisals).min(axis=0)
        by_phrase = TermTable(ids, self.phrases.terms, np.column_stack(columns))
        names = "extends both parts", "extends one part", "extends by rare words"
        yield from zip(names, by_phrase.get(headword_ids, rows.terms), strict=True)

    def find_fragments(self, rows: TermTable, headword_ids: Ints, lemmas: Lemmas) -> tuple[Ints, Ints]:
        """Return the indices of the `rows` that are fragments, and of the phrase that contains each.

        `headword_ids` has the headword of each row's query. A fragment's lemma in `lemmas` is one too.
        """
        sides, phrase_rows = np.nonzero(self.is_fragment)
        order = np.argsort(phrase_rows, kind="stable")
        sides, phrase_rows = sides[order], phrase_rows[order]
        parts = self.parts[sides, phrase_rows]
        by_headword = TermTable(self.phrases.ids[phrase_rows], parts, self.phrases.terms[phrase_rows])
        by_query = by_headword.select(headword_ids[rows.starts], rows.ids[rows.starts])
        fragments = np.concatenate(
            [
                rows.find_rows(by_query.ids, terms)
                for terms in (by_query.terms, lemmas.lemmatize(by_query.terms))
            ]
        )
        wholes = np.tile(rows.find_rows(by_query.ids, by_query.values), 2)
        is_present = (fragments >= 0) & (wholes >= 0)
        return fragments[is_present], wholes[is_present]


def promote_wholes(scores: Floats, fragments: Ints, wholes: Ints) -> Floats:
    """Return `scores` with each of `wholes` raised to its fragment's score, and `fragments` below it.

    `fragments` and `wholes` are parallel arrays of indices into `scores`.
    """
    original_scores, scores = scores, scores.copy()
    # A word may be a fragment of a fragment, so each step is repeated.
    for _ in range(MAX_PHRASE_LENGTH - 1):
        np.maximum.at(scores, wholes, scores[fragments])
    lowered = np.minimum(original_scores[fragments], original_scores[wholes])
    for _ in range(MAX_PHRASE_LENGTH - 1):
        np.minimum.at(scores, fragments, np.minimum(lowered, scores[wholes] - 1))
    return scores
