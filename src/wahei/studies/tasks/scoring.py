"""Scores as table rows. Each row keeps its items' ranks, so that any two rows can be tested in pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Model
from wahei.evaluation.bidirectional import Direction, evaluate_direction, orient_model, orient_pairs
from wahei.evaluation.metrics import compute_scores_with_intervals
from wahei.evaluation.sentence_retrieval import compute_retrieval_ranks
from wahei.models.shared_space import Retrieval, SharedSpace
from wahei.utils.arrays import Floats
from wahei.utils.settings import Settings

_RANK_CHARACTERS = "123456789X-"  # one per item: ranks 1 to 10, then any other


class ScoringSettings(Settings, frozen=True):
    """The retrieval method and the directions in which a model is scored."""

    retrieval: Retrieval  # for a shared space
    directions: tuple[Direction, ...] = ("forward",)


def score_bli(
    model: Model, dictionary: Dictionary, train: Dictionary, settings: ScoringSettings
) -> list[dict[str, Any]]:
    """Return one row of dictionary induction scores of `model` on `dictionary` per direction of `settings`.

    All source words of `train` are excluded, whichever seeds the model used, so that any two models' ranks
    are paired.
    """
    training_columns: dict[str, Any] = {}
    if settings.retrieval in model.retrievals:
        training_columns = {
            key: model.training[key] for key in ("lambda", "converged") if key in model.training
        }
        model = model.with_retrieval(settings.retrieval)
    rows: list[dict[str, Any]] = []
    for direction in settings.directions:
        _, result = evaluate_direction(model, dictionary, direction, excluded=train)
        rows.append({"direction": direction, **training_columns, **score_ranks(result.ranks)})
    return rows


def score_retrieval(
    space: SharedSpace, sentences: Sequence[tuple[str, str]], settings: ScoringSettings
) -> list[dict[str, Any]]:
    """Return one row of retrieval scores of `space` on `sentences` per direction of `settings`."""
    rows = []
    for direction in settings.directions:
        model, pairs = orient_model(space, direction), orient_pairs(sentences, direction)
        ranks = compute_retrieval_ranks(model.source.vectors, model.target.vectors, pairs)[settings.retrieval]
        rows.append({"direction": direction, **score_ranks(ranks)})
    return rows


def score_ranks(ranks: Floats) -> dict[str, Any]:
    """Return the scores of `ranks`, the P@5 confidence interval, and the ranks encoded as a string."""
    scores = compute_scores_with_intervals(ranks)
    low, high = scores.pop("intervals")["p_at_5"]
    encoded_ranks = "".join(
        _RANK_CHARACTERS[rank - 1] for rank in np.minimum(ranks, len(_RANK_CHARACTERS)).astype(int)
    )
    return scores | {"p_at_5_low": low, "p_at_5_high": high, "items": len(ranks), "ranks": encoded_ranks}


def decode_hits(ranks: str, k: int) -> Floats:
    """Return whether each item of the encoded `ranks` is within `k`, averaged over space-separated runs."""
    return np.mean(
        [[character in _RANK_CHARACTERS[:k] for character in run] for run in ranks.split()], axis=0
    )
