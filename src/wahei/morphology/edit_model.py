"""The probability of an edit at one end of a word, given the letters at that end.

Shorter contexts are interpolated into longer ones, as in the suffix model of Brants (2000).
"""

from typing import NamedTuple

import numba
import numpy as np

from wahei.utils.arrays import CodePoints, Floats, Ints

MAX_CONTEXT_LENGTH = 8
MIN_PROBABILITY = 0.02
NO_EDIT = 0  # the edit ID that the empty model predicts

_SMOOTHING = 1.5  # the weight of the next shorter context, in examples
_MAX_EDIT_COUNT = 5


class Predictions(NamedTuple):
    """A row of edits for each context, by descending probability. Unused cells have the probability 0."""

    edit_ids: Ints
    probabilities: Floats


class EditModel(NamedTuple):
    """Training examples in ascending order of their contexts, which are zero-padded rows of letters."""

    contexts: CodePoints
    edit_ids: Ints
    removed_lengths: Ints  # an edit is predicted only in contexts that contain the letters that it removes
    order: Ints  # the original index of each example

    @classmethod
    def from_examples(cls, contexts: CodePoints, edit_ids: Ints, removed_lengths: Ints) -> EditModel:
        """Return the model of examples with `contexts` and `edit_ids`. `removed_lengths` is by edit ID."""
        order = np.lexsort(contexts.T[::-1])
        return cls(contexts[order], edit_ids[order], removed_lengths, order)

    def predict(self, weights: Floats, contexts: CodePoints) -> Predictions:
        """Return the most probable edits for each of `contexts`, if the examples have `weights`."""
        child_starts, letters, edit_ids, probabilities = _build_trie(*self[:3], weights[self.order])
        nodes = _find_nodes(child_starts, letters, contexts)
        return Predictions(edit_ids.take(nodes, axis=0), probabilities.take(nodes, axis=0))


@numba.njit(cache=True, nogil=True)
def _build_trie(
    contexts: CodePoints, edit_ids: Ints, removed_lengths: Ints, weights: Floats
) -> tuple[Ints, CodePoints, Ints, Floats]:
    """Return each node's first child, letter, edits and probabilities, in breadth-first order.

    Node 0 holds the prior, and node 1 is the root. Each node covers a range of the sorted `contexts`.
    """
    capacity = contexts.size + 3
    child_starts, letters = np.empty(capacity, np.int32), np.empty(capacity, np.uint32)
    nodes = np.empty((capacity, 4), np.int32)  # start, end, depth, parent
    best_ids = np.zeros((capacity, _MAX_EDIT_COUNT), np.int32)
    best_probabilities = np.zeros((capacity, _MAX_EDIT_COUNT), np.float32)
    best_ids[0, 0], best_probabilities[0, 0] = NO_EDIT, 1
    nodes[1, 0], nodes[1, 1], nodes[1, 2], nodes[1, 3] = 0, len(contexts), 0, 0
    counts, counted_ids = np.zeros(len(removed_lengths)), np.empty(len(contexts) + _MAX_EDIT_COUNT, np.int32)
    node_count = 2
    for node in range(1, capacity):
        if node == node_count:
            break
        start, end, depth, parent = nodes[node]
        child_starts[node], total = node_count, _SMOOTHING
        for row in range(start, end):
            total += weights[row]
            counted_ids[row - start] = edit_ids[row]
            counts[edit_ids[row]] += weights[row] * (removed_lengths[edit_ids[row]] <= depth)
            if depth < contexts.shape[1] and contexts[row, depth]:
                if row == start or contexts[row, depth] != contexts[row - 1, depth]:
                    letters[node_count] = contexts[row, depth]
                    nodes[node_count, 0], nodes[node_count, 2], nodes[node_count, 3] = row, depth + 1, node
                    node_count += 1
                nodes[node_count - 1, 1] = row + 1
        for rank in range(_MAX_EDIT_COUNT):
            counted_ids[end - start + rank] = best_ids[parent, rank]
            counts[best_ids[parent, rank]] += _SMOOTHING * best_probabilities[parent, rank]
        for edit_id in counted_ids[: end - start + _MAX_EDIT_COUNT]:
            probability, counts[edit_id] = counts[edit_id] / total, 0
            if probability > MIN_PROBABILITY:
                insert_by_probability(best_ids, best_probabilities, node, edit_id, probability)
    child_starts[node_count] = node_count
    return child_starts, letters, best_ids, best_probabilities


@numba.njit(cache=True, nogil=True)
def insert_by_probability(
    ids: Ints, probabilities: Floats, row: int, new_id: int, probability: float
) -> None:
    """Insert `new_id` and its `probability` into `row` of `ids` and `probabilities`, which descend.

    The least probable item is dropped.
    """
    rank, rounded = ids.shape[1] - 1, np.float32(probability)
    if rounded > probabilities[row, rank]:
        while rank and probabilities[row, rank - 1] < rounded:
            ids[row, rank], probabilities[row, rank] = ids[row, rank - 1], probabilities[row, rank - 1]
            rank -= 1
        ids[row, rank], probabilities[row, rank] = new_id, rounded


@numba.njit(cache=True, nogil=True)
def _find_nodes(child_starts: Ints, letters: CodePoints, contexts: CodePoints) -> Ints:
    """Return the deepest node of the trie that matches each of `contexts`."""
    nodes = np.empty(len(contexts), np.int64)
    for row in range(len(contexts)):
        node = 1
        for letter in contexts[row]:
            child, end = child_starts[node], child_starts[node + 1]
            while child < end and letters[child] < letter:
                child += 1
            if child == end or letters[child] != letter:
                break
            node = child
        nodes[row] = node
    return nodes
