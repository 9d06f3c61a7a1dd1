"""A tuned encoder fused with the static space, against VecMap and Li et al.: P@5 with paired tests."""

import copy
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import prepare_vectors
from benchmarks.common.word_scores import compute_hits_by_row
from wahei.evaluation.significance import compute_paired_p_value
from wahei.io.checkpoints import compute_fingerprint
from wahei.lm.encoders.fine_tuning import create_tunable_encoder
from wahei.lm.encoders.tuned_space import build_tuned_space
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.loading import load_language_model
from wahei.lm.settings import EncoderSettings
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.models.serialization.manifest import load_space, save_model
from wahei.models.shared_space import SharedSpace
from wahei.utils.logging import configure_logging

SYSTEMS = ("VecMap", "Static MACE", "Untuned", "Tuned", "Tuned, same root", "Li et al.", "Fused MACE")
BASELINES = ("VecMap", "Static MACE", "Li et al.")
THESIS_SETTINGS = {"pooling": "cls"}, TuneSettings(share_negatives=False)
SMALL_SETTINGS = (
    {"layers": 6},
    TuneSettings(top_layers=2, negatives=1, epochs=2, batch=64, rate=3e-4, positives="single"),
)


def build_models(
    set_directory: Path,
    work_directory: Path,
    word_count: int | None,
    encoder_settings: EncoderSettings,
    tuning: TuneSettings,
) -> dict[str, SharedSpace]:
    """Return the model of each of `SYSTEMS` for `set_directory`, over `word_count` words or all.

    `encoder_settings` and `tuning` configure the encoder. Each model is cached in `work_directory`, so an
    interrupted run resumes.
    """
    inputs = *prepare_vectors(set_directory, work_directory, word_count), set_directory / "train.tsv"
    cache_directory = (
        work_directory
        / set_directory.name
        / f"fusion-{compute_fingerprint(inputs, encoder_settings, tuning)}"
    )
    models: dict[str, SharedSpace] = {}

    def load_or_build(
        name: str, build: Callable[..., SharedSpace], *arguments: object, **settings: object
    ) -> None:
        if not (cache_directory / name).exists():
            save_model(build(*arguments, **settings), cache_directory / name)
        models[name] = load_space(cache_directory / name)

    @cache
    def load_encoder() -> tuple[WordEncoder, list]:
        """Return the encoder and its initial parameters. All tunings reuse the frozen layers' outputs."""
        encoder = create_tunable_encoder(
            load_language_model(encoder_settings), encoder_settings.pooling, tuning.top_layers
        )
        for side in (models["VecMap"].source_words, models["VecMap"].target_words):
            encoder.cache_frozen_states(tokenize_vocabulary(encoder.model, side).words)
        return encoder, copy.deepcopy(encoder.parameters())

    def tune_encoder(static_name: str, **overrides: float) -> SharedSpace:
        encoder, initial_parameters = load_encoder()
        for parameter, original in zip(encoder.parameters(), initial_parameters, strict=True):
            parameter.data.copy_(original)
        return build_tuned_space(
            encoder, models[static_name], replace(tuning, **overrides), work_directory / "checkpoints"
        )

    load_or_build("VecMap", wahei.align, *inputs, method="vecmap-supervised")
    load_or_build("Static", wahei.align, *inputs, method="mace", mace={"beta1": 0})
    load_or_build("Static MACE", wahei.align, *inputs, method="mace")
    load_or_build("Untuned", tune_encoder, "Static", epochs=0)
    load_or_build("Tuned", tune_encoder, "Static", beta2=0)
    load_or_build("Tuned, same root", tune_encoder, "Static MACE")
    load_or_build("Li et al.", wahei.fuse, models["Static"], models["Tuned"], set_directory / "dev.tsv")
    load_or_build(
        "Fused MACE", wahei.fuse, models["Static MACE"], models["Tuned, same root"], set_directory / "dev.tsv"
    )
    return {name: models[name] for name in SYSTEMS}


def print_scores(label: str, hits: dict[str, np.ndarray]) -> None:
    """Print the row `label`: each system's mean of `hits`, and fused MACE's gain over each baseline."""
    fused = hits["Fused MACE"]
    gains = (
        f"{100 * (fused - hits[name]).mean():+.1f} ({compute_paired_p_value(fused, hits[name]):.3f})"
        for name in BASELINES
    )
    print_row(label, *(100 * float(hits[name].mean()) for name in SYSTEMS), *gains)


def main() -> None:
    """Print one row for each set and direction, and one for all words."""
    parser = create_parser(__doc__)
    parser.add_argument("--encoder", default="google-bert/bert-base-multilingual-cased")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--full-size", action="store_true", help="the thesis's settings, which need a GPU")
    parser.add_argument("--words", type=int, help="the number of most frequent words on each side")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    configure_logging()
    encoder_options, tuning = THESIS_SETTINGS if arguments.full_size else SMALL_SETTINGS
    tuning = replace(tuning, epochs=arguments.epochs or tuning.epochs)
    encoder_settings = EncoderSettings(arguments.encoder, device=arguments.device, **encoder_options)
    print_header("Direction", *SYSTEMS, *(f"Gain on {name} (p)" for name in BASELINES))
    for label, hits in compute_hits_by_row(
        arguments.sets,
        lambda path: build_models(path, arguments.work, arguments.words, encoder_settings, tuning),
    ):
        print_scores(label, hits)


if __name__ == "__main__":
    main()
