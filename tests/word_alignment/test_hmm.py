from itertools import product

import numba
import numpy as np
import pytest

from wahei.word_alignment.hmm import DISPLACEMENT_WEIGHT, Lattice, run_forward_backward

CENTER = 32


@numba.njit
def run_kernel(lattice, state_count, step_count, jumps, jump_sums, jump_counts):
    run_forward_backward(lattice, state_count, step_count, jumps, jump_sums, jump_counts, True)


def enumerate_paths(emissions, null_emissions, jump_classes, jumps):
    """Return posteriors and expected jump counts by summing over every alignment."""
    step_count, state_count = emissions.shape

    def compute_transition(jump_class, origin, destination):
        weights = [jumps[jump_class, CENTER + state - origin] for state in range(state_count + 1)]
        return weights[destination] / sum(weights)

    posteriors, jump_counts, total = np.zeros(emissions.shape), np.zeros(jumps.shape), 0
    for path in product([(None, False), *product(range(state_count), (False, True))], repeat=step_count):
        probability, origin, moves = 1.0, -1, []
        for step, (state, is_jump) in enumerate(path):
            if state is None:
                probability *= float(null_emissions[step])
            elif not is_jump:
                probability *= DISPLACEMENT_WEIGHT / state_count * float(emissions[step, state])
            else:
                probability *= compute_transition(jump_classes[step], origin, state) * emissions[step, state]
                moves.append((step, state - origin))
                origin = state
        probability *= float(compute_transition(0, origin, state_count))
        total += probability
        for step, (state, _) in enumerate(path):
            if state is not None:
                posteriors[step, state] += probability
        for step, distance in moves:
            jump_counts[jump_classes[step], CENTER + distance] += probability
    return posteriors / total, jump_counts / total


@pytest.mark.parametrize(("state_count", "step_count"), [(1, 1), (1, 4), (3, 4), (8, 2), (9, 2), (17, 2)])
def test_run_forward_backward_matches_enumeration(state_count, step_count):
    rng = np.random.default_rng(state_count)
    emissions = rng.uniform(0.3, 1, (step_count, state_count)).astype(np.float32)
    null_emissions = rng.uniform(0.2, 1, step_count).astype(np.float32)
    jump_classes = rng.integers(0, 3, step_count)
    jumps = rng.uniform(0.3, 1, (3, 2 * CENTER + 1)).astype(np.float32)
    lattice = Lattice.allocate(20)
    for array in lattice:
        array.fill(7)  # left by an earlier, longer pair
    lattice.emissions[:step_count, :state_count] = emissions
    lattice.null_emissions[:step_count], lattice.jump_classes[:step_count] = null_emissions, jump_classes
    jump_counts = np.zeros_like(jumps)

    jump_sums = np.cumulative_sum(jumps, axis=1, include_initial=True)
    run_kernel(lattice, state_count, step_count, jumps, jump_sums, jump_counts)

    expected_posteriors, expected_counts = enumerate_paths(emissions, null_emissions, jump_classes, jumps)
    assert np.allclose(lattice.posteriors[:step_count, :state_count], expected_posteriors, atol=1e-5)
    assert np.allclose(jump_counts, expected_counts, atol=1e-5)
