"""LIFT, the XML format in which FieldWorks and WeSay exchange dictionaries."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wahei.corpus.languages import Languages
from wahei.dictionary.lexical_entries import (
    NON_ORTHOGRAPHIC_LABEL,
    FieldKind,
    LexicalEntry,
    Sense,
    SenseField,
    count_labels,
    pair_analysis_languages,
    pair_headwords_with_glosses,
)
from wahei.io.text_files import FilePath
from wahei.io.xml import read_elements
from wahei.text.language_codes import UNKNOWN, is_same_language
from wahei.utils.errors import WaheiError

_FIELD_PATHS = {
    FieldKind.GLOSS: "gloss",
    FieldKind.REVERSAL: "reversal/form",
    FieldKind.DEFINITION: "definition/form",
}
# A sense that Wahei exported holds words of the corpus, such as "NATO" or "mp3", and no notation.
_EXPORT_MARK = "trait[@name='confidence']"
_AFFIX_TYPE = re.compile(r"(pre|suf|in|circum|simul|supra|inter)fix|clitic")
_PRIVATE_USE_LABEL = re.compile(r"q[a-t][a-z]\b|x-|und\b")
# Below either threshold, entries in the opposite direction are taken for text typed into the wrong field.
_MIN_OPPOSITE_ENTRY_COUNT = 10
_MIN_OPPOSITE_ENTRY_FRACTION = 0.2


class _Direction(NamedTuple):
    gloss_side: int  # the index of the glosses' language in `languages`
    headword_labels: list[str]
    gloss_labels: list[str]
    entry_count: int  # entries with both a headword and a gloss under these labels


def read_lift(path: FilePath, languages: Languages) -> list[tuple[str, str]]:
    """Return the (source, target) pairs that the LIFT file `path` holds for `languages`.

    The direction that covers the most entries decides which language the headwords are in. Two analysis
    languages are paired sense by sense. Raises `WaheiError`, with the file's languages, if no entry has both.
    """
    entries = [_parse_entry(entry) for entry in read_elements(path, "entry") if not entry.get("dateDeleted")]
    headword_labels = list(count_labels(entry.headword_labels for entry in entries))
    gloss_labels = list(count_labels(entry.gloss_labels for entry in entries))
    main, opposite = sorted(
        (_evaluate_direction(entries, headword_labels, gloss_labels, languages, side) for side in (1, 0)),
        key=lambda direction: -direction.entry_count,
    )

    label_lists = [_filter_labels(gloss_labels, language) for language in languages]
    has_vernacular = any(
        is_same_language(label, language) for label in headword_labels[:1] for language in languages
    )
    if all(label_lists) and label_lists[0] != label_lists[1] and not has_vernacular:
        return pair_analysis_languages(entries, label_lists, languages)
    if not main.entry_count:
        raise WaheiError(
            f"{path} has no entry with the languages {languages[0]} and {languages[1]}. Its headwords are in "
            f"{', '.join(headword_labels) or 'no language'}, and its glosses in "
            f"{', '.join(gloss_labels) or 'no language'}."
        )
    pairs = _extract_pairs(entries, main, languages)
    if opposite.entry_count >= max(
        _MIN_OPPOSITE_ENTRY_COUNT, _MIN_OPPOSITE_ENTRY_FRACTION * main.entry_count
    ):
        is_distinct = not set(opposite.headword_labels) & set(main.headword_labels)
        pairs += filter(all, _extract_pairs(entries, opposite, languages)) if is_distinct else []
    return pairs


def _extract_pairs(
    entries: list[LexicalEntry], direction: _Direction, languages: Languages
) -> list[tuple[str, str]]:
    side, headword_labels, gloss_labels, _ = direction
    pairs = pair_headwords_with_glosses(entries, headword_labels, gloss_labels, languages[side])
    return pairs if side else [(gloss, headword) for headword, gloss in pairs]


def _evaluate_direction(
    entries: list[LexicalEntry],
    headword_labels: list[str],
    gloss_labels: list[str],
    languages: Languages,
    gloss_side: int,
) -> _Direction:
    """Return the labels and the entry count, assuming that the glosses are in `languages[gloss_side]`."""
    all_labels = headword_labels + gloss_labels
    selected_headword_labels = _select_labels(headword_labels, languages[1 - gloss_side], all_labels)
    # A gloss in the headwords' own writing system is a monolingual definition or a typing error.
    foreign_labels = [label for label in gloss_labels if label not in selected_headword_labels]
    if not _filter_labels(foreign_labels, languages[gloss_side]):
        foreign_labels = [label for label in foreign_labels if label not in headword_labels[:1]]
    selected_gloss_labels = _select_labels(foreign_labels, languages[gloss_side], all_labels)
    if is_same_language(languages[0], languages[1]):  # two scripts of one language
        selected_gloss_labels = _filter_labels(gloss_labels, languages[gloss_side])
    entry_count = sum(
        any(label in selected_headword_labels for label in entry.headword_labels)
        and any(label in selected_gloss_labels for label in entry.gloss_labels)
        for entry in entries
    )
    return _Direction(gloss_side, selected_headword_labels, selected_gloss_labels, entry_count)


def _select_labels(labels: list[str], language: str, all_labels: list[str]) -> list[str]:
    """Return the `labels` of `language`, one for each orthography. `labels` are in descending frequency.

    `UNKNOWN` selects the most frequent language. Private-use labels match a language not in `all_labels`.
    """
    if language == UNKNOWN:
        return [label for label in labels if label == labels[0] or is_same_language(label, labels[0])]
    if _filter_labels(all_labels, language):
        return _filter_labels(labels, language)
    return [label for label in labels if _PRIVATE_USE_LABEL.match(label)]


def _filter_labels(labels: list[str], language: str) -> list[str]:
    return [label for label in labels if is_same_language(label, language)]


def _parse_entry(element: Element) -> LexicalEntry:
    morph_types = (trait.get("value", "") for trait in element.findall("trait[@name='morph-type']"))
    return LexicalEntry(
        lexemes=dict(_parse_forms(element, "lexical-unit/form")),
        citation_forms=dict(_parse_forms(element, "citation/form")),
        senses=[_parse_sense(sense) for sense in element.iter() if sense.tag in {"sense", "subsense"}],
        is_affix=any(map(_AFFIX_TYPE.search, morph_types)),
        is_verbatim=element.find(f"sense/{_EXPORT_MARK}") is not None,
    )


def _parse_sense(element: Element) -> Sense:
    is_exported = element.find(_EXPORT_MARK) is not None
    return [
        SenseField(
            label, kind, text, is_exported and kind == FieldKind.GLOSS and not re.search("[,;] ", text)
        )
        for kind, field_path in _FIELD_PATHS.items()
        for label, text in _parse_forms(element, field_path)
    ]


def _parse_forms(element: Element, form_path: str) -> Iterator[tuple[str, str]]:
    """Yield the language label and the text of each orthographic form at `form_path` below `element`."""
    for form in element.findall(form_path):
        label, text_element = form.get("lang", UNKNOWN), form.find("text")
        words = "".join((form if text_element is None else text_element).itertext()).split()
        if words and not NON_ORTHOGRAPHIC_LABEL.search(label):
            yield label, " ".join(words)
