"""Geometric diagnostics of a shared space, as table rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.evaluation.analysis.analogies import find_expression_neighbors
from wahei.evaluation.analysis.hubness import compute_hub_scores
from wahei.evaluation.analysis.isomorphism import measure_isomorphism
from wahei.evaluation.significance import to_percent
from wahei.models.shared_space import SharedSpace
from wahei.studies.tasks.scoring import score_ranks
from wahei.vectors.vectors import Vectors

_NEIGHBOR_COUNT = 5


def measure_hubness(space: SharedSpace, dictionary: Dictionary, depths: list[int]) -> list[dict[str, Any]]:
    """Return hub scores and precision at each of `depths`, by nearest neighbor search in `space`.

    The queries are the source words of `dictionary` that are in the vocabulary.
    """
    source, target = space.source_words, space.target_words
    gold = {(source[x], target[z]) for x, z in match_pairs(dictionary, source, target).ids}
    queries = sorted({word for word, _ in gold})
    translations = replace(space, retrieval="nn").translate(queries, max(depths))
    rows = []
    for k in depths:
        scores = compute_hub_scores(translations, k, len(target))
        is_correct = [
            any((word, candidate.word) in gold for candidate in candidates[:k])
            for word, candidates in zip(queries, translations, strict=True)
        ]
        measures = {
            f"hub_{name}": round(getattr(scores, name), 3) for name in ("mean", "deviation", "skewness")
        }
        rows.append({"k": k, **measures, "precision": to_percent(sum(is_correct) / len(is_correct))})
    return rows


def compute_smallest_singular_value(
    space: SharedSpace, vectors: tuple[Vectors, Vectors]
) -> list[dict[str, Any]]:
    """Return one row with the smallest singular value of the source `vectors` of the seeds of `space`."""
    assert space.source.map
    ids = match_pairs(space.seeds, space.source_words, space.target_words).ids[:, 0]
    rows = space.source.map.before.apply(vectors[0].matrix[ids]).astype(np.float64)
    return [{"smallest_singular_value": round(float(np.linalg.svd(rows, compute_uv=False)[-1]), 6)}]


def score_isomorphism(space: SharedSpace, dictionary: Dictionary) -> list[dict[str, Any]]:
    """Return the isomorphism measures of `space` on the pairs of `dictionary`, as one row."""
    measures = measure_isomorphism(space.source.vectors, space.target.vectors, dictionary)._asdict()
    return [{name: value and round(value, 4) for name, value in measures.items()}]


def evaluate_expressions(space: SharedSpace, expressions: list[str]) -> list[dict[str, Any]]:
    """Return the target words of `space` that are nearest to each of `expressions` of source words."""
    neighbors = find_expression_neighbors(
        space.source.vectors, space.target.vectors, expressions, _NEIGHBOR_COUNT
    )
    return [
        {"expression": expression, "nearest": " ".join(words)}
        for expression, words in zip(expressions, neighbors, strict=True)
    ]


def score_random_expressions(
    space: SharedSpace, dictionary: Dictionary, form: str, count: int, random_seed: int
) -> list[dict[str, Any]]:
    """Return the scores of `space` on `count` expressions of a `form` such as "a - b + c".

    The operands are drawn from `dictionary` with `random_seed`. The expected answer is the nearest word to
    the same expression of their translations. Those translations are excluded from both neighbor lists,
    because they are nearest to almost any sum.
    """
    source, target = space.source.vectors, space.target.vectors
    ids, tokens = match_pairs(dictionary, source.vocabulary, target.vocabulary).ids, form.split()
    sampled_ids = np.random.default_rng(random_seed).choice(ids, (count, len(tokens[::2])))

    def find_neighbors(side: int, vectors: Vectors) -> list[list[str]]:
        expressions = []
        for row in sampled_ids[:, :, side]:
            tokens[::2] = (vectors.vocabulary[word] for word in row)
            expressions.append(" ".join(tokens))
        neighbors = find_expression_neighbors(
            vectors, target, expressions, 2 * _NEIGHBOR_COUNT + sampled_ids.shape[1]
        )
        operands = ({target.vocabulary[word] for word in row} for row in sampled_ids[:, :, 1])
        return [
            [word for word in row if word not in excluded]
            for row, excluded in zip(neighbors, operands, strict=True)
        ]

    pairs = zip(find_neighbors(0, source), find_neighbors(1, target), strict=True)
    ranks = np.array(
        [
            neighbors.index(expected[0]) + 1 if expected[0] in neighbors else np.inf
            for neighbors, expected in pairs
        ]
    )
    return [score_ranks(np.where(ranks <= 2 * _NEIGHBOR_COUNT, ranks, np.inf))]
