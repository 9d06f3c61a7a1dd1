"""Weighted pairs of word IDs, and the second moments that the solvers compute from them."""

from dataclasses import dataclass

import numpy as np

from wahei.utils.arrays import Floats, Ints

_PAIRS_PER_BLOCK = 2048


@dataclass(frozen=True)
class WeightedPairs:
    """Parallel arrays of source word IDs, target word IDs and weights."""

    source: Ints
    target: Ints
    weights: Floats

    @classmethod
    def from_ids(cls, source: Ints, target: Ints) -> WeightedPairs:
        """Return the pairs of `source` and `target` IDs, each with weight 1."""
        return cls(source, target, np.ones(len(source)))

    @classmethod
    def create_empty(cls) -> WeightedPairs:
        """Return an instance with no pairs."""
        return cls.from_ids(np.empty(0, int), np.empty(0, int))

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, indices: np.ndarray) -> WeightedPairs:
        return WeightedPairs(self.source[indices], self.target[indices], self.weights[indices])

    def __add__(self, other: WeightedPairs) -> WeightedPairs:
        return WeightedPairs(
            np.append(self.source, other.source),
            np.append(self.target, other.target),
            np.append(self.weights, other.weights),
        )

    def __mul__(self, weight: float) -> WeightedPairs:
        return WeightedPairs(self.source, self.target, self.weights * weight)

    def has_same_sources(self, other: WeightedPairs) -> bool:
        """Return whether `other` has the same source IDs and weights."""
        return np.array_equal(self.source, other.source) and np.array_equal(self.weights, other.weights)

    def compute_cross_product(self, x: Floats, z: Floats) -> Floats:
        """Return the weighted XᵀZ, where X and Z are the paired rows of `x` and `z`."""
        return self._compute_moment(x, self.source, z, self.target)

    def compute_source_gram(self, x: Floats) -> Floats:
        """Return the weighted XᵀX, where X is the paired rows of `x`."""
        return self._compute_moment(x, self.source, x, self.source)

    def compute_target_gram(self, z: Floats) -> Floats:
        """Return the weighted ZᵀZ, where Z is the paired rows of `z`."""
        return self._compute_moment(z, self.target, z, self.target)

    def _compute_moment(self, left: Floats, left_ids: Ints, right: Floats, right_ids: Ints) -> Floats:
        # Double precision distinguishes a zero eigenvalue from a small one.
        total = np.zeros((left.shape[1], right.shape[1]))
        for start in range(0, len(self), _PAIRS_PER_BLOCK):
            block = slice(start, start + _PAIRS_PER_BLOCK)
            weighted = left[left_ids[block]] * self.weights[block, None]
            total += weighted.T @ right[right_ids[block]].astype(np.float64)
        return total


@dataclass(frozen=True)
class IncrementalPairs(WeightedPairs):
    """One target for each of the first source words, with XᵀZ cached between self-learning iterations."""

    product: Floats

    @classmethod
    def from_previous(
        cls, previous: WeightedPairs, target_ids: Ints, x: Floats, z: Floats
    ) -> IncrementalPairs:
        """Return the pairs (i, `target_ids[i]`) and their cross product of `x` and `z`.

        Late iterations change few pairs, so the product of `previous` is updated with only those.
        """
        pairs = WeightedPairs.from_ids(np.arange(len(target_ids)), target_ids)
        if isinstance(previous, cls) and len(previous) == len(pairs):
            is_changed = previous.target != target_ids
            if is_changed.mean() < 0.5:
                product = previous.product + (
                    pairs[is_changed] + previous[is_changed] * -1
                ).compute_cross_product(x, z)
                return cls(pairs.source, target_ids, pairs.weights, product)
        return cls(pairs.source, target_ids, pairs.weights, pairs.compute_cross_product(x, z))

    def compute_cross_product(self, x: Floats, z: Floats) -> Floats:
        """Return the cached XᵀZ. `x` and `z` must be those passed to `from_previous`."""
        return self.product
