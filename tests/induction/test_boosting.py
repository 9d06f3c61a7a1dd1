import lightgbm
import numpy as np
import pytest

from wahei.induction.boosting import TreeEnsemble


@pytest.mark.parametrize("min_leaf_size", [5, 700, 5000], ids=["full", "shallow", "no split"])
def test_tree_ensemble_predicts_exactly_as_lightgbm(min_leaf_size):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(3000, 6)).astype(np.float32)
    table[:, 0] = table[:, 0].round()
    table[:, 1] = 1 + rng.integers(4, size=3000) * np.finfo(np.float32).eps  # adjacent float32 values
    labels = table[:, 0] * table[:, 2] + 1e7 * (table[:, 1] - 1) + rng.normal(size=3000) > 2
    parameters = {"objective": "binary", "num_leaves": 15, "min_data_in_leaf": min_leaf_size, "verbose": -1}
    parameters |= {"num_threads": 1, "feature_pre_filter": False}
    booster = lightgbm.train(parameters, lightgbm.Dataset(table, labels), 20)
    rows = rng.permutation(3000)[:2500]
    np.testing.assert_array_equal(
        TreeEnsemble.from_lightgbm(booster).predict(list(table.T), rows),
        booster.predict(table[rows], raw_score=True, num_threads=1),
    )
