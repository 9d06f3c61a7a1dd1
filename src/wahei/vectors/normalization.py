"""Vector normalization that can be reapplied to new vectors."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from wahei.utils.arrays import Floats, normalize_rows

NormalizationStep = Literal["unit", "centre"]

UNIT_CENTER: tuple[NormalizationStep, ...] = ("unit", "centre")
UNIT_CENTER_UNIT: tuple[NormalizationStep, ...] = (*UNIT_CENTER, "unit")
ITERATIVE: tuple[NormalizationStep, ...] = (*UNIT_CENTER * 5, "unit")


@dataclass(frozen=True)
class Normalizer:
    """A sequence of length normalization and mean centering steps, with the fitted means."""

    steps: tuple[NormalizationStep, ...]
    means: Floats  # one row per "centre" step

    @classmethod
    def fit(cls, steps: tuple[NormalizationStep, ...], matrix: Floats) -> Normalizer:
        """Apply `steps` to `matrix` in place, and return the normalizer that reproduces them."""
        means = []
        for step in steps:
            if step == "unit":
                normalize_rows(matrix, out=matrix)
            else:
                means.append(matrix.mean(axis=0, dtype=np.float64).astype(np.float32))
                matrix -= means[-1]
        return cls(steps, np.array(means, np.float32).reshape(-1, matrix.shape[1]))

    def apply(self, matrix: Floats) -> Floats:
        """Return `matrix` normalized with the fitted means."""
        means = iter(self.means)
        for step in self.steps:
            matrix = normalize_rows(matrix) if step == "unit" else matrix - next(means)
        return matrix
