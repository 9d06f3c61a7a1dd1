"""Continued pre-training on a language pair's text (thesis §6.3), of all weights or with LoRA."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import torch

from wahei.corpus.corpus import Corpus
from wahei.io.checkpoints import open_checkpoint_directory
from wahei.io.text_files import FilePath
from wahei.lm.generation.prompt_builder import get_max_positions
from wahei.lm.llm_settings import PretrainSettings
from wahei.lm.loading import LanguageModel
from wahei.lm.saving import save_language_model
from wahei.lm.script_conversion import create_script_converter
from wahei.lm.tokenization import get_special_tokens
from wahei.lm.training.loop import train_parameters
from wahei.lm.training.objectives import create_objective
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import log

_HELD_OUT_FRACTION = 0.02  # of each text, from its end
_HELD_OUT_PASSAGE_COUNT = 16
_SAMPLE_LINE_COUNT = 1000  # for checking the tokenizer's coverage of a text
_MAX_LINE_LENGTH = 2000  # characters; longer lines are split, which bounds the tokenization cost of a step
_LORA_RATE, _FULL_RATE = 5e-4, 5e-5


class _PassageSampler:
    def __init__(self, model: LanguageModel, name: str, text: Sequence[str], length: int) -> None:
        lines = [
            line[start : start + _MAX_LINE_LENGTH]
            for line in map(str.strip, text)
            for start in range(0, len(line), _MAX_LINE_LENGTH)
        ]
        sample = Corpus.from_lines(lines[:: 1 + len(lines) // _SAMPLE_LINE_COUNT], TextSettings())
        if len(lines) < 2 or not len(sample.tokens):
            raise WaheiError(
                f"{name} has too little text to train on: "
                "it needs at least 2 lines and 1 word, "
                f"got {len(lines)} and {len(sample.tokens)}"
            )
        self._convert_script = create_script_converter(model, sample.vocabulary)
        self._tokenizer, self._length = model.tokenizer, length
        training_count = len(lines) - max(1, round(_HELD_OUT_FRACTION * len(lines)))
        self.training_lines, self.held_out_lines = lines[:training_count], lines[training_count:]
        self.digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def sample_passage(self, lines: Sequence[str], rng: np.random.Generator) -> list[int]:
        """Return consecutive token IDs of `lines` from a position drawn with `rng`, wrapping at the end."""
        tokens: list[int] = []
        start = int(rng.integers(len(lines)))
        for index in range(start, start + self._length * len(lines)):
            line = self._convert_script(lines[index % len(lines)]) + "\n"
            row = self._tokenizer(line, add_special_tokens=False, verbose=False)["input_ids"]
            # Start at a random token, or the ends of long lines would never be sampled.
            tokens += row[int(rng.random() * len(row)) if index == start else 0 :]
            if len(tokens) >= self._length:
                return tokens[: self._length]
        raise WaheiError(
            f"the tokenizer yields {len(tokens)} tokens for the text, fewer than `length` ({self._length})"
        )


def continue_training(
    model: LanguageModel,
    texts: Mapping[str, Sequence[str]],
    settings: PretrainSettings,
    output: FilePath,
    checkpoints: FilePath,
    *,
    force: bool = False,
) -> dict[str, Any]:
    """Train `model`, loaded with its head, on `texts` in equal proportions, and save it to `output`.

    Return `settings` and the held-out loss of each text before and after training. LoRA weights are merged
    before saving. Training resumes from `checkpoints`. `force` replaces files that Wahei did not write.
    """
    max_length = get_max_positions(model) - sum(map(len, get_special_tokens(model)))
    if settings.length > max_length:
        raise WaheiError(f"`length` must be at most {max_length} for {model.name}, got {settings.length}")
    compute_objective = create_objective(model)
    samplers = [_PassageSampler(model, name, lines, settings.length) for name, lines in texts.items()]

    def compute_batch_loss(rows: Sequence[list[int]], rng: np.random.Generator) -> torch.Tensor:
        with model.autocast():
            return compute_objective(np.array(rows), rng)

    def compute_step_loss(step: int) -> torch.Tensor:
        rng = np.random.default_rng([settings.random_seed, step])
        row_samplers = (
            samplers[(step * settings.batch + row) % len(samplers)] for row in range(settings.batch)
        )
        return compute_batch_loss(
            [sampler.sample_passage(sampler.training_lines, rng) for sampler in row_samplers], rng
        )

    @torch.no_grad()
    def compute_held_out_loss(sampler: _PassageSampler) -> float:
        rng = np.random.default_rng(0)
        rows = [sampler.sample_passage(sampler.held_out_lines, rng) for _ in range(_HELD_OUT_PASSAGE_COUNT)]
        return round(float(np.mean([compute_batch_loss([row], rng).item() for row in rows])), 3)

    initial_losses = list(map(compute_held_out_loss, samplers))
    peft_model = _add_lora_adapters(model.network, settings) if settings.lora else None
    rate = settings.rate or (_LORA_RATE if settings.lora else _FULL_RATE)
    checkpoint_key = model.identity, model.settings, settings, [sampler.digest for sampler in samplers]
    with open_checkpoint_directory(checkpoints, *checkpoint_key) as checkpoint_directory:
        parameters = [parameter for parameter in model.network.parameters() if parameter.requires_grad]
        train_parameters(
            parameters,
            compute_step_loss,
            settings.steps,
            rate,
            "continued pre-training",
            checkpoint_directory,
        )
        if peft_model is not None:
            peft_model.merge_and_unload()
        save_language_model(model, output, force=force)
    losses = {}
    for name, sampler, initial_loss in zip(texts, samplers, initial_losses, strict=True):
        losses[name] = {"before": initial_loss, "after": (final_loss := compute_held_out_loss(sampler))}
        log.info(f"The held-out loss on {name} went from {initial_loss} to {final_loss}.")
    return {"model": model.name, **msgspec.to_builtins(settings), "rate": rate, "held_out_loss": losses}


def _add_lora_adapters(network: Any, settings: PretrainSettings) -> Any:
    """Add LoRA adapters of rank `settings.lora` to `network` in place, and return its peft wrapper."""
    peft = import_extra("peft", "neural")
    # GPT-2 keeps its matrices transposed.
    is_transposed = any(type(module).__name__ == "Conv1D" for module in network.modules())
    config = peft.LoraConfig(
        r=settings.lora,
        lora_alpha=2 * settings.lora,
        target_modules="all-linear",
        fan_in_fan_out=is_transposed,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.random_seed)
        return peft.get_peft_model(network, config).eval()
