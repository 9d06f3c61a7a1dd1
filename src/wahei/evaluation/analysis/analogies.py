"""Cross-lingual word analogies: vector arithmetic on source words (thesis §4.6.5)."""

from collections.abc import Sequence

import numpy as np

from wahei.search.dense import find_neighbors
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors

_SIGNS = {"+": 1, "-": -1}


def find_expression_neighbors(
    source: Vectors, target: Vectors, expressions: Sequence[str], k: int
) -> list[list[str]]:
    """Return the `k` words of `target` nearest to each of `expressions`.

    An expression adds and subtracts words of `source`, such as "king - man + woman".
    """
    sums = np.array([_evaluate_expression(source, expression) for expression in expressions], np.float32)
    return [
        [target.vocabulary[word] for word in row]
        for row in find_neighbors(sums, target.matrix, k).ids.tolist()
    ]


def _evaluate_expression(vectors: Vectors, expression: str) -> Floats:
    parts = ["+", *expression.split()]
    signs, words = parts[::2], parts[1::2]
    if len(signs) != len(words) or not set(signs) <= _SIGNS.keys():
        raise WaheiError(f"cannot parse {expression!r}: expected words separated by ' + ' or ' - '")
    total = np.zeros(vectors.dimensions)
    for sign, word in zip(signs, words, strict=True):
        if (word_id := vectors.vocabulary.find(word)) is None:
            raise WaheiError(f"{word!r}, in {expression!r}, is not in the vocabulary")
        total += _SIGNS[sign] * vectors.matrix[word_id]
    return total
