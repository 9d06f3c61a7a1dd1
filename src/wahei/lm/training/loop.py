"""The optimization loop of all neural models, and resumable AdamW training on top of it."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch
from tqdm import tqdm

from wahei.io.training_state import restore_training_state, save_training_state
from wahei.lm.loading import check_memory
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress

CHECKPOINT_INTERVAL_SECONDS = 60.0
_WARMUP_FRACTION = 0.1  # of the steps; the learning rate then decays linearly
_MAX_GRADIENT_NORM = 1.0


def run_optimizer_steps(
    optimizer: torch.optim.Optimizer,
    compute_loss: Callable[[int], torch.Tensor],
    get_learning_rate: Callable[[int], float],
    steps: range,
    label: str,
    max_gradient_norm: float = _MAX_GRADIENT_NORM,
) -> Iterator[tuple[int, float]]:
    """Run `optimizer` for each of `steps`, and yield the number of completed steps and the last loss.

    `compute_loss` and `get_learning_rate` take the zero-based step. Gradients are clipped to
    `max_gradient_norm`. `label` names the run in the progress bar and in errors.
    """
    (group,) = optimizer.param_groups
    bar = track_progress(steps, label, unit="step", initial=steps.start, total=steps.stop)
    for step in bar:
        group["lr"] = get_learning_rate(step)
        loss = compute_loss(step)
        if not loss.isfinite():
            raise WaheiError(
                f"training of {label} diverged at step {step + 1:,}: the loss is {loss.item()}. "
                "Lower the learning rate."
            )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(group["params"], max_gradient_norm)
        optimizer.step()
        optimizer.zero_grad()
        bar.set_postfix(loss=f"{(loss_value := loss.item()):.3f}", refresh=False)
        yield step + 1, loss_value


def train_parameters(
    parameters: Sequence[torch.nn.Parameter],
    compute_loss: Callable[[int], torch.Tensor],
    step_count: int,
    learning_rate: float,
    label: str,
    checkpoint_directory: Path,
) -> None:
    """Train `parameters` with AdamW for `step_count` steps, with linear warmup to `learning_rate` and decay.

    Resuming from `checkpoint_directory` is exact if `compute_loss` derives its batch from the step alone.
    `label` names the run in messages.
    """
    byte_count = sum(parameter.nbytes for parameter in parameters)
    check_memory(label, 3 * byte_count, parameters[0].device)  # the gradients and AdamW's two moments
    optimizer = torch.optim.AdamW(parameters, learning_rate, fused=True)
    path = checkpoint_directory / "training.safetensors"
    first_step = restore_training_state(path, parameters, optimizer) if path.exists() else 0
    if first_step:
        log.info(f"Resuming {label} after step {first_step:,} of {step_count:,}.")

    def get_learning_rate(step: int) -> float:
        warmup = (step + 1) / (_WARMUP_FRACTION * step_count + 1)
        decay = (step_count - step) / ((1 - _WARMUP_FRACTION) * step_count)
        return learning_rate * min(warmup, decay, 1)

    last_save_time = time.monotonic()
    steps = range(first_step, step_count)
    for step, loss in run_optimizer_steps(optimizer, compute_loss, get_learning_rate, steps, label):
        if time.monotonic() - last_save_time >= CHECKPOINT_INTERVAL_SECONDS:
            save_training_state(path, parameters, optimizer, step)
            with tqdm.external_write_mode():
                log.info(f"Saved {label} at step {step:,} of {step_count:,}; the loss is {loss:.3f}.")
            last_save_time = time.monotonic()
