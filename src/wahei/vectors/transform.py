"""The transform from one language's vector space into the shared space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.vectors.normalization import Normalizer


@dataclass(frozen=True)
class VectorTransform:
    """Normalization by `before`, right multiplication by `matrix`, and normalization by `after`."""

    before: Normalizer
    matrix: Floats
    after: Normalizer

    def apply(self, vectors: ArrayLike) -> Floats:
        """Return `vectors` (one vector, or one per row) mapped into the shared space, with unit length."""
        rows = np.asarray(vectors, np.float32)
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(self.matrix):
            raise WaheiError(f"`vectors` must have {len(self.matrix)} dimensions, got shape {rows.shape}")
        mapped = self.after.apply(self.before.apply(np.atleast_2d(rows)) @ self.matrix)
        return mapped if rows.ndim == 2 else mapped[0]
