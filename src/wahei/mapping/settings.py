"""The settings of one mapping run."""

import math

from wahei.corpus.word_scores import Measure
from wahei.mapping.contrastive.settings import MaceSettings
from wahei.mapping.presets import PRESETS, Preset, create_mace_preset
from wahei.utils.errors import WaheiError
from wahei.utils.settings import NonNegative, Positive, Settings


class AlignSettings(Settings, frozen=True):
    """A mapping method and its options."""

    method: str
    seeds: Positive | None = None  # the number of one-to-one pairs to select; by default all pairs are used
    select: Measure = "frequency"  # the word score that ranks the seed pairs
    ridge: Measure | None = None  # the word score that λ is computed from
    lambda_delta: float = 0
    polar: bool = False  # the control for `ridge`: its solver with λ = 0
    weights: Measure | None = None  # the word score that the pair weights are computed from
    mace: MaceSettings | None = None
    random_seed: NonNegative = 0
    device: str = "cpu"
    check_convergence: bool = True  # the check reruns the method up to five times, and never changes the map

    def __post_init__(self) -> None:
        if self.method not in PRESETS:
            raise WaheiError(f"unknown method {self.method!r}. The methods are {', '.join(PRESETS)}.")
        if self.mace and self.method != "mace":
            raise WaheiError(f"the same-root settings require the method mace, got `method` {self.method!r}")
        if not self.preset.takes_seeds and (self.seeds or self.weights or self.select != "frequency"):
            raise WaheiError(
                f"{self.method} takes no seeds, so `seeds`, `select` and `weights` must not be set"
            )
        if self.select != "frequency" and not self.seeds:
            raise WaheiError(f"selecting by {self.select} needs `seeds`, the number of pairs to select")
        if self.lambda_delta and not self.ridge:
            raise WaheiError(
                f"`lambda_delta` ({self.lambda_delta}) is added to the ridge penalty, so it needs `ridge`"
            )
        if not math.isfinite(self.lambda_delta):
            raise WaheiError(f"`lambda_delta` must be a finite number, got {self.lambda_delta}")
        if self.polar and self.ridge:
            raise WaheiError(f"`polar` sets λ to 0, so `ridge` must not be set, got {self.ridge!r}")
        if (self.ridge or self.polar) and not self.preset.takes_ridge:
            parameter = "ridge" if self.ridge else "polar"
            raise WaheiError(
                f"{self.method} has no orthogonal or least-squares step for `{parameter}` to replace "
                "(after whitening, λ has no effect). Set `method` to procrustes, regression or self-learning."
            )

    @property
    def preset(self) -> Preset:
        """The components of `method`."""
        return create_mace_preset(self.mace) if self.mace else PRESETS[self.method]

    @property
    def needs_scores(self) -> bool:
        """Whether the run needs word scores, which are computed from the corpora."""
        return bool(self.ridge or self.weights or self.select != "frequency")
