from functools import cache
from math import exp, log

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import wahei
from helpers.synthetic_data import build_vectors, generate_rotated_pair
from wahei.mapping.contrastive.loss import compute_contrastive_losses, compute_mace_loss
from wahei.mapping.contrastive.same_root import find_same_root_pairs, sample_one_per_anchor, sample_per_anchor
from wahei.mapping.contrastive.sampling import (
    MISSING,
    ContrastiveExamples,
    build_same_root_examples,
    build_translation_examples,
    share_negatives,
)
from wahei.mapping.weighted_pairs import WeightedPairs

SOURCE = torch.tensor([[1, 0], [0, 1.0]])
TARGET = torch.tensor([[0.8, 0.6], [0.6, 0.8], [0, 1.0], [1, 0]])
TRANSLATION = ContrastiveExamples(np.array([0]), np.array([0]), np.array([[1, 2, MISSING]]), np.array([[1]]))
TRANSLATION_LOSS = -log(exp(8) / (exp(8) + exp(6) + exp(0) + exp(6)))


def build_pairs(*pairs):
    return WeightedPairs.from_ids(*np.array(pairs).T)


def build_unit_vectors(*degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]).astype(np.float32)


def test_contrastive_losses_match_equation_5_1():
    assert compute_contrastive_losses(SOURCE, TARGET, TRANSLATION, 0.1).tolist() == pytest.approx(
        [TRANSLATION_LOSS]
    )


@pytest.mark.parametrize("positives", [1, 2])
def test_mace_loss_matches_equations_5_6_and_5_7(positives):
    root_examples = ContrastiveExamples(
        np.array([0, 0]), np.array([1, 3]), np.array([[2], [2]]), np.empty((2, 0), int)
    )
    losses = [-log(exp(9.6) / (exp(9.6) + exp(6))), -log(exp(8) / (exp(8) + exp(6)))]
    loss = compute_mace_loss(SOURCE, TARGET, TRANSLATION, root_examples[np.arange(positives)], 0.1, 0.5)
    assert loss.item() == pytest.approx(TRANSLATION_LOSS + 0.5 * sum(losses[:positives]), abs=1e-5)
    weighted = compute_mace_loss(SOURCE, TARGET, TRANSLATION, root_examples, 0.1, 0.5, np.array([3.0, 2.0]))
    assert weighted.item() == pytest.approx(
        TRANSLATION_LOSS + 0.5 * (3 * losses[0] + 2 * losses[1]), abs=1e-5
    )


def test_contrastive_loss_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    tables = [torch.tensor(rng.normal(size=(7, 3)), requires_grad=True) for _ in range(2)]
    examples = ContrastiveExamples(*rng.integers(6, size=(2, 5)), *rng.integers(MISSING, 6, size=(2, 5, 4)))
    assert torch.autograd.gradcheck(lambda *sides: compute_contrastive_losses(*sides, examples, 0.5), tables)


def test_translation_negatives_are_nearest_non_translations():
    source, target = build_unit_vectors(0, 80), build_unit_vectors(5, 10, 20, 40, 90)
    examples = build_translation_examples(source, target, build_pairs((0, 0), (0, 1)), 2, "cpu")
    assert examples.negatives.tolist() == [[2, 3], [2, 3]]
    assert examples.anchor_negatives.tolist() == [[1, MISSING]] * 2


def test_same_root_negatives_exclude_same_root_words():
    target = build_unit_vectors(0, 90, 85, 80, 60, 5)
    examples = build_same_root_examples(target, build_pairs((0, 1)), build_pairs((0, 1), (0, 2)), 3, "cpu")
    assert examples.negatives.tolist() == [[3, 4, 5]]


def test_share_negatives_excludes_known_pairs():
    batch = ContrastiveExamples(*map(np.array, ([0, 1], [5, 6], [[7], [MISSING]], [[2], [0]])))
    shared = share_negatives(batch, build_pairs((0, 5), (1, 6), (1, 7), (2, 6), (9, 9)))
    assert shared.negatives.tolist() == [[MISSING, 6, 7], [5, MISSING, MISSING]]
    assert shared.anchor_negatives.tolist() == [[MISSING, 1, 2], [0, MISSING, MISSING]]


@cache
def compute_edit_distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(
        compute_edit_distance(a[1:], b) + 1,
        compute_edit_distance(a, b[1:]) + 1,
        compute_edit_distance(a[1:], b[1:]) + (a[0] != b[0]),
    )


@given(st.lists(st.text("কিab", min_size=1, max_size=6), min_size=2, unique=True), st.integers(1, 3))
def test_find_same_root_pairs_matches_reference_edit_distance(words, edit):
    actual = find_same_root_pairs(np.array([1, 0, 1]), words, edit)
    expected = [
        (a, b)
        for a in (0, 1)
        for b, word in enumerate(words)
        if 1 <= compute_edit_distance(words[a], word) <= edit
    ]
    assert list(zip(actual.source, actual.target, strict=True)) == expected
    single = sample_one_per_anchor(actual, np.random.default_rng(0))
    assert single.source.tolist() == sorted({a for a, _ in expected})
    assert set(zip(single.source, single.target, strict=True)) <= set(expected)


def test_sample_per_anchor_is_bounded_and_unbiased():
    all_pairs = build_pairs((0, 7), (0, 8), *((3, word) for word in range(10)), (5, 1))
    rng = np.random.default_rng(0)
    samples = [sample_per_anchor(all_pairs, 4, rng) for _ in range(500)]
    assert {tuple(sample.source) for sample in samples} == {(0, 0, 3, 3, 3, 3, 5)}
    assert samples[0].weights.tolist() == [1, 1, 2.5, 2.5, 2.5, 2.5, 1]
    sums = [sample.weights @ sample.target for sample in samples]
    assert np.mean(sums) == pytest.approx(all_pairs.target.sum(), rel=0.03)


@pytest.mark.parametrize("positives", ["single", "multiple"])
def test_same_root_loss_increases_similarity_of_inflections(positives):
    source, target, pairs = generate_rotated_pair(words=200, noise=0.05)
    rng = np.random.default_rng(0)
    roots = ["".join(rng.choice(list("abcdefghijklmnop"), 8)) for _ in range(200)]
    inflected = target.matrix + rng.normal(0, 0.6, (200, 1)) * np.eye(24)[0]
    names = dict(zip(target.vocabulary.words, roots, strict=True))
    target = build_vectors(roots + [f"{root}s" for root in roots], np.vstack([target.matrix, inflected]))
    seeds = [(word, names[translation]) for word, translation in pairs[:150]]

    def measure_similarity(beta1):
        settings = {"beta1": beta1, "positives": positives, "batch": 16}
        mapped = wahei.align(source, target, seeds, method="mace", mace=settings).target.vectors.matrix
        return (mapped[:200] * mapped[200:]).sum(axis=1).mean()

    assert measure_similarity(1) > measure_similarity(0) + 0.005
