"""Hubness: how often a target word is a candidate for many source words (thesis §4.6.6)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wahei.dictionary.translator import Candidate

_TOP_HUB_COUNT = 5


class HubScores(NamedTuple):
    """Statistics of the k-occurrence distribution, and the largest hubs with their counts."""

    mean: float  # over the words that occur as candidates, as in table 4.11
    deviation: float
    skewness: float  # over the whole vocabulary (Radovanović et al. 2010)
    worst: list[tuple[str, int]]


def count_k_occurrences(translations: Sequence[Sequence[Candidate]], k: int) -> Counter[str]:
    """Return how many candidate lists of `translations` have each target word in their top `k`."""
    return Counter(candidate.word for candidates in translations for candidate in candidates[:k])


def compute_hub_scores(
    translations: Sequence[Sequence[Candidate]], k: int, vocabulary_size: int
) -> HubScores:
    """Return the `k`-occurrence statistics of `translations`, the candidate lists of distinct words.

    `vocabulary_size` is the number of target words.
    """
    from scipy.stats import skew

    occurrences = count_k_occurrences(translations, k)
    if not occurrences:
        return HubScores(0, 0, 0, [])
    counts = np.array(list(occurrences.values()), np.float64)
    all_counts = np.append(counts, np.zeros(max(vocabulary_size - len(counts), 0)))
    skewness = skew(all_counts) if np.ptp(all_counts) else 0
    return HubScores(
        float(counts.mean()), float(counts.std()), float(skewness), occurrences.most_common(_TOP_HUB_COUNT)
    )
