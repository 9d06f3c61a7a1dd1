"""Writing LIFT 0.13, which FieldWorks and WeSay import."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from wahei.io.atomic import write_lines
from wahei.io.text_files import FilePath
from wahei.io.workbooks import replace_non_xml_characters
from wahei.text.language_codes import format_language_tag, is_same_language
from wahei.text.manipuri import Script, detect_script

Entry = tuple[str, Iterable[tuple[str, float]]]  # a headword, and its translations with their confidences

LIFT_PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n<lift version="0.13" producer="Wahei">'

# Changing this would make FieldWorks duplicate every entry that was imported before.
_GUID_NAMESPACE = uuid.UUID("6b1f0c0e-8f0b-5a52-9d55-7761686569aa")


class EntryDetails(NamedTuple):
    """The part of speech, note and example sentences that a reviewer added to an entry."""

    part_of_speech: str = ""
    note: str = ""
    examples: Mapping[str, Sequence[tuple[str, str]]] = {}  # sentence pairs by translation


def write_lift(
    entries: Iterable[Entry],
    path: FilePath,
    source_lang: str,
    target_lang: str,
    details: Mapping[str, EntryDetails] = {},
) -> None:
    """Write `entries` to `path`, with a sense for each translation and its confidence as a trait.

    An entry's `guid` depends only on `source_lang` and its headword, so a later import updates it. Glosses
    are tagged with `target_lang`. `details` maps a headword to its part of speech, note and examples.
    """
    lines = _format_entries(entries, source_lang, target_lang, details)
    write_lines(path, chain([LIFT_PROLOG], lines, ["</lift>"]))


def get_word_tag(word: str, language: str) -> str:
    """Return the BCP 47 tag of `word` in `language`. A Manipuri tag includes the word's script."""
    return _get_tag(language, detect_script(word))


def serialize_element(element: Element) -> str:
    """Return `element` as well-formed XML."""
    return replace_non_xml_characters(tostring(element, "unicode"))


@cache
def _get_tag(language: str, script: Script | None) -> str:
    return format_language_tag(language, script if is_same_language(language, "mni") else None)


def _format_entries(
    entries: Iterable[Entry], source_lang: str, target_lang: str, details: Mapping[str, EntryDetails]
) -> Iterator[str]:
    # Converting the script can give two words one spelling, and ids must be unique.
    senses: dict[str, dict[str, float]] = defaultdict(dict)
    for headword, translations in entries:
        for translation, confidence in translations:
            senses[headword].setdefault(translation, confidence)
    for headword, confidences in senses.items():
        source_tag = get_word_tag(headword, source_lang)
        guid = uuid.uuid5(_GUID_NAMESPACE, replace_non_xml_characters(f"{source_tag}\t{headword}"))
        entry = Element("entry", id=f"{headword}_{guid}", guid=str(guid))
        _add_form(SubElement(entry, "lexical-unit"), headword, source_lang)
        part_of_speech, note, examples = details.get(headword, EntryDetails())
        if note:
            _add_form(SubElement(entry, "note"), note, target_lang)
        for order, (translation, confidence) in enumerate(confidences.items(), 1):
            target_tag = get_word_tag(translation, target_lang)
            sense_id = uuid.uuid5(guid, replace_non_xml_characters(f"{target_tag}\t{translation}"))
            sense = SubElement(entry, "sense", id=str(sense_id), order=str(order))
            if part_of_speech:
                SubElement(sense, "grammatical-info", value=part_of_speech)
            SubElement(SubElement(sense, "gloss", lang=target_tag), "text").text = translation
            for source, target in examples.get(translation, ()):
                _add_form(example := SubElement(sense, "example"), source, source_lang)
                _add_form(SubElement(example, "translation", type="Free translation"), target, target_lang)
            SubElement(sense, "trait", name="confidence", value=f"{confidence:.4g}")
        yield serialize_element(entry)


def _add_form(parent: Element, text: str, language: str) -> None:
    SubElement(SubElement(parent, "form", lang=get_word_tag(text, language)), "text").text = text
