"""Training and scoring of a translation model initialized from a shared space, and of a random control."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wahei.corpus.readers.dispatch import SentencePair
from wahei.io.checkpoints import open_checkpoint_directory
from wahei.io.outputs import check_output, write_output_directory
from wahei.io.text_files import FilePath
from wahei.models.shared_space import SharedSpace
from wahei.mt.job_creation import create_control_job, create_space_job, get_space_signature, orient_pairs
from wahei.mt.scoring import score_translations
from wahei.mt.settings import MtSettings
from wahei.mt.translator import MANIFEST, load_translator, train_translator
from wahei.utils.errors import WaheiError

SYSTEMS = ("space", "random")


def train_systems(
    space: SharedSpace,
    train: Sequence[SentencePair],
    dev: Sequence[SentencePair],
    settings: MtSettings,
    output_directory: FilePath,
    checkpoints: FilePath,
    systems: Sequence[str] = SYSTEMS,
    *,
    force: bool = False,
) -> None:
    """Train `systems` on `train` with `settings`, and write each to a subdirectory of `output_directory`.

    The system "space" is initialized from `space`, and "random" is its control. `dev` selects the checkpoint.
    An interrupted call resumes from `checkpoints`. `force` replaces files that Wahei did not write.
    """
    output = check_output(
        output_directory,
        "set of translation models",
        force=force,
        is_directory=True,
        recognize=_has_only_models,
    )
    _check_systems(systems)
    control = create_control_job(get_space_signature(space), train, dev, settings)
    jobs = create_space_job(space, control), control
    with open_checkpoint_directory(checkpoints, systems, *jobs[0].checkpoint_key) as checkpoint_directory:
        for job in jobs:
            if job.name in systems and not (checkpoint_directory / job.name).exists():
                train_translator(
                    job, checkpoint_directory / f"{job.name}-checkpoints", checkpoint_directory / job.name
                )
        with write_output_directory(output) as temp_directory:
            for name in systems:
                shutil.copytree(checkpoint_directory / name, temp_directory / name)


def score_systems(
    model_directory: FilePath,
    test: Sequence[SentencePair],
    beam: int = 4,
    device: str = "cpu",
    systems: Sequence[str] = SYSTEMS,
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return the score report and the outputs on `test` of the `systems` in `model_directory`.

    Both include a baseline that copies the source. Decoding uses the beam width `beam` on `device`.
    """
    _check_systems(systems)
    models = {name: load_translator(Path(model_directory) / name) for name in systems}
    model = models[systems[0]]
    pairs = orient_pairs(test, model.settings)
    sources, references = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    lines = {name: models[name].translate(sources, beam, device) for name in systems} | {"copy": sources}
    report = {
        "direction": f"{model.source.settings.language}-{model.target.settings.language}",
        "backend": model.settings.backend,
        "frozen": model.settings.frozen,
        **score_translations(lines, references, model.target.settings),
        "training": {name: models[name].training for name in systems},
    }
    return report, lines | {"reference": references}


def _check_systems(systems: Sequence[str]) -> None:
    if not systems or not set(systems) <= set(SYSTEMS):
        raise WaheiError(f"`systems` must be a list of one or both of {', '.join(SYSTEMS)}, got {systems!r}")


def _has_only_models(path: Path) -> bool:
    return path.is_dir() and all(
        child.name in SYSTEMS and (child / MANIFEST).exists() for child in path.iterdir()
    )
