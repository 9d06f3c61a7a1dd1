"""Writing TBX (ISO 30042:2008), the edition that translation tools import."""

from collections.abc import Iterable, Mapping
from itertools import chain
from xml.etree.ElementTree import Element, SubElement
from xml.sax.saxutils import quoteattr

from wahei.dictionary.formats.lift_writer import Entry, EntryDetails, get_word_tag, serialize_element
from wahei.io.atomic import write_lines
from wahei.io.text_files import FilePath
from wahei.text.language_codes import format_language_tag

TBX_PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">'

_HEADER = (
    "<martifHeader><fileDesc><sourceDesc><p>Exported by Wahei</p></sourceDesc></fileDesc>"
    '<encodingDesc><p type="XCSURI">TBXXCSV02.xcs</p></encodingDesc></martifHeader>'
)


def write_tbx(
    entries: Iterable[Entry],
    path: FilePath,
    source_lang: str,
    target_lang: str,
    details: Mapping[str, EntryDetails] = {},
) -> None:
    """Write `entries` to `path`, with terms tagged `source_lang` and `target_lang`.

    Each pair is a separate `termEntry`, since two translations of a word need not be one concept.
    `details` maps a headword to its part of speech, note and examples.
    """
    pairs = ((word, *translation) for word, translations in entries for translation in translations)
    body = (
        _format_entry(number, *pair, (source_lang, target_lang), details.get(pair[0], EntryDetails()))
        for number, pair in enumerate(pairs, 1)
    )
    root = f'<martif type="TBX" xml:lang={quoteattr(format_language_tag(source_lang))}>'
    write_lines(path, chain([TBX_PROLOG, root, _HEADER, "<text><body>"], body, ["</body></text></martif>"]))


def _format_entry(
    number: int,
    word: str,
    translation: str,
    confidence: float,
    languages: tuple[str, str],
    details: EntryDetails,
) -> str:
    entry = Element("termEntry", id=f"c{number}")
    if confidence < 1:
        SubElement(entry, "note").text = f"confidence: {confidence:.4g}"
    if details.note:
        SubElement(entry, "note").text = details.note
    for side, (term, language) in enumerate(zip((word, translation), languages, strict=True)):
        language_set = SubElement(entry, "langSet", {"xml:lang": get_word_tag(term, language)})
        SubElement(group := SubElement(language_set, "tig"), "term").text = term
        if details.part_of_speech and side == 0:
            SubElement(group, "termNote", type="partOfSpeech").text = details.part_of_speech.lower()
        for sentences in details.examples.get(translation, ()):
            SubElement(group, "descrip", type="context").text = sentences[side]
    return serialize_element(entry)
