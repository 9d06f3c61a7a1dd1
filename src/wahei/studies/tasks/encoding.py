"""Word vectors from pretrained encoders and EMBERT. A worker loads a model by name from its own disk."""

from tempfile import TemporaryDirectory

from wahei.corpus.corpus import Corpus
from wahei.dictionary.pairs import Dictionary
from wahei.lm.encoders.fused_space import FuseSettings, fuse_spaces
from wahei.lm.encoders.tuned_space import tune_space
from wahei.lm.loading import load_language_model
from wahei.lm.saving import save_language_model
from wahei.lm.settings import EmbertSettings, EncoderSettings, EncodeSettings
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import import_extra
from wahei.vectors.vectors import Vectors


def encode_with_pretrained(
    corpora: tuple[Corpus, Corpus], encoder: EncoderSettings, encode_settings: EncodeSettings
) -> tuple[Vectors, ...]:
    """Return the vectors that `encoder` gives the words of both `corpora` under `encode_settings`."""
    model = load_language_model(encoder)
    from wahei.lm.encoders.word_encoder import WordEncoder
    from wahei.lm.encoders.word_vectors import encode_vocabulary

    return tuple(
        encode_vocabulary(WordEncoder(model, encoder.pooling), corpus, encode_settings) for corpus in corpora
    )


def encode_with_embert(
    corpora: tuple[Corpus, Corpus],
    train: Dictionary,
    settings: EmbertSettings,
    encode_settings: EncodeSettings,
) -> tuple[Vectors, ...]:
    """Train EMBERT on `corpora` and `train` with `settings`, and return both languages' word vectors.

    `encode_settings` determines how words are encoded.
    """
    import_extra("transformers", "neural")
    from wahei.lm.training.embert import train_embert

    with TemporaryDirectory() as checkpoints, TemporaryDirectory() as model_directory:
        save_language_model(train_embert(*corpora, train, settings, checkpoints), model_directory)
        return encode_with_pretrained(
            corpora, EncoderSettings(model_directory, device=settings.device), encode_settings
        )


def encode_with_tuned(
    static: SharedSpace, encoder: EncoderSettings, settings: TuneSettings
) -> tuple[Vectors, ...]:
    """Fine-tune `encoder` on the seeds of `static` with `settings`, and return both languages' vectors."""
    with TemporaryDirectory() as checkpoints:
        space = tune_space(static, encoder, settings, checkpoints)
    return space.source.vectors, space.target.vectors


def to_space(vectors: tuple[Vectors, Vectors]) -> SharedSpace:
    """Return already aligned source and target `vectors` as a shared space."""
    return SharedSpace.from_aligned(*vectors)


def fuse_with_encoder(static: SharedSpace, encoded: tuple[Vectors, Vectors], weight: float) -> SharedSpace:
    """Return the fusion of `static` with the `encoded` vectors, which have weight `weight`."""
    return fuse_spaces(static, to_space(encoded), (), FuseSettings(weight))
