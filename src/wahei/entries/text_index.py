"""An index of one language's text, independent of the seeds and of the opposite language."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.morphology.lemmatizer import Lemmatizer, lemmatize_vocabulary, load_lemmatizer
from wahei.phrases.ngrams import PADDING, PhraseIndex, Terms
from wahei.phrases.token_spans import Separator, TokenLocator, TokenSpans, sample_spellings
from wahei.text.apostrophes import ELISION_LANGUAGES, has_clitic_apostrophes, is_clitic
from wahei.text.normalization import normalize_text
from wahei.utils.arrays import Floats, Ints

_CONTEXT_WORD_COUNT = 40
_CASE_SAMPLE_SIZE, _VARIANT_SAMPLE_SIZE = 3, 24
_MIN_VARIANT_FRACTION = 0.1
_MIN_LOWERCASE_COUNT, _MIN_LOWERCASE_FRACTION = 3, 0.005
# The weight of a token's case: by default, after punctuation, and at the start of a sentence.
_CASE_WEIGHTS = 1.0, 0.1, 0.001


class WordAnnotations(msgspec.Struct):
    """The spellings in the raw text and the lemma of each word ID."""

    capitalized: dict[int, str]  # its usual capitalized spelling, such as "Italy" or "EU"
    variants: dict[int, list[str]]  # its other frequent spellings
    lemmas: list[str | None] | None  # None if the language has no lemmatizer
    capitalized_by_default: list[int] = []  # never in lower case, and with a capitalized lemma


@dataclass(frozen=True)
class TextIndex:
    """A corpus with the punctuation, case and lemmas of its words."""

    corpus: Corpus
    separators: Ints  # the `Separator` after each token
    is_capitalized: np.ndarray  # by token
    notes: WordAnnotations

    @classmethod
    def from_lines(cls, corpus: Corpus, lines: Sequence[str]) -> TextIndex:
        """Return the index of `corpus`, whose raw lines are `lines`."""
        spans = TokenLocator(corpus).locate_all(lines)
        capitalized = sample_spellings(corpus, lines, spans, spans.is_capitalized, _CASE_SAMPLE_SIZE)
        notes = WordAnnotations(
            {word_id: _select_capitalized_spelling(spellings) for word_id, spellings in capitalized.items()},
            _find_frequent_variants(corpus, lines, spans),
            None,
        )
        index = cls(corpus, spans.separators, spans.is_capitalized, notes)
        if lemmatizer := load_lemmatizer(corpus.vocabulary.settings.language):
            index._annotate_lemmas(lemmatizer)
        return index

    @property
    def lemmas(self) -> list[str | None] | None:
        """By word, its lemma or None if it is unknown. None if the language has no lemmatizer."""
        return self.notes.lemmas

    @cached_property
    def phrases(self) -> PhraseIndex:
        """The phrases that the text repeats or writes as one word."""
        return PhraseIndex.from_tokens(self.corpus.tokens, self.separators)

    @cached_property
    def is_unknown(self) -> np.ndarray:
        """By word, whether the language has a lemmatizer that does not know it."""
        return np.array([lemma is None for lemma in self.lemmas or self.corpus.vocabulary.words], bool)

    @cached_property
    def is_clitic(self) -> np.ndarray:
        """By word, whether it is a bound form such as `dell'` or `'s`."""
        vocabulary = self.corpus.vocabulary
        if not has_clitic_apostrophes(vocabulary.settings):
            return np.zeros(len(vocabulary), bool)
        return np.array(
            [not word.isalpha() and is_clitic(word, vocabulary.settings) for word in vocabulary.words]
        )

    @property
    def has_enclitics(self) -> bool:
        """Whether a clitic follows its host, as in "Ankara'da", and does not precede it, as in "l'uomo"."""
        return self.corpus.vocabulary.settings.rules not in ELISION_LANGUAGES

    @cached_property
    def case_weights(self) -> Floats:
        """By token, the weight of its case in the capitalization statistics of its word."""
        weights = np.full(len(self.separators) + 1, _CASE_WEIGHTS[0], np.float32)
        weights[1:][self.separators == Separator.BOUNDARY] = _CASE_WEIGHTS[1]
        weights[self.corpus.sentence_starts] = _CASE_WEIGHTS[2]
        return weights[:-1]

    @cached_property
    def capitalized_fractions(self) -> Floats:
        """By word, the weighted fraction of capitalized tokens.

        If all are sentence-initial, it is near 1 for `notes.capitalized_by_default`, and otherwise near 0.
        """
        weights = self._sum_by_word(self.case_weights * self.is_capitalized)
        weights[self.notes.capitalized_by_default] += _CASE_WEIGHTS[1]
        return weights / (self._sum_by_word(self.case_weights) + _CASE_WEIGHTS[1])

    @cached_property
    def is_also_lowercase(self) -> np.ndarray:
        """By word, whether it recurs in lower case in lines that have capitals."""
        line_starts = self.corpus.line_starts
        has_capital = np.diff(np.append(0, np.cumsum(self.is_capitalized))[line_starts]) > 0
        counts = self._sum_by_word(np.repeat(has_capital, np.diff(line_starts)) & ~self.is_capitalized)
        return np.asarray(
            counts >= np.maximum(_MIN_LOWERCASE_COUNT, _MIN_LOWERCASE_FRACTION * self.corpus.counts)
        )

    @cached_property
    def is_acronym(self) -> np.ndarray:
        """By word, whether its capitalized spelling is all uppercase, in a text that mostly is not."""
        mask = np.zeros(len(self.corpus.counts), bool)
        if self.is_capitalized.mean() < 0.5:
            mask[
                [key for key, word in self.notes.capitalized.items() if len(word) > 1 and word.isupper()]
            ] = True
        return mask

    @cached_property
    def bound_fractions(self) -> Floats:
        """By word, the fraction of its tokens that a hyphen joins to another token."""
        is_attached = self.separators == Separator.HYPHEN
        bound_counts = self._sum_by_word(is_attached | np.roll(is_attached, 1))
        return np.divide(bound_counts, self.corpus.counts, dtype=np.float32)

    @cached_property
    def left_contexts(self) -> Ints:
        """By word, the frequent word that most typically precedes it, as a proxy for its part of speech."""
        tokens, counts = self.corpus.tokens, self.corpus.counts
        positions = np.flatnonzero((tokens < _CONTEXT_WORD_COUNT) & (self.separators != Separator.BOUNDARY))
        weights = counts[tokens[positions]].astype(np.float32) ** -0.5
        width = _CONTEXT_WORD_COUNT + 1
        cells = tokens[positions + 1].astype(np.int64) * width + tokens[positions] + 1
        return np.bincount(cells, weights, len(counts) * width).reshape(-1, width).argmax(axis=1)

    def count_terms(self, terms: Terms) -> Floats:
        """Return how often each of `terms` occurs. A phrase that is not repeated may have the count 0."""
        counts = get_by_word(self.corpus.counts, terms[:, 0]).astype(np.float32)
        rows = np.flatnonzero(terms[:, 1] != PADDING)
        counts[rows] = np.append(self.phrases.counts, 0)[self.phrases.find(terms[rows])]
        return counts

    def _annotate_lemmas(self, lemmatizer: Lemmatizer) -> None:
        """Set the fields of `notes` that come from `lemmatizer`, before any property depends on them."""
        vocabulary, counts, notes = self.corpus.vocabulary, self.corpus.counts, self.notes
        notes.capitalized_by_default = [
            word_id
            for word_id in np.flatnonzero(self._sum_by_word(self.is_capitalized) == counts).tolist()
            if (lemmatizer.lemmatize(vocabulary[word_id]) or "").istitle()
        ]
        fractions = self.capitalized_fractions.tolist()
        capitalized = {
            word_id: word for word_id, word in notes.capitalized.items() if fractions[word_id] > 0.5
        }
        notes.lemmas = lemmatize_vocabulary(lemmatizer, vocabulary, counts.tolist(), capitalized)

    def _sum_by_word(self, values: np.ndarray) -> Floats:
        return np.bincount(self.corpus.tokens, values, len(self.corpus.counts)).astype(np.float32)


def get_by_word(values: np.ndarray, word_ids: Ints) -> np.ndarray:
    """Return `values` at `word_ids`, with 0 for padding and for IDs beyond the vocabulary."""
    return values.take(word_ids, mode="clip") * ((word_ids != PADDING) & (word_ids < len(values)))


def _select_capitalized_spelling(spellings: Counter[str]) -> str:
    """Return the most frequent of `spellings`, preferring those that are not all uppercase.

    An all-uppercase spelling may come from a heading rather than an acronym.
    """
    return max(spellings, key=lambda spelling: (not spelling.isupper(), spellings[spelling]))


def _find_frequent_variants(corpus: Corpus, lines: Sequence[str], spans: TokenSpans) -> dict[int, list[str]]:
    """Return by word ID the spelling variants with at least `_MIN_VARIANT_FRACTION` of its sample."""
    vocabulary = corpus.vocabulary
    words_with_variants = set(vocabulary.variants.values())
    has_variants = np.array([word in words_with_variants for word in vocabulary.words])
    samples = sample_spellings(corpus, lines, spans, has_variants[corpus.tokens], _VARIANT_SAMPLE_SIZE)
    variants = {}
    for word_id, spellings in samples.items():
        min_count = _MIN_VARIANT_FRACTION * spellings.total()
        frequent = (
            normalize_text(raw, vocabulary.settings) for raw, count in spellings.items() if count >= min_count
        )
        if known_variants := [
            spelling for spelling in dict.fromkeys(frequent) if spelling in vocabulary.variants
        ]:
            variants[word_id] = known_variants
    return variants
