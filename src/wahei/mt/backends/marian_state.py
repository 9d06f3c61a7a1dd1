"""The checkpoint of a training run: its latest weights, best weights and optimizer state."""

import math
from pathlib import Path
from typing import Any

from wahei.io.training_state import restore_training_state, save_training_state
from wahei.mt.job import BestCheckpoint
from wahei.utils.logging import log


class TrainingState:
    """Saves and restores `model` and `optimizer` in `checkpoint_directory`."""

    def __init__(self, model: Any, optimizer: Any, checkpoint_directory: Path) -> None:
        self._latest_weights = [weight.data for weight in model.parameters()]
        self._best_weights = [weight.clone() for weight in self._latest_weights]
        self._optimizer = optimizer
        self._path = checkpoint_directory / "state.safetensors"
        self._best_checkpoint = BestCheckpoint(0, math.inf)

    def save(self, update: int, dev_loss: float) -> None:
        """Write the checkpoint of step `update`. Its weights become the best if `dev_loss` is lowest."""
        if dev_loss < self._best_checkpoint.dev_loss:
            self._best_checkpoint = BestCheckpoint(update, dev_loss)
            _copy_weights(self._latest_weights, self._best_weights)
        save_training_state(
            self._path,
            self._latest_weights + self._best_weights,
            self._optimizer,
            [update, *self._best_checkpoint],
        )

    def resume(self, name: str) -> int:
        """Load the checkpoint if it exists, and return the number of completed updates.

        `name` identifies the job in the log message.
        """
        if not self._path.exists():
            return 0
        update, *best_checkpoint = restore_training_state(
            self._path, self._latest_weights + self._best_weights, self._optimizer
        )
        self._best_checkpoint = BestCheckpoint(*best_checkpoint)
        log.info("%s: resuming after update %d", name, update)
        return update

    def restore_best(self) -> BestCheckpoint:
        """Load the best weights into the model, and return their update and development loss."""
        _copy_weights(self._best_weights, self._latest_weights)
        return self._best_checkpoint


def _copy_weights(sources: list[Any], destinations: list[Any]) -> None:
    for weight, value in zip(destinations, sources, strict=True):
        weight.copy_(value)
