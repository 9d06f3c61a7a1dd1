"""Tokenization into words and sentence boundaries."""

import re
from functools import cache
from typing import NamedTuple

import regex

from wahei.text.apostrophes import (
    APOSTROPHES,
    CLITIC_LANGUAGES,
    ELISION_LANGUAGES,
    MODIFIER_APOSTROPHE,
    SUFFIX_LANGUAGES,
    has_clitic_apostrophes,
)
from wahei.text.normalization import JOINERS, TATWEEL, normalize_text
from wahei.text.segmentation import segment_japanese, segment_unspaced_scripts
from wahei.text.settings import TextSettings

SENTENCE_END = ""

# U+09F7, a Bengali currency numerator, is typed for the danda. U+05C3 ends a Hebrew verse.
_EXTRA_TERMINATORS = "\u09f7\u05c3"
_APOSTROPHE = f"[{APOSTROPHES}]"
_HEBREW_LETTER = r"[א-ת]\p{M}*"
# Gershayim precedes the last letter of an acronym, before any suffix. Elsewhere `"` is a quotation mark.
_GERSHAYIM = (
    rf"""(?:״|(?:["”]|'')(?<={_HEBREW_LETTER}(?:["”]|''))"""
    rf"""(?={_HEBREW_LETTER}(?![\p{{L}}\p{{M}}])|{_HEBREW_LETTER}(?:ים|ות|ית|י)(?![\p{{L}}"”])))"""
)
_FINAL_GERESH = "׳|['’](?<=[גזצץ].)"
# After these words, `'s` is a contraction. After others it is split off as the possessive.
_ENGLISH_CONTRACTION_HOSTS = "it|he|she|that|there|here|what|who|where|how|let"
_FRENCH_BOUND_STEMS = "aujourd|presqu|prud|quelqu"
_CHUNK = re.compile(r"\S+")
_GRAPHEME = regex.compile(r"\X")


class WordSpan(NamedTuple):
    """A normalized word and its character offsets in the raw text."""

    word: str
    start: int
    end: int


class Tokenizer:
    """Splits raw text into normalized words that keep the text's spelling."""

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        terminators = r"\p{Sentence_Terminal}"
        if settings.version == 1:
            word = _build_version_1_word_pattern(settings)
        else:
            word = _build_word_pattern(settings)
            terminators += _EXTRA_TERMINATORS
        # The periods in "3.14" and "example.org" do not end a sentence.
        self._pattern = regex.compile(rf"({word})|\.(?![\p{{L}}\p{{N}}])|(?!\.)[{terminators}]", regex.V1)
        self._terminator_pattern = regex.compile(f"[{terminators}]+")
        has_default_letters = not (settings.letters or settings.tokenised or settings.rules == "ja")
        self._plain_word_pattern = (
            _compile_plain_word_pattern() if has_default_letters else re.compile("(?!)")
        )
        self._segment = segment_unspaced_scripts if settings.version > 1 else str
        if settings.rules == "ja":
            self._segment = segment_japanese

    def tokenize(self, text: str) -> list[str]:
        """Return the words of `text`, with `SENTENCE_END` at each sentence terminator."""
        text = normalize_text(text, self.settings)
        if plain_word := self._plain_word_pattern.fullmatch(text):
            return [plain_word[1]]
        if self.settings.tokenised:
            return [
                SENTENCE_END if self._terminator_pattern.fullmatch(word) else word for word in text.split()
            ]
        return self._pattern.findall(text if text.isascii() else self._segment(text))

    def split_words(self, text: str) -> list[str]:
        """Return the words of `text`."""
        return [token for token in self.tokenize(text) if token != SENTENCE_END]

    def find_word_spans(self, text: str) -> list[WordSpan]:
        """Return the words of `text` with their offsets, one for each token of that line in a `Corpus`."""
        spans = []
        for chunk in _CHUNK.finditer(text):
            normalized = normalize_text(chunk[0], self.settings)
            graphemes = self._map_to_graphemes(chunk)
            end = 0
            for word in self.split_words(chunk[0]):
                start = max(normalized.find(word, end), end)
                end = start + len(word)
                # Normalization across a grapheme boundary can change the length, so indices are clamped.
                first, last = (graphemes[min(index, len(graphemes) - 1)] for index in (start, end - 1))
                spans.append(WordSpan(word, first[0], last[1]))
        return spans

    def _map_to_graphemes(self, chunk: re.Match[str]) -> list[tuple[int, int]]:
        """Return the raw span of the grapheme cluster of each character of the normalized `chunk`."""
        if chunk[0].isascii():
            return [(index, index + 1) for index in range(*chunk.span())]
        graphemes = _GRAPHEME.finditer(chunk.string, *chunk.span())
        return [grapheme.span() for grapheme in graphemes for _ in normalize_text(grapheme[0], self.settings)]


