"""Creation of the training jobs of a model that is initialized from a shared space, and of its control."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from wahei.corpus.readers.dispatch import SentencePair
from wahei.dictionary.pairs import swap_pairs
from wahei.mt.data import prepare_dataset
from wahei.mt.embeddings import create_random_embeddings, reduce_dimensions
from wahei.mt.job import TrainingJob
from wahei.mt.settings import MtSettings, SpaceSignature
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

if TYPE_CHECKING:
    from wahei.models.shared_space import SharedSpace


def get_space_signature(space: SharedSpace) -> SpaceSignature:
    """Return the properties of `space` that its control depends on."""
    languages = space.source_words.settings, space.target_words.settings
    return SpaceSignature(space.source.vectors.dimensions, languages)


def create_control_job(
    signature: SpaceSignature,
    train: Sequence[SentencePair],
    dev: Sequence[SentencePair],
    settings: MtSettings,
) -> TrainingJob:
    """Return the job that trains on `train` and `dev` with `settings`, from random embeddings.

    It is the control of every space that has `signature`.
    """
    languages = signature.languages[::-1] if settings.reverse else signature.languages
    train, dev = orient_pairs(train, settings), orient_pairs(dev, settings)
    data = prepare_dataset(train, dev, languages, settings.size, settings.random_seed)
    log.info("Training on %d of %d pairs.", len(data.train), len(train))
    dimensions = min(signature.dimensions, settings.size.dimensions or signature.dimensions)
    rng = np.random.default_rng(settings.random_seed)
    source, target = (
        create_random_embeddings(tokenizer, dimensions, rng) for tokenizer in (data.source, data.target)
    )
    return TrainingJob("random", data, source, target, settings)


def create_space_job(space: SharedSpace, control: TrainingJob) -> TrainingJob:
    """Return a copy of `control` that differs only in the embedding rows that `space` initializes."""
    space = space.reversed() if control.settings.reverse else space
    x, z = reduce_dimensions((space.source.vectors, space.target.vectors), control.dimensions)
    source = control.source.copy_with_vectors(control.data.source, x)
    target = control.target.copy_with_vectors(control.data.target, z)
    if not (len(source.pretrained_ids) and len(target.pretrained_ids)):
        raise WaheiError("`space` has no vector for any word of one language of `train`")
    log.info(
        "The space initializes %d of %d source and %d of %d target tokens.",
        *(len(rows) for side in (source, target) for rows in (side.pretrained_ids, side.matrix)),
    )
    return replace(control, name="space", source=source, target=target)


def orient_pairs(pairs: Sequence[SentencePair], settings: MtSettings) -> Sequence[SentencePair]:
    """Return `pairs`, swapped if `settings.reverse` is set."""
    return swap_pairs(pairs) if settings.reverse else pairs
