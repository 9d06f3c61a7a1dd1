"""Conversion of line pairs or documents to two texts that start with their sentence pairs."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from wahei.corpus.index import expand_spans
from wahei.corpus.readers.dispatch import Document, SentencePair
from wahei.dictionary.pairs import Dictionary
from wahei.sentence_alignment.document_aligner import align_documents
from wahei.sentence_alignment.documents import DocumentCollection, pair_documents_by_name
from wahei.sentence_alignment.tokenized_text import MAX_LINE_LENGTH, TokenizedText
from wahei.sentence_alignment.validation import is_untranslated
from wahei.text.sentence_splitter import split_sentences
from wahei.text.settings import TextSettings
from wahei.utils.arrays import Ints
from wahei.utils.logging import log

Languages = tuple[TextSettings, TextSettings]

_MIN_DOCUMENT_FRACTION = 0.05
_MIN_DOCUMENT_SENTENCES = 4
_MAX_SINGLE_DOCUMENT_LINES = 50_000  # a longer file is a corpus, whose order is not tested


class SplitText(NamedTuple):
    """Sentence pairs, and each language's lines that have no known translation."""

    pairs: list[SentencePair]
    unpaired: tuple[Iterable[str], Iterable[str]] = (), ()

    def tokenize(self, languages: Languages) -> tuple[TokenizedText, TokenizedText, int]:
        """Return the two texts tokenized by `languages`, and the number of leading lines that are paired."""
        source, target = (
            TokenizedText.from_lines(
                (pair[side] for pair in self.pairs), self.unpaired[side], languages[side]
            )
            for side in (0, 1)
        )
        return source, target, len(self.pairs)


def prepare_line_pairs(
    pairs: Sequence[SentencePair], languages: Languages, dictionary: Dictionary
) -> SplitText:
    """Return `pairs` without untranslated copies, and with pairs of whole documents aligned by sentence.

    `languages` and `dictionary` are as in `prepare_documents`.
    """
    pairs = _drop_untranslated_pairs(pairs)
    is_document = [is_document_pair(pair, languages) for pair in pairs]
    documents = list(compress(pairs, is_document))
    if not are_documents_common(documents, sum(len(pair[0]) for pair in pairs)):
        return SplitText(pairs)
    aligned = align_document_pairs(documents, languages, dictionary)
    short_pairs = (pair for pair, is_long in zip(pairs, is_document, strict=True) if not is_long)
    return aligned._replace(pairs=[*short_pairs, *aligned.pairs])


def is_document_pair(pair: SentencePair, languages: Languages) -> bool:
    """Return whether `pair` has a side over `MAX_LINE_LENGTH` and `_MIN_DOCUMENT_SENTENCES` on each side.

    `languages` select the sentence splitters.
    """
    return (len(pair[0]) > MAX_LINE_LENGTH or len(pair[1]) > MAX_LINE_LENGTH) and all(
        len(split_sentences(text, settings)) >= _MIN_DOCUMENT_SENTENCES
        for text, settings in zip(pair, languages, strict=True)
    )


def are_documents_common(documents: Sequence[SentencePair], character_count: int) -> bool:
    """Return whether the source sides of `documents` exceed `_MIN_DOCUMENT_FRACTION` of `character_count`."""
    return sum(len(pair[0]) for pair in documents) > _MIN_DOCUMENT_FRACTION * character_count


def align_document_pairs(
    pairs: Sequence[SentencePair], languages: Languages, dictionary: Dictionary
) -> SplitText:
    """Return the sentence pairs inside `pairs`, each of which is a document and its translation.

    `languages` and `dictionary` are as in `prepare_documents`.
    """
    source, target = ([Document("", [pair[side]]) for pair in pairs] for side in (0, 1))
    return _align_collections(
        (source, target), np.arange(len(pairs)).repeat(2).reshape(-1, 2), languages, dictionary
    )


def prepare_documents(
    source: list[Document],
    target: list[Document],
    languages: Languages,
    dictionary: Dictionary,
    *,
    mine_remainder: bool = False,
    min_probability: float = 0.5,
) -> SplitText:
    """Return the sentence pairs of the monotonically aligned documents, and the unpaired text.

    `source` and `target` are the documents of each side, `languages` their text settings, and `dictionary`
    known word pairs. With `mine_remainder`, pairs mined regardless of order are included. Links below
    `min_probability` count as unpaired.
    """
    sides = source, target
    if not mine_remainder and any(
        len(side) == 1 and len(side[0].lines) > _MAX_SINGLE_DOCUMENT_LINES for side in sides
    ):
        return SplitText([], (_iterate_lines(source), _iterate_lines(target)))
    names = [[document.name for document in side] for side in sides]
    named_pairs = pair_documents_by_name(names, [settings.language for settings in languages])
    return _align_collections(sides, named_pairs, languages, dictionary, mine_remainder, min_probability)


def _align_collections(
    sides: tuple[list[Document], list[Document]],
    named_pairs: Ints,
    languages: Languages,
    dictionary: Dictionary,
    mine_remainder: bool = False,
    min_probability: float = 0.5,
) -> SplitText:
    source, target = map(DocumentCollection.from_documents, sides, languages, strict=True)
    links, document_pairs = align_documents(
        source, target, named_pairs, dictionary, mine_remainder=mine_remainder
    )
    ranges = links.ranges[links.probabilities >= min_probability]
    if len(document_pairs):
        log.info(f"Aligned {len(ranges):,} sentence pairs in {len(document_pairs):,} pairs of documents.")
    pairs = [(source.join_sentences(*row[:2]), target.join_sentences(*row[2:])) for row in ranges.tolist()]
    unpaired = (
        _get_unlinked_text(sides[0], source, ranges[:, :2]),
        _get_unlinked_text(sides[1], target, ranges[:, 2:]),
    )
    return SplitText(_drop_untranslated_pairs(pairs), unpaired)


def _get_unlinked_text(documents: list[Document], collection: DocumentCollection, ranges: Ints) -> list[str]:
    """Return the lines that have no linked sentence, and the unlinked sentences of partly linked lines."""
    lines = list(_iterate_lines(documents))
    is_linked, is_split = np.zeros(len(collection.sentences), bool), np.zeros(len(lines), bool)
    is_linked[expand_spans(ranges)[1]] = True
    is_split[collection.line_indices[is_linked]] = True
    is_remainder = is_split[collection.line_indices] & ~is_linked
    return [*compress(lines, ~is_split), *compress(collection.sentences, is_remainder)]


def _iterate_lines(documents: list[Document]) -> Iterable[str]:
    return chain.from_iterable(document.lines for document in documents)


def _drop_untranslated_pairs(pairs: Sequence[SentencePair]) -> list[SentencePair]:
    translated = [pair for pair in pairs if not is_untranslated(*pair)]
    if copy_count := len(pairs) - len(translated):
        log.info(f"{copy_count:,} of {len(pairs):,} sentence pairs are untranslated copies and are left out.")
    return translated
