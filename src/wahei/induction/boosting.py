"""Gradient-boosted trees: training with LightGBM, and vectorized prediction on feature columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from wahei.utils.arrays import Floats, Ints

_TREE_COUNT = 50
_LEAF_COUNT = 15
_ALL_LEAVES = (1 << _LEAF_COUNT) - 1
_BLOCK_SIZE = 2048  # rows; a block of all columns fits in the L2 cache
_LIGHTGBM_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.25,
    "num_leaves": _LEAF_COUNT,
    "min_sum_hessian_in_leaf": 3,
    "feature_fraction": 0.5,
    "lambda_l2": 20,
    "max_bin": 31,
    "bin_construct_sample_cnt": 5000,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


class TreeEnsemble(NamedTuple):
    """Trees in the bitvector form of QuickScorer (Lucchese et al. 2015), with one row per tree.

    Leaves are numbered from left to right. A split whose threshold is exceeded clears the bits of its left
    subtree, and the lowest remaining bit is the exit leaf. No branch depends on the data.
    """

    columns: Ints
    thresholds: Floats
    masks: Ints
    leaf_values: Floats

    @classmethod
    def from_lightgbm(cls, booster: Any) -> TreeEnsemble:
        """Return the trees of `booster`, which must have numerical splits and no missing values."""
        trees = booster.dump_model()["tree_info"]
        shape = len(trees), _LEAF_COUNT - 1
        columns, thresholds = np.zeros(shape, np.int32), np.zeros(shape)
        masks, leaf_values = np.full(shape, _ALL_LEAVES, np.int32), np.zeros((len(trees), _LEAF_COUNT))

        def add_subtree(tree: int, node: dict[str, Any], first_leaf: int) -> int:
            """Store the splits and leaves under `node`, and return the index of the next leaf."""
            if "leaf_value" in node:
                leaf_values[tree, first_leaf] = node["leaf_value"]
                return first_leaf + 1
            right_leaf = add_subtree(tree, node["left_child"], first_leaf)
            split = tree, node["split_index"]
            columns[split], thresholds[split] = node["split_feature"], node["threshold"]
            masks[split] &= ~((1 << right_leaf) - (1 << first_leaf))
            return add_subtree(tree, node["right_child"], right_leaf)

        for index, tree in enumerate(trees):
            add_subtree(index, tree["tree_structure"], 0)
        # Rounding down preserves every comparison with a float32 value.
        rounded = thresholds.astype(np.float32)
        rounded = np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)
        return cls(columns, rounded, masks, leaf_values)

    def predict(self, columns: Sequence[Floats], rows: Ints) -> Floats:
        """Return the sum of the trees' outputs for each of `rows` of the feature `columns`."""
        scores = np.zeros(len(rows))
        for start in range(0, len(rows), _BLOCK_SIZE):
            block = slice(start, start + _BLOCK_SIZE)
            _add_leaf_values(_gather_rows(columns, rows[block]), *self, scores[block])
        return scores


def train_trees(
    columns: Sequence[Floats],
    rows: Ints,
    labels: np.ndarray,
    initial_log_odds: Floats,
    random_seed: int,
) -> TreeEnsemble:
    """Return trees that correct `initial_log_odds` toward the binary `labels`.

    Both have one element for each of `rows` of the feature `columns`. `random_seed` seeds the sampling
    of features.
    """
    import lightgbm

    dataset = lightgbm.Dataset(_gather_rows(columns, rows).T, labels, init_score=initial_log_odds)
    parameters = _LIGHTGBM_PARAMETERS | {"seed": random_seed}
    return TreeEnsemble.from_lightgbm(
        lightgbm.train(parameters, dataset, _TREE_COUNT, keep_training_booster=True)
    )


def _gather_rows(columns: Sequence[Floats], rows: Ints) -> Floats:
    """Return `rows` of the feature `columns` as a float32 array of shape (features, rows)."""
    table = np.empty((len(columns), len(rows)), np.float32)
    for index, values in enumerate(columns):
        table[index] = values[rows]
    return table


@numba.njit(cache=True, nogil=True)
def _add_leaf_values(
    table: Floats, columns: Ints, thresholds: Floats, masks: Ints, leaf_values: Floats, scores: Floats
) -> None:
    leaves = np.empty(len(scores), np.int32)
    exponents = np.empty(len(scores), np.float32)
    bits = exponents.view(np.uint32)
    for tree in range(len(columns)):
        leaves[:] = _ALL_LEAVES
        for split in range(columns.shape[1]):
            values, threshold, mask = table[columns[tree, split]], thresholds[tree, split], masks[tree, split]
            for row in range(len(leaves)):
                leaves[row] &= mask if values[row] > threshold else np.int32(-1)
        for row in range(len(leaves)):
            exponents[row] = np.int32(leaves[row] & -leaves[row])
        outputs = leaf_values[tree]
        for row in range(len(leaves)):
            # The float32 exponent of a power of two is the index of its bit.
            scores[row] += outputs[np.uint32((bits[row] >> 23) - 127)]
