"""The full-batch InfoNCE loss of Li et al. 2022, whose hard negatives are selected again at each step."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wahei.mapping.contrastive.linear_maps import MIN_NORM, TrainableMaps
from wahei.mapping.contrastive.sampling import Matrix
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.dense import Neighbors, find_neighbors
from wahei.search.tracking import NeighborTracker
from wahei.utils.arrays import Ints

_ROWS_PER_BLOCK = 4096


class FullBatchLoss:
    """The InfoNCE loss of `pairs` as a function of `maps`, with no gradient through the vector norms.

    A pair's negatives are the `negative_count` nearest neighbors of each of its words, other than the other
    word, searched on `device`. The authors' code also treats the norms as constants. A cosine is then
    `x̂ (Wx Wzᵀ) ẑᵀ` for constant scaled rows `x̂` and `ẑ`, so no gradient of the vocabulary is needed.
    """

    def __init__(self, maps: TrainableMaps, pairs: WeightedPairs, negative_count: int, device: str) -> None:
        self._weights = maps.weights
        self._sides = [
            _Side(vectors, word_ids, _create_search(negative_count + 1, device))
            for vectors, word_ids in zip(maps.vectors, (pairs.source, pairs.target), strict=True)
        ]

    def compute_loss(self) -> torch.Tensor:
        """Return the mean InfoNCE loss at temperature 1 for the current weights."""
        for side, weight in zip(self._sides, self._weights, strict=True):
            side.rescale_vectors(weight.detach())
        source, target = self._sides
        bilinear_form = self._weights[0] @ self._weights[1].T
        source_queries = source.scaled_vectors[source.distinct_ids] @ bilinear_form
        target_queries = target.scaled_vectors[target.distinct_ids] @ bilinear_form.T
        positives = torch.linalg.vecdot(
            source_queries.index_select(0, source.pair_rows), target.scaled_vectors[target.word_ids]
        )
        denominators = (
            positives.exp()
            + source.sum_negative_exponentials(source_queries, target)
            + target.sum_negative_exponentials(target_queries, source)
        )
        return (denominators.log() - positives).mean()


type _Search = Callable[[Matrix, Matrix], Neighbors]


def _create_search(k: int, device: str) -> _Search:
    """Return a top-`k` search for `device`. On a GPU, exhaustive search is cheap enough for every step."""
    if device != "cpu":
        return partial(find_neighbors, k=k, device=device)
    tracker = NeighborTracker(k)
    return lambda queries, keys: tracker.find_neighbors(queries.numpy(), keys.numpy())


class _Side:
    """One language's `vectors`, its `word_ids` in the pairs, and the `search` for their neighbors."""

    def __init__(self, vectors: torch.Tensor, word_ids: Ints, search: _Search) -> None:
        self._vectors, self._search = vectors, search
        self.scaled_vectors = torch.empty_like(vectors)
        self.word_ids = torch.tensor(word_ids.astype(np.int64), device=vectors.device)
        self.distinct_ids, self.pair_rows = self.word_ids.unique(return_inverse=True)

    def rescale_vectors(self, weight: torch.Tensor) -> None:
        """Set `scaled_vectors` so that their products with `weight` have unit length."""
        for block, scaled_block in zip(
            self._vectors.split(_ROWS_PER_BLOCK), self.scaled_vectors.split(_ROWS_PER_BLOCK), strict=True
        ):
            torch.div(block, (block @ weight).norm(dim=1, keepdim=True).clamp(min=MIN_NORM), out=scaled_block)

    def sum_negative_exponentials(self, queries: torch.Tensor, opposite: _Side) -> torch.Tensor:
        """Return each pair's sum of exp(cosine) over the neighbors of `queries` in the side `opposite`."""
        keys = opposite.scaled_vectors
        ids, scores = map(partial(torch.tensor, device=keys.device), self._search(queries.detach(), keys))
        exponentials = _PrecomputedProducts.apply(queries, keys, ids, scores).exp()
        # Each pair excludes one neighbor: its positive if that was found, and otherwise the last.
        is_excluded = ids[self.pair_rows] == opposite.word_ids[:, None].int()
        is_excluded[:, -1] = True
        excluded_columns = is_excluded.byte().argmax(dim=1)
        return exponentials.sum(dim=1)[self.pair_rows] - exponentials[self.pair_rows, excluded_columns]


class _PrecomputedProducts(torch.autograd.Function):
    """Makes the scores that a search returned differentiable with respect to its queries."""

    @staticmethod
    def forward(
        ctx: Any, queries: torch.Tensor, keys: torch.Tensor, ids: torch.Tensor, products: torch.Tensor
    ) -> torch.Tensor:
        """Return `products`, the matrix of `queries[i] · keys[ids[i, j]]`, and save the inputs in `ctx`."""
        ctx.save_for_backward(keys, ids)
        return products

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:
        """Return the gradient of the queries, given the output `gradient` and the inputs saved in `ctx`."""
        keys, ids = ctx.saved_tensors
        weights = gradient.contiguous()
        return functional.embedding_bag(ids, keys, mode="sum", per_sample_weights=weights), None, None, None
