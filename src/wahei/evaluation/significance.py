"""Confidence intervals, significance tests and multiple comparison correction."""

from collections.abc import Sequence

import numpy as np

from wahei.utils.arrays import Floats

_RESAMPLE_COUNT = 2000


def to_percent(fraction: float | np.floating) -> float:
    """Return `fraction` as a percentage with two decimals."""
    return round(100 * float(fraction), 2)


def compute_bootstrap_interval(scores: Floats) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of the mean of `scores`, in percent."""
    low, high = np.quantile(_resample_means(scores), [0.025, 0.975])
    return to_percent(low), to_percent(high)


def compute_paired_p_value(first: Floats, second: Floats) -> float:
    """Return the two-sided p-value of a paired randomization test of the scores `first` and `second`."""
    magnitudes, counts = np.unique(np.abs(first - second), return_counts=True)
    positive_counts = np.random.default_rng(0).binomial(counts, 0.5, (10 * _RESAMPLE_COUNT, len(counts)))
    is_as_extreme = np.abs((2 * positive_counts - counts) @ magnitudes) >= abs((first - second).sum()) - 1e-9
    return float((is_as_extreme.sum() + 1) / (len(is_as_extreme) + 1))


def compute_normal_p_value(difference: float, standard_error: float) -> float:
    """Return the two-sided p-value of a normally distributed `difference` with `standard_error`."""
    from scipy.stats import norm

    return float(2 * norm.sf(abs(difference) / standard_error) if standard_error else not difference)


def adjust_p_values_holm(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` adjusted by Holm's method, which controls the family-wise error rate."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _resample_means(scores: Floats) -> Floats:
    # Scores have few distinct values, so sampling their counts is equivalent to resampling, and faster.
    values, counts = np.unique(scores, return_counts=True)
    sampled_counts = np.random.default_rng(0).multinomial(len(scores), counts / len(scores), _RESAMPLE_COUNT)
    return sampled_counts @ values / len(scores)
