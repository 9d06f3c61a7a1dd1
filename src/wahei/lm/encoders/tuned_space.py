"""A shared space from an encoder that is fine-tuned on the seeds of a static space."""

from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from wahei.dictionary.pairs import match_pairs
from wahei.io.text_files import FilePath
from wahei.lm.loading import load_language_model
from wahei.lm.settings import EncoderSettings
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wahei.lm.encoders.word_encoder import WordEncoder


def get_seed_pairs(static: SharedSpace) -> WeightedPairs:
    """Return the ID pairs of the seeds of `static`. Raise a `WaheiError` if it has none."""
    if not static.seeds:
        raise WaheiError(
            "the static model has no seed pairs, and needs at least 1. Fit it with a dictionary."
        )
    return WeightedPairs.from_ids(*match_pairs(static.seeds, static.source_words, static.target_words).ids.T)


def tune_space(
    static: SharedSpace, encoder: EncoderSettings, settings: TuneSettings, checkpoints: FilePath
) -> SharedSpace:
    """Load the model of `encoder`, fine-tune it on `static` with `settings`, and return its space.

    Training resumes from `checkpoints`.
    """
    get_seed_pairs(static)  # validate before the download
    model = load_language_model(encoder)
    from wahei.lm.encoders.fine_tuning import create_tunable_encoder

    return build_tuned_space(
        create_tunable_encoder(model, encoder.pooling, settings.top_layers), static, settings, checkpoints
    )


def build_tuned_space(
    encoder: WordEncoder, static: SharedSpace, settings: TuneSettings, checkpoints: FilePath
) -> SharedSpace:
    """Fine-tune `encoder` in place with `settings`, and return its space for the words of `static`.

    Training resumes from `checkpoints`.
    """
    from wahei.lm.encoders.fine_tuning import tune_encoder

    sides = static.source.vectors, static.target.vectors
    source, target = (tokenize_vocabulary(encoder.model, side.vocabulary) for side in sides)
    x, z = tune_encoder(
        encoder, source.words + target.words, sides, get_seed_pairs(static), settings, checkpoints
    )
    space = SharedSpace.from_aligned(
        Vectors(static.source_words, x), Vectors(static.target_words, z), encoder.model.settings.device
    )
    training = {
        "method": "tuned-encoder",
        **msgspec.to_builtins(encoder.model.settings),
        **msgspec.to_builtins(settings),
        "seeds": len(static.seeds),
        "unknown_words": {
            "source": round(100 * source.unknown_fraction, 2),
            "target": round(100 * target.unknown_fraction, 2),
        },
        "converged": None,
    }
    return replace(space, seeds=static.seeds, training=training)
