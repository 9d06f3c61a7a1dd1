"""Static MACE: the word-translation loss, and the same-root loss on the target side (eqs 5.6 and 5.7)."""

import numpy as np
import torch
from torch.nn import functional

from wahei.mapping.contrastive.linear_maps import MIN_NORM, TrainableMaps
from wahei.mapping.contrastive.loss import compute_mace_loss, select_rows
from wahei.mapping.contrastive.same_root import select_same_root_positives
from wahei.mapping.contrastive.sampling import (
    MISSING,
    ContrastiveExamples,
    build_same_root_examples,
    build_translation_examples,
)
from wahei.mapping.contrastive.settings import MaceSettings
from wahei.mapping.inputs import MappingInputs
from wahei.mapping.solvers import ProjectionMatrices
from wahei.utils.arrays import Ints
from wahei.utils.logging import track_progress


def tune_mace(
    inputs: MappingInputs, initial_matrices: ProjectionMatrices, settings: MaceSettings
) -> ProjectionMatrices:
    """Return `initial_matrices` tuned on `inputs.seeds` by mini-batch SGD with `settings`."""
    seeds, rng = inputs.seeds, inputs.rng
    # A separate generator keeps the batches the same with and without the same-root loss.
    positives, same_root_pairs = select_same_root_positives(
        seeds.target, inputs.target, settings, settings.beta1, rng.spawn(1)[0]
    )
    maps = TrainableMaps(inputs, initial_matrices)
    for _ in track_progress(range(settings.epochs), "contrastive tuning", unit="epoch"):
        with torch.no_grad():
            source, target = maps.project_vectors()
        translations = build_translation_examples(source, target, seeds, settings.negatives, inputs.device)
        for batch in np.array_split(rng.permutation(len(seeds)), -(-len(seeds) // settings.batch)):
            batch_positives = positives[np.isin(positives.source, seeds.target[batch])]
            same_root_batch = build_same_root_examples(
                target, batch_positives, same_root_pairs, settings.negatives, inputs.device
            )
            loss = compute_mace_loss(
                *_project_batch(maps, translations[batch], same_root_batch),
                settings.temperature,
                settings.beta1,
                batch_positives.weights,
            )
            maps.apply_sgd_step(loss, settings.rate)
    return maps.to_matrices()


def _project_batch(
    maps: TrainableMaps, translations: ContrastiveExamples, same_root: ContrastiveExamples
) -> tuple[torch.Tensor, torch.Tensor, ContrastiveExamples, ContrastiveExamples]:
    """Return the mapped unit vectors of only the batch's words, and both examples with indices into those."""
    source_ids, target_ids = (
        np.setdiff1d(np.concatenate([ids.ravel() for ids in arrays]), [MISSING])
        for arrays in (
            (translations.anchors, translations.anchor_negatives),
            (translations.positives, translations.negatives, *same_root.arrays),
        )
    )
    source, target = (
        functional.normalize(select_rows(vectors, ids) @ weight, eps=MIN_NORM)
        for vectors, weight, ids in zip(maps.vectors, maps.weights, (source_ids, target_ids), strict=True)
    )

    def reindex_examples(examples: ContrastiveExamples, anchor_ids: Ints) -> ContrastiveExamples:
        tables = anchor_ids, target_ids, target_ids, anchor_ids
        return ContrastiveExamples(
            *(
                np.where(ids == MISSING, MISSING, np.searchsorted(table, ids))
                for ids, table in zip(examples.arrays, tables, strict=True)
            )
        )

    return source, target, reindex_examples(translations, source_ids), reindex_examples(same_root, target_ids)
