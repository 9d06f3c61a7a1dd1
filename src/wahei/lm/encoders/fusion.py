"""Linear interpolation of a static space and an encoder space (eq 5.12)."""

from collections.abc import Sequence

import numpy as np

from wahei.mapping.solvers import compute_polar_factor
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats, normalize_rows


class Fusion:
    """The space `static`, rotated onto `encoded` by Procrustes on the words of `seeds`.

    Each space is a source and a target matrix of unit vectors, with the same words in the same order.
    """

    def __init__(self, static: Sequence[Floats], encoded: Sequence[Floats], seeds: WeightedPairs) -> None:
        # An encoder narrower than the static space is padded with zeros, so that the map is an isometry.
        padding = max(0, static[0].shape[1] - encoded[0].shape[1])
        self._encoded = [np.pad(side, ((0, 0), (0, padding))) for side in encoded]
        cross_products = [
            WeightedPairs.from_ids(word_ids, word_ids).compute_cross_product(static_side, encoded_side)
            for word_ids, static_side, encoded_side in zip(
                (seeds.source, seeds.target), static, self._encoded, strict=True
            )
        ]
        rotation = compute_polar_factor(cross_products[0] + cross_products[1]).astype(np.float32)
        self._static = [side @ rotation for side in static]

    def interpolate(self, weight: float) -> list[Floats]:
        """Return the fused source and target unit vectors, where `weight` is the weight of the encoder."""
        sides = zip(self._static, self._encoded, strict=True)
        return [normalize_rows((1 - weight) * static + weight * encoded) for static, encoded in sides]
