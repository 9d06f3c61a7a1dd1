"""Settings for loading a model, encoding words and training EMBERT."""

from typing import Annotated, Literal

import msgspec

from wahei.utils.errors import WaheiError
from wahei.utils.settings import Fraction, NonNegative, Positive, Settings

Pooling = Literal["cls", "mean"]
Rate = Annotated[float, msgspec.Meta(gt=0, le=1)]


class ModelSettings(Settings, frozen=True):
    """The model to load, with its device and precision."""

    model: Annotated[str, msgspec.Meta(min_length=1)]  # a hub ID or a directory
    trust_remote_code: bool = False
    mixed_precision: bool = True  # compute in bfloat16, on a device that has it
    device: str = "cpu"


class EncoderSettings(ModelSettings, frozen=True):
    """A model that is used as a word encoder."""

    pooling: Pooling = "mean"
    layers: Positive | None = None  # number of bottom layers to keep; by default, all


class EncodeSettings(Settings, frozen=True):
    """Settings for encoding the vocabulary of a corpus."""

    min_count: Positive = 5
    contexts: NonNegative = 0  # minimum number of occurrences to average; 0 encodes words without context


class EmbertSettings(Settings, frozen=True):
    """The architecture and training hyperparameters of EMBERT."""

    layers: Positive = 2
    dimensions: Positive = 128
    heads: Positive = 2
    max_length: Annotated[int, msgspec.Meta(ge=8)] = 512
    words: Positive = 15_000  # maximum number of whole-word tokens per language
    switch: Fraction = 0.5  # probability of replacing a seed word with its translation
    epochs: Positive = 5
    batch: Positive = 1024  # in words
    rate: Rate = 2e-3
    random_seed: NonNegative = 0
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.dimensions % self.heads:
            raise WaheiError(f"`dimensions` ({self.dimensions}) must be divisible by `heads` ({self.heads})")
