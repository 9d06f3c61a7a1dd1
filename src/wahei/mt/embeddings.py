"""The initial embedding matrices of a translation model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wahei.mt.subword_tokenizer import PAD, SPECIALS, SubwordTokenizer
from wahei.utils.arrays import Floats, Ints, compute_principal_axes, normalize_rows
from wahei.vectors.vectors import Vectors


@dataclass(frozen=True)
class Embeddings:
    """The initial embedding matrix of one language."""

    matrix: Floats  # a row per token
    pretrained_ids: Ints  # the rows that were copied from a shared space

    def copy_with_vectors(self, tokenizer: SubwordTokenizer, vectors: Vectors) -> Embeddings:
        """Return a copy whose rows are replaced from `vectors` for the tokens of `tokenizer` that it
        contains.
        """
        word_ids_by_row = {
            row: word_id
            for row, token in enumerate(tokenizer.tokens)
            if row >= len(SPECIALS) and (word_id := vectors.vocabulary.find(token)) is not None
        }
        matrix = self.matrix.copy()
        matrix[list(word_ids_by_row)] = vectors.matrix[list(word_ids_by_row.values())]
        return Embeddings(matrix, np.array(list(word_ids_by_row), np.int64))


def create_random_embeddings(
    tokenizer: SubwordTokenizer, dimensions: int, rng: np.random.Generator
) -> Embeddings:
    """Return a random vector of `dimensions` per token of `tokenizer`, drawn with `rng`.

    The vectors have unit length, like those of a space, so that the control differs only in direction.
    """
    matrix = normalize_rows(rng.standard_normal((len(tokenizer.tokens), dimensions), np.float32))
    matrix[PAD] = 0
    return Embeddings(matrix, np.empty(0, np.int64))


def reduce_dimensions(sides: Sequence[Vectors], dimensions: int) -> Sequence[Vectors]:
    """Return `sides` as unit vectors on their first `dimensions` joint principal axes, without centering.

    One projection serves all sides, so they stay aligned. Vectors that are no wider are returned unchanged.
    """
    if sides[0].dimensions <= dimensions:
        return sides
    axes, _ = compute_principal_axes(np.concat([side.matrix for side in sides]), center=False)
    return [Vectors(side.vocabulary, normalize_rows(side.matrix @ axes[:, :dimensions])) for side in sides]
