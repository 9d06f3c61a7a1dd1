"""`wahei embert`, `encode`, `tune` and `fuse`."""

from typing import Any

from wahei.api.arguments import (
    DictionaryInput,
    Language,
    resolve_dictionary,
    resolve_model_dictionary,
    resolve_text_settings,
)
from wahei.api.corpora import resolve_corpus
from wahei.api.neural_arguments import open_checkpoint_directory, split_settings
from wahei.api.texts import LineInput
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.lm.encoders.fused_space import FuseSettings, fuse_spaces
from wahei.lm.encoders.tuned_space import tune_space
from wahei.lm.loading import load_language_model
from wahei.lm.saving import check_language_model_output, save_language_model
from wahei.lm.settings import EmbertSettings, EncoderSettings, EncodeSettings
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.models.serialization.manifest import check_model_output, load_space, save_model
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import import_extra
from wahei.utils.settings import parse_settings
from wahei.vectors.formats.dispatch import check_vectors_output, write_vector_outputs
from wahei.vectors.vectors import Vectors

ModelInput = FilePath | SharedSpace


def embert(
    source_text: LineInput,
    target_text: LineInput,
    dictionary: DictionaryInput,
    *,
    output: FilePath,
    force: bool = False,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> None:
    """Train a small BERT on two code-switched texts, save it to `output`, and return None.

    `source_text` and `target_text` are paths or lists of lines, in `source_lang` and `target_lang`.
    `dictionary` is a path or a list of seed pairs. Files are read with `encoding`. `settings` are `layers`,
    `dimensions`, `heads`, `max_length`, `words`, `switch`, `epochs`, `batch`, `rate`, `random_seed` and
    `device`. `force` replaces an `output` that Wahei did not write, or that was edited since.
    """
    embert_settings = parse_settings(EmbertSettings, settings)
    for module in ("torch", "transformers"):
        import_extra(module, "neural")
    from wahei.lm.training.embert import train_embert

    check_language_model_output(output, inputs=(source_text, target_text, dictionary), force=force)
    seeds = resolve_dictionary(dictionary, encoding, (source_lang, target_lang))
    source = resolve_corpus(source_text, "source_text", resolve_text_settings(source_lang), encoding)
    target = resolve_corpus(target_text, "target_text", resolve_text_settings(target_lang), encoding)
    with open_checkpoint_directory(output) as checkpoint_directory:
        save_language_model(
            train_embert(source, target, seeds, embert_settings, checkpoint_directory), output, force=force
        )


def encode(
    text: LineInput,
    lang: Language,
    encoder: FilePath,
    *,
    output: FilePath | None = None,
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> Vectors:
    """Return the vectors that `encoder` (a hub ID or a directory) computes for the words of `text`.

    `text` is a path in `encoding` or a list of lines, in the language `lang`. `settings` are `min_count`,
    `contexts`, `pooling`, `layers`, `trust_remote_code`, `mixed_precision` and `device`. The vectors are also
    written to `output`, if it is set. `force` replaces an `output` that Wahei did not write, or that was
    edited since.
    """
    encoder_settings, remaining_settings = split_settings(EncoderSettings, encoder, settings)
    encode_settings = parse_settings(EncodeSettings, remaining_settings)
    destination = None if output is None else check_vectors_output(output, inputs=[text], force=force)
    corpus = resolve_corpus(text, "text", resolve_text_settings(lang), encoding)
    model = load_language_model(encoder_settings)
    from wahei.lm.encoders.word_encoder import WordEncoder
    from wahei.lm.encoders.word_vectors import encode_vocabulary

    vectors = encode_vocabulary(WordEncoder(model, encoder_settings.pooling), corpus, encode_settings)
    if destination:
        write_vector_outputs({destination: vectors})
    return vectors


def tune(
    static: ModelInput,
    encoder: FilePath,
    *,
    output: FilePath | None = None,
    force: bool = False,
    **settings: Any,
) -> SharedSpace:
    """Return a model from `encoder` (a hub ID or a directory), fine-tuned on the seeds of the model `static`.

    `settings` are `epochs`, `batch`, `rate`, `negatives`, `share_negatives`, `temperature`, `beta2`, `edit`,
    `positives`, `top_layers`, `random_seed`, `pooling`, `layers`, `trust_remote_code`, `mixed_precision` and
    `device`. If `output` is set, the model is saved there, and the same call resumes after an interruption.
    `force` replaces an `output` that Wahei did not write, or that was edited since.
    """
    encoder_settings, remaining_settings = split_settings(EncoderSettings, encoder, settings)
    tune_settings = parse_settings(TuneSettings, remaining_settings)
    if output is not None:
        check_model_output(output, inputs=(static, encoder), force=force)
    space = _resolve_space(static)
    with open_checkpoint_directory(output) as checkpoint_directory:
        model = tune_space(space, encoder_settings, tune_settings, checkpoint_directory)
    if output is not None:
        save_model(model, output, force=force)
    return model


def fuse(
    static: ModelInput,
    tuned: ModelInput,
    dev: DictionaryInput = (),
    *,
    output: FilePath | None = None,
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> SharedSpace:
    """Return the interpolation of the model `static` with `tuned`, the result of `tune` on it.

    `settings` are `weight` (the interpolation weight of `tuned`) and `device`. By default the weight is
    selected on `dev`, a path in `encoding` or a list of word pairs. The model is also saved to `output`, if
    it is set. `force` replaces an `output` that Wahei did not write, or that was edited since.
    """
    fuse_settings = parse_settings(FuseSettings, settings)
    if output is not None:
        check_model_output(output, inputs=(static, tuned, dev), force=force)
    static_space, tuned_space = _resolve_space(static), _resolve_space(tuned)
    model = fuse_spaces(
        static_space, tuned_space, resolve_model_dictionary(static_space, dev, encoding), fuse_settings
    )
    if output is not None:
        save_model(model, output, force=force)
    return model


def _resolve_space(model: ModelInput) -> SharedSpace:
    return model if isinstance(model, SharedSpace) else load_space(model)
