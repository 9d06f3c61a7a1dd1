from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.entries import calibration
from wahei.entries.term_table import TermTable
from wahei.phrases.ngrams import to_terms


def calibrate(probabilities, labels):
    """Return the confidences of first candidates on unpaired text, calibrated on their own `labels`."""
    counts, zeros = np.full(len(labels), 20.0), np.zeros(len(labels), int)
    inputs = calibration.build_inputs(probabilities, counts, zeros)
    prior_weights = calibration.get_prior_weights(False, False, len(labels))
    weights = calibration.fit_calibration(inputs, labels, zeros, prior_weights)
    return calibration.compute_confidences(inputs, weights, counts, False)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(80, 95), st.integers(20, 40))
def test_overconfident_probabilities_are_calibrated_to_the_observed_accuracy(high_percent, low_percent):
    labels = np.tile(np.append(np.arange(100) < high_percent, np.arange(100) < low_percent), 15)
    confidences = calibrate(np.tile(np.repeat([0.999, 0.4], 100), 15), labels)
    assert confidences[[0, 100]] == pytest.approx([high_percent / 100, low_percent / 100], abs=0.06)


def test_probabilities_above_the_upper_bound_keep_their_order():
    probabilities = np.linspace(0.9, 2, 50)
    assert (np.diff(calibrate(probabilities, np.arange(50) % 5 > 0)) > 0).all()


@pytest.mark.parametrize(("capitalized_fraction", "expected"), [(1, [0.5, 0.995, 0.1]), (0, [0.4, 0.2, 0.1])])
def test_name_restores_word_confidence_of_top_candidate_and_of_its_copy(capitalized_fraction, expected):
    features = SimpleNamespace(
        rows=TermTable(np.zeros(3, int), to_terms(np.arange(3)), np.empty(0)),
        names=["copy"],
        matrix=np.array([[0, 1, 0]]),
        word_confidences=np.array([0.5, 1.2, 0.3]),
    )
    direction = SimpleNamespace(
        evidence=SimpleNamespace(
            source=SimpleNamespace(capitalized_fractions=np.array([capitalized_fraction]))
        ),
        lexemes=SimpleNamespace(queries=to_terms(np.arange(1))),
    )
    assert calibration.restore_names(np.array([0.4, 0.2, 0.1]), features, direction).tolist() == expected
