"""Context-free word vectors from a language model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.utils.checkpoint import checkpoint

from wahei.lm.loading import LanguageModel
from wahei.lm.settings import Pooling
from wahei.lm.tokenization import Tokens, batch_by_length, get_special_tokens
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.utils.logging import track_progress

_CPU_BATCH_TOKENS = 2048  # fits the cache
_GPU_BATCH_TOKENS = 32_768
_GPU_BYTES_PER_STATE = 512  # bound on the activations of one layer, per element of its hidden state
_MAX_SEQUENCE_LENGTH = 512
_MAX_SAVED_STATES = 1 << 25  # about 2 GB with the activations that are saved for the backward pass


def get_batch_tokens(device: torch.device, hidden_size: int) -> int:
    """Return the number of tokens per batch for a model with `hidden_size` on `device`.

    On CUDA it depends on the total memory, not the free memory, so that a rerun uses the same batches.
    """
    if device.type != "cuda":
        return _CPU_BATCH_TOKENS
    memory_bytes = torch.cuda.get_device_properties(device).total_memory
    capacity = memory_bytes // (4 * _GPU_BYTES_PER_STATE * hidden_size)  # a quarter of the memory
    return max(_CPU_BATCH_TOKENS, min(_GPU_BATCH_TOKENS, capacity))


class WordEncoder:
    """Encodes words with `model`, which has no head. Mean `pooling` excludes the special tokens."""

    def __init__(self, model: LanguageModel, pooling: Pooling) -> None:
        self.model = model
        self.pooling = pooling
        self.prefix_ids, self.suffix_ids = get_special_tokens(model)
        if model.kind == "causal" and not self.prefix_ids and model.tokenizer.eos_token_id is not None:
            # A causal model's first state is an attention sink that ignores its token, so a prefix is needed.
            self.prefix_ids = (model.tokenizer.eos_token_id,)
        self.max_length = min(model.tokenizer.model_max_length, _MAX_SEQUENCE_LENGTH) - len(
            self.prefix_ids + self.suffix_ids
        )
        self.trained_layer_count: int = model.network.config.num_hidden_layers
        self.batch_tokens = get_batch_tokens(model.network.device, model.network.config.hidden_size)
        if pooling == "cls" and self.prefix_ids[:1] != (model.tokenizer.cls_token_id,):
            raise WaheiError(f"`pooling` must be 'mean', got 'cls': {model.name} has no [CLS] token")

    def parameters(self) -> list[torch.nn.Parameter]:
        """Return the trainable parameters, like `torch.nn.Module.parameters`."""
        return [parameter for parameter in self.model.network.parameters() if parameter.requires_grad]

    def cache_frozen_states(self, words: Sequence[Tokens]) -> None:
        """Do nothing. Subclasses with frozen layers cache the outputs of those layers for `words`."""

    def encode_words(self, words: Sequence[Tokens]) -> Floats:
        """Return one pooled vector for each of `words`, without gradient."""
        rows = np.empty((len(words), self.model.network.config.hidden_size), np.float32)
        batches = list(batch_by_length(words, self.batch_tokens))
        with torch.no_grad(), self.model.autocast():
            for batch in track_progress(batches, "encoding words", unit="batch"):
                rows[batch] = self._pool_states([words[index] for index in batch]).cpu().numpy()
        return rows

    def encode_with_gradient(self, words: Sequence[Tokens]) -> torch.Tensor:
        """Return one differentiable vector for each of `words`. Large inputs use gradient checkpointing."""
        token_count = sum(map(len, words)) + len(words) * len(self.prefix_ids + self.suffix_ids)
        can_save_states = (
            token_count * self.trained_layer_count * self.model.network.config.hidden_size
            <= _MAX_SAVED_STATES
        )
        batches = list(batch_by_length(words, self.batch_tokens))
        with self.model.autocast():
            rows = [
                self._pool_states(batch)
                if can_save_states
                else checkpoint(self._pool_states, batch, use_reentrant=False)
                for batch in ([words[index] for index in batch] for batch in batches)
            ]
        return torch.cat(rows)[np.argsort(np.concatenate(batches))]

    def compute_states(self, texts: Sequence[Tokens]) -> torch.Tensor:
        """Return the last hidden states of the equal-length `texts`, including special tokens."""
        network = self.model.network
        ids = torch.tensor(
            [self.prefix_ids + text + self.suffix_ids for text in texts], device=network.device
        )
        return network(input_ids=ids, use_cache=False).last_hidden_state

    def compute_text_states(self, texts: Sequence[Tokens]) -> torch.Tensor:
        """Return the last hidden states of the equal-length `texts`, excluding special tokens."""
        return self.compute_states(texts)[:, len(self.prefix_ids) :][:, : len(texts[0])].float()

    def _pool_states(self, words: Sequence[Tokens]) -> torch.Tensor:
        words = [word[: self.max_length] for word in words]
        return (
            self.compute_states(words)[:, 0].float()
            if self.pooling == "cls"
            else self.compute_text_states(words).mean(dim=1)
        )
