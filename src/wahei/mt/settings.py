"""Settings and hyperparameters of the translation models."""

from typing import Annotated, Any, Literal

import msgspec

from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError
from wahei.utils.settings import NonNegative, Positive, Settings, parse_settings

BackendName = Literal["transformers", "fairseq"]

MAX_SENTENCE_TOKENS = 512


class Hyperparameters(Settings, frozen=True):
    """Model size and training hyperparameters. The defaults are sized for a CPU."""

    sentences: Positive = 12_000  # maximum number of pairs, sampled at random
    longest: Annotated[int, msgspec.Meta(ge=2, le=MAX_SENTENCE_TOKENS)] = 64  # tokens per training sentence
    words: NonNegative = 2000  # whole-word tokens; other words are split into subwords
    min_count: Positive = 5
    pieces: Positive = 500
    dimensions: Positive | None = None  # upper bound; a wider space is reduced by PCA
    layers: Positive = 1  # of the encoder, and of the decoder
    heads: Positive = 6
    feed_forward: Positive = 512
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.1
    epochs: Positive = 8
    batch_tokens: Positive = 1000
    learning_rate: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.003


class MtSettings(Settings, frozen=True):
    """The settings of one training run."""

    backend: BackendName = "transformers"
    reverse: bool = False
    frozen: bool = False
    size: Hyperparameters = Hyperparameters()
    random_seed: NonNegative = 0
    device: str = "cpu"


class SpaceSignature(Settings, frozen=True):
    """The properties of a shared space that its randomly initialized control depends on."""

    dimensions: Positive
    languages: tuple[TextSettings, TextSettings]


class MtParams(Settings, frozen=True):
    """The `mt` group of params.yaml."""

    maps: list[str]
    backend: BackendName
    reverse: bool
    frozen: bool
    beam: Positive
    size: str
    sizes: dict[str, Any]

    def to_settings(self, random_seed: int, device: str) -> MtSettings:
        """Return the run settings for the selected `size`, with `random_seed` and `device`."""
        if self.size not in self.sizes:
            raise WaheiError(
                f"params.yaml: `mt.sizes` has no entry {self.size!r}, only {', '.join(self.sizes)}"
            )
        size = parse_settings(Hyperparameters, self.sizes[self.size], f"params.yaml, mt.sizes.{self.size}")
        return MtSettings(self.backend, self.reverse, self.frozen, size, random_seed, device)
