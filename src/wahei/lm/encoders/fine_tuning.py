"""Encoder fine-tuning with the MACE losses (eqs 5.10 and 5.11) and negatives mined in a static space."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from wahei.io.checkpoints import open_checkpoint_directory
from wahei.io.text_files import FilePath
from wahei.lm.encoders.top_layers import TopLayersEncoder
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.loading import LanguageModel
from wahei.lm.settings import Pooling
from wahei.lm.tokenization import Tokens
from wahei.lm.training.loop import train_parameters
from wahei.mapping.contrastive.loss import compute_mace_loss
from wahei.mapping.contrastive.same_root import select_same_root_positives
from wahei.mapping.contrastive.sampling import (
    MISSING,
    ContrastiveExamples,
    add_identity_pairs,
    build_same_root_examples,
    build_translation_examples,
    share_negatives,
)
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats, Ints
from wahei.vectors.vectors import Vectors


def create_tunable_encoder(model: LanguageModel, pooling: Pooling, top_layers: int | None) -> WordEncoder:
    """Return an encoder of `model` with `pooling` that trains `top_layers` layers, or all if None."""
    return TopLayersEncoder(model, pooling, top_layers) if top_layers else WordEncoder(model, pooling)


def tune_encoder(
    encoder: WordEncoder,
    words: Sequence[Tokens],
    static: tuple[Vectors, Vectors],
    seeds: WeightedPairs,
    settings: TuneSettings,
    checkpoints: FilePath,
) -> list[Floats]:
    """Fine-tune `encoder` in place on `seeds` with `settings`, and return both encoded matrices.

    `words` holds the token IDs of the words of `static`, source first. Training resumes from `checkpoints`.
    """
    sides = words[: len(static[0])], words[len(static[0]) :]
    if not settings.epochs:
        return list(map(encoder.encode_words, sides))
    source, target = (side.matrix for side in static)
    rng, device = np.random.default_rng(settings.random_seed), encoder.model.settings.device
    # A separate generator keeps the batches the same with and without the same-root loss.
    positives, same_root_pairs = select_same_root_positives(
        seeds.target, static[1].vocabulary, settings, settings.beta2, rng.spawn(1)[0]
    )
    translations = build_translation_examples(source, target, seeds, settings.negatives, device)
    same_root = build_same_root_examples(target, positives, same_root_pairs, settings.negatives, device)
    batches = [
        batch
        for _ in range(settings.epochs)
        for batch in np.array_split(rng.permutation(len(seeds)), -(-len(seeds) // settings.batch))
    ]

    def compute_step_loss(step: int) -> torch.Tensor:
        pairs = translations[batches[step]]
        is_in_batch = np.isin(same_root.anchors, pairs.positives)
        same_root_batch = same_root[is_in_batch]
        if settings.share_negatives:
            pairs = share_negatives(pairs, seeds)
            same_root_batch = share_negatives(
                same_root_batch,
                add_identity_pairs(same_root_pairs[np.isin(same_root_pairs.source, same_root_batch.anchors)]),
            )
        return compute_batch_loss(
            encoder, words, *offset_word_ids(pairs, same_root_batch), settings, positives.weights[is_in_batch]
        )

    def offset_word_ids(
        pairs: ContrastiveExamples, same_root_batch: ContrastiveExamples
    ) -> tuple[ContrastiveExamples, ContrastiveExamples]:
        return _offset_examples(pairs, 0, len(source)), _offset_examples(
            same_root_batch, len(source), len(source)
        )

    encoder.cache_frozen_states(
        [words[word] for word in _collect_word_ids(*offset_word_ids(translations, same_root))]
    )
    checkpoint_key = (
        encoder.model.identity,
        encoder.model.settings,
        encoder.pooling,
        settings,
        words,
        translations,
        same_root,
    )
    with open_checkpoint_directory(checkpoints, *checkpoint_key) as checkpoint_directory:
        train_parameters(
            encoder.parameters(),
            compute_step_loss,
            len(batches),
            settings.rate,
            "encoder tuning",
            checkpoint_directory,
        )
        return list(map(encoder.encode_words, sides))  # slow, so the checkpoint is kept until it ends


def compute_batch_loss(
    encoder: WordEncoder,
    words: Sequence[Tokens],
    pairs: ContrastiveExamples,
    same_root: ContrastiveExamples,
    settings: TuneSettings,
    same_root_weights: Floats | float = 1,
) -> torch.Tensor:
    """Return the MACE loss of the translation `pairs` and the `same_root` examples, which index `words`.

    `encoder` encodes each distinct word once. `same_root_weights` are the sampling weights of `same_root`.
    `settings` gives the loss's hyperparameters.
    """
    used_ids = _collect_word_ids(pairs, same_root)
    table = functional.normalize(encoder.encode_with_gradient([words[word] for word in used_ids]))
    pairs, same_root = (
        ContrastiveExamples(
            *(np.where(ids == MISSING, MISSING, np.searchsorted(used_ids, ids)) for ids in examples.arrays)
        )
        for examples in (pairs, same_root)
    )
    return compute_mace_loss(
        table, table, pairs, same_root, settings.temperature, settings.beta2, same_root_weights
    )


def _offset_examples(
    examples: ContrastiveExamples, anchor_offset: int, positive_offset: int
) -> ContrastiveExamples:
    offsets = anchor_offset, positive_offset, positive_offset, anchor_offset
    return ContrastiveExamples(
        *(
            np.where(ids == MISSING, MISSING, ids + offset)
            for ids, offset in zip(examples.arrays, offsets, strict=True)
        )
    )


def _collect_word_ids(*groups: ContrastiveExamples) -> Ints:
    ids = np.concatenate([array.ravel() for examples in groups for array in examples.arrays])
    return np.unique(ids[ids != MISSING])
