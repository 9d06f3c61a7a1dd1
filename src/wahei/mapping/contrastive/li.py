"""The static stage (C1) of Li et al. 2022: self-learning rounds of full-batch contrastive tuning."""

from typing import NamedTuple

import numpy as np

from wahei.mapping.contrastive.full_batch import FullBatchLoss
from wahei.mapping.contrastive.linear_maps import TrainableMaps
from wahei.mapping.inputs import MappingInputs
from wahei.mapping.solvers import ProjectionMatrices, solve_vecmap
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.csls import Hubness, find_csls_neighbors
from wahei.utils.logging import track_progress


class Hyperparameters(NamedTuple):
    """The settings that Li et al. publish for one dictionary size."""

    round_count: int
    step_count: int
    negative_count: int
    learning_rate: float
    learning_rate_decay: float
    induced_pair_count: int  # per direction
    frequent_word_count: int  # source words from which pairs are induced
    trains_on_induced_pairs: bool  # if False, induced pairs only initialize the maps


_LARGE_DICTIONARY = Hyperparameters(
    2, 200, 150, 1.5, 0.99, 10_000, 60_000, False
)  # published for 5,000 seeds
_SMALL_DICTIONARY = Hyperparameters(3, 50, 60, 2.0, 1.0, 6000, 20_000, True)  # published for 1,000 seeds
_MIN_LARGE_DICTIONARY_PAIRS = 3000


def tune_li(inputs: MappingInputs, matrices: ProjectionMatrices) -> ProjectionMatrices:
    """Return `matrices` tuned on `inputs.seeds` and on the pairs that each round induces."""
    settings = _LARGE_DICTIONARY if len(inputs.seeds) >= _MIN_LARGE_DICTIONARY_PAIRS else _SMALL_DICTIONARY
    matrices = _run_round(inputs, matrices, inputs.seeds, settings)
    for _ in range(1, settings.round_count):
        pairs = inputs.seeds + _induce_pairs(inputs, matrices, settings)
        training_pairs = pairs if settings.trains_on_induced_pairs else inputs.seeds
        matrices = _run_round(inputs, solve_vecmap(inputs.x, inputs.z, pairs), training_pairs, settings)
    return matrices


def _run_round(
    inputs: MappingInputs,
    initial_matrices: ProjectionMatrices,
    pairs: WeightedPairs,
    settings: Hyperparameters,
) -> ProjectionMatrices:
    maps = TrainableMaps(inputs, initial_matrices)
    objective = FullBatchLoss(maps, pairs, settings.negative_count, inputs.device)
    for step in track_progress(range(settings.step_count), "contrastive tuning", unit="step"):
        learning_rate = settings.learning_rate * settings.learning_rate_decay**step
        maps.apply_sgd_step(objective.compute_loss(), learning_rate)
    return maps.to_matrices()


def _induce_pairs(
    inputs: MappingInputs, matrices: ProjectionMatrices, settings: Hyperparameters
) -> WeightedPairs:
    """Return each direction's top CSLS pairs, except those that contain a seed word."""
    source, target = inputs.project_frequent_words(matrices, max(len(inputs.x), len(inputs.z)))
    sides = Hubness(source, target, device=inputs.device), Hubness(target, source, device=inputs.device)
    frequent_ids = [np.arange(min(settings.frequent_word_count, len(side.vectors))) for side in sides]
    for side, query_ids in zip(sides, frequent_ids, strict=True):
        side.compute_exact(query_ids, inputs.device)  # each direction's queries are the other's candidates
    id_pairs = []
    for direction, query_ids in zip((1, -1), frequent_ids, strict=True):
        query_side, key_side = sides[::direction]
        neighbors = find_csls_neighbors(query_ids, query_side, key_side, 1, inputs.device)
        word_ids = np.argsort(-neighbors.scores[:, 0], kind="stable")[: settings.induced_pair_count]
        id_pairs.append(np.column_stack([word_ids, neighbors.ids[word_ids, 0]][::direction]))
    pairs = WeightedPairs.from_ids(*np.unique(np.concatenate(id_pairs), axis=0).T)
    return pairs[~(np.isin(pairs.source, inputs.seeds.source) | np.isin(pairs.target, inputs.seeds.target))]
