"""Check the default run's metrics. Each bound leaves room for the rounding differences between CPUs."""

import json
from pathlib import Path

MIN_TEST_WORDS = 400
MIN_P_AT_5 = 5

summary = json.loads(Path("metrics/summary.json").read_bytes())
print(json.dumps(summary, indent=2))
p_at_5 = summary["p_at_5"]

test_words = json.loads(Path("metrics/maps/mace.json").read_bytes())["induction"]["forward"]["csls"]["words"]
assert test_words >= MIN_TEST_WORDS, f"only {test_words} test words"
for name, score in p_at_5.items():
    assert score != "not converged", f"{name} did not converge"
    assert score >= MIN_P_AT_5, f"{name} has a P@5 of {score}"
assert summary["retrieval"].keys() == p_at_5.keys(), "a model has no sentence retrieval score"
assert p_at_5["tuned"] > p_at_5["encoder-procrustes"], "tuning does not beat the untuned encoder"
assert p_at_5["fused"] >= p_at_5["mace"], "fusion is below its static map"
assert summary["best"]["p_at_5"] > 80
assert summary["best"]["retrieval"] > 60
for name, bleu in summary["bleu"].items():
    chrf = summary["chrf"][name]
    assert bleu["space"] > bleu["random"], f"BLEU from {name} is no better than the control's"
    assert chrf["space"] > max(chrf["random"], chrf["copy"]), (
        f"chrF from {name} is no better than a baseline's"
    )
