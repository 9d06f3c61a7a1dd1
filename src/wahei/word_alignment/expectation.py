"""The E-step: link posteriors in both directions for a batch of sentence pairs."""

from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.emissions import SideArrays, TokenArrays, compute_emissions, gather_tokens
from wahei.word_alignment.hmm import Lattice, run_forward_backward
from wahei.word_alignment.jit import compile_kernel
from wahei.word_alignment.links import Links
from wahei.word_alignment.parameters import JUMP_CLASS_COUNT, MAX_LEARNED_JUMP, WORD_CLASS_COUNT
from wahei.word_alignment.simd import LANE_COUNT
from wahei.word_alignment.terms import VIEW_COUNT

MIN_TRAINING_WEIGHT = 0.002  # the product of a link's two posteriors
_UNREACHABLE = 4.0  # above any sum or product of two posteriors; fastmath excludes infinity


class ModelArrays(NamedTuple):
    """A model bound to sentence pairs. The first axis of `jumps` is the direction: forward, backward."""

    source: SideArrays
    target: SideArrays
    table: Floats
    key_filter: Ints
    class_ratios: Floats
    jumps: Floats
    jump_sums: Floats


class Statistics(NamedTuple):
    jump_counts: Floats  # (direction, jump class, distance)
    class_counts: Floats  # (2, source class, target class): links, and links expected by chance


def run_e_step(
    model: ModelArrays,
    batch: range,
    counted_links: Links | None,
    min_posterior: float | None = None,
    sampling_interval: int = 0,
) -> tuple[Links, Statistics]:
    """Return the links of the pairs in `batch`, and statistics of every `sampling_interval`-th pair.

    `counted_links` are the links of `batch` that the counts of `model` include, if any. A link is returned if
    its mean posterior exceeds `min_posterior` or, if that is None, its weight exceeds `MIN_TRAINING_WEIGHT`.
    """
    source_lengths, target_lengths = (np.diff(side.spans[batch.start : batch.stop]) for side in model[:2])
    size = int(max(source_lengths.max(), target_lengths.max(), MAX_LEARNED_JUMP)) + LANE_COUNT
    links = Links.allocate(int((source_lengths * target_lengths).sum()))
    jump_counts = np.zeros((2, JUMP_CLASS_COUNT, 2 * size + 1), np.float32)
    class_counts = np.zeros((2, WORD_CLASS_COUNT, WORD_CLASS_COUNT), np.float32)
    link_count = _align_batch(
        model,
        batch.start,
        batch.stop,
        Links.allocate(0) if counted_links is None else counted_links,
        counted_links is not None,
        np.float32(_UNREACHABLE if min_posterior is None else 2 * min_posterior),
        np.float32(MIN_TRAINING_WEIGHT if min_posterior is None else _UNREACHABLE),
        sampling_interval,
        (TokenArrays.allocate(size), TokenArrays.allocate(size)),
        (Lattice.allocate(size), Lattice.allocate(size)),
        np.zeros((VIEW_COUNT + 2, size), np.float32),
        links,
        Statistics(jump_counts, class_counts),
    )
    learned = slice(size - MAX_LEARNED_JUMP, size + MAX_LEARNED_JUMP + 1)
    return links.select(slice(link_count)), Statistics(jump_counts[:, :, learned], class_counts)


@compile_kernel
def _align_batch(
    model: ModelArrays,
    first_pair: int,
    end_pair: int,
    counted_links: Links,
    is_counted: bool,
    min_sum: np.float32,
    min_product: np.float32,
    sampling_interval: int,
    tokens: tuple[TokenArrays, TokenArrays],
    lattices: tuple[Lattice, Lattice],
    work_buffer: Floats,
    links: Links,
    statistics: Statistics,
) -> int:
    """Fill `links` and `statistics` for the pairs `first_pair:end_pair`, and return the link count."""
    sides, link_count, counted_end = (model.source, model.target), 0, 0
    source, target = tokens
    forward, backward = lattices[0].posteriors, lattices[1].posteriors
    for pair in range(first_pair, end_pair):
        height = model.source.spans[pair, 1] - model.source.spans[pair, 0]
        width = model.target.spans[pair, 1] - model.target.spans[pair, 0]
        if height == 0 or width == 0:
            continue
        for position in range(max(height, width)):
            source.own_weights[position] = target.own_weights[position] = 0
        counted_start = counted_end
        while counted_end < len(counted_links.source) and counted_links.pair_indices[counted_end] == pair:
            weight = counted_links.forward[counted_end] * counted_links.backward[counted_end]
            source.own_weights[counted_links.source[counted_end]] += weight
            target.own_weights[counted_links.target[counted_end]] += weight
            counted_end += 1
        for side in range(2):
            gather_tokens(sides[side], pair, is_counted, tokens[side], lattices[1 - side])
        compute_emissions(
            source, target, height, width, model.table, model.key_filter, model.class_ratios,
            (model.source.backoff_count, model.target.backoff_count),
            counted_links, counted_start, counted_end, work_buffer,
            lattices[0].emissions, lattices[1].emissions,
        )  # fmt: skip
        is_sampled = sampling_interval > 0 and pair % sampling_interval == 0
        for direction in range(2):
            state_count, step_count = (height, width) if direction == 0 else (width, height)
            run_forward_backward(
                lattices[direction], state_count, step_count, model.jumps[direction],
                model.jump_sums[direction], statistics.jump_counts[direction], is_sampled,
            )  # fmt: skip
        for row in range(np.uint64(height)):
            for column in range(np.uint64(width)):
                first, second = forward[column, row], backward[row, column]
                if (first + second > min_sum) | (first * second > min_product):
                    links.pair_indices[link_count] = pair
                    links.source[link_count], links.target[link_count] = row, column
                    links.forward[link_count], links.backward[link_count] = min(first, 1), min(second, 1)
                    link_count += 1
        for row in range(np.uint64(height * is_sampled)):
            for column in range(np.uint64(width)):
                source_class, target_class = source.word_classes[row], target.word_classes[column]
                statistics.class_counts[0, source_class, target_class] += (
                    forward[column, row] * backward[row, column]
                )
                statistics.class_counts[1, source_class, target_class] += 1 / max(height, width)
    return link_count
