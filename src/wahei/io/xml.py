"""Streaming XML parsing that expands no declared entity and opens no external file."""

import codecs
import html
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, BinaryIO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from wahei.io.limits import MAX_XML_DEPTH, MAX_XML_ELEMENT_BYTES
from wahei.io.text_files import FilePath, open_bytes, select_encoding
from wahei.utils.errors import WaheiError

_BLOCK_BYTES = 1 << 16
# XML forbids these characters, raw or as references, but translation tools and crawlers write them.
_CONTROLS = bytes({*range(32)} - {*b"\t\n\r"})
_CONTROLS_TO_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_CHARACTER_REFERENCE = re.compile(rb"&#(?:x([0-9a-fA-F]{1,8})|(\d{1,8}));")
_INCOMPLETE_SUFFIX = re.compile(rb"(?:&(?:#\w{0,9})?|\xef\xbf?)?\Z")
_MAX_REFERENCE_BYTES = 12
_UTF16_WITHOUT_MARK = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


def read_elements(path: FilePath, tag: str) -> Iterator[Element]:
    """Yield the outermost `tag` elements of `path`. A byte-order mark overrides the declared encoding."""
    collector = _ElementCollector(path, tag)
    for _ in collector.parse():
        yield from collector.finished
        collector.finished.clear()


def check_prolog(path: FilePath) -> None:
    """Raise WaheiError if `path` declares entities. Call this before another library parses it."""
    collector = _ElementCollector(path, "")
    any(collector.has_started for _ in collector.parse())


def _decode_blocks(stream: BinaryIO) -> tuple[Iterator[bytes], str | None]:
    """Return the blocks of `stream`, and "utf-8" if their encoding is known without the XML declaration."""
    head = stream.read(_BLOCK_BYTES)
    blocks = chain([head], iter(partial(stream.read, _BLOCK_BYTES), b""))
    encoding = select_encoding(head, _UTF16_WITHOUT_MARK.get(head[:2], "ascii"))
    if encoding == "ascii":
        return blocks, None
    return map(str.encode, codecs.iterdecode(blocks, encoding)), "utf-8"


def _replace_illegal_characters(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield `blocks` with a space for each character that XML forbids, even across a block boundary."""
    remainder = b""
    for block in blocks:
        block = remainder + block
        suffix = _INCOMPLETE_SUFFIX.search(block, max(len(block) - _MAX_REFERENCE_BYTES, 0))
        remainder = suffix[0] if suffix else b""
        block = block.removesuffix(remainder).translate(_CONTROLS_TO_SPACES)
        block = block.replace(b"\xef\xbf\xbe", b" ").replace(b"\xef\xbf\xbf", b" ")  # U+FFFE, U+FFFF
        yield _CHARACTER_REFERENCE.sub(_replace_illegal_reference, block)
    yield remainder


def _replace_illegal_reference(match: re.Match[bytes]) -> bytes:
    code = int(match[1], 16) if match[1] else int(match[2])
    is_legal = (
        code in {9, 10, 13} or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code < 0x110000
    )
    return match[0] if is_legal else b" "


class _ElementCollector:
    def __init__(self, path: FilePath, tag: str) -> None:
        self.path, self.tag = path, tag
        self.has_started = False
        self.finished: list[Element] = []
        self._builder = TreeBuilder()
        self._depth = 0  # inside an element named `tag`
        self._unfinished_bytes = 0

    def parse(self) -> Iterator[None]:
        """Parse the file, yielding after each block."""
        with open_bytes(self.path) as stream:
            try:
                blocks, encoding = _decode_blocks(stream)
                parser = self._create_parser(encoding)
                for block in _replace_illegal_characters(blocks):
                    self._unfinished_bytes += len(block)
                    if self._unfinished_bytes > MAX_XML_ELEMENT_BYTES:
                        raise WaheiError(
                            f"{self.path} has over {MAX_XML_ELEMENT_BYTES:,} consecutive bytes "
                            f"without a complete {self.tag or 'first'} element"
                        )
                    parser.Parse(block)
                    yield
                parser.Parse(b"", True)
                yield
            except (expat.ExpatError, LookupError, ValueError) as error:
                raise WaheiError(f"{self.path} is not well-formed XML: {error}") from error

    def _create_parser(self, encoding: str | None) -> expat.XMLParserType:
        parser = expat.ParserCreate(encoding)
        parser.buffer_text = True
        parser.UseForeignDTD(True)  # reports HTML entities as skipped, even without a DOCTYPE
        parser.StartElementHandler, parser.EndElementHandler = self._handle_start, self._handle_end
        parser.CharacterDataHandler = self._handle_text
        parser.SkippedEntityHandler = lambda name, _: self._handle_text(html.unescape(f"&{name};"))
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._reject_declaration
        return parser

    def _handle_start(self, tag: str, attributes: dict[str, str]) -> None:
        self.has_started = True
        if self._depth or tag == self.tag:
            self._depth += 1
            if self._depth > MAX_XML_DEPTH:
                raise WaheiError(f"{self.path} nests elements more than {MAX_XML_DEPTH} deep")
            self._builder.start(tag, attributes)

    def _handle_end(self, tag: str) -> None:
        if self._depth:
            self._depth -= 1
            self._builder.end(tag)
            if not self._depth:
                self.finished.append(self._builder.close())
                self._builder, self._unfinished_bytes = TreeBuilder(), 0

    def _handle_text(self, text: str) -> None:
        if self._depth:
            self._builder.data(text)

    def _reject_declaration(self, *_: Any) -> NoReturn:
        raise WaheiError(
            f"{self.path} declares XML entities or attributes, which can expand without limit. "
            "Remove its DOCTYPE."
        )
