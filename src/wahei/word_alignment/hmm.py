"""The forward-backward algorithm of the HMM alignment model (Vogel et al. 1996).

A step is a token of the generated sentence, and a state a position in the other sentence. The path starts
before the first position and ends with a jump past the last one. A step either jumps or keeps the state. If
it keeps it, the token is aligned to null, or is displaced: aligned to any position, which would otherwise
cost two long jumps.
"""

from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.jit import compile_inline
from wahei.word_alignment.simd import LANE_COUNT, broadcast, keep_first, load, store, sum_lanes

DISPLACEMENT_WEIGHT = 0.02
_BEAM_THRESHOLD = 1e-3  # no transition is followed from a state with a lower forward probability
_BETAS, _ARRIVALS = 0, 1  # rows of `Lattice.work_buffer`


class Lattice(NamedTuple):
    """The input, output and temporary arrays of one direction. Matrices have a row per step."""

    emissions: Floats
    null_emissions: Floats  # `run_forward_backward` adds the weight of displacement
    jump_classes: Ints
    posteriors: Floats
    alphas: Floats  # normalized forward probabilities before the step; column 0 is the start state
    scales: Floats
    beam_sizes: Ints
    beams: Ints  # the columns of `alphas` that are above the threshold
    normalizers: Floats  # of the jumps from each state in the beam
    work_buffer: Floats

    @classmethod
    def allocate(cls, max_length: int) -> Lattice:
        """Return arrays for sentences of up to `max_length` tokens."""
        size = max_length + 1
        shape = size, size + LANE_COUNT
        return cls(
            np.zeros(shape, np.float32),
            np.zeros(size, np.float32),
            np.zeros(size, np.int32),
            np.zeros(shape, np.float32),
            np.zeros(shape, np.float32),
            np.zeros(size, np.float32),
            np.zeros(size, np.int32),
            np.zeros(shape, np.uint16),
            np.zeros(shape, np.float32),
            np.zeros((2, size + LANE_COUNT), np.float32),
        )


@compile_inline
def run_forward_backward(
    lattice: Lattice,
    state_count: int,
    step_count: int,
    jumps: Floats,
    jump_sums: Floats,
    jump_counts: Floats,
    should_count_jumps: bool,
) -> None:
    """Fill `lattice.posteriors`, and add the expected jumps to `jump_counts` if `should_count_jumps`.

    The lattice has `state_count` states and `step_count` steps. `jumps` and `jump_counts` have a row per jump
    class, whose middle column is distance 0. `jump_sums[:, j] - jump_sums[:, i]` is the sum of `jumps[:,
    i:j]`.
    """
    (
        emissions,
        null_emissions,
        jump_classes,
        posteriors,
        alphas,
        scales,
        beam_sizes,
        beams,
        normalizers,
        work_buffer,
    ) = lattice
    # The column of the jump from the start state to position 0. Rows are padded by at least `LANE_COUNT`.
    first_jump, first_count = jumps.shape[1] // 2 + 1, jump_counts.shape[1] // 2 + 1
    threshold, zeros = np.float32(min(_BEAM_THRESHOLD, 0.5 / (state_count + 1))), broadcast(0)
    displacement = np.float32(DISPLACEMENT_WEIGHT / state_count)

    alphas[0, 0] = 1
    for state in range(0, state_count, LANE_COUNT):
        store(alphas, 0, state + 1, zeros)
    for step_index in range(step_count):
        step = np.uint64(step_index)
        row, beam_size = np.uint64(jump_classes[step]), np.uint64(0)
        for origin in range(np.uint64(state_count + 1)):
            beams[step, beam_size] = origin
            beam_size += np.uint64(alphas[step, origin] > threshold)
        beam_sizes[step] = beam_size
        for index in range(beam_size):
            first = first_jump - beams[step, index]
            normalizers[step, index] = np.float32(1) / (
                jump_sums[row, first + state_count + 1] - jump_sums[row, first]
            )
            work_buffer[_ARRIVALS, index] = alphas[step, beams[step, index]] * normalizers[step, index]
        totals = emission_totals = zeros
        for state in range(0, state_count, LANE_COUNT):
            arrivals = zeros
            for index in range(beam_size):
                weights = load(jumps, row, first_jump - beams[step, index] + state)
                arrivals = arrivals + broadcast(work_buffer[_ARRIVALS, index]) * weights
            emitted = keep_first(load(emissions, step, state), state_count - state)
            store(emissions, step, state, emitted)  # zeroes the padding
            store(posteriors, step, state, arrivals * emitted)
            totals, emission_totals = totals + arrivals * emitted, emission_totals + emitted
        null_emissions[step] += displacement * sum_lanes(emission_totals)
        scale = scales[step] = np.float32(1) / (sum_lanes(totals) + null_emissions[step])
        alphas[step + np.uint64(1), 0] = null_emissions[step] * alphas[step, 0] * scale
        for state in range(0, state_count, LANE_COUNT):
            unaligned = broadcast(null_emissions[step]) * load(alphas, step, state + 1)
            store(
                alphas,
                step + np.uint64(1),
                state + 1,
                (load(posteriors, step, state) + unaligned) * broadcast(scale),
            )

    total = np.float32(0)
    for column in range(state_count + 1):
        first = first_jump - column
        work_buffer[_BETAS, column] = jumps[0, first + state_count] / (
            jump_sums[0, first + state_count + 1] - jump_sums[0, first]
        )
        total += work_buffer[_BETAS, column] * alphas[step_count, column]
    scales[step_count - 1] /= total
    for remaining in range(step_count):
        step = np.uint64(step_count - 1 - remaining)
        row = np.uint64(jump_classes[step])
        work_buffer[_BETAS, 0] *= null_emissions[step] * scales[step]
        totals = zeros
        for state in range(0, state_count, LANE_COUNT):
            betas = keep_first(load(work_buffer, _BETAS, state + 1), state_count - state) * broadcast(
                scales[step]
            )
            aligned = load(posteriors, step, state) * betas
            totals = totals + aligned
            store(posteriors, step, state, aligned)
            store(work_buffer, _ARRIVALS, state, load(emissions, step, state) * betas)
            store(work_buffer, _BETAS, state + 1, betas * broadcast(null_emissions[step]))
        displaced = broadcast(max(np.float32(1) - sum_lanes(totals), 0) * displacement / null_emissions[step])
        for state in range(0, state_count, LANE_COUNT):
            store(
                posteriors,
                step,
                state,
                load(posteriors, step, state) + displaced * load(emissions, step, state),
            )
        for index in range(np.uint64(beam_sizes[step])):
            source, totals = beams[step, index], zeros
            mass = broadcast(alphas[step, source] * normalizers[step, index])
            for state in range(0, state_count, LANE_COUNT):
                weights = load(jumps, row, first_jump - source + state) * load(work_buffer, _ARRIVALS, state)
                totals = totals + weights
                if should_count_jumps:
                    column = first_count - source + state
                    store(jump_counts, row, column, load(jump_counts, row, column) + mass * weights)
            work_buffer[_BETAS, source] += sum_lanes(totals) * normalizers[step, index]
