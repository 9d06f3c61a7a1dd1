"""Settings for prompting, rescoring and continued pre-training."""

from typing import Annotated, Literal

import msgspec

from wahei.lm.generation.templates import get_template
from wahei.lm.settings import Rate
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Fraction, NonNegative, Positive, Settings

Setting = Literal["unsupervised", "supervised", "zero_shot", "few_shot", "rescored"]


class PromptSettings(Settings, frozen=True):
    """Settings for translating words by prompting a generative model."""

    shots: Annotated[int, msgspec.Meta(ge=0, le=10)] = 5
    template: str | None = None  # a name or a pattern; by default, the best on development words
    constrained: bool = True  # restrict decoding to words of the target vocabulary
    beams: Annotated[int, msgspec.Meta(ge=2, le=100)] = 5
    new_tokens: Annotated[int, msgspec.Meta(ge=1, le=256)] | None = None  # unconstrained only
    batch: Positive = 32  # prompts per batch
    dev_words: Positive = 200  # maximum number of words for selecting the template or the weight
    source_name: str | None = None  # by default, the language code's English name
    target_name: str | None = None

    def __post_init__(self) -> None:
        if self.template is not None:
            get_template(self.template)
        if self.constrained and self.new_tokens:
            raise WaheiError(f"`new_tokens` ({self.new_tokens}) applies only with `constrained=False`")


class RescoreSettings(PromptSettings, frozen=True):
    """Settings for reranking another translator's candidates with a prompted model."""

    depth: Annotated[int, msgspec.Meta(ge=2, le=50)] = 10  # number of candidates to rerank
    weight: Fraction | None = None  # of the language model; by default, selected on development words


class PretrainSettings(Settings, frozen=True):
    """Settings for continued pre-training."""

    steps: Positive = 1000
    batch: Annotated[int, msgspec.Meta(ge=1, le=4096)] = 8  # passages per step
    length: Annotated[int, msgspec.Meta(ge=16)] = 256  # tokens per passage
    lora: NonNegative = 16  # the adapters' rank; with 0 the whole model is trained
    rate: Rate | None = None  # by default 5e-4 with LoRA, and 5e-5 without
    random_seed: NonNegative = 0
