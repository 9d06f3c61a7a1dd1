"""The data of the plots that the page draws and DVC reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wahei.evaluation.analysis.frequencies import compute_zipf_curve
from wahei.evaluation.metrics import MAX_RANK
from wahei.evaluation.significance import compute_bootstrap_interval, to_percent
from wahei.reporting.scores import DirectionResult
from wahei.reporting.view_model import ReportModel
from wahei.utils.arrays import Floats, Ints

_MAX_BINS = 5
_MIN_BIN_SIZE = 10
_COVERAGE_PERCENTAGES = range(10, 101, 10)


class Point(NamedTuple):
    """A data point with its confidence interval."""

    x: float
    y: float
    low: float  # of the 95% interval; equal to y if there is no interval
    high: float


@dataclass(frozen=True)
class Plot:
    """A line plot: its labels, its series by name, and its axis options."""

    title: str
    caption: str
    x_label: str
    y_label: str
    series: dict[str, list[Point]]
    is_x_log: bool = False
    is_y_log: bool = False
    has_diagonal: bool = False


def compute_precision_curve(result: DirectionResult) -> list[Point]:
    """Return P@k of `result` for k from 1 to `MAX_RANK`."""
    return [_create_precision_point(k, result.ranks <= k) for k in range(1, MAX_RANK + 1)]


def compute_frequency_curve(result: DirectionResult) -> list[Point]:
    """Return P@1 of `result` per frequency bin, at the bin's median frequency rank."""
    ranks = result.frequency_ranks
    return [
        _create_precision_point(float(np.median(ranks[indices])), result.ranks[indices] == 1)
        for indices in _split_into_bins(ranks)
    ]


def compute_selective_precision_curve(result: DirectionResult) -> list[Point]:
    """Return P@1 of `result` against coverage, keeping the words with the highest scores."""
    order = np.argsort(-result.top_scores, kind="stable")  # words with no candidate come last
    indices_by_percentage = {
        percentage: order[: len(order) * percentage // 100] for percentage in _COVERAGE_PERCENTAGES
    }
    return [
        _create_precision_point(percentage, result.ranks[indices] == 1)
        for percentage, indices in indices_by_percentage.items()
        if len(indices) >= min(_MIN_BIN_SIZE, len(order))
    ]


def compute_calibration_curve(result: DirectionResult) -> list[Point]:
    """Return P@1 of `result` per confidence bin, at the bin's mean confidence."""
    scores = result.top_scores
    return [
        _create_precision_point(to_percent(scores[indices].mean()), result.ranks[indices] == 1)
        for indices in _split_into_bins(scores)
    ]


def compute_zipf_points(counts: Ints) -> list[Point]:
    """Return log-spaced points of frequency against rank. `counts` must be in descending order."""
    ranks, values = (np.rint(10**logarithms).tolist() for logarithms in compute_zipf_curve(counts))
    return [Point(rank, count, count, count) for rank, count in zip(ranks, values, strict=True)]


def build_plots(model: ReportModel, results: Sequence[DirectionResult]) -> dict[str, Plot]:
    """Return, by name, the plots of `model` and its test `results` that have data."""

    def compute_series(compute_curve: Callable[[DirectionResult], list[Point]]) -> dict[str, list[Point]]:
        return {result.direction: points for result in results if (points := compute_curve(result))}

    score_name = "confidence" if model.is_calibrated else "score"
    plots = {
        "precision-at-k": Plot(
            "Precision at k",
            "How often a correct translation is among the first k candidates.",
            "Candidates, k",
            "P@k (%)",
            compute_series(compute_precision_curve),
        ),
        "frequency": Plot(
            "By frequency",
            "The test words in bins of equal size, from frequent to rare, each at its median rank.",
            "Frequency rank",
            "P@1 (%)",
            compute_series(compute_frequency_curve),
            is_x_log=True,
        ),
        "surest-first": Plot(
            "Highest scores first",
            f"Precision if only the words with the highest {score_name} are kept.",
            "Words kept (%)",
            "P@1 (%)",
            compute_series(compute_selective_precision_curve),
        ),
        "calibration": Plot(
            "Calibration",
            "On the dashed line, confidence equals the percentage that the test dictionary accepts.",
            "Confidence (%)",
            "P@1 (%)",
            compute_series(compute_calibration_curve) if model.is_calibrated else {},
            has_diagonal=True,
        ),
        "zipf": Plot(
            "Word frequencies",
            "Zipf's plot. A flatter line spreads the text over more word forms, each seen less often.",
            "Frequency rank",
            "Occurrences",
            dict(zip(model.languages, map(compute_zipf_points, model.counts or ()), strict=False)),
            is_x_log=True,
            is_y_log=True,
        ),
    }
    return {name: plot for name, plot in plots.items() if plot.series}


def _create_precision_point(x: float, is_correct: np.ndarray) -> Point:
    return Point(
        float(x), to_percent(is_correct.mean()), *compute_bootstrap_interval(is_correct.astype(np.float64))
    )


def _split_into_bins(values: Floats) -> list[Ints]:
    """Return the indices of the non-NaN `values`, in ascending order of value, in equal bins."""
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    bin_count = min(max(len(order) // _MIN_BIN_SIZE, 1), _MAX_BINS)
    return np.array_split(order, bin_count) if len(order) else []
