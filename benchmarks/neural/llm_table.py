"""Print table 6.4 and its paired comparisons from the results that `llm-scores` stored."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.common.tables import print_header, print_row
from benchmarks.neural.llm_scores import RESULTS, ROWS
from wahei.evaluation.significance import compute_paired_p_value


def compute_hits(cell: dict, cutoff: int) -> np.ndarray:
    """Return 1 for each word of `cell` whose rank is at most `cutoff`, and 0 for the others."""
    ranks = np.array(cell["ranks"].split(), int)
    return ((ranks > 0) & (ranks <= cutoff)).astype(float)


def format_score(cell: dict | None) -> str:
    """Return P@5 of `cell` with its Wilson interval, which has nonzero width even without a hit."""
    if cell is None or "refused" in cell:
        return "" if cell is None else "refused"
    hits = compute_hits(cell, 5)
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{100 * hits.mean():.0f} ({100 * low:.0f}–{100 * high:.0f})"


def format_gain(cell: dict | None, baseline: dict | None, cutoff: int) -> str:
    """Return the gain in P@`cutoff` of `cell` over `baseline` with its p-value, if both have ranks."""
    if not all(result and "ranks" in result for result in (cell, baseline)):
        return ""
    system_hits, baseline_hits = compute_hits(cell, cutoff), compute_hits(baseline, cutoff)
    p_value = compute_paired_p_value(system_hits, baseline_hits)
    return f"{100 * (system_hits - baseline_hits).mean():+.0f} ({p_value:.3f})"


def main() -> None:
    """Print the scores, and then the gains."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS)
    rows: dict[tuple[str, str], dict[str, dict]] = {}  # by setting and model, then by direction
    for result_path in sorted(parser.parse_args().results.glob("*/*.json")):
        source, target = result_path.parent.name.split("-", 1)
        for name, row_result in json.loads(result_path.read_bytes()).items():
            cells = rows.setdefault((name, "" if name == "VecMap" else result_path.stem), {})
            cells[f"{source}→{target}"] = row_result if "refused" in row_result else row_result.get("forward")
            cells[f"{target}→{source}"] = row_result if "refused" in row_result else row_result.get("reverse")
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    ordered_keys = [key for name in ROWS for key in sorted(rows) if key[0] == name]
    print_header("Setting", "Model", *columns)
    for key in ordered_keys:
        print_row(*key, *(format_score(rows[key].get(column)) for column in columns))
    print()
    print_header("Gain of", "Model", *columns)
    for name, model in ordered_keys:
        baseline_key, cutoff = {"rescored": (("VecMap", ""), 1)}.get(name, ((f"{name}, free", model), 5))
        if baseline_key in rows:
            cells, baseline = rows[name, model], rows[baseline_key]
            gains = (format_gain(cells.get(column), baseline.get(column), cutoff) for column in columns)
            print_row(f"{name} over {baseline_key[0]}, P@{cutoff}", model, *gains)


if __name__ == "__main__":
    main()
