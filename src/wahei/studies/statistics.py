"""Paired significance tests between the rows of a table, and aggregation over runs."""

from collections.abc import Sequence

import numpy as np

from wahei.evaluation.significance import adjust_p_values_holm, compute_paired_p_value, to_percent
from wahei.studies.results import Row, filter_rows, group_rows
from wahei.studies.tasks.scoring import decode_hits
from wahei.utils.arrays import Floats


def compute_mean_hits(rows: Sequence[Row], k: int = 5) -> Floats:
    """Return, for each test item, the fraction of `rows` in which its rank is at most `k`."""
    return np.mean([decode_hits(row["ranks"], k) for row in rows], axis=0)


def add_significance_tests(rows: list[Row], baseline: Row, *group_columns: str) -> list[Row]:
    """Add each row's P@5 `gain` over its baseline to `rows`, in place, and return them.

    A row's baseline matches `baseline` and has the same values in `group_columns`. `p` is the p-value of the
    paired test, and `p_holm` is adjusted for all comparisons in the table.
    """
    tested_rows = []
    for group in group_rows(rows, *group_columns).values():
        if baseline_rows := filter_rows(group, **baseline):
            for row in group:
                if row not in baseline_rows:
                    hits, baseline_hits = compute_mean_hits([row]), compute_mean_hits(baseline_rows)
                    row |= {
                        "gain": to_percent((hits - baseline_hits).mean()),
                        "p": compute_paired_p_value(hits, baseline_hits),
                    }
                    tested_rows.append(row)
    for row, adjusted in zip(
        tested_rows, adjust_p_values_holm([row["p"] for row in tested_rows]), strict=True
    ):
        row |= {"p": round(row["p"], 5), "p_holm": round(adjusted, 5)}
    return rows


def aggregate_runs(rows: list[Row], *labels: str) -> list[Row]:
    """Return one row per combination of the columns `labels`, followed by the failed `rows`.

    Each has the mean and the sample standard deviation of its runs.
    """
    merged = []
    for values, runs in group_rows(rows, *labels).items():
        row = dict(zip(labels, values, strict=True)) | {"runs": len(runs), "items": runs[0]["items"]}
        for metric in ("p_at_1", "p_at_5", "mrr"):
            scores = [run[metric] for run in runs]
            row[metric] = round(float(np.mean(scores)), 2)
            row[f"{metric}_deviation"] = round(float(np.std(scores, ddof=1)), 2) if len(runs) > 1 else None
        merged.append(row | {"ranks": " ".join(run["ranks"] for run in runs)})
    return merged + [row for row in rows if "error" in row]
