"""Aligned sentences, and writing them as a table or as TMX."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import regex

from wahei.io.atomic import write_lines
from wahei.io.table_writer import write_table_file
from wahei.text.language_codes import format_language_tag

SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx", ".tmx")
_INVALID_XML_CHARACTER = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class AlignedSentences(NamedTuple):
    """Sentences that translate each other. Their numbers are 1-based within their documents."""

    source_document: str
    source_sentences: tuple[int, ...]
    target_document: str
    target_sentences: tuple[int, ...]
    score: float  # the probability that the link is correct
    source: str
    target: str


def write_aligned_sentences(
    path: Path, links: Iterable[AlignedSentences], languages: tuple[str, str]
) -> None:
    """Write `links` to `path` in the format given by its suffix. `languages` label the sides in TMX."""
    if path.suffix.lower() == ".tmx":
        write_lines(path, _format_tmx(links, languages))
    else:
        write_table_file(path, AlignedSentences._fields, map(_get_cells, links))


def _get_cells(link: AlignedSentences) -> list[str | float]:
    return [",".join(map(str, cell)) if isinstance(cell, tuple) else cell for cell in link]


def _format_tmx(links: Iterable[AlignedSentences], languages: tuple[str, str]) -> Iterator[str]:
    """Yield `links` as the lines of a TMX 1.4 file, with the non-text fields as `x-` properties."""
    tags = [quoteattr(format_language_tag(language)) for language in languages]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">'
    yield (
        f'<header creationtool="Wahei" creationtoolversion="{version("wahei")}" segtype="sentence" '
        f'o-tmf="Wahei" adminlang="en" srclang={tags[0]} datatype="plaintext"/>\n<body>'
    )
    for link in links:
        cells = _get_cells(link._replace(score=round(link.score, 4)))
        *properties, source, target = (escape(_INVALID_XML_CHARACTER.sub("", str(cell))) for cell in cells)
        yield "<tu>"
        for name, value in zip(AlignedSentences._fields, properties, strict=False):
            yield f'  <prop type="x-{name.replace("_", "-")}">{value}</prop>'
        for tag, text in zip(tags, (source, target), strict=True):
            yield f"  <tuv xml:lang={tag}><seg>{text}</seg></tuv>"
        yield "</tu>"
    yield "</body>\n</tmx>"
