"""`wahei llm`: dictionary induction with language models."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from wahei.api.arguments import DictionaryInput, resolve_model_dictionary
from wahei.api.load import load
from wahei.api.neural_arguments import open_checkpoint_directory, split_settings
from wahei.api.texts import LineInput, load_documents
from wahei.corpus.readers.dispatch import read_text_lines
from wahei.dictionary.translator import Translator
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.lm.llm_settings import PretrainSettings, PromptSettings, RescoreSettings
from wahei.lm.loading import load_language_model
from wahei.lm.saving import check_language_model_output
from wahei.lm.settings import ModelSettings
from wahei.lm.translators import (
    build_supervised_space,
    build_unsupervised_space,
    create_prompted_translator,
    create_rescored_translator,
)
from wahei.models.serialization.manifest import check_model_output, save_model
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.settings import parse_settings

if TYPE_CHECKING:
    from wahei.lm.generation.rescoring import RescoredTranslator
    from wahei.lm.generation.translator import PromptedTranslator

ModelInput = FilePath | Translator

# In bfloat16, the order of close candidates depends on the batch and the device.
_MODEL_DEFAULTS = {"mixed_precision": False}


def llm_space(
    model: ModelInput,
    llm: FilePath,
    *,
    supervised: bool = False,
    output: FilePath | None = None,
    force: bool = False,
    **settings: Any,
) -> SharedSpace:
    """Return a shared space of the words of `model`, mean-pooled from `llm` (a hub ID or a directory).

    `settings` are `trust_remote_code`, `mixed_precision` and `device`. With `supervised`, `llm` is first
    fine-tuned on the seeds of `model`, and the training settings of `tune` apply too. If `output` is set, the
    model is saved there, and fine-tuning resumes after an interruption. `force` replaces an `output` that
    Wahei did not write, or that was edited since.
    """
    model_settings, settings = split_settings(ModelSettings, llm, _MODEL_DEFAULTS | settings)
    if settings and not supervised:
        raise WaheiError(f"`{min(settings)}` applies only to fine-tuning, which needs `supervised`")
    if output is not None:
        check_model_output(output, inputs=(model, llm), force=force)
    base_model = _resolve_model(model)
    if supervised:
        with open_checkpoint_directory(output) as checkpoint_directory:
            space = build_supervised_space(base_model, model_settings, settings, checkpoint_directory)
    else:
        space = build_unsupervised_space(base_model, model_settings)
    if output is not None:
        save_model(space, output, force=force)
    return space


def prompt(
    model: ModelInput,
    llm: FilePath,
    *,
    dev: DictionaryInput = (),
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> "PromptedTranslator":  # noqa: UP037 (or `inspect.signature` fails)
    """Return a translator that prompts `llm` (a hub ID or a directory) with the words and seeds of `model`.

    The template is selected on `dev`, a path in `encoding` or a list of word pairs. `settings` are `shots`,
    `template`, `constrained`, `beams`, `new_tokens`, `batch`, `dev_words`, `source_name`, `target_name`,
    `trust_remote_code`, `mixed_precision` and `device`.
    """
    model_settings, settings = split_settings(ModelSettings, llm, _MODEL_DEFAULTS | settings)
    prompt_settings, base_model = parse_settings(PromptSettings, settings), _resolve_model(model)
    return create_prompted_translator(
        base_model, model_settings, prompt_settings, resolve_model_dictionary(base_model, dev, encoding)
    )


def rescore(
    model: ModelInput,
    llm: FilePath,
    *,
    dev: DictionaryInput = (),
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> "RescoredTranslator":  # noqa: UP037
    """Return a translator that reranks the candidates of `model` with `llm` (a hub ID or a directory).

    `settings` are those of `prompt`, `depth` (the number of candidates) and `weight` (the weight of
    the `llm` score). By default the weight is selected on `dev`, a path in `encoding` or a list of pairs.
    """
    model_settings, settings = split_settings(ModelSettings, llm, _MODEL_DEFAULTS | settings)
    rescore_settings, base_model = parse_settings(RescoreSettings, settings), _resolve_model(model)
    return create_rescored_translator(
        base_model, model_settings, rescore_settings, resolve_model_dictionary(base_model, dev, encoding)
    )


def pretrain(
    texts: FilePath | Sequence[LineInput],
    llm: FilePath,
    *,
    output: FilePath,
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> dict[str, Any]:
    """Train `llm` further on `texts`, save it to `output`, and return the held-out losses before and after.

    `texts` is a path, or a list whose items are paths or lists of lines: `[lines]` is one in-memory text.
    Files are read with `encoding`. `settings` are `steps`, `batch`, `length`, `lora`, `rate`, `random_seed`,
    `trust_remote_code`, `mixed_precision` and `device`. The same call resumes after an interruption. `force`
    replaces an `output` that Wahei did not write, or that was edited since.
    """
    model_settings, settings = split_settings(ModelSettings, llm, _MODEL_DEFAULTS | settings)
    pretrain_settings = parse_settings(PretrainSettings, settings)
    texts = [texts] if isinstance(texts, str | os.PathLike) else texts
    if not texts:
        raise WaheiError("`texts` must contain at least one text")
    for module in ("torch", "transformers"):
        import_extra(module, "neural")
    from wahei.lm.training.pretraining import continue_training

    check_language_model_output(output, inputs=(*texts, llm), force=force)
    lines = dict(_read_named_lines(text, index, encoding) for index, text in enumerate(texts))
    model = load_language_model(model_settings, head=True)
    with open_checkpoint_directory(output) as checkpoint_directory:
        return continue_training(model, lines, pretrain_settings, output, checkpoint_directory, force=force)


def _read_named_lines(text: LineInput, index: int, encoding: str) -> tuple[str, list[str]]:
    if isinstance(text, str | os.PathLike):
        return str(text), list(read_text_lines(text, encoding))
    [document] = load_documents(text, f"texts[{index}]", encoding, "und")
    return document.name, list(document.lines)


def _resolve_model(model: ModelInput) -> Translator:
    return load(model) if isinstance(model, str | os.PathLike) else model
