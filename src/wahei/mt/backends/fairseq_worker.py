"""Script for fairseq's Python 3.10, without Wahei: `fairseq_worker.py train|translate MODEL DEVICE`.

Its other inputs and outputs are in the working directory. fairseq's checkpoints are pickles, so they stay
there, and the model directory receives only NumPy arrays.
"""

import json
import logging
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq import checkpoint_utils, options, tasks
from fairseq.data.data_utils import collate_tokens
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.file_io import PathManager
from fairseq.sequence_generator import SequenceGenerator
from fairseq.tasks.translation import TranslationConfig, TranslationTask
from fairseq_cli import train as fairseq_train


@tasks.register_task("translation_from_vectors", dataclass=TranslationConfig)
class TranslationFromVectors(TranslationTask):  # type: ignore[misc]
    """Loads embeddings. fairseq's own loader skips words silently and cannot freeze single rows."""

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        """Return the model for `cfg`, with the initial embeddings from the working directory.

        `from_checkpoint` is passed to fairseq.
        """
        model = super().build_model(cfg, from_checkpoint)
        for side, stack in (("source", model.encoder), ("target", model.decoder)):
            with np.load(f"start.{side}.npz") as arrays:
                initialize_embeddings(
                    stack.embed_tokens.weight, arrays["matrix"], torch.from_numpy(arrays["frozen"])
                )
        return model


def initialize_embeddings(weight: Any, matrix: Any, frozen_ids: Any) -> None:
    """Copy `matrix` into `weight`, and zero the gradient of the rows at `frozen_ids`."""
    weight.data.copy_(torch.from_numpy(matrix))
    weight.register_hook(lambda gradient: gradient.index_fill(0, frozen_ids.to(gradient.device), 0))


def load_configuration(*arguments: str) -> Any:
    """Return the fairseq configuration for `arguments` followed by those in arguments.json."""
    stored_arguments = json.loads(Path("arguments.json").read_bytes())
    parsed = options.parse_args_and_arch(options.get_training_parser(), [*arguments, *stored_arguments])
    return convert_namespace_to_omegaconf(parsed)


def copy_atomically(source: str, destination: str, overwrite: bool = False) -> bool:
    """Copy `source` to `destination` atomically, and return True. `overwrite` is ignored.

    This replaces `PathManager.copy`, which corrupts a checkpoint if it is interrupted.
    """
    Path(shutil.copyfile(source, f"{destination}.partial")).replace(destination)
    return True


def train_model(model_directory: Path, device: torch.device) -> None:
    """Train on `device`, and write the weights of the best checkpoint to `model_directory`."""
    PathManager.copy = copy_atomically
    if device.type == "cuda":
        torch.cuda.set_device(device.index or 0)
    device_argument = f"--device-id={device.index or 0}" if device.type == "cuda" else "--cpu"
    fairseq_train.main(
        load_configuration(".", "--task=translation_from_vectors", "--save-dir=.", device_argument)
    )
    best = checkpoint_utils.load_checkpoint_to_cpu("checkpoint_best.pt")
    np.savez(
        model_directory / "weights.npz", **{name: tensor.numpy() for name, tensor in best["model"].items()}
    )
    best_checkpoint = best["optimizer_history"][-1]["num_updates"], best["extra_state"]["val_loss"]
    Path("best.json").write_text(json.dumps(best_checkpoint))


def translate_sentences(model_directory: Path, device: torch.device) -> None:
    """Translate request.json into translations.json with the model in `model_directory`, on `device`."""
    # fairseq reads a colon in a path as a separator, so the dictionaries are copied to the working directory.
    for dictionary in model_directory.glob("dict.*.txt"):
        shutil.copy(dictionary, ".")
    cfg = load_configuration(".")
    task = tasks.setup_task(cfg.task)
    model = task.build_model(cfg.model)
    with np.load(model_directory / "weights.npz") as weights:
        model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    request = json.loads(Path("request.json").read_bytes())
    generator = SequenceGenerator([model.to(device).eval()], task.target_dictionary, **request["search"])
    pad = task.source_dictionary.pad()
    translations = []
    for batch in request["batches"]:
        tokens = collate_tokens(list(map(torch.tensor, batch)), pad, left_pad=True).to(device)
        sample = {"net_input": {"src_tokens": tokens, "src_lengths": tokens.ne(pad).sum(1)}}
        translations += [beams[0]["tokens"].tolist() for beams in generator.generate([model], sample)]
        logging.getLogger("translated").info("%d sentences", len(translations))
    Path("translations.json").write_text(json.dumps(translations))


if __name__ == "__main__":
    # If the parent is killed, SIGPIPE ends this process before it overwrites a resumed run's files.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    action, model_path, device_name = sys.argv[1:]
    logging.basicConfig(
        format="%(asctime)s | %(levelname)s | %(name)s | %(message)s", level=logging.INFO, force=True
    )
    {"train": train_model, "translate": translate_sentences}[action](
        Path(model_path), torch.device(device_name)
    )
