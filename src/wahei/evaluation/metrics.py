"""Precision at k and mean reciprocal rank, from the rank of each item's first correct answer."""

from typing import Any

import numpy as np

from wahei.evaluation.significance import compute_bootstrap_interval, to_percent
from wahei.utils.arrays import Floats

MAX_RANK = 10  # a lower-ranked answer counts as a miss, with infinite rank


def compute_item_scores(ranks: Floats) -> dict[str, Floats]:
    """Return each item's P@1, P@5 and reciprocal rank from `ranks`, by metric name."""
    return {
        "p_at_1": (ranks <= 1).astype(np.float64),
        "p_at_5": (ranks <= 5).astype(np.float64),
        "mrr": 1 / ranks,
    }


def compute_mean_scores(ranks: Floats) -> dict[str, float]:
    """Return the P@1, P@5 and MRR of `ranks`, in percent."""
    return {name: to_percent(scores.mean()) for name, scores in compute_item_scores(ranks).items()}


def compute_scores_with_intervals(ranks: Floats) -> dict[str, Any]:
    """Return the mean scores of `ranks`, with their 95% bootstrap intervals under "intervals"."""
    intervals = {
        name: compute_bootstrap_interval(scores) for name, scores in compute_item_scores(ranks).items()
    }
    return {**compute_mean_scores(ranks), "intervals": intervals}
