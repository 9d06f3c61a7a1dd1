"""Forward-backward over monotonic alignments with n-m links and affine gaps, inside a band.

Node (i, j) means that i source sentences and j target sentences are consumed. Cell (i, j) is the pair of
the sentences i and j.
"""

from typing import NamedTuple

import numba
import numpy as np

from wahei.sentence_alignment.scoring import LengthModel, compute_length_log_density
from wahei.utils.arrays import Floats, Ints

MAX_LINK_SIZE = 4  # sentences per side
LINK, SOURCE_GAP, TARGET_GAP = range(3)
_IMPOSSIBLE = -1e30
_MIN_WORD_SCORE = -25.0  # links below it are not evaluated


class Band(NamedTuple):
    """Row i holds the columns from `first[i]` up to `stop[i]`. Column j is stored at `offsets[i] + j`."""

    first: Ints
    stop: Ints
    offsets: Ints

    @classmethod
    def from_limits(cls, first: Ints, stop: Ints) -> Band:
        """Return the band with the column limits `first` and `stop`."""
        return cls(first, stop, np.cumsum(stop - first) - stop)


class SideScores(NamedTuple):
    """Per-sentence inputs of one side."""

    documents: Ints  # a link joins only sentences with equal values
    cumulative_lengths: Floats
    group_scores: Floats  # [last sentence, size - 1]: the score of joining these sentences
    gap_scores: Floats
    endings: Ints  # the class of the final punctuation


class LinkModel(NamedTuple):
    """The parameters that all links share. Scores are natural logarithms."""

    size_scores: Floats  # [source size - 1, target size - 1]
    transitions: Floats  # log probabilities between LINK, SOURCE_GAP and TARGET_GAP
    ending_scores: Floats  # [source class, target class]
    lengths: LengthModel


class WordScores(NamedTuple):
    """The weighted results of `score_words` for every cell."""

    cells: Band
    forward: Floats
    backward: Floats


@numba.njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _add_logs(left: float, right: float) -> float:
    high, difference = max(left, right), -abs(left - right)
    return high if difference < -15 else high + np.log1p(np.exp(difference))


@numba.njit(cache=True, nogil=True, error_model="numpy", inline="always")
def _score_link(
    source: SideScores,
    target: SideScores,
    words: WordScores,
    model: LinkModel,
    i: int,
    j: int,
    height: int,
    width: int,
) -> float:
    """Return the score of the link from node (i, j) to node (i + height, j + width)."""
    last_i, last_j = i + height - 1, j + width - 1
    document = source.documents[i]
    if (
        source.documents[last_i] != document
        or target.documents[j] != document
        or target.documents[last_j] != document
    ):
        return _IMPOSSIBLE
    score = 0.0
    for column in range(j, j + width):
        score += words.forward[words.cells.offsets[last_i] + column, height - 1]
    for row in range(i, i + height):
        score += words.backward[words.cells.offsets[row] + last_j, width - 1]
    if score < _MIN_WORD_SCORE:
        return _IMPOSSIBLE
    source_length = source.cumulative_lengths[i + height] - source.cumulative_lengths[i]
    target_length = target.cumulative_lengths[j + width] - target.cumulative_lengths[j]
    return (
        score
        + compute_length_log_density(model.lengths, source_length, target_length)
        + model.size_scores[height - 1, width - 1]
        + model.ending_scores[source.endings[last_i], target.endings[last_j]]
        + source.group_scores[last_i, height - 1]
        + target.group_scores[last_j, width - 1]
    )


