"""The inputs that all components of a mapping method share, and the result of initialization."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wahei.mapping.solvers import ProjectionMatrices
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats, normalize_rows


@dataclass(frozen=True)
class MappingInputs:
    """The normalized vectors, vocabularies and seeds of one mapping run."""

    x: Floats  # the normalized source vectors, most frequent first
    z: Floats  # the normalized target vectors
    source: Vocabulary
    target: Vocabulary
    seeds: WeightedPairs  # empty for an unsupervised method
    rng: np.random.Generator
    device: str

    def project_frequent_words(self, matrices: ProjectionMatrices, word_count: int) -> tuple[Floats, Floats]:
        """Return the first `word_count` vectors of each side, mapped by `matrices`, with unit length."""
        return normalize_rows(self.x[:word_count] @ matrices.source), normalize_rows(
            self.z[:word_count] @ matrices.target
        )


class Initialization(NamedTuple):
    """The initial word pairs of a mapping method."""

    pairs: WeightedPairs
    matrices: ProjectionMatrices | None = None  # set if the initializer trains a map
    is_known: bool = False  # the pairs are seeds or shared strings, not induced
