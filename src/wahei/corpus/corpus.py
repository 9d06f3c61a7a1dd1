"""A corpus as arrays of word IDs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wahei.corpus.edge_apostrophes import attach_edge_apostrophes
from wahei.corpus.line_encoder import LINE_END, LineEncoder
from wahei.io.atomic import replace_directory_atomically, write_array
from wahei.morphology.gras import StemSettings, compute_stem_classes
from wahei.text.manipuri import to_suffixable_form
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints

_ARRAY_NAMES = ("counts", "tokens", "line_starts", "sentence_starts")


@dataclass(frozen=True)
class Corpus:
    """A tokenized text: its vocabulary, word counts and token IDs, with line and sentence offsets."""

    vocabulary: Vocabulary
    counts: Ints
    tokens: Ints
    line_starts: Ints  # line i is tokens[line_starts[i]:line_starts[i + 1]]
    sentence_starts: Ints  # likewise; every line starts a sentence

    @classmethod
    def from_lines(cls, lines: Iterable[str], settings: TextSettings) -> Corpus:
        """Return the corpus of `lines`, tokenized according to `settings` and counted in one pass.

        Only the IDs are kept in memory, at four bytes per token. Equivalent spellings are merged into one
        word, which has the most frequent spelling.
        """
        encoder = LineEncoder(settings)
        return cls.from_packed(map(encoder.pack, lines), encoder)

    @classmethod
    def from_packed(cls, lines: Iterable[bytes], encoder: LineEncoder) -> Corpus:
        """Return the corpus of `lines`, which `encoder` packed."""
        stream = bytearray()
        for line in lines:
            stream += line
        ids = np.frombuffer(stream, np.int32)

        indices = np.flatnonzero(ids < 0)
        markers, offsets = ids[indices], indices - np.arange(len(indices))  # offsets into `tokens`
        line_starts = np.append(0, offsets[markers == LINE_END])
        is_boundary = markers >= LINE_END
        sentence_starts = np.unique(np.append(0, offsets[is_boundary]))

        tokens = ids[ids >= 0]
        del stream, ids
        words, settings = list(encoder.word_ids), encoder.tokenizer.settings
        if len(tokens) and not is_boundary.all():
            markers, offsets = markers[~is_boundary], offsets[~is_boundary]
            settings = attach_edge_apostrophes(tokens, words, markers, offsets, line_starts, settings)
        counts = np.bincount(tokens, minlength=len(words))
        by_frequency = np.argsort(-counts, kind="stable")
        tokens = np.argsort(by_frequency).astype(np.int32)[tokens]
        present_ids = by_frequency[: np.count_nonzero(counts)]
        vocabulary = Vocabulary.from_normalized([words[index] for index in present_ids.tolist()], settings)
        corpus = cls(vocabulary, counts[present_ids], tokens, line_starts, sentence_starts)
        if len(set(vocabulary.keys)) < len(vocabulary):
            corpus = corpus.merge_words(vocabulary.keys)
        return corpus.merge_stem_classes(StemSettings()) if settings.stem else corpus

    def merge_stem_classes(self, settings: StemSettings) -> Corpus:
        """Return a corpus in which each GRAS class under `settings` is merged into its most frequent word."""
        keys = self.vocabulary.keys
        if self.vocabulary.settings.two_scripts:
            keys = [to_suffixable_form(key) for key in keys]
        return self.merge_words(compute_stem_classes(keys, settings))

    def merge_words(self, labels: Iterable[Hashable]) -> Corpus:
        """Return a corpus in which words with equal `labels` are merged into the most frequent one."""
        first_ids: dict[Hashable, int] = {}
        head_ids = np.fromiter(
            map(first_ids.setdefault, labels, range(len(self.counts)), strict=True), np.intp
        )
        counts = np.bincount(head_ids, self.counts, len(head_ids)).astype(self.counts.dtype)
        by_frequency = np.argsort(-counts, kind="stable")
        new_ids = np.argsort(by_frequency).astype(np.int32)[head_ids]
        present_ids = by_frequency[: len(first_ids)]

        old_vocabulary = self.vocabulary
        merged_ids = np.flatnonzero(head_ids != np.arange(len(head_ids)))
        heads = {
            old_vocabulary[word_id]: old_vocabulary[head_ids[word_id]] for word_id in merged_ids.tolist()
        }
        variants = heads | {form: heads.get(word, word) for form, word in old_vocabulary.variants.items()}
        vocabulary = old_vocabulary.select_words(present_ids.tolist(), variants)
        return replace(self, vocabulary=vocabulary, counts=counts[present_ids], tokens=new_ids[self.tokens])

    def __len__(self) -> int:
        return len(self.line_starts) - 1

    def get_line(self, index: int) -> Ints:
        """Return the word IDs of line `index`."""
        return self.tokens[self.line_starts[index] : self.line_starts[index + 1]]

    def count_frequent_words(self, min_count: int) -> int:
        """Return the number of words that occur at least `min_count` times. They have the lowest IDs."""
        return int(np.count_nonzero(self.counts >= min_count))

    def save(self, directory: Path) -> None:
        """Replace `directory` atomically with the vocabulary and arrays."""
        with replace_directory_atomically(directory) as staging_directory:
            self.vocabulary.save(staging_directory)
            for name in _ARRAY_NAMES:
                write_array(staging_directory / f"{name}.npy", getattr(self, name))

    @classmethod
    def load(cls, directory: Path) -> Corpus:
        """Return the corpus that `save` wrote to `directory`."""
        return cls(Vocabulary.load(directory), *(np.load(directory / f"{name}.npy") for name in _ARRAY_NAMES))
