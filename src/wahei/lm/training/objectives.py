"""The pre-training loss of each architecture, for batches of equal-length passages."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wahei.lm.loading import LanguageModel
from wahei.lm.sentinels import get_sentinel_ids, is_byte_level
from wahei.lm.tokenization import get_special_tokens
from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError

Objective = Callable[[Ints, np.random.Generator], torch.Tensor]

_MASK_RATIO = 0.15
_BART_MASK_RATIO = 0.35
_MEAN_SPAN_TOKENS = 3
_MEAN_SPAN_BYTES = 20


def create_objective(model: LanguageModel) -> Objective:
    """Return the pre-training loss function of `model`.

    It is next-token prediction for causal models, masked language modeling for encoders, and span corruption
    for T5 and BART.
    """
    network, mask_id = model.network, model.tokenizer.mask_token_id
    prefix_ids, suffix_ids = get_special_tokens(model)
    sentinel_ids = get_sentinel_ids(model)
    if model.kind != "causal" and not sentinel_ids and mask_id is None:
        raise WaheiError(f"{model.name} has no mask token, so it cannot be trained on plain text")

    def to_tensor(rows: object) -> torch.Tensor:
        return torch.as_tensor(np.array(rows), device=network.device)

    def compute_causal_loss(rows: Ints, _: np.random.Generator) -> torch.Tensor:
        ids = to_tensor([[*prefix_ids, *row] for row in rows])
        return network(input_ids=ids, labels=ids, use_cache=False).loss

    def compute_masked_token_loss(rows: Ints, rng: np.random.Generator) -> torch.Tensor:
        input_ids, masked_positions = mask_tokens(rows, mask_id, rng)
        logit_positions = masked_positions[0], masked_positions[1] + len(prefix_ids)
        # The output layer, at least half of the cost, is applied only at the masked positions.
        with network.get_output_embeddings().register_forward_pre_hook(
            lambda _, arguments: arguments[0][logit_positions]
        ):
            logits = network(
                input_ids=to_tensor([[*prefix_ids, *row, *suffix_ids] for row in input_ids])
            ).logits
        return functional.cross_entropy(logits.float(), to_tensor(rows[masked_positions]))

    def compute_span_loss(rows: Ints, rng: np.random.Generator) -> torch.Tensor:
        if sentinel_ids:
            mean_span_length = _MEAN_SPAN_BYTES if is_byte_level(model) else _MEAN_SPAN_TOKENS
            pairs = [
                corrupt_spans(row.tolist(), sentinel_ids, _MASK_RATIO, mean_span_length, rng) for row in rows
            ]
            inputs, labels = [input_ids for input_ids, _ in pairs], [label_ids for _, label_ids in pairs]
        else:
            mask_ids = [mask_id] * rows.shape[1]
            inputs = [
                corrupt_spans(row.tolist(), mask_ids, _BART_MASK_RATIO, _MEAN_SPAN_TOKENS, rng)[0]
                for row in rows
            ]
            labels = rows.tolist()
        ids, label_tensor = (
            to_tensor([[*prefix_ids, *row, *suffix_ids] for row in part]) for part in (inputs, labels)
        )
        return network(input_ids=ids, labels=label_tensor, use_cache=False).loss

    return {
        "causal": compute_causal_loss,
        "encoder": compute_masked_token_loss,
        "encoder-decoder": compute_span_loss,
    }[model.kind]


def mask_tokens(rows: Ints, mask_id: int, rng: np.random.Generator) -> tuple[Ints, tuple[Ints, ...]]:
    """Return `rows` with BERT's 80/10/10 masking by `mask_id`, drawn with `rng`, and the masked positions."""
    masked_indices = rng.choice(rows.size, max(1, round(_MASK_RATIO * rows.size)), replace=False)
    input_ids = rows.copy()
    replacements: list[Any] = [
        mask_id,
        rng.choice(rows.ravel(), len(masked_indices)),
        rows.flat[masked_indices],
    ]
    input_ids.flat[masked_indices] = np.choose(
        rng.choice(3, len(masked_indices), p=[0.8, 0.1, 0.1]), replacements
    )
    return input_ids, np.unravel_index(masked_indices, rows.shape)


def corrupt_spans(
    row: list[int],
    sentinel_ids: list[int],
    mask_ratio: float,
    mean_span_length: int,
    rng: np.random.Generator,
) -> tuple[list[int], list[int]]:
    """Return the input and label IDs for span corruption of `mask_ratio` of `row`, drawn with `rng`.

    In the input, one of `sentinel_ids` replaces each span. In the labels, each span follows its sentinel.
    Both lengths depend only on `len(row)` and `mean_span_length`, so a batch needs no padding.
    """
    masked_count = max(1, round(mask_ratio * len(row)))
    span_count = min(max(1, round(masked_count / mean_span_length)), len(sentinel_ids))

    def sample_lengths(total: int) -> list[int]:
        boundaries = np.sort(rng.choice(total - 1, span_count - 1, replace=False)) + 1
        return [end - start for start, end in pairwise([0, *boundaries.tolist(), total])]

    input_ids: list[int] = []
    label_ids: list[int] = []
    offset = 0
    for sentinel_id, unmasked_length, span_length in zip(
        sentinel_ids, sample_lengths(len(row) - masked_count), sample_lengths(masked_count), strict=False
    ):
        input_ids += [*row[offset : offset + unmasked_length], sentinel_id]
        label_ids += [sentinel_id, *row[offset + unmasked_length : offset + unmasked_length + span_length]]
        offset += unmasked_length + span_length
    return input_ids, label_ids
