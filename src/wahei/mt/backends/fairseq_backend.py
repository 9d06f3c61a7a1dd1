"""The fairseq backend: input files and arguments for `fairseq_worker.py`, which runs in a subprocess."""

import json
import math
import os
import subprocess
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from wahei.io.atomic import write_json, write_lines
from wahei.mt import job as shared
from wahei.mt.backends.fairseq_environment import get_fairseq_interpreter
from wahei.mt.data import batch_by_tokens
from wahei.mt.job import BestCheckpoint, TrainingJob
from wahei.mt.settings import MAX_SENTENCE_TOKENS
from wahei.mt.subword_tokenizer import SPECIALS, UNKNOWN, Sentence
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress

_WORKER = Path(__file__).with_name("fairseq_worker.py")
_SHAPE_FILE = "shape.json"
_SIDES = ("source", "target")


def train_model(job: TrainingJob, checkpoint_directory: Path, model_directory: Path) -> BestCheckpoint:
    """Train `job`, resuming from `checkpoint_directory`, and write the best weights to `model_directory`.

    Return the update and the development loss of those weights.
    """
    _write_inputs(job, checkpoint_directory, model_directory)
    with track_progress(None, job.name, total=job.update_count) as bar:

        def handle_log_line(logger: str, message: str) -> None:
            if logger == "train_inner":
                bar.update(int(json.loads(message)["num_updates"]) - bar.n)
            elif logger == "valid":
                report = json.loads(message)
                job.log_validation(
                    int(report["valid_num_updates"]), float(report["valid_loss"]) * math.log(2)
                )
            elif message.startswith("Loaded checkpoint"):
                log.info("%s: resuming after update %s", job.name, message.split()[-2])

        _run_worker("train", model_directory, checkpoint_directory, job.settings.device, handle_log_line)
    update, loss_bits = json.loads((checkpoint_directory / "best.json").read_bytes())
    return BestCheckpoint(update, loss_bits * math.log(2))


def translate_sentences(
    model_directory: Path, sentences: Sequence[Sentence], beam: int, device: str
) -> list[Sentence]:
    """Return `sentences` translated by the model in `model_directory`, with beam width `beam` on `device`."""
    groups = batch_by_tokens([(len(sentence),) for sentence in sentences], shared.DECODING_BATCH_TOKENS)
    request = {
        "batches": [[sentences[index] for index in group] for group in groups],
        "search": {"beam_size": beam, "max_len_a": shared.LENGTH_RATIO, "max_len_b": shared.LENGTH_MARGIN},
    }
    with (
        TemporaryDirectory() as name,
        track_progress(None, "translating", total=len(groups), unit="batch") as bar,
    ):
        temp_directory = Path(name)
        write_json(temp_directory / "request.json", request)
        write_json(temp_directory / "arguments.json", _build_model_arguments(model_directory))
        _run_worker(
            "translate",
            model_directory,
            temp_directory,
            device,
            lambda logger, _: bar.update(logger == "translated"),
        )
        output = json.loads((temp_directory / "translations.json").read_bytes())
    translations = dict(zip((index for group in groups for index in group), output, strict=True))
    return [translations[index] for index in range(len(sentences))]