@numba.njit(cache=True, nogil=True, error_model="numpy")
def decode_lattice(
    nodes: Band, source: SideScores, target: SideScores, words: WordScores, model: LinkModel, link_cost: float
) -> tuple[Ints, Floats, Floats]:
    """Return the ranges and posteriors of the links that maximize the sum of `posterior - link_cost`.

    `nodes` is the band to search. `source` and `target` score each side's sentences, `words` their
    translations, and `model` the link sizes and transitions. The third result is the forward log likelihood
    ratio of each node.
    """
    first, stop, offsets = nodes
    row_count, node_count = len(first), offsets[-1] + stop[-1]
    transitions = model.transitions

    # forward[node, state] sums the paths that reach the node and then enter the state.
    forward, arriving = np.empty((node_count, 3)), np.empty(3)
    for i in range(row_count):
        for j in range(first[i], stop[i]):
            arriving[:] = _IMPOSSIBLE
            if i == 0 and j == 0:
                arriving[LINK] = 0
            for height in range(1, min(MAX_LINK_SIZE, i) + 1):
                for width in range(
                    max(1, j - stop[i - height] + 1), min(MAX_LINK_SIZE, j - first[i - height]) + 1
                ):
                    score = _score_link(source, target, words, model, i - height, j - width, height, width)
                    arriving[LINK] = _add_logs(
                        arriving[LINK], forward[offsets[i - height] + j - width, LINK] + score
                    )
            if i and j < stop[i - 1]:
                arriving[SOURCE_GAP] = forward[offsets[i - 1] + j, SOURCE_GAP] + source.gap_scores[i - 1]
            if j > first[i]:
                arriving[TARGET_GAP] = forward[offsets[i] + j - 1, TARGET_GAP] + target.gap_scores[j - 1]
            for state in range(3):
                total = _IMPOSSIBLE
                for previous in range(3):
                    total = _add_logs(total, arriving[previous] + transitions[previous, state])
                forward[offsets[i] + j, state] = total
    log_partition = _add_logs(_add_logs(arriving[0], arriving[1]), arriving[2])

    # backward[node, state] sums the paths from the node to the end, given the state that reached the node.
    backward, leaving = np.zeros((node_count, 3)), np.empty(3)
    gains, posteriors = np.zeros(node_count), np.zeros(node_count, np.float32)
    steps = np.zeros((node_count, 2), np.int8)
    for i in range(row_count - 1, -1, -1):
        for j in range(stop[i] - 1, first[i] - 1, -1):
            node = offsets[i] + j
            if node == node_count - 1:
                continue
            leaving[:] = gains[node] = _IMPOSSIBLE
            if i + 1 < row_count and j >= first[i + 1]:
                successor = offsets[i + 1] + j
                leaving[SOURCE_GAP] = backward[successor, SOURCE_GAP] + source.gap_scores[i]
                gains[node], steps[node, 0] = gains[successor], 1
            if j + 1 < stop[i]:
                leaving[TARGET_GAP] = backward[node + 1, TARGET_GAP] + target.gap_scores[j]
                if gains[node + 1] > gains[node]:
                    gains[node], steps[node, 0], steps[node, 1] = gains[node + 1], 0, 1
            for height in range(1, min(MAX_LINK_SIZE, row_count - 1 - i) + 1):
                for width in range(
                    max(1, first[i + height] - j), min(MAX_LINK_SIZE, stop[i + height] - 1 - j) + 1
                ):
                    successor = offsets[i + height] + j + width
                    score = (
                        _score_link(source, target, words, model, i, j, height, width)
                        + backward[successor, LINK]
                    )
                    leaving[LINK] = _add_logs(leaving[LINK], score)
                    log_posterior = forward[node, LINK] + score - log_partition
                    if log_posterior > -5:
                        posterior = min(np.exp(log_posterior), 1.0)
                        if gains[successor] + posterior - link_cost > gains[node]:
                            gains[node], posteriors[node] = (
                                gains[successor] + posterior - link_cost,
                                posterior,
                            )
                            steps[node, 0], steps[node, 1] = height, width
            for previous in range(3):
                total = _IMPOSSIBLE
                for state in range(3):
                    total = _add_logs(total, transitions[previous, state] + leaving[state])
                backward[node, previous] = total

    ranges, scores = np.empty((row_count, 4), np.int64), np.empty(row_count)
    i = j = link_count = 0
    while offsets[i] + j < node_count - 1:
        node = offsets[i] + j
        next_i, next_j = i + steps[node, 0], j + steps[node, 1]
        if next_i > i and next_j > j:
            ranges[link_count, 0], ranges[link_count, 1] = i, next_i
            ranges[link_count, 2], ranges[link_count, 3] = j, next_j
            scores[link_count] = posteriors[node]
            link_count += 1
        i, j = next_i, next_j
    return ranges[:link_count], scores[:link_count], forward[:, LINK]
