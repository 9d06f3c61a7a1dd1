"""An induced dictionary whose unit is the entry: a headword with its forms, translations and examples."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from wahei.dictionary.translator import Candidate, Guess
from wahei.entries.bitext import Bitext
from wahei.entries.concordance import Concordance, Example, Lines
from wahei.entries.lookup import TermIndex
from wahei.entries.table import TermFlag, TranslationFlag
from wahei.entries.text_index import TextIndex
from wahei.models.induced_dictionary import InducedDictionary
from wahei.phrases.ngrams import PADDING
from wahei.phrases.token_spans import Separator

type EntryKind = Literal["word", "phrase", "name", "number", "loanword"]

_OTHER_FORM_FACTOR = 0.5  # of the confidence, for a phrase that the text has only in another form
_MIN_LOANWORD_CONFIDENCE = 0.3


class Form(NamedTuple):
    """A form of an entry, as the text spells it."""

    word: str
    occurrence_count: int


class Translation(NamedTuple):
    """A translation of an entry."""

    word: str
    confidence: float  # 1 for an accepted translation
    is_copy: bool = False  # spelled as the headword
    is_redundant: bool = False  # a form, a part or an extension of a better translation


@dataclass(frozen=True)
class Entry:
    """A headword with its forms and translations."""

    headword: str
    kind: EntryKind
    count: int  # of all its forms in the text
    forms: list[Form]  # most frequent first
    translations: list[Translation]  # best first, without rejected ones


@dataclass(frozen=True, kw_only=True)
class EntryDictionary(InducedDictionary):
    """An induced dictionary with entries. If `is_reversed`, `bitext` and `lines` are target-to-source."""

    source_terms: TermIndex
    target_terms: TermIndex
    bitext: Bitext
    lines: tuple[Lines, Lines]
    is_reversed: bool = False

    def reversed(self) -> Self:
        """Return the dictionary of the opposite direction."""
        return replace(
            super().reversed(),
            source_terms=self.target_terms,
            target_terms=self.source_terms,
            is_reversed=not self.is_reversed,
        )

    def get_aligned_text(self) -> tuple[Bitext, tuple[Lines, Lines]]:
        """Return `bitext` and `lines` in the direction of this dictionary."""
        return (self.bitext.reversed(), self.lines[::-1]) if self.is_reversed else (self.bitext, self.lines)

    @property
    def source_text(self) -> TextIndex:
        """The indexed text of the source language."""
        return self.bitext.target if self.is_reversed else self.bitext.source

    @property
    def token_count(self) -> int:
        """The number of words in the source text."""
        return len(self.source_text.corpus.tokens)

    def iter_entries(self) -> Iterator[Entry]:
        """Yield the entries, most frequent first. Fragments and arbitrary n-grams are excluded."""
        return map(self.get_entry, self.headword_ids.tolist())

    @cached_property
    def headword_ids(self) -> np.ndarray:
        """The IDs of the entries in `source_terms`, most frequent first."""
        terms = self.source_terms
        ids = np.flatnonzero(
            (terms.table.terms.flags & TermFlag.HEADWORD.value > 0) & (terms.lexeme_counts > 0)
        )
        return ids[np.argsort(-terms.lexeme_counts[ids], kind="stable")]

    def find_entry(self, query: str) -> Entry | None:
        """Return the entry of which the word or phrase `query` is a form, or None."""
        term_id = self.source_terms.find(query)
        return (
            None
            if term_id is None
            else self.get_entry(int(self.source_terms.table.terms.headword_ids[term_id]))
        )

    def find_headword(self, query: str) -> str | None:
        """Return the headword of `query` if `query` is an inflected form, or else None."""
        term_id, table = self.source_terms.find(query), self.source_terms.table
        if term_id is None or table.terms.headword_ids[term_id] == term_id:
            return None
        return table.format_term(table.terms.headword_ids[term_id])

    def get_entry(self, headword_id: int) -> Entry:
        """Return the entry of `headword_id`, which is one of `headword_ids`."""
        terms, table = self.source_terms, self.source_terms.table
        form_ids = terms.get_forms(headword_id)
        return Entry(
            table.format_term(headword_id),
            self._get_kind(headword_id),
            int(terms.lexeme_counts[headword_id]),
            list(
                map(
                    Form,
                    map(table.format_term, form_ids.tolist()),
                    table.terms.counts[form_ids].tolist(),
                    strict=True,
                )
            ),
            self._get_translations(headword_id),
        )

    def find_examples(self, word: str, translation: str | None = None, limit: int = 3) -> list[Example]:
        """Return up to `limit` sentence pairs with a form of `word`, aligned to `translation` if given."""
        term_id = self.source_terms.find(word)
        word_ids = None if translation is None else self.target_terms.find_words(translation)
        if term_id is None or (translation is not None and not word_ids):
            return []
        return self._concordance.find_examples(term_id, word_ids, limit)

    def example(self, word: str, translation: str) -> tuple[str, str] | None:
        """Return a sentence pair of the texts in which `translation` translates `word`, or None."""
        examples = self.find_examples(word, translation, 1)
        return (examples[0].source.text, examples[0].target.text) if examples else None

    def _get_kind(self, term_id: int) -> EntryKind:
        arrays, translations = self.source_terms.table.terms, self.source_terms.table.translations
        flags, best = int(arrays.flags[term_id]), translations.starts[term_id]
        if flags & TermFlag.NUMBER:
            return "number"
        if flags & TermFlag.NAME:
            return "name"
        separators = arrays.separators[term_id][arrays.terms[term_id, 1:] != PADDING].tolist()
        if Separator.SPACE in separators or Separator.EMPTY in separators:
            return "phrase"
        is_loanword = (
            best < translations.starts[term_id + 1]
            and int(translations.flags[best]) & TranslationFlag.LOANWORD
            and translations.confidences[best] >= _MIN_LOANWORD_CONFIDENCE
        )
        return "loanword" if is_loanword else "word"

    def _get_translations(self, key: int | str) -> list[Translation]:
        """Return the accepted translations of a term ID or an unknown text's key, then the ranked ones."""
        decided = self._decisions.get(key, {})
        translations = [Translation(word, 1.0) for word in decided.values() if word]
        if isinstance(key, int):
            starts, *columns = self.source_terms.table.translations
            rows = (column[starts[key] : starts[key + 1]].tolist() for column in columns)
            translations += [
                Translation(
                    self.target_terms.table.format_term(term_id),
                    confidence,
                    bool(flags & TranslationFlag.COPY.value),
                    bool(flags & TranslationFlag.REDUNDANT.value),
                )
                for term_id, confidence, flags in zip(*rows, strict=True)
                if term_id not in decided
            ]
        return translations

    def _translate_query(self, word: str) -> list[Candidate]:
        key = self.source_terms.identify(word)
        candidates = self._get_candidates(key)
        if isinstance(key, int) and (key < len(self.source_words) or candidates):
            return candidates
        decided = self._decisions.get(key, {})
        guesses = self._guess_phrase(word, key) or self._guess_candidates(word)
        return candidates + [
            guess for guess in guesses if self.target_terms.identify(guess.word) not in decided
        ]

    def _get_candidates(self, word_id: int | str) -> list[Candidate]:
        return [Candidate(*translation[:2]) for translation in self._get_translations(word_id)]

    def _guess_phrase(self, query: str, key: int | str) -> list[Candidate]:
        if (headword_id := self.source_terms.find_other_form(query)) in (None, key):
            return []
        headword = self.source_terms.table.format_term(headword_id)
        return [
            Guess(word, _OTHER_FORM_FACTOR * score, headword)
            for word, score in self._get_candidates(headword_id)
        ]

    @cached_property
    def _decisions(self) -> dict[int | str, dict[int | str, str | None]]:
        """By source key and translation key: the translation's spelling, or None if it is rejected."""
        decisions: dict[int | str, dict[int | str, str | None]] = defaultdict(dict)
        for pairs, is_accepted in ((self.seeds, True), (self.rejected, False)):
            for word, translation in pairs:
                key, spelling = self.target_terms.identify(translation), translation
                if (
                    isinstance(key, int)
                    and (cased := self.target_terms.table.format_term(key)).lower() == translation
                ):
                    spelling = cased
                decisions[self.source_terms.identify(word)].setdefault(key, spelling if is_accepted else None)
        return decisions

    @cached_property
    def _concordance(self) -> Concordance:
        return Concordance(*self.get_aligned_text(), self.source_terms, self.target_terms)
