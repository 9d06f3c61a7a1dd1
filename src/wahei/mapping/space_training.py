"""Training of a `SharedSpace` from monolingual vectors and a seed dictionary."""

import msgspec
import numpy as np

from wahei.corpus.word_scores import WordScores
from wahei.dictionary.pairs import Dictionary, decode_pairs, match_pairs
from wahei.dictionary.seed_selection import compute_pair_weights, compute_ridge_penalty, select_seed_ids
from wahei.mapping.settings import AlignSettings
from wahei.mapping.training import fit_mapping
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.models.shared_space import SharedSpace, SpaceSide
from wahei.utils.logging import log
from wahei.vectors.vectors import Vectors


def fit_space(
    source: Vectors,
    target: Vectors,
    ranked_pairs: Dictionary,
    settings: AlignSettings,
    scores: tuple[WordScores, WordScores] | None = None,
) -> SharedSpace:
    """Return the shared space of `source` and `target`, trained according to `settings`.

    The seeds are the `ranked_pairs` that have vectors, or the first `settings.seeds` of their one-to-one
    subset. `settings.ridge` and `settings.weights` require the word `scores` of both sides.
    """
    preset = settings.preset
    ids = (
        _select_seed_ids(source, target, ranked_pairs, settings)
        if preset.takes_seeds
        else np.empty((0, 2), int)
    )
    seeds = decode_pairs(ids, source.vocabulary, target.vocabulary)
    seed_pairs = WeightedPairs.from_ids(*ids.T)
    if settings.weights:
        assert scores
        seed_pairs = WeightedPairs(
            seed_pairs.source, seed_pairs.target, compute_pair_weights(seeds, scores, settings.weights)
        )

    def compute_penalty(initial_pairs: WeightedPairs) -> float:
        if not settings.ridge:
            return 0.0
        assert scores
        pairs = decode_pairs(
            np.column_stack([initial_pairs.source, initial_pairs.target]),
            source.vocabulary,
            target.vocabulary,
        )
        return compute_ridge_penalty(pairs, scores, settings.ridge) + settings.lambda_delta

    result = fit_mapping(
        source,
        target,
        preset,
        seed_pairs,
        compute_penalty if settings.ridge or settings.polar else None,
        settings.random_seed,
        settings.device,
        settings.check_convergence,
    )
    stored_settings = msgspec.to_builtins(settings)
    del stored_settings["check_convergence"]  # "converged" is None for an unchecked map
    x, z = Vectors(source.vocabulary, result.source), Vectors(target.vocabulary, result.target)
    return SharedSpace(
        SpaceSide.from_vectors(x, z, result.source_map, device=settings.device),
        SpaceSide.from_vectors(z, x, result.target_map, device=settings.device),
        seeds,
        {
            **stored_settings,
            "seeds": len(seeds),
            "lambda": result.ridge_lambda and float(f"{result.ridge_lambda:.7g}"),
            "converged": result.convergence.converged if result.convergence else None,
            "evidence": result.convergence.evidence if result.convergence else None,
        },
        device=settings.device,
    )


def log_convergence(model: SharedSpace) -> None:
    """Log the result of the convergence check of `model`, if it was checked."""
    if model.training["converged"]:
        log.info(f"Converged: {model.training['evidence']}.")
    elif model.training["converged"] is False:
        log.warning(f"Did not converge: {model.training['evidence']}.")


def _select_seed_ids(
    source: Vectors, target: Vectors, pairs: Dictionary, settings: AlignSettings
) -> np.ndarray:
    matched = match_pairs(pairs, source.vocabulary, target.vocabulary)
    log.info(f"Dictionary: {matched.summarize()}.")
    ids = select_seed_ids(matched.ids, settings.seeds)
    if settings.seeds and settings.seeds > len(ids):
        log.warning(
            f"{settings.seeds} seeds were requested, so all {len(ids)} usable one-to-one pairs are used."
        )
    return ids
