"""The documents of a directory or archive, and the paragraphs of Word files and web pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from wahei.corpus.readers.inline_markup import INLINE_ELEMENTS
from wahei.io.archives import open_files
from wahei.io.office import open_office_parts
from wahei.io.text_files import FilePath, get_uncompressed_name, read_all_lines
from wahei.io.xml import read_elements
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_UNSUPPORTED_SUFFIXES = {
    ".pdf", ".doc", ".rtf", ".odt", ".xls", ".ods", ".ppt", ".pptx", ".epub", ".zip", ".tar", ".tgz", ".7z",
    ".rar", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".tif", ".webp", ".mp3", ".wav", ".mp4", ".db", ".ini",
    ".css", ".js",
}  # fmt: skip
_METADATA_FILE_STEMS = {"readme", "license", "licence", "copying"}
_DOCX_CHARACTERS = {"w:tab": " ", "w:br": " ", "w:cr": " ", "w:p": " ", "w:noBreakHyphen": "-"}
_HIDDEN_ELEMENTS = {"script", "style", "rt", "rp"}


@contextmanager
def open_documents(path: FilePath) -> Iterator[list[FilePath]]:
    """Yield the file at `path`, or the supported files of the directory or archive at `path`."""
    with open_files(path) as files:
        if len(files) > 1:
            files = [file for file in files if get_uncompressed_name(file).stem not in _METADATA_FILE_STEMS]
        unsupported = [file for file in files if get_uncompressed_name(file).suffix in _UNSUPPORTED_SUFFIXES]
        if not files:
            raise WaheiError(f"{path} holds no documents")
        if len(unsupported) == len(files):
            raise WaheiError(f"cannot read {unsupported[0]}: save it as plain text, .docx or .xlsx")
        if unsupported:
            log.warning(f"Skipping {len(unsupported)} files that are not text, such as {unsupported[0]}.")
        yield [file for file in files if get_uncompressed_name(file).suffix not in _UNSUPPORTED_SUFFIXES]


def read_docx(path: FilePath) -> Iterator[str]:
    """Yield the paragraphs of the Word document at `path`, including empty ones."""
    with open_office_parts(path, "a Word document") as (_, parts):
        bodies = [part for part in parts if part.path == Path(path, "word/document.xml")]
        if not bodies:
            raise WaheiError(f"{path} is not a Word document")
        for paragraph in read_elements(bodies[0], "w:p"):
            yield "".join(
                (part.text or "") if part.tag == "w:t" else _DOCX_CHARACTERS.get(part.tag, "")
                for part in paragraph.iter()
            ).strip()


def read_html(path: FilePath, encoding: str) -> Iterator[str]:
    """Return the non-empty blocks of visible text in the web page at `path`, decoded with `encoding`."""
    parser = _ParagraphParser()
    try:
        # A final tag flushes the text. `close` would take quadratic time on unclosed tags.
        parser.feed(" ".join([*read_all_lines(path, encoding), "<br>"]))
    except AssertionError as error:  # HTMLParser's error for a malformed declaration
        raise WaheiError(f"cannot read {path} as HTML: {error}") from error
    return filter(None, (" ".join(block.split()) for block in "".join(parser.fragments).split("\0")))


class _ParagraphParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fragments: list[str] = []
        self._is_visible = True

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.handle_endtag(tag)
        self._is_visible = tag not in _HIDDEN_ELEMENTS

    def handle_endtag(self, tag: str) -> None:
        self._is_visible = True
        if tag not in INLINE_ELEMENTS and tag not in {"rt", "rp"}:
            self.fragments.append("\0")

    def handle_data(self, data: str) -> None:
        if self._is_visible:
            self.fragments.append(data)
