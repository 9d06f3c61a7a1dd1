"""Collect the models' scores into the summary that `dvc metrics` shows."""

import json
import math
from statistics import fmean
from typing import Any

from wahei.io.atomic import write_json

from .common import METRICS, get_params, run_stage

_NORMAL_QUANTILE = 1.96  # of a two-sided 95% interval


def write_summary() -> None:
    """Write summary.json, in which the best model is the converged one with the highest dev MRR."""
    params = get_params()
    names = [*params.maps, *params.regularised_maps, *params.tuned_maps, *params.fused_maps, "induce"]
    results = {name: _read_metrics(name) for name in names}
    converged = [name for name in names if results[name]["training"].get("converged") is not False]
    best = max(converged, key=lambda name: results[name]["dev"]["mrr"])
    word_scores = {name: _get_primary_scores(results[name]["induction"]) for name in converged}
    summary: dict[str, Any] = {
        "best": {"map": best} | {key: word_scores[best][key] for key in ("p_at_1", "p_at_5")},
        "lambda": {name: results[name]["training"]["lambda"] for name in params.regularised_maps},
        "p_at_5": {
            name: word_scores[name]["p_at_5"] if name in converged else "not converged" for name in names
        },
    }
    margins = {
        "p_at_5": [_compute_margin(scores["p_at_5"], scores["words"]) for scores in word_scores.values()]
    }
    for name in converged:
        if results[name]["sentence_retrieval"]:
            scores = _get_primary_scores(results[name]["sentence_retrieval"])
            summary.setdefault("retrieval", {})[name] = scores["p_at_1"]
            margins.setdefault("retrieval", []).append(_compute_margin(scores["p_at_1"], scores["sentences"]))
    if best in summary.get("retrieval", ()):
        summary["best"]["retrieval"] = summary["retrieval"][best]
    for name in params.mt["maps"]:
        if report := _read_metrics(f"mt/{name}"):
            for metric in ("bleu", "chrf"):
                summary.setdefault(metric, {})[name] = {
                    system: scores[metric]["score"] for system, scores in report["scores"].items()
                }
                margins.setdefault(metric, []).append(report["scores"]["space"][metric]["margin"])
    # `dvc metrics diff` hides unchanged rows. With three decimals, a margin changes along with its scores.
    summary["margin"] = {metric: round(fmean(values), 3) for metric, values in margins.items()}
    write_json(METRICS / "summary.json", summary)


def _read_metrics(name: str) -> Any:
    return json.loads((METRICS / "maps" / f"{name}.json").read_bytes())


def _get_primary_scores(task_scores: dict[str, Any]) -> dict[str, Any]:
    """Return the forward `task_scores` of the default ranking: CSLS, or confidence for `induce`."""
    return next(iter(task_scores["forward"].values()))


def _compute_margin(percentage: float, item_count: int) -> float:
    """Return half the width of the 95% Wald interval of `percentage` over `item_count` test items."""
    return _NORMAL_QUANTILE * math.sqrt(percentage * (100 - percentage) / item_count)


if __name__ == "__main__":
    run_stage(write_summary)
