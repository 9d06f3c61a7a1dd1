"""Language models as translators, between the vocabularies of a static space and with its seeds."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from wahei.dictionary.translator import Translator
from wahei.io.checkpoints import compute_fingerprint
from wahei.lm.llm_settings import PretrainSettings, Setting
from wahei.lm.loading import load_language_model
from wahei.lm.settings import ModelSettings
from wahei.lm.translators import create_llm_translator
from wahei.models.shared_space import SharedSpace


def pretrain_model(
    model: ModelSettings, texts: Sequence[Sequence[str]], settings: PretrainSettings, cache_directory: str
) -> list[dict[str, Any]]:
    """Continue the pre-training of `model` on both `texts` with `settings`, and return its report as one row.

    The row's `directory`, under `cache_directory`, contains the weights.
    """
    network = load_language_model(model, head=True)
    from wahei.lm.training.pretraining import continue_training

    directory = Path(cache_directory, "models", compute_fingerprint(model, texts, settings))
    report = continue_training(
        network,
        dict(zip(("source", "target"), texts, strict=True)),
        settings,
        directory,
        Path(cache_directory, "checkpoints"),
    )
    return [report | {"directory": str(directory)}]


def get_pretrained_model(model: ModelSettings, rows: list[dict[str, Any]]) -> ModelSettings:
    """Return `model` with the weights that `pretrain_model` reported in `rows`."""
    return replace(model, model=rows[0]["directory"])


def create_translator(
    base: SharedSpace, model: ModelSettings, setting: Setting, overrides: dict[str, Any]
) -> Translator:
    """Return `model` as a translator in `setting`, over the vocabularies and seeds of `base`.

    `overrides` changes that setting's defaults. The default template is that of the model's family.
    """
    with TemporaryDirectory() as checkpoints:
        return create_llm_translator(base, model, setting, overrides, (), checkpoints)
