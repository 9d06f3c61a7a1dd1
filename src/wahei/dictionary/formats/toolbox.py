"""Standard format marker (SFM) dictionaries, as Toolbox, FieldWorks and Lexique Pro write them."""

import html
import re
from collections.abc import Iterable, Iterator

from wahei.corpus.languages import Languages
from wahei.dictionary.formats.toolbox_languages import LabelResolver
from wahei.dictionary.lexical_entries import (
    NON_ORTHOGRAPHIC_LABEL,
    FieldKind,
    LexicalEntry,
    SenseField,
    count_labels,
    pair_analysis_languages,
    pair_headwords_with_glosses,
)
from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError

type _Field = tuple[str, str]  # marker and text

_FIELD_START = re.compile(r"\s*\\(\S+)\s*(.*)", re.DOTALL)
_RECORD_START = re.compile(r"\s*\\(lx|_sh)(\b|_)")
_SNIFFED_LINE_COUNT = 50
_MAX_WRITING_SYSTEMS = 20
_CHARACTER_STYLE = re.compile(r"\|\w+\{([^{}]*)\}|\bf[a-z]:|\|[bir]")
_XML_ENTITY = re.compile("&(lt|gt|amp|quot|apos);")  # FieldWorks leaves these escaped

_RECORD_MARKERS = ("lx", "lex", "hw", "w")
_SENSE_NUMBER_MARKERS = {"sn", "ms"}
# The Multi-Dictionary Formatter (MDF) appends a letter for the language: English, national or regional.
_MDF_MARKER = re.compile("([grd])([enr])")
# Its dialects append a language's initial or abbreviation to `\g`, or to `\gv` for further glosses.
_CUSTOM_GLOSS_MARKER = re.compile("g(?:v(?=.))?([a-uw-z]|eng?|fr[ae]?|sp[a]?|es|por|pt|ind|id|rus?)")
_UNLABELED_MARKERS = {
    "g": FieldKind.GLOSS, "gl": FieldKind.GLOSS, "gloss": FieldKind.GLOSS,
    "d": FieldKind.DEFINITION, "def": FieldKind.DEFINITION,
}  # fmt: skip
_KINDS_BY_INITIAL = {"g": FieldKind.GLOSS, "r": FieldKind.REVERSAL, "d": FieldKind.DEFINITION}
# FieldWorks appends an abbreviation or a tag of the writing system: `\g_Eng`, `\d_fr`.
_WRITING_SYSTEM = re.compile(r"[A-Z].*|[a-z]{2,3}([-_].+)?")


def is_toolbox(lines: list[str]) -> bool:
    """Return whether the first `lines` contain a Toolbox record or consist mostly of SFM fields."""
    first_lines = [line for line in lines[:_SNIFFED_LINE_COUNT] if line.strip()]
    field_count = sum(bool(re.match(r"\\[a-z_]\S*(\s|$)", line)) for line in first_lines)
    return any(map(_RECORD_START.match, first_lines)) or 2 * field_count > len(first_lines)


def parse_toolbox(lines: list[str], languages: Languages, path: FilePath) -> list[tuple[str, str]]:
    """Return the (source, target) pairs that the SFM `lines` of `path` hold for `languages`.

    The headwords may be in either language. Raises `WaheiError`, with the markers of the file, if no field
    contains translations in the opposite language.
    """
    fields = _parse_fields(lines)
    markers = count_labels([marker] for marker, _ in fields)
    entries = _parse_entries(fields, markers)
    resolver = LabelResolver(entries)

    if label_lists := resolver.select_two_analysis_languages(languages):
        return pair_analysis_languages(entries, label_lists, languages)
    if selection := resolver.select_analysis_language(languages):
        side, labels = selection
        pairs = pair_headwords_with_glosses(entries, resolver.headword_labels, labels, languages[side])
        if any(map(all, pairs)):
            return pairs if side else [(gloss, headword) for headword, gloss in pairs]
    marker_list = ", ".join(f"\\{marker}" for marker in list(markers)[:60])
    raise WaheiError(
        f"{path} has no headwords with glosses for the languages {languages[0]} and {languages[1]}. "
        f"Its markers: {marker_list}. Expected \\lx, with \\ge or \\de for English, \\gn or \\dn for the "
        "national language, or \\g_ and a language code."
    )


def _parse_fields(lines: Iterable[str]) -> list[_Field]:
    """Return the fields in `lines`. A field continues until the next marker."""
    fields: list[tuple[str, list[str]]] = []
    for line in lines:
        if start := _FIELD_START.match(line):
            fields.append((start[1], start[2].split()))
        elif fields:
            fields[-1][1].extend(line.split())
    return [(marker, _remove_markup(" ".join(words))) for marker, words in fields]


