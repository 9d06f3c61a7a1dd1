"""Lines of whitespace-separated tokens, stored as word IDs."""

import re
from array import array
from collections import defaultdict
from itertools import accumulate, count

import numpy as np

from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints
from wahei.word_alignment.sentences import EncodedSentences
from wahei.word_alignment.terms import AlignerVocabulary

_TOKEN = re.compile(r"\S+")  # the same whitespace as `str.split`


class TokenizedText:
    """One language's lines. Offsets are stored only for lines that are irregularly spaced."""

    def __init__(self) -> None:
        self._word_ids: dict[str, int] = defaultdict(count().__next__)
        self._words: list[str] = []
        self._tokens, self._line_starts = array("i"), array("q", [0])
        self._irregular_offsets: dict[int, array[int]] = {}

    def __len__(self) -> int:
        return len(self._line_starts) - 1

    @property
    def token_count(self) -> int:
        """The total number of tokens."""
        return len(self._tokens)

    def append_line(self, line: str) -> int:
        """Add `line`, and return its number of tokens."""
        words = line.split()
        if " ".join(words) != line.rstrip():
            self._irregular_offsets[len(self)] = array(
                "i", [match.start() for match in _TOKEN.finditer(line)]
            )
        self._tokens.extend(map(self._word_ids.__getitem__, words))
        self._line_starts.append(len(self._tokens))
        return len(words)

    def add_words(self, words: list[str]) -> Ints:
        """Add the unknown `words` to the vocabulary, and return the IDs of all `words`."""
        return np.array([self._word_ids[word] for word in words], np.int32)

    def encode(
        self, settings: TextSettings, known_terms: tuple[list[str], ...] | None = None
    ) -> EncodedSentences:
        """Return the lines as the aligner's input, after which no line or word can be added.

        `settings` are those of the words, and `known_terms` is passed to `AlignerVocabulary.from_vocabulary`.
        """
        self._words, self._word_ids = list(self._word_ids), {}
        starts = np.frombuffer(self._line_starts, np.int64)
        return EncodedSentences(
            AlignerVocabulary.from_vocabulary(Vocabulary(self._words, settings), known_terms),
            np.frombuffer(self._tokens, np.int32),
            np.column_stack([starts[:-1], starts[1:]]),
        )

    def get_tokens(self, line_index: int) -> list[str]:
        """Return the tokens of line `line_index`, once `encode` has been called."""
        start, end = self._line_starts[line_index : line_index + 2]
        return [self._words[word_id] for word_id in self._tokens[start:end]]

    def get_offsets(self, line_index: int) -> list[tuple[int, int]]:
        """Return the start and end of each token of line `line_index`, in code points."""
        tokens = self.get_tokens(line_index)
        starts = self._irregular_offsets.get(line_index) or accumulate(
            (len(token) + 1 for token in tokens[:-1]), initial=0
        )
        return [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
