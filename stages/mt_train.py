"""Train a translation model from one map's vectors, or its randomly initialized control."""

from itertools import islice

import msgspec

from wahei.corpus.readers.dispatch import read_parallel, read_sentence_pairs
from wahei.io.checkpoints import open_checkpoint_directory
from wahei.models.serialization.manifest import load_space
from wahei.mt.experiment import SYSTEMS
from wahei.mt.job_creation import create_control_job, create_space_job, get_space_signature
from wahei.mt.settings import MtParams, SpaceSignature
from wahei.mt.translator import train_translator
from wahei.utils.logging import log
from wahei.utils.settings import parse_settings

from .common import (
    CHECKPOINTS,
    MAPS,
    SENTENCES,
    SIDES,
    SIGNATURES,
    TEXT,
    TRANSLATORS,
    get_params,
    read_paired_line_count,
    run_stage,
)


def train_translation(name: str, *systems: str) -> None:
    """Train and save `systems` for map `name`, if the pair has parallel text.

    A system is "space" or "random", and the default is both. "random" alone reads only the map's signature.
    """
    systems = systems or SYSTEMS
    mt_params = parse_settings(MtParams, get_params().mt, "params.yaml, mt")
    settings = mt_params.to_settings(get_params().random_seed, get_params().device)
    paired_line_count = read_paired_line_count()
    dev = read_sentence_pairs(SENTENCES / "dev.tsv")
    if not (paired_line_count and dev):
        log.warning("Translation is skipped: it needs parallel text, with development sentences.")
        for system in systems:
            (TRANSLATORS / name / system).mkdir(parents=True, exist_ok=True)
        return
    source, target = (TEXT / f"{side}.txt" for side in SIDES)
    train = list(islice(read_parallel(source, target), paired_line_count))
    if "space" in systems:
        space = load_space(MAPS / name)
        signature = get_space_signature(space)
    else:
        signature = msgspec.json.decode((SIGNATURES / f"{name}.json").read_bytes(), type=SpaceSignature)
    control = create_control_job(signature, train, dev, settings)
    for system in systems:
        job = create_space_job(space, control) if system == "space" else control
        with open_checkpoint_directory(CHECKPOINTS / "mt", *job.checkpoint_key) as checkpoint_directory:
            train_translator(job, checkpoint_directory, TRANSLATORS / name / system)


if __name__ == "__main__":
    run_stage(train_translation)
