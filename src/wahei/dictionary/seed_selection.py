"""Seed pair selection, weights and ridge penalty (thesis §4.4)."""

import numpy as np

from wahei.corpus.word_scores import Measure, WordScores, get_pair_scores
from wahei.dictionary.pairs import Dictionary
from wahei.utils.arrays import Floats, Ints


def compute_comparability(source: Floats, target: Floats) -> Floats:
    """Return Eq 4.8, up to a constant factor, for `source` and `target` scores.

    It is high where both scores are high and their ratio is near 1.
    """
    return _compute_score_ratios(source, target) * (source + target) / 2


def rank_seeds(candidates: Dictionary, scores: tuple[WordScores, WordScores], measure: Measure) -> Dictionary:
    """Return `candidates` sorted by descending priority, using the source and target `scores`.

    The priority is the source frequency if `measure` is "frequency", and otherwise the comparability.
    """
    source, target = get_pair_scores(candidates, scores, measure)
    priorities = source if measure == "frequency" else compute_comparability(source, target)
    # Break ties by target score and then by spelling, so that the input order has no effect.
    order = sorted(
        range(len(candidates)), key=lambda index: (-priorities[index], -target[index], candidates[index])
    )
    return [candidates[index] for index in order]


def select_one_to_one(ids: Ints) -> Ints:
    """Return a subset of the (source, target) rows `ids` in which no word occurs twice, in their order.

    Source words are visited by ascending ID, which is descending frequency, and each takes its most frequent
    translation that is still unassigned. The subset is therefore the same for every ranking of `ids`.
    """
    is_selected = np.zeros(len(ids), bool)
    used_sources, used_targets = set(), set()
    for index in np.lexsort((ids[:, 1], ids[:, 0])):
        source, target = ids[index].tolist()
        if source not in used_sources and target not in used_targets:
            is_selected[index] = True
            used_sources.add(source)
            used_targets.add(target)
    return ids[is_selected]


def select_seed_ids(ranked_ids: Ints, seed_count: int | None) -> Ints:
    """Return the first `seed_count` rows of the one-to-one subset of `ranked_ids`, or all rows for None.

    With several translations per word, selection by frequency would cover fewer words than any other.
    """
    return ranked_ids if seed_count is None else select_one_to_one(ranked_ids)[:seed_count]


def compute_ridge_penalty(
    seeds: Dictionary, scores: tuple[WordScores, WordScores], measure: Measure
) -> float:
    """Return Eq 4.9: the sum over `seeds` of the absolute difference of their `scores` in `measure`."""
    source, target = get_pair_scores(seeds, scores, measure)
    return float(np.abs(source - target).sum())


def compute_pair_weights(
    seeds: Dictionary, scores: tuple[WordScores, WordScores], measure: Measure
) -> Floats:
    """Return, for each of `seeds`, the ratio of its lower to its higher `scores` in `measure`, with mean 1.

    Unlike the penalties of Eq 4.2, which sum to one scalar, these weights down-weight individual pairs.
    """
    ratios = _compute_score_ratios(*get_pair_scores(seeds, scores, measure))
    return ratios / (ratios.mean() or 1)


def _compute_score_ratios(source: Floats, target: Floats) -> Floats:
    low, high = np.minimum(source, target), np.maximum(source, target)
    return np.divide(low, high, out=np.zeros_like(low), where=high > 0)
