"""The settings of thesis chapter 6: a language model as a translator between another model's vocabularies."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Translator, to_model
from wahei.io.text_files import FilePath
from wahei.lm.encoders.tuned_space import build_tuned_space, get_seed_pairs
from wahei.lm.generation.language_names import get_language_names
from wahei.lm.llm_settings import PromptSettings, RescoreSettings, Setting
from wahei.lm.loading import LanguageModel, load_language_model
from wahei.lm.settings import ModelSettings
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Settings, parse_settings
from wahei.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wahei.lm.generation.rescoring import RescoredTranslator
    from wahei.lm.generation.translator import PromptedTranslator

_T5_LEARNING_RATE = 6e-5


def build_unsupervised_space(base: Translator, model_settings: ModelSettings) -> SharedSpace:
    """Return mean-pooled vectors of the untuned model of `model_settings` for the words of `base`.

    The space keeps the seeds of `base`, so that all settings are scored on the same words.
    """
    model = load_language_model(model_settings)
    from wahei.lm.encoders.word_encoder import WordEncoder

    encoder = WordEncoder(model, "mean")
    source, target = (
        Vectors(words, encoder.encode_words(tokenize_vocabulary(model, words).words))
        for words in (base.source_words, base.target_words)
    )
    training = {"method": "untuned-encoder", **msgspec.to_builtins(model_settings), "converged": None}
    return replace(
        SharedSpace.from_aligned(source, target, model_settings.device), seeds=base.seeds, training=training
    )


def build_supervised_space(
    base: Translator, model_settings: ModelSettings, overrides: dict[str, Any], checkpoints: FilePath
) -> SharedSpace:
    """Return the space of the model of `model_settings`, tuned on the seeds of `base` (eq 6.3).

    `overrides` holds the `TuneSettings` fields that differ from §6.5.1. Training resumes from `checkpoints`.
    """
    if (static := _get_static_space(base)) is None:
        raise WaheiError(
            "tuning mines hard negatives, which needs a model with vectors, such as `wahei align` writes"
        )
    parse_settings(TuneSettings, overrides)
    get_seed_pairs(static)  # validate before the download
    model = load_language_model(model_settings)
    from wahei.lm.encoders.fine_tuning import create_tunable_encoder

    settings = get_thesis_tune_settings(model, overrides)
    return build_tuned_space(
        create_tunable_encoder(model, "mean", settings.top_layers), static, settings, checkpoints
    )


def get_thesis_tune_settings(model: LanguageModel, overrides: dict[str, Any]) -> TuneSettings:
    """Return the tuning settings of thesis §6.5.1 for `model`, updated with `overrides`."""
    rate = {"rate": _T5_LEARNING_RATE} if model.network.config.model_type.endswith("t5") else {}
    return parse_settings(TuneSettings, {"beta2": 0} | rate | overrides)


def create_prompted_translator(
    base: Translator, model: ModelSettings | LanguageModel, settings: PromptSettings, dev: Dictionary = ()
) -> PromptedTranslator:
    """Return a translator that prompts `model` with `settings`, between the vocabularies of `base`.

    A `LanguageModel` must be loaded with its head. The template is selected on `dev` at first use.
    """
    get_language_names(base, settings)  # validate before the download
    if isinstance(model, ModelSettings):
        model = load_language_model(model, head=True)
    from wahei.lm.generation.prompt_builder import PromptBuilder
    from wahei.lm.generation.translator import PromptedTranslator

    static = _get_static_space(base)
    vectors = (static.source.vectors, static.target.vectors) if static else (None, None)
    return PromptedTranslator(PromptBuilder(model), base, settings, vectors, dev)


def create_rescored_translator(
    base: Translator, model: ModelSettings | LanguageModel, settings: RescoreSettings, dev: Dictionary = ()
) -> RescoredTranslator:
    """Return a translator that reranks the candidates of `base` with `model`.

    If `settings.weight` is None, it is selected on `dev`.
    """
    if settings.weight is None and not dev:
        raise WaheiError(
            "rescoring needs development words (`dev`) to select its weight, or a fixed `weight`"
        )
    prompted = create_prompted_translator(base, model, settings, dev)
    from wahei.lm.generation.rescoring import RescoredTranslator

    return RescoredTranslator(prompted, settings)


def create_llm_translator(
    base: Translator,
    model_settings: ModelSettings,
    setting: Setting,
    overrides: dict[str, Any],
    dev: Dictionary,
    checkpoints: FilePath,
) -> SharedSpace | PromptedTranslator | RescoredTranslator:
    """Return the translator for `setting`, a row of table 6.4, from `base` and `model_settings`.

    `overrides` holds fields of that row's settings class. `dev` is for model selection, and tuning resumes
    from `checkpoints`.
    """
    match setting:
        case "unsupervised":
            parse_settings(Settings, overrides)
            return build_unsupervised_space(base, model_settings)
        case "supervised":
            return build_supervised_space(base, model_settings, overrides, checkpoints)
        case "zero_shot":
            return create_prompted_translator(
                base, model_settings, parse_settings(PromptSettings, overrides | {"shots": 0}), dev
            )
        case "few_shot":
            return create_prompted_translator(
                base, model_settings, parse_settings(PromptSettings, overrides), dev
            )
        case "rescored":
            return create_rescored_translator(
                base, model_settings, parse_settings(RescoreSettings, overrides), dev
            )


def _get_static_space(base: Translator) -> SharedSpace | None:
    space = to_model(base).space
    return space if space is None or space is base else replace(space, seeds=base.seeds)
