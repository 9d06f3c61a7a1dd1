"""Self-learning without dropout: alternate between fitting a map and matching words."""

from collections.abc import Callable

import numpy as np

from wahei.mapping.inputs import MappingInputs
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.self_learning.neighbor_cache import NeighborCache
from wahei.mapping.solvers import Solver
from wahei.mapping.weighted_pairs import IncrementalPairs, WeightedPairs
from wahei.utils.logging import track_progress

Learner = Callable[[MappingInputs, WeightedPairs, Solver], WeightedPairs]

# Per level: the words per side, and the gain in mean similarity below which the level ends.
_LEVELS = ((4000, 1e-6), (20_000, 1e-4))
_MAX_ITERATIONS_PER_LEVEL = 200

_REFINEMENT_ITERATIONS = 5
_MAX_MUTUAL_WORDS, _MAX_FORWARD_WORDS, _MAX_CRITERION_WORDS = 10_000, 15_000, 10_000


def run_self_learning(inputs: MappingInputs, pairs: WeightedPairs, solver: Solver) -> WeightedPairs:
    """Return the pairs that self-learning induces on `inputs`, starting from `pairs` (Artetxe et al. 2017).

    Each iteration fits a map with `solver` and pairs each source word with its nearest target word, until the
    mean similarity converges.
    """
    x, z = inputs.x, inputs.z
    with track_progress(None, "self-learning", unit="iteration") as progress:
        for word_count, min_gain in _LEVELS:
            similarity, cache = -np.inf, NeighborCache(z[:word_count], inputs.device)
            for _ in range(_MAX_ITERATIONS_PER_LEVEL):
                ids, scores = cache.find_nearest(x[:word_count] @ solver(x, z, pairs).source)
                pairs = IncrementalPairs.from_previous(pairs, ids, x, z)
                previous_similarity, similarity = similarity, scores.mean(dtype=np.float64)
                progress.update()
                if similarity - previous_similarity < min_gain:
                    break
    return WeightedPairs.from_ids(pairs.source, pairs.target)


def run_refinement(inputs: MappingInputs, pairs: WeightedPairs, solver: Solver) -> WeightedPairs:
    """Return the best pairs of MUSE's refinement on `inputs`, starting from `pairs` (Conneau et al. 2018).

    Each iteration fits a map with `solver` and matches words by CSLS. The unsupervised criterion selects the
    iteration.
    """
    x, z = inputs.x, inputs.z
    word_count = _MAX_MUTUAL_WORDS if len(inputs.seeds) else _MAX_FORWARD_WORDS
    iterations = []
    for _ in track_progress(range(1 + _REFINEMENT_ITERATIONS), "refining", unit="iteration"):
        matching = Matching.from_vectors(
            *inputs.project_frequent_words(solver(x, z, pairs), word_count), inputs.device
        )
        iterations.append((matching.compute_forward_similarity(_MAX_CRITERION_WORDS), pairs))
        pairs = matching.get_mutual_pairs() if len(inputs.seeds) else matching.get_forward_pairs()
    return max(iterations, key=lambda iteration: iteration[0])[1]
