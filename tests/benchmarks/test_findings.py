"""The tables of docs/findings.md, and the rules behind their verdicts."""

import msgspec
import numpy as np
import pytest

from benchmarks.studies import effects, findings_page, run_findings


def test_findings_page_matches_stored_runs():
    assert findings_page.render_page() == findings_page.PAGE_PATH.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("gain", "p", "comparisons", "published", "expected"),
    [
        (4, 0.01, 1, 20, "holds"),
        (-4, 0.01, 1, None, "doesn't hold"),
        (1, 0.3, 1, 3, "doesn't hold"),  # the interval ends at 2.96
        (1, 0.3, 5, 3, "can't tell"),  # and now at 3.58
        (1, 0.3, 1, None, "can't tell"),
        (-3, 0.06, 1, -0.5, "can't tell"),  # the thesis had no gain to miss
    ],
)
def test_verdict_follows_gain_and_significance(gain, p, comparisons, published, expected):
    assert effects.decide_verdict(effects.Effect({}, 20, gain, 1, p), p, comparisons, published) == expected


def test_paired_effect_counts_each_word_once(monkeypatch):
    def build_result(**ranks):
        return {"rows": [{"variant": name, "ranks": encoded_ranks} for name, encoded_ranks in ranks.items()]}

    runs = {
        "one": build_result(FA="--1", DCA="151", ECA="161"),
        "two": build_result(FA="2", DCA="-", ECA="5"),
    }
    monkeypatch.setattr(effects, "load_results", lambda run: runs)
    effect = effects.compute_paired_effect("any", "variant", ["DCA", "ECA"], "FA")
    # The four words gain 100, 50, 0 and -50, and six of the eight ways to sign those sum as far from 0.
    assert effect.sets == {"one": 50, "two": -50}
    assert effect[1:] == pytest.approx((50, 25, 32.27, 0.75), abs=0.01)


def test_verdict_ignores_two_scores_near_zero():
    assert effects.decide_verdict(effects.Effect({}, 0.5, 1, 0.1, 0.001), 0.001, 1, 20) == "both near zero"


def test_unpaired_effect_matches_hand_computed_values():
    effect = effects.Effect.from_samples({"one": (np.array([100, 100, 100, 0]), np.array([0, 100]))})
    # The variances of the two means are 2500 / 4 and 5000 / 2.
    assert effect[1:4] == pytest.approx((50, 25, np.sqrt(625 + 2500)))


def test_item_scores_concatenate_directions(monkeypatch):
    rows = [
        {"direction": direction, "ranks": ranks}
        for direction, ranks in [("forward", "1-"), ("reverse", "6"), ("forward", "12")]
    ]
    monkeypatch.setattr(effects, "load_results", lambda run: {"one": {"rows": rows}})
    assert effects.get_item_scores("any")["one"].tolist() == [100, 50, 0]


def test_stored_runs_are_those_of_the_plan():
    planned = {(run, name) for run, entry in run_findings.PLAN["runs"].items() for name in entry["sets"]}
    paths = effects.FINDINGS.glob("*/*.json.xz")
    assert {(path.name.removesuffix(".json.xz"), path.parent.name) for path in paths} == planned
    for run, name in planned:
        _, (_, data, settings) = run_findings.resolve_run(run, name)
        metadata = effects.load_results(run)[name]["about"]
        stored = msgspec.convert([metadata["data"], metadata["settings"]], tuple[type(data), type(settings)])
        assert stored == (data, settings), (run, name)
