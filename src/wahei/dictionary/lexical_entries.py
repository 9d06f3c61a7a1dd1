"""The entry structure that LIFT and Toolbox share, and the extraction of translation pairs from it."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import regex

from wahei.dictionary.formats.glosses import MAX_DEFINITION_WORDS, is_affix, parse_gloss, parse_headword
from wahei.io.limits import MAX_BUFFERED_LINES
from wahei.text.language_codes import is_same_language
from wahei.utils.errors import WaheiError

NON_ORTHOGRAPHIC_LABEL = regex.compile(r"\b(?:fonipa|ipa|zxxx|audio|phonetic|phonemic|etic|emic)\b", regex.I)

_HOMONYM_NUMBER = regex.compile(r"(?<=[\p{L}\p{M}'])[\d₀-₉]$")
_MAX_HOMONYM_FRACTION = 0.2  # if more headwords end in a digit, the digits are tone marks
_SENTENCE = regex.compile(r"\p{Lu}(?:\S*+\s++){8}.*\.")
_INFLECTION_SLOT = regex.compile(r"^[-(]|\)-|-\(|-$")


class FieldKind(IntEnum):
    """The fields of a sense that can hold a translation, in order of precedence."""

    GLOSS = 0
    REVERSAL = 1
    DEFINITION = 2


class SenseField(NamedTuple):
    """One gloss, reversal or definition of a sense."""

    label: str  # the writing system
    kind: FieldKind
    text: str
    is_verbatim: bool = False  # `text` is one translation and contains no notation


type Sense = list[SenseField]


@dataclass
class LexicalEntry:
    """A dictionary entry: its headwords by writing system, and its senses."""

    lexemes: dict[str, str] = field(default_factory=dict)  # by writing system
    citation_forms: dict[str, str] = field(default_factory=dict)
    senses: list[Sense] = field(default_factory=list)
    is_affix: bool = False
    is_verbatim: bool = False  # the headwords contain no notation

    @property
    def headword_labels(self) -> list[str]:
        """The writing systems of the lexemes and citation forms."""
        return list(self.lexemes | self.citation_forms)

    @property
    def gloss_labels(self) -> list[str]:
        """The distinct writing systems of the sense fields."""
        return list(dict.fromkeys(sense_field.label for sense in self.senses for sense_field in sense))


def count_labels(label_lists: Iterable[list[str]]) -> dict[str, int]:
    """Return the number of `label_lists` that contain each label, in descending order."""
    return dict(Counter(label for labels in label_lists for label in labels).most_common())


def pair_headwords_with_glosses(
    entries: list[LexicalEntry],
    headword_labels: Collection[str],
    gloss_labels: Collection[str],
    language: str,
) -> list[tuple[str, str]]:
    """Return the (headword, translation) pairs of `entries`. `language` is the language of `gloss_labels`.

    An untranslated headword is paired with the empty string. Affixes and clitics are omitted.
    `headword_labels` select the writing system of the headwords.
    """
    parser = _SenseParser(entries, gloss_labels, language)
    headword_lists = [_get_headwords(entry, headword_labels) for entry in entries]
    numbered_count = sum(any(map(_HOMONYM_NUMBER.search, headwords)) for headwords in headword_lists)
    has_homonym_numbers = numbered_count <= _MAX_HOMONYM_FRACTION * len(entries)

    pairs: list[tuple[str, str]] = []
    for entry, headwords in zip(entries, headword_lists, strict=True):
        translations = [translation for sense in entry.senses for translation in parser.parse(sense)]
        if has_homonym_numbers and not entry.is_verbatim:
            headwords = [
                _HOMONYM_NUMBER.sub("", word) if word not in translations else word for word in headwords
            ]
        _append_product(pairs, headwords, translations or [""])
    return pairs


def pair_analysis_languages(
    entries: list[LexicalEntry], label_lists: Iterable[Collection[str]], languages: Iterable[str]
) -> list[tuple[str, str]]:
    """Return the pairs of translations that each sense of `entries` has in the two analysis `languages`.

    `label_lists` contains the writing system labels of each language.
    """
    source_parser, target_parser = (
        _SenseParser(entries, labels, language)
        for labels, language in zip(label_lists, languages, strict=True)
    )
    pairs: list[tuple[str, str]] = []
    for sense in (sense for entry in entries if not entry.is_affix for sense in entry.senses):
        _append_product(pairs, source_parser.parse(sense), target_parser.parse(sense))
    return pairs


def _append_product(pairs: list[tuple[str, str]], sources: list[str], targets: list[str]) -> None:
    if len(pairs) + len(sources) * len(targets) > MAX_BUFFERED_LINES:
        raise WaheiError(f"the dictionary holds over {MAX_BUFFERED_LINES:,} pairs, which exceeds the limit")
    pairs += product(sources, targets)


def _get_headwords(entry: LexicalEntry, labels: Collection[str]) -> list[str]:
    """Return the citation forms of `entry`, or its lexemes where a citation form is missing or incomplete."""
    if entry.is_verbatim:
        return [text for label, text in (entry.lexemes | entry.citation_forms).items() if label in labels]
    headwords = []
    for label in entry.headword_labels:
        if label in labels and not entry.is_affix:
            lexeme, citation_form = entry.lexemes.get(label, ""), entry.citation_forms.get(label, "")
            is_usable = citation_form and not (lexeme and _INFLECTION_SLOT.search(citation_form))
            headwords += parse_headword(citation_form if is_usable else lexeme)
    return [headword for headword in headwords if not is_affix(headword)]


class _SenseParser:
    def __init__(self, entries: list[LexicalEntry], labels: Collection[str], language: str) -> None:
        self._labels = labels
        self._is_english = is_same_language(language, "en")
        texts = [
            item.text for entry in entries for sense in entry.senses for item in sense if item.label in labels
        ]
        # Some word lists are typed entirely in upper case.
        self._has_category_labels = sum(map(str.isupper, texts)) <= max(0.8 * len(texts), 4)

    def parse(self, sense: Sense) -> list[str]:
        """Return the translations in `sense`, from the first `FieldKind` that has any."""
        for kind in FieldKind:
            fields = (item for item in sense if item.kind == kind and item.label in self._labels)
            if translations := [translation for item in fields for translation in self._parse_field(item)]:
                return translations
        return []

    def _parse_field(self, sense_field: SenseField) -> list[str]:
        if sense_field.is_verbatim:
            return [sense_field.text]
        translations = parse_gloss(
            sense_field.text, has_category_labels=self._has_category_labels, is_english=self._is_english
        )
        if sense_field.kind == FieldKind.DEFINITION:
            if _SENTENCE.fullmatch(sense_field.text):
                return []
            return [text for text in translations if len(text.split()) <= MAX_DEFINITION_WORDS]
        return translations
