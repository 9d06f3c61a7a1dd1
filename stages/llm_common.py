"""Code shared by the language model stages."""

from pathlib import Path
from typing import Any

from wahei.lm.llm_settings import PretrainSettings, Setting
from wahei.lm.settings import ModelSettings
from wahei.utils.settings import Positive, Settings, parse_settings

from .common import get_params

LLMS = Path("models/llm")


class LlmParams(Settings, frozen=True):
    """The `llm` group of params.yaml."""

    models: list[str]
    settings: list[Setting]
    base: str  # the map whose words, seeds and negatives are used
    trust_remote_code: bool
    mixed_precision: bool
    pretrain: dict[str, Any]
    unsupervised: dict[str, Any]
    supervised: dict[str, Any]
    zero_shot: dict[str, Any]
    few_shot: dict[str, Any]
    rescored: dict[str, Any]
    test_words: Positive | None


def get_llm_params() -> LlmParams:
    """Return the validated `llm` group of params.yaml."""
    return parse_settings(LlmParams, get_params().llm, "params.yaml, llm")


def get_pretrain_settings() -> PretrainSettings | None:
    """Return the settings of `llm.pretrain`, or None if `steps` is 0 or absent."""
    values = {"random_seed": get_params().random_seed} | get_llm_params().pretrain
    return (
        parse_settings(PretrainSettings, values, "params.yaml, llm.pretrain") if values.get("steps") else None
    )


def get_model_settings(model: str | Path) -> ModelSettings:
    """Return the settings that load `model`, a hub ID or a directory."""
    llm = get_llm_params()
    return ModelSettings(str(model), llm.trust_remote_code, llm.mixed_precision, get_params().device)
