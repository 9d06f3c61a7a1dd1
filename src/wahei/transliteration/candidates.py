"""The search for similarly spelled words in another language."""

import numba
import numpy as np
from scipy import sparse

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray, flatten_neighbors
from wahei.search.sparse import find_sparse_neighbors
from wahei.utils.arrays import Ints

_MAX_POSTINGS = 3000
_CANDIDATE_COUNT = 5
_MAX_LETTER_COUNT = 16  # later letters of a word are not compared
_SYMBOL_COUNT = 37  # a word boundary, the digits and the letters
_TRIGRAM_COUNT = _SYMBOL_COUNT**3


def find_transliteration_candidates(
    source: CorpusIndex, target: CorpusIndex, fast: bool = False
) -> PairArray:
    """Return, for each word of `source`, the words of `target` with the most similar trigrams.

    `fast` halves the search, and misses about 2% of the transliterations.
    """
    queries, keys = _build_trigram_matrix(source), _build_trigram_matrix(target)
    idf = np.log1p(len(target) / (1 + keys.sum(axis=0)))
    queries.data, keys.data = idf[queries.indices], idf[keys.indices]
    # Among the inflected forms of a name, rank the frequent forms higher.
    keys.data *= np.repeat(target.counts**0.05 / np.sqrt(1 + keys @ idf), np.diff(keys.indptr))
    return PairArray(
        *flatten_neighbors(
            find_sparse_neighbors(queries, keys, _CANDIDATE_COUNT, _MAX_POSTINGS // (1 + fast))
        )
    )


def _build_trigram_matrix(index: CorpusIndex) -> sparse.csr_array:
    """Return a 1 at each word's letter trigrams and consonant trigrams, with its boundaries as symbols."""
    columns, starts = _list_trigrams(index.letters, index.consonants)
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), (len(index), 2 * _TRIGRAM_COUNT)
    )


@numba.njit(cache=True, nogil=True)
def _list_trigrams(letters: Ints, consonants: Ints) -> tuple[Ints, Ints]:
    """Return the CSR columns and row starts of `_build_trigram_matrix`."""
    columns = np.empty(len(letters) * 2 * _MAX_LETTER_COUNT, np.int32)
    starts, last_rows = np.zeros(len(letters) + 1, np.int32), np.full(2 * _TRIGRAM_COUNT, -1, np.int32)
    size = 0
    for row in range(len(letters)):
        for block, spellings in enumerate((letters, consonants)):
            previous = current = 0
            for position in range(_MAX_LETTER_COUNT + 1):
                byte = spellings[row, position] if position < _MAX_LETTER_COUNT else 0
                following = byte - ord("a") + 11 if byte >= ord("a") else max(byte - ord("0") + 1, 0)
                column = (
                    block * _TRIGRAM_COUNT + (following * _SYMBOL_COUNT + current) * _SYMBOL_COUNT + previous
                )
                if current and last_rows[column] != row:
                    columns[size], last_rows[column] = column, row
                    size += 1
                previous, current = current, following
        starts[row + 1] = size
    return columns[:size].copy(), starts
