"""Effect sizes in the stored runs of findings/plan.yaml, and the verdicts on them."""

import json
import lzma
from functools import cache
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from wahei.evaluation.significance import compute_normal_p_value, compute_paired_p_value
from wahei.studies.results import Row, group_rows
from wahei.studies.statistics import compute_mean_hits

FINDINGS = Path(__file__).parent / "findings"
SIGNIFICANCE_LEVEL = 0.05
HOLDS, FAILS, UNKNOWN, NEAR_ZERO = "holds", "doesn't hold", "can't tell", "both near zero"
MIN_INFORMATIVE_SCORE = 3


class Effect(NamedTuple):
    """A system's gain over a baseline, with its standard error and p-value."""

    sets: dict[str, float]  # the gain on each set
    baseline: float
    gain: float
    error: float  # the gain's standard error
    p: float

    @classmethod
    def from_item_scores(cls, scores: dict[str, tuple[np.ndarray, np.ndarray]]) -> Effect:
        """Return the paired effect of `scores`: by set, the system's and the baseline's item scores."""
        system_scores, baseline_scores = map(np.concatenate, zip(*scores.values(), strict=True))
        gains = system_scores - baseline_scores
        sets = {name: (system - baseline).mean() for name, (system, baseline) in scores.items()}
        error = gains.std(ddof=1) / np.sqrt(len(gains))
        return cls(
            sets,
            baseline_scores.mean(),
            gains.mean(),
            error,
            compute_paired_p_value(system_scores, baseline_scores),
        )

    @classmethod
    def from_samples(cls, scores: dict[str, tuple[np.ndarray, np.ndarray]]) -> Effect:
        """Return the unpaired effect of `scores`: by set, the system's and the baseline's item scores."""
        samples = system_scores, baseline_scores = [*map(np.concatenate, zip(*scores.values(), strict=True))]
        gain = system_scores.mean() - baseline_scores.mean()
        error = np.sqrt(sum(sample.var(ddof=1) / len(sample) for sample in samples))
        sets = {name: system.mean() - baseline.mean() for name, (system, baseline) in scores.items()}
        return cls(sets, baseline_scores.mean(), gain, error, compute_normal_p_value(gain, error))

    def compute_interval(self, comparison_count: int) -> tuple[float, float]:
        """Return the gain's 95% confidence interval, Bonferroni-corrected for `comparison_count` tests."""
        half_width = NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2 / comparison_count) * self.error
        return self.gain - half_width, self.gain + half_width


def decide_verdict(effect: Effect, adjusted_p: float, comparison_count: int, published: float | None) -> str:
    """Return the verdict on the claim that the gain of `effect` is positive.

    If `adjusted_p` is not significant, the claim fails only if the `published` gain is positive and above the
    interval for `comparison_count` tests. Two scores near zero are no evidence either way.
    """
    if max(effect.baseline, effect.baseline + effect.gain) < MIN_INFORMATIVE_SCORE:
        return NEAR_ZERO
    if adjusted_p < SIGNIFICANCE_LEVEL:
        return HOLDS if effect.gain > 0 else FAILS
    return (
        FAILS if published and published > max(effect.compute_interval(comparison_count)[1], 0) else UNKNOWN
    )


@cache
def load_results(run: str) -> dict[str, Row]:
    """Return the `about` and `rows` of `run` by set. Exit on a failed cell, which would bias the means."""
    paths = sorted(FINDINGS.glob(f"*/{run}.json.xz"))
    results = {path.parent.name: json.loads(lzma.decompress(path.read_bytes())) for path in paths}
    if not results:
        raise SystemExit(f"{run} has no stored result. Run `studies run-findings --runs {run}`.")
    if any("error" in row for result in results.values() for row in result["rows"]):
        raise SystemExit(f"{run} has failed cells. Rerun `studies run-findings --runs {run}`.")
    return results


def select_rows(run: str, **values: object) -> dict[str, list[Row]]:
    """Return the rows of `run` that match `values`, by set. A list matches any of its elements."""
    allowed = {key: value if isinstance(value, list) else [value] for key, value in values.items()}
    rows_by_set = {
        name: [
            row for row in result["rows"] if all(row.get(key) in options for key, options in allowed.items())
        ]
        for name, result in load_results(run).items()
    }
    return {name: rows for name, rows in rows_by_set.items() if rows}


def get_item_scores(run: str, **values: object) -> dict[str, np.ndarray]:
    """Return, by set, each test item's P@5 or sentence chrF in the rows of `run` that match `values`.

    Rows of one set and direction share their items, so each item counts once, with its mean over those rows.
    """

    def average_rows(rows: list[Row]) -> np.ndarray:
        if "sentence_chrf" in rows[0]:
            return np.mean([row["sentence_chrf"] for row in rows], axis=0)
        return 100 * compute_mean_hits(rows)

    return {
        name: np.concatenate([*map(average_rows, group_rows(rows, "direction").values())])
        for name, rows in select_rows(run, **values).items()
    }


def compare_rows(run: str, better: Row, baseline: Row) -> Effect:
    """Return the paired gain of the rows of `run` that match `better` over those that match `baseline`."""
    system_scores, baseline_scores = (get_item_scores(run, **values) for values in (better, baseline))
    return Effect.from_item_scores(
        {
            name: (system_scores[name], baseline_scores[name])
            for name in system_scores
            if name in baseline_scores
        }
    )


def compute_paired_effect(
    run: str, column: str, better: object, baseline: object, **values: object
) -> Effect:
    """Return the gain of the rows whose `column` is `better` over those where it is `baseline`.

    Only the rows of `run` that match `values` count.
    """
    return compare_rows(run, values | {column: better}, values | {column: baseline})


def compute_correlation_effect(run: str, **values: object) -> Effect:
    """Return the mean gain in Spearman's correlation, times 100, in the rows of `run` that match `values`.

    The standard error combines the sets' bootstrap errors.
    """
    rows_by_set = select_rows(run, **values)
    coefficients, gains, errors = (
        100
        * np.array([[row["spearman"], row["gain"], row["gain_error"]] for (row,) in rows_by_set.values()]).T
    )
    error = np.linalg.norm(errors) / len(errors)
    sets = dict(zip(rows_by_set, gains, strict=True))
    return Effect(
        sets, (coefficients - gains).mean(), gains.mean(), error, compute_normal_p_value(gains.mean(), error)
    )
