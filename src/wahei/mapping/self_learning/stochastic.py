"""Coarse-to-fine stochastic self-learning (Artetxe et al. 2018).

Early iterations only need a rough map, which few words and few dimensions give more reliably and at a
hundredth of the cost. The full vocabulary is matched only in the last iterations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wahei.mapping.inputs import MappingInputs
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.solvers import Solver, solve_vecmap
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats, compute_principal_axes, normalize_rows
from wahei.utils.logging import track_progress


class Level(NamedTuple):
    """One stage of a self-learning schedule."""

    word_count: int
    dimensions: int | None  # None for all
    keep_probability: float  # per candidate, in each iteration's dropout
    iterations: int


_SCHEDULE = (
    Level(2000, 32, 0.3, 20),
    Level(2000, 64, 0.3, 10),
    Level(4000, 128, 0.3, 8),
    Level(4000, None, 0.1, 25),
    Level(4000, None, 0.2, 8),
    Level(4000, None, 0.4, 6),
    Level(10_000, None, 0.5, 3),
    Level(20_000, None, 1, 4),
)
_SEED_WEIGHT = 5
_MUTUAL_WEIGHT = 3
_FREQUENCY_WEIGHT = 0.3
_MAX_FREQUENCY_FEATURE_DIMENSIONS = 32


@dataclass(frozen=True)
class StochasticSelfLearner:
    """A `Learner` that runs `schedule` with dropout on the candidates."""

    schedule: Sequence[Level]
    vecmap_iterations: int = 0  # final iterations that match words under the VecMap solution

    def __call__(self, inputs: MappingInputs, pairs: WeightedPairs, solver: Solver) -> WeightedPairs:
        """Return the seeds and the pairs induced on `inputs` with `solver`, starting from `pairs`."""
        pairs = _select_final_pairs(inputs, run_schedule(inputs, pairs, solver, self.schedule))
        for _ in range(self.vecmap_iterations):
            mapped = inputs.project_frequent_words(
                solve_vecmap(inputs.x, inputs.z, pairs), self.schedule[-1].word_count
            )
            pairs = _select_final_pairs(inputs, Matching.from_vectors(*mapped, inputs.device))
        return pairs


STOCHASTIC_LEARNER = StochasticSelfLearner(_SCHEDULE, vecmap_iterations=3)


def run_schedule(
    inputs: MappingInputs, pairs: WeightedPairs, solver: Solver, schedule: Sequence[Level]
) -> Matching:
    """Return the last matching of self-learning on `inputs`, from `pairs` through the levels of `schedule`.

    Each iteration fits a map with `solver` and samples new pairs.
    """
    weighted_seeds = inputs.seeds * _SEED_WEIGHT
    with track_progress(
        None, "self-learning", total=sum(level.iterations * level.word_count for level in schedule)
    ) as progress:
        for level in schedule:
            all_pairs = pairs + weighted_seeds
            x = _reduce_dimensions(inputs.x, level, all_pairs.source.max() + 1)
            z = _reduce_dimensions(inputs.z, level, all_pairs.target.max() + 1)
            # In few dimensions many vectors are similar, and frequency features help to separate them.
            frequency_weight = (
                _FREQUENCY_WEIGHT
                if level.dimensions and level.dimensions <= _MAX_FREQUENCY_FEATURE_DIMENSIONS
                else 0
            )
            target = append_frequency_features(z[: level.word_count], frequency_weight)
            for _ in range(level.iterations):
                source = append_frequency_features(
                    x[: level.word_count] @ solver(x, z, pairs).source, frequency_weight
                )
                matching = Matching.from_vectors(source, target, inputs.device, level.keep_probability)
                pairs = matching.sample_pairs(level.keep_probability, inputs.rng) + weighted_seeds
                progress.update(level.word_count)
    return matching


def append_frequency_features(rows: Floats, weight: float) -> Floats:
    """Return `rows` with two more columns, whose dot product decreases with the difference in log rank.

    `weight` is the maximum of that dot product; 0 appends nothing.
    """
    if not weight:
        return rows
    angles = np.log(np.arange(len(rows), dtype=np.float32) + 20) / 2
    return np.column_stack([rows, weight**0.5 * np.cos(angles), weight**0.5 * np.sin(angles)])


def _reduce_dimensions(vectors: Floats, level: Level, min_row_count: int) -> Floats:
    if level.dimensions is None or level.dimensions >= vectors.shape[1]:
        return vectors
    frequent_rows = vectors[: level.word_count]
    centered = vectors[: max(level.word_count, min_row_count)] - frequent_rows.mean(axis=0)
    return normalize_rows(centered @ compute_principal_axes(frequent_rows)[0][:, : level.dimensions])


def _select_final_pairs(inputs: MappingInputs, matching: Matching) -> WeightedPairs:
    """Return the best pairs of `matching`, with its mutual pairs and `inputs.seeds` at higher weights.

    Mutual pairs are the most precise, but can be too few for whitening.
    """
    return (
        matching.get_best_pairs() + matching.get_mutual_pairs() * _MUTUAL_WEIGHT + inputs.seeds * _SEED_WEIGHT
    )
