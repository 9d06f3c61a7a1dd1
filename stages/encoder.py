"""Train EMBERT, or else record the revision of the pretrained encoder."""

from wahei.corpus.corpus import Corpus
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.io.atomic import write_json
from wahei.io.checkpoints import compute_fingerprint
from wahei.lm.loading import fetch_model_identity
from wahei.lm.saving import save_language_model
from wahei.lm.settings import EmbertSettings, EncoderSettings
from wahei.utils.settings import parse_settings

from .common import (
    CHECKPOINTS,
    CORPUS,
    DICTIONARY,
    ENCODERS,
    SIDES,
    get_params,
    parse_encoder_entry,
    run_stage,
)


def prepare_encoder(name: str) -> None:
    """Train EMBERT for entry `name` of `encoders`, or record its pretrained model's fingerprint."""
    encoder_settings, output_directory = parse_encoder_entry(EncoderSettings, name), ENCODERS / name
    if encoder_settings.model != str(output_directory):
        fingerprint = compute_fingerprint(fetch_model_identity(encoder_settings.model))
        write_json(
            output_directory / "pretrained.json",
            {"model": encoder_settings.model, "fingerprint": fingerprint},
        )
        return
    from wahei.lm.training.embert import train_embert  # imports PyTorch

    defaults = {"random_seed": get_params().random_seed, "device": get_params().device}
    settings = parse_settings(EmbertSettings, defaults | get_params().embert, "params.yaml, embert")
    source, target = (Corpus.load(CORPUS / side) for side in SIDES)
    seeds = read_dictionary(DICTIONARY / "train.tsv")
    save_language_model(train_embert(source, target, seeds, settings, CHECKPOINTS), output_directory)


if __name__ == "__main__":
    run_stage(prepare_encoder)
