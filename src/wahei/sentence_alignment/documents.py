"""One language's documents as numbered sentences, and pairing documents by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import regex

from wahei.corpus.corpus import Corpus
from wahei.corpus.index import CorpusIndex, expand_spans
from wahei.corpus.readers.dispatch import Document
from wahei.io.text_files import get_uncompressed_name
from wahei.sentence_alignment.link_model import DocumentSide, classify_endings
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.text.language_codes import is_same_language
from wahei.text.sentence_splitter import split_sentences
from wahei.text.settings import TextSettings
from wahei.utils.arrays import Ints
from wahei.utils.logging import track_progress

_NAME_PART = regex.compile(r"[\p{L}\p{M}]+|\d+")
_MAX_SUFFIX_LENGTH = 5


@dataclass(frozen=True)
class DocumentCollection:
    """The sentences of all documents, in order. Each is one line of `language.corpus`."""

    names: list[str]
    starts: Ints  # document n has the sentences from `starts[n]` up to `starts[n + 1]`
    sentences: list[str]
    numbers: Ints  # 1-based within the document
    line_indices: Ints  # of the input line that each sentence comes from, counting the lines of all documents
    language: CorpusIndex

    @classmethod
    def from_documents(
        cls, documents: Iterable[Document], settings: TextSettings, sentence_per_line: bool = False
    ) -> DocumentCollection:
        """Return the sentences of `documents`, split and tokenized according to `settings`.

        With `sentence_per_line`, no line is split, and a sentence's number is its line number.
        """
        names, starts, sentences, numbers, line_indices = [], [0], [], [], []
        line_count = 0
        for name, lines in track_progress(documents, "splitting sentences", unit="document"):
            for line_index, line in enumerate(lines):
                for sentence in [line] if sentence_per_line else split_sentences(line, settings):
                    if sentence := " ".join(sentence.split()):
                        sentences.append(sentence)
                        numbers.append(line_index + 1 if sentence_per_line else len(sentences) - starts[-1])
                        line_indices.append(line_count + line_index)
            line_count += len(lines)
            names.append(name)
            starts.append(len(sentences))
        language = CorpusIndex(Corpus.from_lines(sentences, settings))
        return cls(
            names, np.array(starts), sentences, np.array(numbers, int), np.array(line_indices, int), language
        )

    @cached_property
    def ranges(self) -> Ints:
        """The (start, stop) sentence indices of each document."""
        return np.column_stack([self.starts[:-1], self.starts[1:]])

    @cached_property
    def has_words(self) -> np.ndarray:
        """A mask of the documents that contain at least one word."""
        return np.diff(self.language.corpus.line_starts[self.starts]) > 0

    def find_documents(self, sentence_indices: Ints | int) -> Any:
        """Return the document index of each of `sentence_indices`."""
        return np.searchsorted(self.starts, sentence_indices, "right") - 1

    def join_sentences(self, start: int, stop: int) -> str:
        """Return the sentences `start:stop` as one text, without a space after a full-width terminator."""
        parts = (sentence + " " * (sentence[-1] not in "。！？") for sentence in self.sentences[start:stop])
        return "".join(parts).rstrip()

    def select_documents(self, document_ids: Ints) -> DocumentSide:
        """Return the sentences of the documents `document_ids`, in that order."""
        documents, lines = expand_spans(self.ranges[document_ids])
        sentences = [self.sentences[line] for line in lines.tolist()]
        is_lowercase = np.array([sentence[0].islower() for sentence in sentences], bool)
        index = SentenceIndex.from_lines(self.language, lines)
        return DocumentSide(index, documents, classify_endings(sentences), is_lowercase)


def pair_documents_by_name(names: Sequence[Sequence[str]], languages: Sequence[str]) -> Ints:
    """Return the (source, target) indices of the `names` that are equal without suffixes and language codes.

    `languages` are the codes of the two sides. If each side has one document, the two are paired regardless
    of name. Ambiguous names are not paired.
    """
    if len(names[0]) == len(names[1]) == 1:
        return np.zeros((1, 2), int)
    groups: dict[tuple[str, ...], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side in (0, 1):
        for index, name in enumerate(names[side]):
            groups[_get_name_key(name, languages)][side].append(index)
    pairs = [sources + targets for sources, targets in groups.values() if len(sources) == len(targets) == 1]
    return np.array(pairs, int).reshape(-1, 2)


def _get_name_key(name: str, languages: Sequence[str]) -> tuple[str, ...]:
    """Return the case-folded words and numbers of `name`, without its suffix and the `languages` codes."""
    directory, file_name = name.rpartition("/")[0], get_uncompressed_name(name)
    has_suffix = file_name.suffix[1:].isalpha() and len(file_name.suffix) <= _MAX_SUFFIX_LENGTH
    parts = _NAME_PART.findall(f"{directory}/{file_name.stem if has_suffix else file_name.name}".casefold())
    return tuple(
        part
        for part in parts
        if part.isdecimal() or not any(is_same_language(part, code) for code in languages)
    )
