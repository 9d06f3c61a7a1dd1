"""Fusion of a static space and an encoder space, with the weight selected on development words."""

from dataclasses import replace

from wahei.dictionary.pairs import Dictionary
from wahei.evaluation.model_selection import INTERPOLATION_WEIGHTS, select_on_dev
from wahei.lm.encoders.fusion import Fusion
from wahei.lm.encoders.tuned_space import get_seed_pairs
from wahei.models.shared_space import SharedSpace
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Fraction, Settings
from wahei.vectors.vectors import Vectors


class FuseSettings(Settings, frozen=True):
    """Settings for fusing two spaces."""

    weight: Fraction | None = None  # the encoder's; by default, selected on development words
    device: str = "cpu"


def fuse_spaces(
    static: SharedSpace, encoded: SharedSpace, dev: Dictionary, settings: FuseSettings
) -> SharedSpace:
    """Return the interpolation of `static` and `encoded` with `settings.weight`.

    If that weight is None, it is selected on `dev`.
    """
    vocabularies = static.source_words, static.target_words
    if [list(side.words) for side in vocabularies] != [
        list(side.words) for side in (encoded.source_words, encoded.target_words)
    ]:
        raise WaheiError(
            "the static and encoder models must have identical vocabularies, but they have different words. "
            "Use an encoder that was tuned from the static model."
        )
    if settings.weight is None and not dev:
        raise WaheiError("fusion needs development words (`dev`) to select its weight, or a fixed `weight`")
    matrices = ([space.source.vectors.matrix, space.target.vectors.matrix] for space in (static, encoded))
    fusion = Fusion(next(matrices), next(matrices), get_seed_pairs(static))
    seeds = list(dict.fromkeys([*static.seeds, *encoded.seeds]))

    def build_space(weight: float) -> SharedSpace:
        source, target = map(Vectors, vocabularies, fusion.interpolate(weight), strict=True)
        return replace(SharedSpace.from_aligned(source, target, settings.device), seeds=seeds)

    weight, scores = settings.weight, None
    if weight is None:
        weight, scores = select_on_dev("encoder's weight", INTERPOLATION_WEIGHTS, build_space, dev)
    training = {
        "method": "fused",
        "weight": weight,
        "dev_mrr_by_weight": scores,
        "static": static.training,
        "encoder": encoded.training,
        "seeds": len(seeds),
        "converged": static.training.get("converged"),
    }
    return replace(build_space(weight), training=training)
