from types import SimpleNamespace

import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.mapping.contrastive.full_batch import FullBatchLoss
from wahei.mapping.contrastive.linear_maps import TrainableMaps
from wahei.mapping.weighted_pairs import WeightedPairs


def compute_loss_brute_force(maps, pairs, negative_count):
    mapped = [vectors @ weight for vectors, weight in zip(maps.vectors, maps.weights, strict=True)]
    source, target = (side / side.detach().norm(dim=1, keepdim=True) for side in mapped)
    scores = source @ target.T
    logits = [scores[pairs.source, pairs.target][:, None]]
    for rows, positive_ids in ((scores[pairs.source], pairs.target), (scores.T[pairs.target], pairs.source)):
        negatives = rows.scatter(1, torch.tensor(positive_ids)[:, None].long(), -torch.inf)
        logits.append(negatives.topk(min(negative_count, rows.shape[1])).values)
    return -torch.cat(logits, dim=1).log_softmax(dim=1)[:, 0].mean()


def create_maps(x, z):
    identity = np.eye(x.shape[1], dtype=np.float32)
    return TrainableMaps(SimpleNamespace(x=x, z=z, device="cpu"), (identity, identity))


@settings(max_examples=25, deadline=None)
@given(
    word_counts=st.tuples(st.integers(2, 60), st.integers(2, 60)),
    negative_count=st.integers(1, 20),
    device=st.sampled_from(["cpu", "cpu:0"]),  # the second runs the GPU's code path
    seed=st.integers(0, 99),
)
def test_loss_and_gradient_equal_brute_force(word_counts, negative_count, device, seed):
    rng = np.random.default_rng(seed)
    maps = create_maps(*(rng.standard_normal((count, 5), np.float32) for count in word_counts))
    maps.weights = [torch.tensor(rng.standard_normal((5, 5), np.float32), requires_grad=True) for _ in "xz"]
    pairs = WeightedPairs.from_ids(*(rng.integers(count, size=12) for count in word_counts))
    expected = compute_loss_brute_force(maps, pairs, negative_count)
    objective = FullBatchLoss(maps, pairs, negative_count, device)
    for _ in range(2):  # the second call reuses the shortlists
        actual = objective.compute_loss()
        torch.testing.assert_close(actual, expected)
        torch.testing.assert_close(
            torch.autograd.grad(actual, maps.weights),
            torch.autograd.grad(expected, maps.weights, retain_graph=True),
        )


def test_few_seeds_and_large_learning_rate_follow_exhaustive_search():
    rng = np.random.default_rng(0)
    x = rng.normal(0.3, size=(600, 16)).astype(np.float32)
    z = x + rng.standard_normal(x.shape, np.float32)
    pairs = WeightedPairs.from_ids(np.arange(40), np.arange(40))
    initial, actual, expected = (create_maps(x, z) for _ in range(3))
    objective = FullBatchLoss(actual, pairs, 10, "cpu")
    for _ in range(50):
        actual.apply_sgd_step(objective.compute_loss(), 2)
        expected.apply_sgd_step(compute_loss_brute_force(expected, pairs, 10), 2)
    initial_weights, actual_weights, expected_weights = (
        np.array(maps.to_matrices()) for maps in (initial, actual, expected)
    )
    error = np.linalg.norm(actual_weights - expected_weights)
    assert error < 0.05 * np.linalg.norm(expected_weights - initial_weights)
