"""Incremental decoding of a batch of prompts with a key-value cache."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from inspect import signature
from itertools import takewhile
from typing import Any

import torch
from torch.nn import functional
from transformers import DynamicCache

from wahei.lm.generation.prompt_builder import Prompt, get_max_positions
from wahei.lm.loading import LanguageModel
from wahei.lm.tokenization import Tokens
from wahei.utils.errors import WaheiError

_MASKED_SCORE = -1e30  # added to an attention score; finite, since an unused slot is fully masked


def batch_prompts(model: LanguageModel, prompts: Sequence[Prompt], batch_size: int) -> Iterator[list[int]]:
    """Yield batches of up to `batch_size` indices of `prompts`, sorted by length to reduce padding.

    If `model` does not support padding, the decoder prefixes of a batch have equal length.
    """
    groups, can_pad = defaultdict(list), _can_pad(model)
    for index in sorted(range(len(prompts)), key=lambda prompt_index: sum(map(len, prompts[prompt_index]))):
        groups[0 if can_pad else len(prompts[index].decoder)].append(index)
    for indices in groups.values():
        batch_count = -(-len(indices) // batch_size)
        for batch in range(batch_count):
            yield indices[batch * len(indices) // batch_count : (batch + 1) * len(indices) // batch_count]


def _can_pad(model: LanguageModel) -> bool:
    """Return whether `model` takes position IDs and has no recurrent state or sliding window."""
    if model.kind != "causal" or "position_ids" not in signature(model.network.forward).parameters:
        return False
    cache = DynamicCache(config=model.network.config)
    return not any(cache.is_linear + cache.is_sliding)


def create_decoder_state(model: LanguageModel, prompts: Sequence[Prompt]) -> DecoderState:
    """Return the fastest decoder state that `model` supports, after a forward pass over `prompts`."""
    supports_4d_mask = _can_pad(model) and model.network.is_backend_compatible()
    return (TreeDecoderState if supports_4d_mask else DecoderState)(model, prompts)


class DecoderState:
    """The key-value cache of `model` for `prompts`. Each prompt, and their common prefix, is processed once.

    `log_probs` has one row per active beam, and initially one per prompt.
    """

    def __init__(self, model: LanguageModel, prompts: Sequence[Prompt]) -> None:
        self._model, self._network = model, model.network
        self._length = max(len(part) for prompt in prompts for part in prompt)
        self._check_length()
        self._forward_parameters = signature(self._network.forward).parameters
        self._cache: Any = None
        self._encoder_states: torch.Tensor | None = None
        self._prompt_indices = identity_indices = self._to_tensor(range(len(prompts)))  # each row's prompt
        rows = [prompt.decoder for prompt in prompts]
        if model.kind != "causal":
            ids, self._mask = self._pad_rows([prompt.encoder for prompt in prompts], left=False)
            encoder = self._network.get_encoder()
            self._encoder_states = encoder(input_ids=ids, attention_mask=self._mask).last_hidden_state
            self._run_forward(self._to_tensor(rows))
            return
        prefix_length = 0
        if _can_pad(model) and len(rows) > 1:
            columns = zip(*(row[:-1] for row in rows), strict=False)
            prefix_length = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        self._mask = self._to_tensor([[]])
        if prefix_length:
            self._run_forward(self._to_tensor([rows[0][:prefix_length]]))
        self._select_rows([0] * len(rows))
        self._prompt_indices = identity_indices
        self._run_forward(*self._pad_rows([row[prefix_length:] for row in rows], left=True))

    def advance(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """Replace the rows with the rows at `parents`, each extended by one of `tokens`."""
        self._length += 1
        self._check_length()
        self._extend_rows(parents, tokens)

    def _extend_rows(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        self._select_rows(parents)
        self._run_forward(self._to_tensor(tokens)[:, None])

    def _check_length(self) -> None:
        if self._length > (max_length := get_max_positions(self._model)):
            raise WaheiError(
                f"a prompt and its answer exceed the {max_length}-token limit of {self._model.name}. "
                "Lower `shots`."
            )

    def _select_rows(self, rows: Sequence[int]) -> None:
        row_indices = self._to_tensor(rows)
        self._mask = self._mask[row_indices]
        previous_indices, self._prompt_indices = self._prompt_indices, self._prompt_indices[row_indices]
        if self._encoder_states is not None and torch.equal(previous_indices, self._prompt_indices):
            self._cache.self_attention_cache.reorder_cache(row_indices)  # cross-attention is per prompt
        elif self._cache is not None:
            self._cache.reorder_cache(row_indices)
        if self._encoder_states is not None:
            # The cross-attention cache is filled, so the decoder reads only the shape of these states.
            self._encoder_states = self._encoder_states[:1].expand(len(rows), -1, -1)

    def _run_forward(self, ids: torch.Tensor, token_mask: torch.Tensor | None = None) -> None:
        arguments: dict[str, Any]
        if self._encoder_states is not None:
            arguments = {"decoder_input_ids": ids, "encoder_outputs": (self._encoder_states,)}
        else:
            self._mask = torch.cat(
                [self._mask, torch.ones_like(ids) if token_mask is None else token_mask], dim=1
            )
            positions = (self._mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
            optional_arguments = {"position_ids": positions, "logits_to_keep": 1}
            arguments = {"input_ids": ids} | {
                name: optional_arguments[name]
                for name in optional_arguments
                if name in self._forward_parameters
            }
        # Mamba would misread a mask that covers the tokens of its cache.
        mask = None if self._mask.all() else self._mask
        output = self._network(**arguments, attention_mask=mask, cache=self._cache, use_cache=True)
        self._cache = output.cache
        self.log_probs = output.logits[:, -1].float().log_softmax(-1)

    def _pad_rows(self, rows: Sequence[Tokens], left: bool) -> tuple[torch.Tensor, torch.Tensor]:
        max_length = max(map(len, rows))
        paddings = [(-1,) * (max_length - len(row)) for row in rows]
        ids = self._to_tensor(
            [padding + row if left else row + padding for padding, row in zip(paddings, rows, strict=True)]
        )
        return ids.clamp(min=0), (ids >= 0).long()

    def _to_tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._network.device)


class TreeDecoderState(DecoderState):
    """Tree attention: the beams of a prompt share one cache row, and a mask selects each beam's tokens.

    Copying the cache for every beam at every step would take longer than the forward pass.
    """

    def _extend_rows(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        row_indices = self._to_tensor(parents)
        unfinished, rows, counts = self._prompt_indices[row_indices].unique_consecutive(
            return_inverse=True, return_counts=True
        )
        if len(unfinished) <= self._prompt_indices[-1]:
            self._cache.reorder_cache(unfinished)
        slot_indices = self._to_tensor(range(len(rows))) - (counts.cumsum(0) - counts)[rows]
        width = int(counts.max())

        def scatter_to_slots(values: torch.Tensor) -> torch.Tensor:
            return values.new_zeros(len(counts), width, *values.shape[1:]).index_put_(
                (rows, slot_indices), values
            )

        self._prompt_indices = rows
        self._mask = torch.cat([self._mask[row_indices], functional.one_hot(slot_indices, width)], dim=1)
        attention_bias = (1 - scatter_to_slots(self._mask)[:, None]).to(self._network.dtype) * _MASKED_SCORE
        logits = self._network(
            input_ids=scatter_to_slots(self._to_tensor(tokens)),
            position_ids=scatter_to_slots(self._mask.sum(1) - 1),
            attention_mask=attention_bias,
            cache=self._cache,
            use_cache=True,
        ).logits
        self.log_probs = logits[rows, slot_indices].float().log_softmax(-1)
