"""Lines encoded as packed 32-bit word IDs, which are compact and hashable."""

import re
from array import array

import msgspec
import regex

from wahei.corpus.edge_apostrophes import CLOSING_QUOTE, FINAL_MARKERS, INITIAL_MARKERS
from wahei.text.apostrophes import AMBIGUOUS_APOSTROPHES, has_ambiguous_apostrophes
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import SENTENCE_END, Tokenizer

# Negative IDs are boundaries, or below `LINE_END` the markers of `edge_apostrophes`.
LINE_END = -2
_SENTENCE_END = -1
_PACKED_LINE_END = array("i", [LINE_END]).tobytes()
_PACKED_SENTENCE_END = array("i", [_SENTENCE_END]).tobytes()
ID_SIZE = len(_PACKED_LINE_END)

_MAX_CACHED_CHUNKS = 2_000_000
_MAX_CACHED_CHUNK_LENGTH = 24
_EDGE_APOSTROPHE = re.compile(rf"[{AMBIGUOUS_APOSTROPHES}](?!(?<=[^\W_].)[^\W_])")
_CLOSING_QUOTE = regex.compile(rf"[\p{{P}}\u09f7][{AMBIGUOUS_APOSTROPHES}](?!\w)")


class LineEncoder(dict[str, bytes]):
    """Encodes lines, with a cache of whitespace-separated chunks so that few of them are tokenized."""

    def __init__(self, settings: TextSettings) -> None:
        self.tokenizer = Tokenizer(settings)
        self.word_ids: dict[str, int] = {}
        self._edge_tokenizer = None
        if has_ambiguous_apostrophes(settings):
            edges = dict.fromkeys(("initial_apostrophes", "final_apostrophes"), AMBIGUOUS_APOSTROPHES)
            self._edge_tokenizer = Tokenizer(msgspec.structs.replace(settings, **edges))

    def pack(self, line: str) -> bytes:
        """Return the IDs of `line`, followed by `LINE_END`."""
        return b"".join(map(self.__getitem__, line.split())) + _PACKED_LINE_END

    def __missing__(self, chunk: str) -> bytes:
        if self._edge_tokenizer and not chunk.isalpha() and _EDGE_APOSTROPHE.search(chunk):
            ids = self._encode_with_markers(chunk, self._edge_tokenizer)
        else:
            word_ids = self.word_ids
            ids = [
                _SENTENCE_END if token == SENTENCE_END else word_ids.setdefault(token, len(word_ids))
                for token in self.tokenizer.tokenize(chunk)
            ]
        packed = array("i", ids).tobytes()
        if len(self) < _MAX_CACHED_CHUNKS and len(chunk) <= _MAX_CACHED_CHUNK_LENGTH:
            self[chunk] = packed
        return packed

    def _encode_with_markers(self, chunk: str, edge_tokenizer: Tokenizer) -> list[int]:
        """Return the IDs of `chunk`, with a marker for each apostrophe that may be a quotation mark."""
        ids = []
        for token, extended in zip(
            self.tokenizer.tokenize(chunk), edge_tokenizer.tokenize(chunk), strict=True
        ):
            if token == SENTENCE_END:
                ids.append(_SENTENCE_END)
                continue
            if extended[0] != token[0] and extended[0] in INITIAL_MARKERS:
                ids.append(INITIAL_MARKERS[extended[0]])
            ids.append(self.word_ids.setdefault(token, len(self.word_ids)))
            if extended[-1] != token[-1] and extended[-1] in FINAL_MARKERS:
                ids.append(FINAL_MARKERS[extended[-1]])
        return [*ids, CLOSING_QUOTE] if _CLOSING_QUOTE.search(chunk) else ids


def strip_boundary_markers(line: bytes) -> bytes:
    """Return the packed `line` without its boundary and apostrophe markers, leaving only word IDs."""
    words = line[:-ID_SIZE].replace(_PACKED_SENTENCE_END, b"")
    if b"\xff\xff\xff" not in words:  # every marker contains these bytes
        return words
    return array("i", [word_id for word_id in array("i", line) if word_id >= 0]).tobytes()
