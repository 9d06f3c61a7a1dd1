"""Fine-tune the encoder on one map's seeds, with that map's nearest neighbors as negatives."""

from wahei.lm.encoders.tuned_space import tune_space
from wahei.lm.settings import EncoderSettings
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.models.serialization.manifest import load_space, save_model

from .common import CHECKPOINTS, MAPS, get_params, parse_encoder_entry, parse_entry, run_stage


class TuneEntry(TuneSettings, frozen=True, kw_only=True):
    """An entry of `tuned_maps` in params.yaml."""

    encoder: str
    static: str


def tune_encoder(name: str) -> None:
    """Save the fine-tuned space of entry `name` of `tuned_maps`."""
    settings = parse_entry(TuneEntry, "tuned_maps", name, random_seed=get_params().random_seed)
    encoder_settings = parse_encoder_entry(EncoderSettings, settings.encoder)
    model = tune_space(load_space(MAPS / settings.static), encoder_settings, settings, CHECKPOINTS)
    save_model(model, MAPS / name)


if __name__ == "__main__":
    run_stage(tune_encoder)
