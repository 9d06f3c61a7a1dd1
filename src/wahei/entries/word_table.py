"""A vocabulary that grows by the citation forms that its text lacks."""

from collections.abc import Sequence

import numpy as np

from wahei.morphology.substrings import SubstringHashes
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints
from wahei.utils.code_points import hash_words
from wahei.utils.key_index import KeyIndex


class WordTable:
    """The first IDs are the vocabulary's. Spellings with the same key have one ID."""

    def __init__(self, vocabulary: Vocabulary, spellings: Sequence[str]) -> None:
        """Initialize the table with the words of `vocabulary`, each in its spelling from `spellings`."""
        self.vocabulary = vocabulary
        self.words = list(spellings)
        self._spelling_index = KeyIndex.from_keys(hash_words(vocabulary.words))
        self._key_hashes = hash_words(vocabulary.keys)  # by ID
        self.hashes = SubstringHashes.from_words(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def add(self, words: Sequence[str]) -> Ints:
        """Return the ID of each of `words`, which must be normalized. New words are appended."""
        hashes = hash_words(words)
        ids = self._spelling_index.find_indices(hashes).astype(np.int32)
        unseen_rows = np.flatnonzero(ids < 0)
        if len(unseen_rows):
            distinct = KeyIndex.from_keys(hashes[unseen_rows])
            spellings = [words[row] for row in unseen_rows[distinct.first_indices].tolist()]
            ids[unseen_rows] = self._add_by_key(spellings)[distinct.ids]
        return ids

    def _add_by_key(self, spellings: list[str]) -> Ints:
        key_hashes = hash_words(Vocabulary.from_normalized(spellings, self.vocabulary.settings).keys)
        size, index = len(self), KeyIndex.from_keys(np.append(self._key_hashes, key_hashes))
        is_new = index.first_indices >= size
        new_words = [spellings[row - size] for row in index.first_indices[is_new].tolist()]
        self.words += new_words
        self.hashes = self.hashes.extend(new_words)
        self._key_hashes = np.append(self._key_hashes, index.keys[is_new])
        return np.where(is_new, size + np.cumsum(is_new) - 1, index.first_indices)[index.ids[size:]]
