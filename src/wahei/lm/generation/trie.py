"""A trie of token sequences for constrained decoding."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wahei.lm.tokenization import Tokens
from wahei.utils.arrays import Ints

END = -1  # end-of-word marker, which represents any token that ends a word


class Trie:
    """The node at `depth` of a trie of `words`. Children are built lazily, so a large vocabulary is cheap."""

    def __init__(self, words: Sequence[Tokens], depth: int = 0) -> None:
        self._words = words
        self._depth = depth

    @cached_property
    def branches(self) -> dict[int, Trie]:
        """The child node of each next token."""
        groups = defaultdict(list)
        for word in self._words:
            groups[word[self._depth] if len(word) > self._depth else END].append(word)
        return {token: Trie(words, self._depth + 1) for token, words in groups.items()}

    @cached_property
    def tokens(self) -> Ints:
        """The allowed next tokens."""
        return np.fromiter(self.branches, np.int64)
