import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from wahei.evaluation.significance import (
    adjust_p_values_holm,
    compute_bootstrap_interval,
    compute_normal_p_value,
    compute_paired_p_value,
)


def test_bootstrap_interval_matches_binomial():
    interval = compute_bootstrap_interval(np.repeat([1.0, 0.0], [210, 490]))
    assert interval == pytest.approx(np.array(stats.binom.interval(0.95, 700, 0.3)) / 7, abs=0.35)


@pytest.mark.parametrize(("wins", "losses"), [(15, 5), (8, 8), (3, 12), (0, 0)])
def test_paired_p_value_matches_mcnemar_on_binary_scores(wins, losses):
    first, second = (np.repeat(hits, [wins, losses, 100]) for hits in ([1.0, 0, 1], [0.0, 1, 1]))
    expected = stats.binomtest(wins, wins + losses).pvalue if wins else 1
    assert compute_paired_p_value(first, second) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("difference", "standard_error", "expected"), [(-3.92, 2, 0.05), (1, 0, 0), (0, 0, 1)]
)
def test_normal_p_value_is_two_sided(difference, standard_error, expected):
    assert compute_normal_p_value(difference, standard_error) == pytest.approx(expected, abs=1e-4)


def test_holm_matches_hand_calculation():
    assert adjust_p_values_holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert adjust_p_values_holm([]) == []


@given(st.lists(st.floats(0, 1), min_size=1))
def test_holm_lies_between_raw_and_bonferroni(p_values):
    for raw, adjusted in zip(p_values, adjust_p_values_holm(p_values), strict=True):
        assert raw <= adjusted <= min(1, raw * len(p_values))
