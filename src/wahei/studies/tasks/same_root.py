"""The similarity of words with the same root in a space (thesis §5.9)."""

from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.evaluation.analysis.tsne import compute_tsne
from wahei.mapping.contrastive.same_root import find_same_root_pairs, sample_one_per_anchor
from wahei.models.shared_space import SharedSpace
from wahei.utils.arrays import Floats, normalize_rows
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors


def measure_similarity(
    space: SharedSpace | tuple[Vectors, Vectors],
    dictionary: Dictionary,
    max_edit_distance: int,
    plotted_count: int,
    random_seed: int,
) -> list[dict[str, Any]]:
    """Return the cosines in `space` between the target words of `dictionary` and words of the same root.

    Same-root words are within `max_edit_distance` edits. The row also has the t-SNE points of `plotted_count`
    pairs, sampled with `random_seed`. A map can raise every cosine, so the mean cosine of the same words in
    random pairs is the control.
    """
    source, target = (space.source.vectors, space.target.vectors) if isinstance(space, SharedSpace) else space
    anchors, rng = (
        match_pairs(dictionary, source.vocabulary, target.vocabulary).ids[:, 1],
        np.random.default_rng(random_seed),
    )
    pairs = sample_one_per_anchor(
        find_same_root_pairs(anchors, target.vocabulary.keys, max_edit_distance), rng
    )
    if not len(pairs):
        raise WaheiError(
            f"no target word of the dictionary has a same-root word within an edit distance of "
            f"{max_edit_distance}"
        )
    first, second = normalize_rows(target.matrix[pairs.source]), normalize_rows(target.matrix[pairs.target])
    cosines = (first * second).sum(axis=1)
    plotted_indices = rng.permutation(len(pairs))[:plotted_count]
    points = compute_tsne(np.vstack([first[plotted_indices], second[plotted_indices]]))
    # The thesis's cosines, such as -0.36 ± 0.63, can only be those of the plotted points.
    plotted_cosines = np.prod(np.split(normalize_rows(points), 2), axis=0).sum(axis=1)
    return [
        {
            "pairs": len(pairs),
            "cosine": _round_values(cosines.mean()),
            "cosine_deviation": _round_values(cosines.std()),
            "cosine_at_random": _round_values(first.mean(axis=0) @ second.mean(axis=0)),
            "cosine_in_plot": _round_values(plotted_cosines.mean()),
            "cosines": _round_values(cosines),
            "points": _round_values(points),
        }
    ]


def _round_values(values: Floats | np.floating) -> Any:
    return np.round(np.asarray(values, np.float64), 3).tolist()