def _write_inputs(job: TrainingJob, checkpoint_directory: Path, model_directory: Path) -> None:
    """Write the dictionaries, data, embeddings and arguments of `job` in fairseq's formats.

    Tokens are written as IDs, so that no word conflicts with those formats.
    """
    for side, (name, embeddings) in enumerate(zip(_SIDES, (job.source, job.target), strict=True)):
        ids = range(len(SPECIALS), len(embeddings.matrix))
        for directory in (checkpoint_directory, model_directory):
            write_lines(directory / f"dict.{name}.txt", (f"{index} 1" for index in ids))
        for split_name, examples in {"train": job.data.train, "valid": job.data.dev}.items():
            lines = (_format_sentence(example[side]) for example in examples)
            write_lines(checkpoint_directory / f"{split_name}.source-target.{name}", lines)
        frozen = embeddings.pretrained_ids if job.settings.frozen else embeddings.pretrained_ids[:0]
        np.savez(checkpoint_directory / f"start.{name}.npz", matrix=embeddings.matrix, frozen=frozen)
    shape = {
        "embed-dim": job.dimensions,
        "ffn-embed-dim": job.settings.size.feed_forward,
        "layers": job.settings.size.layers,
        "attention-heads": job.head_count,
    }
    write_json(model_directory / _SHAPE_FILE, shape)
    write_json(
        checkpoint_directory / "arguments.json",
        _build_model_arguments(model_directory) + _build_training_arguments(job),
    )


def _format_sentence(sentence: Sentence) -> str:
    return " ".join(SPECIALS[UNKNOWN] if index == UNKNOWN else str(index) for index in sentence[:-1])


def _build_model_arguments(model_directory: Path) -> list[str]:
    """Return fairseq's architecture arguments from the shape file in `model_directory`.

    Only integer values are accepted, because some fairseq arguments execute code.
    """
    try:
        shape = msgspec.json.decode((model_directory / _SHAPE_FILE).read_bytes(), type=dict[str, int])
    except (OSError, msgspec.MsgspecError) as error:
        raise WaheiError(f"the translation model {model_directory} is damaged: {error}") from error
    return [
        *(f"--{stack}-{name}={value}" for stack in ("encoder", "decoder") for name, value in shape.items()),
        *(f"--{side}-lang={side}" for side in _SIDES),
        *(f"--max-{side}-positions={shared.MAX_POSITIONS}" for side in _SIDES),
        "--arch=transformer",
        "--share-decoder-input-output-embed",
    ]


def _build_training_arguments(job: TrainingJob) -> list[str]:
    size = job.settings.size
    values = {
        "dropout": size.dropout,
        "dataset-impl": "raw",
        "num-workers": 0,
        "max-tokens": size.batch_tokens,
        "max-tokens-valid": max(size.batch_tokens, MAX_SENTENCE_TOKENS),
        "required-batch-size-multiple": 1,
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": shared.LABEL_SMOOTHING,
        "optimizer": "adam",
        "adam-betas": shared.ADAM_BETAS,
        "clip-norm": shared.MAX_GRADIENT_NORM,
        "lr": size.learning_rate,
        "lr-scheduler": "polynomial_decay",
        "warmup-updates": job.warmup_update_count,
        "total-num-update": job.update_count,
        "max-update": job.update_count,
        "save-interval-updates": shared.VALIDATION_INTERVAL,
        "keep-interval-updates": 1,
        "seed": job.settings.random_seed,
        "distributed-world-size": 1,
        "log-format": "json",
        "log-interval": 10,
    }
    return [f"--{name}={value}" for name, value in values.items()] + ["--no-epoch-checkpoints"]


def _run_worker(
    action: str,
    model_directory: Path,
    working_directory: Path,
    device: str,
    handle_log_line: Callable[[str, str], None],
) -> None:
    """Run the worker, and call `handle_log_line` with the logger name and message of each log line."""
    # -I (isolated mode) hides this environment's packages from the worker.
    command = [
        str(get_fairseq_interpreter(device)),
        "-I",
        "-X",
        "utf8",
        str(_WORKER),
        action,
        str(model_directory.resolve()),
    ]
    last_lines: deque[str] = deque(maxlen=12)
    with subprocess.Popen(
        [*command, device],
        cwd=working_directory,
        env=os.environ | {"LOGLEVEL": "INFO"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                last_lines.append(line[:300].rstrip())
                if len(fields := line.split(" | ", 3)) == 4:
                    handle_log_line(fields[2], fields[3])
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise WaheiError(
            "\n".join([f"fairseq failed to {action} (status {process.returncode}):", *last_lines])
        )
