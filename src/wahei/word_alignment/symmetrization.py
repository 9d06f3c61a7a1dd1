"""One-directional alignments, and the heuristics that combine them (Koehn et al. 2003)."""

import numpy as np
from numpy.typing import NDArray

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.jit import compile_kernel
from wahei.word_alignment.links import Links
from wahei.word_alignment.methods import Method
from wahei.word_alignment.sentences import MAX_SENTENCE_LENGTH

_MIN_POSTERIOR = 0.5  # below it, a token is left unaligned

Mask = NDArray[np.bool_]


def select_directional_links(links: Links) -> tuple[Mask, Mask]:
    """Return masks over `links` of each target token's best link, and of each source token's best link."""
    return (
        _select_best_links(links.pair_indices, links.target, links.forward),
        _select_best_links(links.pair_indices, links.source, links.backward),
    )


def symmetrize_links(links: Links, is_forward: Mask, is_reverse: Mask, method: Method) -> Mask:
    """Return a mask over `links`: the masks `is_forward` and `is_reverse`, combined by `method`."""
    match method:
        case "forward":
            return is_forward
        case "reverse":
            return is_reverse
        case "intersection":
            return is_forward & is_reverse
        case "union":
            return is_forward | is_reverse
    # How many of a link's two tokens may be aligned already for the final step to add it.
    max_aligned_count = {"grow-diag": -1, "grow-diag-final-and": 0, "grow-diag-final": 1}[method]
    rows = np.flatnonzero(is_forward | is_reverse)
    is_selected = (is_forward & is_reverse)[rows]
    _grow_diagonal_links(
        *(column[rows] for column in links[:3]),
        (is_forward[rows], is_reverse[rows]),
        max_aligned_count,
        is_selected,
    )
    mask = np.zeros(len(is_forward), bool)
    mask[rows] = is_selected
    return mask


def _select_best_links(pair_indices: Ints, positions: Ints, posteriors: Floats) -> Mask:
    rows = np.flatnonzero(posteriors > _MIN_POSTERIOR)
    tokens = pair_indices[rows].astype(np.int64) * MAX_SENTENCE_LENGTH + positions[rows]
    order = np.lexsort((-posteriors[rows], tokens))
    mask = np.zeros(len(posteriors), bool)
    mask[rows[order[np.diff(tokens[order], prepend=-1) > 0]]] = True
    return mask


@compile_kernel
def _grow_diagonal_links(
    pair_indices: Ints,
    source: Ints,
    target: Ints,
    directions: tuple[Mask, Mask],
    max_aligned_count: int,
    is_selected: Mask,
) -> None:
    """Extend `is_selected` in place by grow-diag, visiting the union's links in order.

    The final step adds each link of `directions` that has at most `max_aligned_count` aligned tokens.
    """
    # The last pair in which each position was aligned, which saves clearing them.
    source_stamps, target_stamps = np.full(MAX_SENTENCE_LENGTH, -1), np.full(MAX_SENTENCE_LENGTH, -1)
    end = 0
    while end < len(source):
        start, pair = end, pair_indices[end]
        while end < len(source) and pair_indices[end] == pair:
            if is_selected[end]:
                source_stamps[source[end]] = target_stamps[target[end]] = pair
            end += 1
        has_grown = True
        while has_grown:
            has_grown, window_start = False, start
            for link in range(start, end):
                while source[window_start] < source[link] - 1:
                    window_start += 1
                if source_stamps[source[link]] == pair and target_stamps[target[link]] == pair:
                    continue
                for neighbor in range(window_start, end):
                    if source[neighbor] > source[link] + 1:
                        break
                    if is_selected[neighbor] and abs(target[neighbor] - target[link]) <= 1:
                        is_selected[link] = has_grown = True
                        source_stamps[source[link]] = target_stamps[target[link]] = pair
                        break
        for is_in_direction in directions:
            for link in range(start, end):
                aligned_count = int(source_stamps[source[link]] == pair) + int(
                    target_stamps[target[link]] == pair
                )
                if is_in_direction[link] and aligned_count <= max_aligned_count:
                    is_selected[link] = True
                    source_stamps[source[link]] = target_stamps[target[link]] = pair
