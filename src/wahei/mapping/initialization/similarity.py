"""Unsupervised initialization by matching words' monolingual similarity profiles."""

from functools import reduce
from operator import add

import numpy as np

from wahei.mapping.inputs import Initialization, MappingInputs
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.self_learning.stochastic import Level, append_frequency_features, run_schedule
from wahei.mapping.solvers import solve_procrustes
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats, compute_principal_axes, invert_singular_values
from wahei.utils.logging import track_progress
from wahei.vectors.normalization import UNIT_CENTER_UNIT, Normalizer

# Per attempt: the number of profiles, the weight of the frequency features, and the first levels.
_ATTEMPTS = (
    (4000, 0.0, (Level(4000, 32, 0.2, 15),)),
    (2000, 0.1, (Level(2000, 32, 0.2, 25),)),
    (2000, 0.0, (Level(2000, 16, 0.3, 20), Level(2000, 32, 0.3, 20))),
    (2000, 0.0, (Level(2000, 8, 0.3, 10), Level(2000, 16, 0.3, 15), Level(2000, 32, 0.3, 15))),
    (1000, 0.0, (Level(1000, 16, 0.1, 30), Level(1000, 32, 0.1, 30))),
)
_MERGE_LEVELS = (Level(2000, 32, 0.3, 15),)
_SELECTION_LEVELS = (Level(2000, 64, 0.3, 8), Level(2000, None, 0.5, 3))


def initialize_from_similarity_profiles(inputs: MappingInputs) -> Initialization:
    """Return the pairs of the short self-learning run on `inputs` with the highest mean similarity.

    The last run starts from the merged pairs of the previous runs. Their errors are independent and their
    correct pairs coincide, so it often scores highest.
    """

    def run_attempt(pairs: WeightedPairs, levels: tuple[Level, ...]) -> Matching:
        return run_schedule(inputs, pairs, solve_procrustes, (*levels, *_SELECTION_LEVELS))

    matchings = []
    for max_words, frequency_weight, levels in track_progress(_ATTEMPTS, "initializing"):
        word_count = min(max_words, len(inputs.x), len(inputs.z))
        x, z = (
            append_frequency_features(compute_similarity_profiles(side[:word_count]), frequency_weight)
            for side in (inputs.x, inputs.z)
        )
        matchings.append(run_attempt(Matching.from_vectors(x, z, inputs.device).get_best_pairs(), levels))
    matchings.append(run_attempt(reduce(add, map(Matching.get_best_pairs, matchings)), _MERGE_LEVELS))
    return Initialization(max(matchings, key=Matching.compute_similarity).get_best_pairs())


def compute_similarity_profiles(rows: Floats) -> Floats:
    """Return the sorted, normalized rows of the square root of XXᵀ, where X is `rows`.

    The result is invariant to rotations of `rows`.
    """
    axes, singular_values = compute_principal_axes(rows, center=False)
    factor = rows @ (axes * np.sqrt(invert_singular_values(singular_values)))
    similarities = factor @ factor.T
    similarities.sort(axis=1)
    Normalizer.fit(UNIT_CENTER_UNIT, similarities)
    return similarities
