import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from wahei.utils.logistic import fit_bounded_logistic


@pytest.mark.parametrize("outlier", [1, 60], ids=["typical", "saturated"])
def test_fit_without_a_ceiling_matches_scikit_learn(outlier):
    generator = np.random.default_rng(0)
    table = generator.standard_normal((400, 2))
    labels = table[:, 0] + 0.5 * generator.standard_normal(400) > 0
    table[0, 0], labels[0] = outlier, False
    expected = LogisticRegression(alpha=2.0, fit_intercept=False, tol=1e-10).fit(table, labels).coef_[0]
    assert fit_bounded_logistic(table, labels, np.ones(400), 1.0, np.full(2, 2.0)) == pytest.approx(
        expected, abs=1e-4
    )
