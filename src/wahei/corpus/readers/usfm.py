"""Scripture in USFM or USX, paired by book, chapter and verse."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from wahei.io.archives import Member
from wahei.io.text_files import FilePath, get_uncompressed_name, read_all_lines, read_lines
from wahei.io.xml import read_elements
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

# Settings and licenses that accompany the books in Paratext, eBible and Door43 projects.
PROJECT_SUFFIXES = {".xml", ".ldml", ".lds", ".ssf", ".vrs", ".sty", ".asc", ".htm", ".json", ".yaml", ".md"}

_ID_LINE = re.compile(r"\s*\\id\s+([A-Za-z1-6][A-Za-z0-9]{2})\b")
_MAX_ID_LINE_NUMBER = 5
_NON_TEXT_ELEMENTS = {"book", "note", "figure", "sidebar", "periph"}
# Cross-references, note callers and alternative verse numbers.
_NON_TEXT_STYLES = {"rq", "xt", "fm", "fv", "va", "vp", "ca", "cp", "ndx", "pro"}
# Paragraphs that usfmtc counts as verse text, but that are titles or comments.
_HEADING_STYLES = {"d", "qd", "qa", "lit", "rem", "sts"}
_HEADING_CATEGORIES = {"header", "introduction", "sectionpara", "title"}


@dataclass
class Verse:
    """A verse, or the range from `first` to `last`."""

    chapter: int
    first: int
    last: int
    fragments: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The verse's text with whitespace collapsed."""
        return " ".join("".join(self.fragments).split())


def is_scripture(path: FilePath, encoding: str) -> bool:
    """Return whether `path`, decoded with `encoding`, is USFM or USX.

    A file with an ambiguous suffix must start with the USFM `id` marker.
    """
    suffix = get_uncompressed_name(path).suffix
    if suffix in {".usfm", ".usx"}:
        return True
    # Reading a pipe twice loses data, and reading a member of a compressed tar twice is slow.
    can_reread = not isinstance(path, Member) and Path(path).is_file()
    if suffix in {".sfm", ".ptx"} or (suffix == ".txt" and can_reread):
        lines = islice(read_lines(path, encoding), _MAX_ID_LINE_NUMBER)
        return bool(_ID_LINE.match(next(filter(str.strip, lines), "")))
    return False


def read_verses(path: FilePath, encoding: str) -> list[Verse]:
    """Return the verses of `path`, decoded with `encoding`, without headings, notes and word attributes."""
    return [verse for book in _read_books(path, encoding) for verse in book.parse_verses()]


def pair_verses(
    source_paths: list[FilePath], target_paths: list[FilePath], encoding: str
) -> Iterator[tuple[str, str]]:
    """Yield the text of each verse in `source_paths` and `target_paths`, in source order.

    Overlapping ranges form one pair. A verse that one side lacks has an empty translation. Files are decoded
    with `encoding`.
    """
    sides = [
        [book for path in paths for book in _read_books(path, encoding)]
        for paths in (source_paths, target_paths)
    ]
    source_codes, target_codes = (dict.fromkeys(book.code for book in books) for books in sides)
    if not source_codes.keys() & target_codes.keys():
        raise WaheiError(
            f"cannot pair {source_paths[0]} with {target_paths[0]}: they have no book in common. "
            f"The source has {', '.join(source_codes) or 'none'}, "
            f"and the target has {', '.join(target_codes) or 'none'}."
        )
    if unpaired := source_codes.keys() ^ target_codes.keys():
        log.warning(f"Skipping {len(unpaired)} books that only one side has, such as {min(unpaired)}.")
    for code in (code for code in source_codes if code in target_codes):
        chapters: dict[int, list[tuple[int, Verse]]] = {}
        for side, books in enumerate(sides):
            for verse in (verse for book in books if book.code == code for verse in book.parse_verses()):
                chapters.setdefault(verse.chapter, []).append((side, verse))
        for verses in chapters.values():
            yield from _merge_ranges(verses)


def _merge_ranges(verses: Iterable[tuple[int, Verse]]) -> Iterator[tuple[str, str]]:
    groups: list[tuple[dict[str, None], dict[str, None]]] = []
    group_end = -1
    for side, verse in sorted(verses, key=lambda item: item[1].first):
        if verse.first > group_end:
            groups.append(({}, {}))
        group_end = max(group_end, verse.last)
        groups[-1][side][verse.text] = None  # a second copy of a book adds nothing
    return ((" ".join(filter(None, source)), " ".join(filter(None, target))) for source, target in groups)


@dataclass(frozen=True)
class _Book:
    """One book of scripture. USFM is parsed lazily, because it is slow and many books are unpaired."""

    path: FilePath
    code: str
    content: str | Element

    def parse_verses(self) -> list[Verse]:
        from usfmtc import USX

        try:
            if isinstance(self.content, str):
                return _VerseCollector(USX.fromUsfm(io.StringIO(self.content)).getroot()).verses
            return _VerseCollector(self.content).verses
        except Exception as error:  # usfmtc has no exception type for malformed input
            raise WaheiError(f"cannot read {self.path} as USFM: {error}") from error


def _read_books(path: FilePath, encoding: str) -> Iterator[_Book]:
    if get_uncompressed_name(path).suffix == ".usx":
        for root in read_elements(path, "usx"):
            yield _Book(path, next((book.get("code", "") for book in root.iter("book")), ""), root)
        return
    text = "\n".join(read_all_lines(path, encoding)).replace(
        "\xa0", " "
    )  # a no-break space does not end a marker
    for content in re.split(r"(?=\\id\s)", text):
        if id_line := _ID_LINE.match(content):
            yield _Book(path, id_line[1].upper(), f"{content}\n")
        elif "\\v" in content:
            raise WaheiError(f"{path} has verses without a book. Start it with a line such as \\id MAT.")


class _VerseCollector:
    """Traverses the USX tree of one book, in which chapters and verses are milestones."""

    def __init__(self, root: Element) -> None:
        from usfmtc.usfmparser import Grammar

        self.verses: list[Verse] = []
        self._categories = Grammar.marker_categories
        self._chapter = 1
        self._verse: Verse | None = None
        self._is_in_heading = False
        self._visit_element(root)

    def _visit_element(self, element: Element) -> None:
        style = element.get("style", "")
        numbers = [int(number) for number in re.findall(r"\d{1,9}", element.get("number", ""))]
        if element.tag == "chapter" and numbers:
            self._chapter, self._verse = numbers[0], None
        elif element.tag == "verse" and numbers:
            self._verse = Verse(self._chapter, min(numbers), max(numbers))
            self.verses.append(self._verse)
            self._is_in_heading = False  # a verse often follows a heading without a paragraph marker
        elif element.tag in {"para", "row"}:
            self._is_in_heading = (
                style in _HEADING_STYLES or self._categories.get(style) in _HEADING_CATEGORIES
            )
        if element.tag in {"para", "cell", "optbreak"}:
            self._append_text(" ")
        if element.tag not in _NON_TEXT_ELEMENTS and style not in _NON_TEXT_STYLES:
            self._append_text(element.text)
            for child in element:
                self._visit_element(child)
                self._append_text(child.tail)

    def _append_text(self, text: str | None) -> None:
        if text and self._verse and not self._is_in_heading:
            self._verse.fragments.append(text)