@cache
def _compile_plain_word_pattern() -> re.Pattern[str]:
    """Return the fast-path pattern: one word in a common script, then an optional `,`, `:` or `;`."""
    characters = "".join(map(chr, [*range(0xE00), *range(0x1E00, 0x2000), *range(0xABC0, 0xAC00)]))
    characters = re.sub(f"[{MODIFIER_APOSTROPHE}{TATWEEL}]", "", characters)
    letters, marks = ("".join(regex.findall(category, characters)) for category in (r"\p{L}", r"\p{M}"))
    return re.compile(f"([{letters}][{letters}{marks}]*+)[,:;]?")


def _build_word_pattern(settings: TextSettings) -> str:
    extra_letters = settings.letters
    if not set(APOSTROPHES).isdisjoint(extra_letters):
        extra_letters += APOSTROPHES
    letter = rf"[[\p{{L}}\p{{M}}\p{{N}}{JOINERS}]--[{MODIFIER_APOSTROPHE}{_EXTRA_TERMINATORS}]]"
    if extra_letters:
        letter = f"[{letter}{_escape_characters(extra_letters)}]"
    # A mark, joiner or tatweel cannot start a word: alone, it belongs to an emoji or is a stray character.
    stem = rf"(?![\p{{M}}{JOINERS}{TATWEEL}]){letter}++"
    # The first letter of e-mail, or in English also of x-ray, is not a word.
    prefix = rf"(?:{'[a-zA-Z]' if settings.rules == 'en' else '[eE]'}-(?<!-..)(?=[a-zA-Z]{{3}}))?"
    if has_clitic_apostrophes(settings):
        return _build_clitic_pattern(settings.rules, prefix + stem, letter)
    continuation = rf"(?:{_GERSHAYIM}|[{APOSTROPHES}׳])[{JOINERS}]*+{letter}++"
    initial = _escape_characters(MODIFIER_APOSTROPHE + settings.initial_apostrophes)
    final = _escape_characters(MODIFIER_APOSTROPHE + settings.final_apostrophes)
    return (
        rf"(?:[{initial}](?!\d))?{prefix}{stem}"
        rf"""(?:(?=[{APOSTROPHES}׳״"”])(?:{continuation})*(?:[{final}](?<!\d.)|{_FINAL_GERESH})?)?"""
    )


def _build_clitic_pattern(language: str, stem: str, letter: str) -> str:
    """Return the word pattern for a language in which a clitic keeps its apostrophe and is a token."""
    if language in ELISION_LANGUAGES:
        bound = rf"{_APOSTROPHE}(?<=\b(?i:{_FRENCH_BOUND_STEMS}).)" if language == "fr" else "·(?<=[lL].)"
        return rf"{stem}(?:{bound}{letter}++)*(?:{_APOSTROPHE}(?={letter}))?"
    attached_apostrophe = rf"{_APOSTROPHE}(?<={letter}.)"
    if language in SUFFIX_LANGUAGES:
        return rf"(?:{attached_apostrophe})?{stem}"
    possessive = rf"[sS](?!{letter})"
    contraction = rf"{_APOSTROPHE}(?:(?!{possessive})|(?<=\b(?i:{_ENGLISH_CONTRACTION_HOSTS}).))"
    return rf"{stem}(?:{contraction}(?!\d){letter}++)*|{attached_apostrophe}{possessive}"


def _build_version_1_word_pattern(settings: TextSettings) -> str:
    letter = rf"[\p{{L}}\p{{M}}\p{{N}}{_escape_characters(settings.letters)}]"
    word = rf"(?!\p{{M}}){letter}+"
    return word if settings.rules in CLITIC_LANGUAGES else rf"{word}(?:'{letter}+)*"


def _escape_characters(characters: str) -> str:
    return regex.escape(characters, special_only=False)
