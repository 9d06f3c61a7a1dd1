"""One language's words and phrases with their translations, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from typing import NamedTuple

from wahei.phrases.ngrams import PADDING, Terms
from wahei.phrases.token_spans import SEPARATOR_TEXTS, Separator
from wahei.text.apostrophes import APOSTROPHES
from wahei.utils.arrays import Floats, Ints


class TermFlag(IntFlag):
    """The bits of `TermArrays.flags`."""

    HEADWORD = 1  # an entry of the dictionary: neither an inflected form, a fragment nor a chance n-gram
    NAME = 2
    NUMBER = 4


class TranslationFlag(IntFlag):
    """The bits of `TranslationArrays.flags`."""

    COPY = 1  # spelled as its source
    LOANWORD = 2  # phonetically similar to its source
    REDUNDANT = 4  # a form, a part or an extension of a better translation


class TermArrays(NamedTuple):
    """Each array has a row for each term. A word of the text has its word ID as its term ID."""

    terms: Terms
    separators: Ints  # the `Separator` before the term's second and third word
    capitalization: Ints  # bit n is set if word n is capitalized
    counts: Ints
    headword_ids: Ints
    flags: Ints


class TranslationArrays(NamedTuple):
    """Term i's translations are the rows from `starts[i]` up to `starts[i + 1]`, best first."""

    starts: Ints
    term_ids: Ints  # in the other language's table
    confidences: Floats
    flags: Ints


@dataclass(frozen=True)
class EntryTable:
    """The terms of one language, and their translations."""

    words: Sequence[str]  # the text's words in the dictionary's orthography, then the words that it lacks
    capitalized_words: Sequence[str]  # empty for a word that no term capitalizes
    terms: TermArrays
    translations: TranslationArrays

    def format_term(self, term_id: int) -> str:
        """Return the text of `term_id` with its case, hyphens and apostrophes as in the text."""
        capitalization, text = int(self.terms.capitalization[term_id]), ""
        for index, word_id in enumerate(self.terms.terms[term_id].tolist()):
            if word_id == PADDING:
                break
            word = (self.capitalized_words if capitalization >> index & 1 else self.words)[word_id]
            if index:
                separator = self.terms.separators[term_id, index - 1]
                is_clitic = text[-1] in APOSTROPHES or word[0] in APOSTROPHES
                text += "" if separator == Separator.APOSTROPHE and is_clitic else SEPARATOR_TEXTS[separator]
            text += word
        return text
