"""A vocabulary with one vector per word."""

from dataclasses import dataclass, replace

from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats


@dataclass(frozen=True)
class Vectors:
    """Word vectors: row i of `matrix` belongs to word i of `vocabulary`."""

    vocabulary: Vocabulary
    matrix: Floats  # float32

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def dimensions(self) -> int:
        """The length of each vector."""
        return self.matrix.shape[1]

    def with_variants(self, corpus_vocabulary: Vocabulary) -> Vectors:
        """Return a copy with the variants of `corpus_vocabulary`, which a vector file does not store."""
        return replace(self, vocabulary=self.vocabulary.with_variants(corpus_vocabulary.variants))
