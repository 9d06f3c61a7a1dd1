"""A training job, and the hyperparameters that both backends share."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wahei.mt.data import Example, TranslationDataset, batch_examples
from wahei.mt.embeddings import Embeddings
from wahei.mt.settings import MAX_SENTENCE_TOKENS, MtSettings
from wahei.utils.logging import log

LABEL_SMOOTHING = 0.1
ADAM_BETAS = (0.9, 0.98)
MAX_GRADIENT_NORM = 1.0
VALIDATION_INTERVAL = 1000  # updates; validation and checkpointing also run after each epoch
DECODING_BATCH_TOKENS = 1500  # source tokens
# Maximum output length = LENGTH_RATIO * maximum source length of the batch + LENGTH_MARGIN.
LENGTH_RATIO, LENGTH_MARGIN = 2, 10
MAX_POSITIONS = LENGTH_RATIO * MAX_SENTENCE_TOKENS + LENGTH_MARGIN + 2


class BestCheckpoint(NamedTuple):
    """The checkpoint with the lowest development loss."""

    update: int
    dev_loss: float  # label-smoothed, in nats per token


@dataclass(frozen=True)
class TrainingJob:
    """The data, initial embeddings and settings of one training run."""

    name: str
    data: TranslationDataset
    source: Embeddings
    target: Embeddings
    settings: MtSettings

    @property
    def dimensions(self) -> int:
        """The embedding size, which is also the hidden size."""
        return self.source.matrix.shape[1]

    @property
    def head_count(self) -> int:
        """The largest divisor of `dimensions` that does not exceed `settings.size.heads`."""
        return max(heads for heads in range(1, self.settings.size.heads + 1) if not self.dimensions % heads)

    @property
    def checkpoint_key(self) -> tuple[object, ...]:
        """The inputs that determine the trained model."""
        tokens = self.data.source.tokens, self.data.target.tokens
        return self.settings, self.data.train, self.data.dev, *tokens, vars(self.source), vars(self.target)

    @cached_property
    def batches(self) -> list[list[Example]]:
        """The training batches of one epoch."""
        return batch_examples(self.data.train, self.settings.size.batch_tokens)

    @property
    def update_count(self) -> int:
        """The total number of optimizer steps."""
        return self.settings.size.epochs * len(self.batches)

    @property
    def warmup_update_count(self) -> int:
        """The number of linear warmup steps, after which the learning rate decays linearly to 0."""
        return math.ceil(self.update_count / 10)

    def log_validation(self, update: int, dev_loss: float) -> None:
        """Log `dev_loss` at step `update`."""
        log.info("%s: update %d of %d, development loss %.3f", self.name, update, self.update_count, dev_loss)
