"""The entries and the aligned text of an induced dictionary, which format 3 adds to the files of format 2."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.entries.bitext import Bitext, WordRanking
from wahei.entries.concordance import Lines
from wahei.entries.lookup import TermIndex
from wahei.entries.table import EntryTable, TermArrays, TranslationArrays
from wahei.entries.text_index import TextIndex, WordAnnotations
from wahei.io.atomic import read_written_lines, write_array, write_lines
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.induced_dictionary import CandidateTable, InducedDictionary
from wahei.models.serialization.arrays import SIDES, check_range, check_starts, read_array
from wahei.phrases.links import Links
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING
from wahei.phrases.token_spans import Separator
from wahei.text.vocabulary import Vocabulary

# The type of each side's arrays, in the order in which `write_entries` lists them.
_SIDE_ARRAYS = {
    "term-words": np.int32,
    "term-separators": np.uint8,
    "term-capitals": np.uint8,
    "term-counts": np.int32,
    "term-headwords": np.int32,
    "term-flags": np.uint8,
    "translation-starts": np.int64,
    "translation-terms": np.int32,
    "translation-confidences": np.float32,
    "translation-flags": np.uint8,
    "word-counts": np.int64,
    "tokens": np.int32,
    "token-separators": np.uint8,
    "token-capitals": np.bool_,
    "line-starts": np.int64,
    "sentence-starts": np.int64,
    "text": np.uint8,
    "text-starts": np.int64,
    "paired-lines": np.int32,
    "link-tokens": np.int32,
    "link-posteriors": np.float16,
    "masked-seeds": np.int32,
}
_SPELLINGS, _CAPITALIZED, _NOTES = "spellings.txt", "capitalized.txt", "notes.json"
SIDE_FILES = (*(f"{name}.npy" for name in _SIDE_ARRAYS), _SPELLINGS, _CAPITALIZED, _NOTES)


class EntrySizes(msgspec.Struct):
    """The spelling count of each side, for detecting a truncated file, and `Bitext.is_parallel`."""

    spellings: tuple[int, int]
    is_parallel: bool


def write_entries(directory: Path, model: EntryDictionary) -> EntrySizes:
    """Write the entry tables and the aligned text of `model` to `directory`, and return their sizes."""
    bitext, lines = model.get_aligned_text()
    tables = model.source_terms.table, model.target_terms.table
    for index, (side, table, text) in enumerate(
        zip(SIDES, tables, (bitext.source, bitext.target), strict=True)
    ):
        corpus = text.corpus
        arrays = [
            *table.terms,
            *table.translations,
            *(corpus.counts, corpus.tokens, text.separators, text.is_capitalized),
            *(corpus.line_starts, corpus.sentence_starts, *lines[index]),
            *(bitext.sentence_pairs[:, index], bitext.links[index], bitext.links[2 + index]),
            (bitext.forward, bitext.backward)[index].masked_ids,
        ]
        for (name, dtype), array in zip(_SIDE_ARRAYS.items(), arrays, strict=True):
            write_array(directory / f"{side}-{name}.npy", np.ascontiguousarray(array, dtype))
        write_lines(directory / f"{side}-{_SPELLINGS}", table.words)
        write_lines(directory / f"{side}-{_CAPITALIZED}", table.capitalized_words)
        write_lines(directory / f"{side}-{_NOTES}", [msgspec.json.encode(text.notes).decode()])
    return EntrySizes((len(tables[0].words), len(tables[1].words)), bitext.is_parallel)


def read_entries(directory: Path, model: InducedDictionary, sizes: EntrySizes) -> EntryDictionary:
    """Return `model` with the entries in `directory`, whose expected sizes are `sizes`.

    Arrays are memory-mapped.
    """
    source = _SideReader(directory, SIDES[0], model.source_words, sizes.spellings[0])
    target = _SideReader(directory, SIDES[1], model.target_words, sizes.spellings[1])
    link_tokens = source.read("link-tokens", None, limit=source.token_count)
    links = Links(
        link_tokens,
        target.read("link-tokens", len(link_tokens), limit=target.token_count),
        *(side.read("link-posteriors", len(link_tokens)) for side in (source, target)),
    )
    paired_lines = source.read("paired-lines", None, limit=len(source.text.corpus))
    partner_lines = target.read("paired-lines", len(paired_lines), limit=len(target.text.corpus))
    bitext = Bitext(
        source.text,
        target.text,
        np.column_stack([paired_lines, partner_lines]),
        links,
        source.read_ranking(model.forward),
        target.read_ranking(model.backward),
        sizes.is_parallel,
    )
    return EntryDictionary(
        **{field.name: getattr(model, field.name) for field in fields(model)},
        source_terms=TermIndex(source.read_table(target), model.source_words),
        target_terms=TermIndex(target.read_table(source), model.target_words),
        bitext=bitext,
        lines=(source.read_lines(), target.read_lines()),
    )


class _SideReader:
    """Reads one language's files. An inconsistent file raises ValueError."""

    def __init__(self, directory: Path, side: str, vocabulary: Vocabulary, spelling_count: int) -> None:
        self._directory, self._side, self._spelling_count = directory, side, spelling_count
        self._term_words = self.read("term-words", None, MAX_PHRASE_LENGTH)
        check_range(self._term_words, spelling_count, f"{side}-term-words.npy", PADDING)
        tokens = self.read("tokens", None, limit=len(vocabulary))
        self.token_count = len(tokens)
        corpus = Corpus(
            vocabulary,
            self.read("word-counts", len(vocabulary)),
            tokens,
            self._read_starts("line-starts", None, len(tokens)),
            self._read_starts("sentence-starts", None, len(tokens)),
        )
        notes = msgspec.json.decode((directory / f"{side}-{_NOTES}").read_bytes(), type=WordAnnotations)
        if corpus.counts.sum() != len(tokens) or len(notes.lemmas or vocabulary) != len(vocabulary):
            raise ValueError(
                f"{side}-word-counts.npy must sum to {len(tokens)} and {side}-{_NOTES} must have "
                f"{len(vocabulary)} lemmas, got {corpus.counts.sum()} and {len(notes.lemmas or vocabulary)}"
            )
        separators = self.read("token-separators", len(tokens), limit=len(Separator))
        self.text = TextIndex(corpus, separators, self.read("token-capitals", len(tokens)), notes)

    def read(self, name: str, *shape: int | None, limit: int | None = None) -> Any:
        """Return the array `name`, checking its `shape` and, if set, that values are in [0, `limit`)."""
        path = self._directory / f"{self._side}-{name}.npy"
        array = read_array(path, _SIDE_ARRAYS[name], *shape)
        if limit is not None:
            check_range(array, limit, path.name)
        return array

    def read_table(self, opposite_reader: _SideReader) -> EntryTable:
        """Return this side's entry table, whose translations are terms of `opposite_reader`."""
        term_count = len(self._term_words)
        terms = TermArrays(
            self._term_words,
            self.read("term-separators", term_count, MAX_PHRASE_LENGTH - 1, limit=len(Separator)),
            self.read("term-capitals", term_count),
            self.read("term-counts", term_count),
            self.read("term-headwords", term_count, limit=term_count),
            self.read("term-flags", term_count),
        )
        term_ids = self.read("translation-terms", None, limit=len(opposite_reader._term_words))
        translations = TranslationArrays(
            self._read_starts("translation-starts", term_count + 1, len(term_ids)),
            term_ids,
            self.read("translation-confidences", len(term_ids)),
            self.read("translation-flags", len(term_ids)),
        )
        return EntryTable(self._read_words(_SPELLINGS), self._read_words(_CAPITALIZED), terms, translations)

    def read_lines(self) -> Lines:
        data = self.read("text", None)
        return Lines(data, self._read_starts("text-starts", len(self.text.corpus) + 1, len(data)))

    def read_ranking(self, table: CandidateTable) -> WordRanking:
        source_ids = np.repeat(np.arange(len(table.starts) - 1, dtype=np.int32), np.diff(table.starts))
        return WordRanking(source_ids, table.candidates, table.confidence, self.read("masked-seeds", None))

    def _read_starts(self, name: str, length: int | None, end: int) -> Any:
        starts = self.read(name, length)
        check_starts(starts, end, f"{self._side}-{name}.npy")
        return starts

    def _read_words(self, name: str) -> list[str]:
        words = read_written_lines(self._directory / f"{self._side}-{name}")
        if len(words) != self._spelling_count:
            raise ValueError(f"{self._side}-{name} has {len(words)} lines instead of {self._spelling_count}")
        return words
