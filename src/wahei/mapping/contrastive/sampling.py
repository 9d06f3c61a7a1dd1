"""Positive pairs and their hard negatives: the nearest neighbors that are not known positives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.dense import find_neighbors
from wahei.utils.arrays import Ints

MISSING = -1  # pads a row of negatives if there are too few candidates

_MAX_NEIGHBORS_PER_NEGATIVE = 4

Matrix = Any  # a NumPy array, or a tensor without gradient on the search device


@dataclass(frozen=True)
class ContrastiveExamples:
    """Word IDs of anchor-positive pairs and of each pair's negatives."""

    anchors: Ints
    positives: Ints
    negatives: Ints  # one row per pair, in the language of the positives
    anchor_negatives: Ints  # likewise for the anchors; no columns if the loss is one-directional

    def __len__(self) -> int:
        return len(self.anchors)

    @property
    def arrays(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The four ID arrays, in field order."""
        return self.anchors, self.positives, self.negatives, self.anchor_negatives

    def __getitem__(self, index: np.ndarray) -> ContrastiveExamples:
        return ContrastiveExamples(*(array[index] for array in self.arrays))


def build_translation_examples(
    source: Matrix,
    target: Matrix,
    pairs: WeightedPairs,
    negative_count: int,
    device: str,
) -> ContrastiveExamples:
    """Return `pairs` with `negative_count` hard negatives from each of `source` and `target`.

    A word's translations in `pairs` are excluded. The search runs on `device`.
    """
    sides = []
    for query_vectors, key_vectors, word_ids, positive_ids in (
        (source, target, pairs.source, pairs.target),
        (target, source, pairs.target, pairs.source),
    ):
        known_pairs = WeightedPairs.from_ids(word_ids, positive_ids)
        sides.append(
            mine_hard_negatives(
                query_vectors, key_vectors, word_ids, word_ids, known_pairs, negative_count, device
            )
        )
    return ContrastiveExamples(pairs.source, pairs.target, *sides)


def build_same_root_examples(
    target: Matrix, pairs: WeightedPairs, same_root_pairs: WeightedPairs, negative_count: int, device: str
) -> ContrastiveExamples:
    """Return `pairs` with the `negative_count` nearest neighbors of each positive in `target` as negatives.

    The anchor and its `same_root_pairs` are excluded. The search runs on `device`.
    """
    negatives = mine_hard_negatives(
        target,
        target,
        pairs.target,
        pairs.source,
        add_identity_pairs(same_root_pairs),
        negative_count,
        device,
    )
    return ContrastiveExamples(pairs.source, pairs.target, negatives, negatives[:, :0])


def add_identity_pairs(same_root_pairs: WeightedPairs) -> WeightedPairs:
    """Return `same_root_pairs` plus a pair of each anchor with itself."""
    anchors = np.unique(same_root_pairs.source)
    return same_root_pairs + WeightedPairs.from_ids(anchors, anchors)


def share_negatives(examples: ContrastiveExamples, excluded_pairs: WeightedPairs) -> ContrastiveExamples:
    """Return `examples` with in-batch negatives: all words of a side, except for `excluded_pairs`."""

    def collect_negatives(
        anchor_ids: Ints, positive_ids: Ints, negatives: Ints, excluded_ids: tuple[Ints, Ints]
    ) -> Ints:
        if not negatives.size:
            return negatives
        word_ids = np.setdiff1d(np.append(positive_ids, negatives), [MISSING])
        return np.where(_is_known_pair(anchor_ids, word_ids[None], *excluded_ids), MISSING, word_ids)

    anchors, positives, negatives, anchor_negatives = examples.arrays
    return ContrastiveExamples(
        anchors,
        positives,
        collect_negatives(anchors, positives, negatives, (excluded_pairs.source, excluded_pairs.target)),
        collect_negatives(
            positives, anchors, anchor_negatives, (excluded_pairs.target, excluded_pairs.source)
        ),
    )


def mine_hard_negatives(
    query_vectors: Matrix,
    key_vectors: Matrix,
    query_ids: Ints,
    anchor_ids: Ints,
    excluded_pairs: WeightedPairs,
    negative_count: int,
    device: str,
) -> Ints:
    """Return in row i the `negative_count` rows of `key_vectors` nearest to `query_vectors[query_ids[i]]`.

    Words that `excluded_pairs` pairs with `anchor_ids[i]` are skipped. The search runs on `device`.
    """
    max_excluded_count = int(np.bincount(excluded_pairs.source).max(initial=0))
    distinct_ids, rows = np.unique(query_ids, return_inverse=True)
    depth = min(negative_count + max_excluded_count, _MAX_NEIGHBORS_PER_NEGATIVE * negative_count)
    neighbor_ids = find_neighbors(query_vectors[distinct_ids], key_vectors, depth, device=device).ids[rows]
    is_excluded = _is_known_pair(anchor_ids, neighbor_ids, excluded_pairs.source, excluded_pairs.target)
    selected_columns = np.argsort(is_excluded, axis=1, kind="stable")[:, :negative_count]
    return np.take_along_axis(np.where(is_excluded, MISSING, neighbor_ids), selected_columns, 1)


def _is_known_pair(anchor_ids: Ints, word_ids: Ints, first_ids: Ints, second_ids: Ints) -> np.ndarray:
    """Return whether (`anchor_ids[i]`, `word_ids[i, j]`) occurs in `zip(first_ids, second_ids)`."""
    width = np.int64(max(word_ids.max(initial=0), second_ids.max(initial=0)) + 1)
    query_keys = anchor_ids[:, None] * width + word_ids
    known_keys = np.append(np.sort(first_ids * width + second_ids), np.iinfo(np.int64).max)
    return known_keys[np.searchsorted(known_keys, query_keys)] == query_keys  # np.isin would sort the queries