def _remove_markup(text: str) -> str:
    return _XML_ENTITY.sub(lambda entity: html.unescape(entity[0]), _CHARACTER_STYLE.sub(r"\1", text))


def _split_marker(marker: str) -> tuple[str, str]:
    """Return the name of `marker` and its writing system, which is empty if the marker has none."""
    name, _, suffix = marker.partition("_")
    return (name, suffix) if name and _WRITING_SYSTEM.fullmatch(suffix) else (marker, "")


def _classify_markers(markers: Iterable[str]) -> dict[str, tuple[str, FieldKind]]:
    """Return the language label and field kind of each of `markers` that can hold a translation."""
    classes = {}
    for marker in markers:
        name, writing_system = _split_marker(marker)
        if name in _UNLABELED_MARKERS:
            classes[marker] = writing_system or "e", _UNLABELED_MARKERS[name]
        elif mdf_marker := _MDF_MARKER.fullmatch(name):
            classes[marker] = writing_system or mdf_marker[2], _KINDS_BY_INITIAL[mdf_marker[1]]
        elif (custom_marker := _CUSTOM_GLOSS_MARKER.fullmatch(name)) and not writing_system:
            classes[marker] = custom_marker[1], FieldKind.GLOSS
    # `\df` is a definition only beside `\gf`; `\dt` is always the date.
    for label in {label for label, _ in classes.values()} - {"t", "e"}:
        classes.setdefault(f"d{label}", (label, FieldKind.DEFINITION))
    return classes


def _split_records(fields: list[_Field], record_marker: str) -> Iterator[list[_Field]]:
    """Yield the fields of each entry and subentry."""
    record: list[_Field] = []
    for marker, text in fields:
        name = _split_marker(marker)[0]
        if name in {record_marker, "se"}:
            # The same headword may follow in other writing systems.
            is_same_headword = (
                bool(record)
                and name != marker
                and len(record) < _MAX_WRITING_SYSTEMS
                and all(
                    previous != marker and _split_marker(previous)[0] in {name, "hm"}
                    for previous, _ in record
                )
            )
            if record and not is_same_headword:
                yield record
                record = []
        elif not record:
            continue
        record.append((marker, text))
    if record:
        yield record


def _parse_entries(fields: list[_Field], markers: Iterable[str]) -> list[LexicalEntry]:
    names = {_split_marker(marker)[0] for marker in markers}
    record_marker = next((marker for marker in _RECORD_MARKERS if marker in names), "lx")
    marker_classes = _classify_markers(markers)
    entries = []
    for record in _split_records(fields, record_marker):
        entry = _parse_entry(record, marker_classes)
        # A subentry without senses is a cross-reference to a separate entry.
        if any(entry.senses) or not record[0][0].startswith("se"):
            entries.append(entry)
    return entries


def _parse_entry(record: list[_Field], marker_classes: dict[str, tuple[str, FieldKind]]) -> LexicalEntry:
    entry = LexicalEntry(senses=[[]])
    headword_marker = _split_marker(record[0][0])[0]
    has_part_of_speech = follows_segmentation = False
    for marker, text in record:
        name, writing_system = _split_marker(marker)
        if name in {headword_marker, "lc"}:
            if text and not NON_ORTHOGRAPHIC_LABEL.search(writing_system):
                (entry.citation_forms if name == "lc" else entry.lexemes)[writing_system] = text
        elif name in _SENSE_NUMBER_MARKERS or (name == "ps" and has_part_of_speech):
            entry.senses.append([])
        elif marker in marker_classes and text:
            label, kind = marker_classes[marker]
            # A gloss that directly follows `\mr` translates the morphemes one by one, not the headword.
            if not (follows_segmentation and kind == FieldKind.GLOSS):
                entry.senses[-1].append(SenseField(label, kind, text))
                follows_segmentation = False
            continue
        has_part_of_speech |= name == "ps"
        follows_segmentation = name == "mr" and re.search(r"\w[-=+ ]+\w", text) is not None
    # FieldWorks repeats `\lx` as `\lx_Xxx`, and labels the citation form only.
    for writing_system, citation_form in list(entry.citation_forms.items()):
        for label, lexeme in entry.lexemes.items():
            if lexeme == entry.lexemes.get(writing_system, lexeme):
                entry.citation_forms.setdefault(label, citation_form)
    return entry
