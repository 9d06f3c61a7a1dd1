"""MACE settings. The thesis gives no batch size, edit distance or β1; they were tuned on dev data."""

from typing import Annotated, Literal

import msgspec

from wahei.utils.settings import Fraction, NonNegative, Positive, Settings

_PositiveFloat = Annotated[float, msgspec.Meta(gt=0, le=1000)]


class LossSettings(Settings, frozen=True):
    """Settings of the contrastive loss and of its example sampling."""

    edit: Annotated[int, msgspec.Meta(ge=1, le=3)] = 1  # maximum edit distance of a same-root pair
    positives: Literal["single", "multiple"] = "multiple"
    negatives: Positive = 50
    temperature: _PositiveFloat = 0.1
    epochs: NonNegative = 5


class MaceSettings(LossSettings, frozen=True):
    """Settings for tuning the linear maps of a static space."""

    beta1: Fraction = 0.3  # the same-root loss's weight
    batch: Positive = 4096
    rate: _PositiveFloat = 1.5


class TuneSettings(LossSettings, frozen=True):
    """Settings for fine-tuning an encoder."""

    beta2: Fraction = 0.3  # the same-root loss's weight
    batch: Positive = 32
    rate: _PositiveFloat = 2e-5
    share_negatives: bool = True  # also use in-batch negatives
    top_layers: Positive | None = None  # by default the whole encoder is trained
    random_seed: NonNegative = 0
