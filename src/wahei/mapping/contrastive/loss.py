"""The InfoNCE loss of eqs 5.1 and 5.4, for any two matrices of word vectors."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wahei.mapping.contrastive.sampling import MISSING, ContrastiveExamples
from wahei.utils.arrays import Floats, Ints

_PAIRS_PER_BLOCK = 2048  # the gathered rows stay in the CPU cache
_GPU_PAIRS_PER_BLOCK = 1 << 18  # amortizes kernel launches; 315 MB at 300 dimensions


def compute_contrastive_losses(
    anchor_side: torch.Tensor, positive_side: torch.Tensor, examples: ContrastiveExamples, temperature: float
) -> torch.Tensor:
    """Return the loss of each pair in `examples` at `temperature`.

    `anchor_side` and `positive_side` hold unit vectors. For same-root pairs both are the target matrix.
    """
    anchors, positives = (
        select_rows(anchor_side, examples.anchors),
        select_rows(positive_side, examples.positives),
    )
    similarities = [
        (anchors * positives).sum(dim=1, keepdim=True),
        _compute_negative_similarities(anchors, positive_side, examples.negatives),
        _compute_negative_similarities(positives, anchor_side, examples.anchor_negatives),
    ]
    return compute_info_nce(similarities, temperature)


def compute_info_nce(similarities: list[torch.Tensor], temperature: float) -> torch.Tensor:
    """Return each row's loss at `temperature`. Column 0 of the concatenated `similarities` is positive."""
    return -functional.log_softmax(torch.cat(similarities, dim=1) / temperature, dim=1)[:, 0]


def compute_mace_loss(
    source: torch.Tensor,
    target: torch.Tensor,
    translations: ContrastiveExamples,
    same_root_examples: ContrastiveExamples,
    temperature: float,
    beta: float,
    same_root_weights: Floats | float = 1,
) -> torch.Tensor:
    """Return the loss of `translations` plus `beta` times that of `same_root_examples` (eqs 5.6 and 5.7).

    `source` and `target` hold unit vectors, whose similarities are divided by `temperature`. Same-root losses
    are multiplied by `same_root_weights`, summed over each anchor's positives, and averaged over anchors.
    """
    loss = compute_contrastive_losses(source, target, translations, temperature).mean()
    if not len(same_root_examples):
        return loss
    same_root_loss = (
        compute_contrastive_losses(target, target, same_root_examples, temperature)
        * loss.new_tensor(same_root_weights)
    ).sum()
    return loss + beta * same_root_loss / len(np.unique(same_root_examples.anchors))


def select_rows(table: torch.Tensor, ids: Ints) -> torch.Tensor:
    """Return the rows of `table` at `ids`."""
    return table.index_select(0, torch.as_tensor(ids, device=table.device))


def _compute_negative_similarities(
    queries: torch.Tensor, table: torch.Tensor, negatives: Ints
) -> torch.Tensor:
    if not negatives.size:
        return queries.new_zeros(negatives.shape)
    ids = torch.as_tensor(negatives.astype(np.int64), device=table.device)
    return _SampledProducts.apply(queries, table, ids.clamp(min=0)).masked_fill(ids == MISSING, -torch.inf)


class _SampledProducts(torch.autograd.Function):
    """Sampled dot products that do not save the gathered rows, which would take gigabytes."""

    @staticmethod
    def forward(ctx: Any, queries: torch.Tensor, table: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        """Return `queries[i] · table[ids[i, j]]`, and save the inputs in `ctx` for the backward pass."""
        ctx.save_for_backward(queries, table, ids)
        block_size = max(1, (_PAIRS_PER_BLOCK if table.is_cpu else _GPU_PAIRS_PER_BLOCK) // ids.shape[1])
        # Preallocated: many small result tensors would fragment the heap between the freed blocks.
        products = queries.new_empty(ids.shape)
        for block, block_ids, block_products in zip(
            queries.split(block_size), ids.split(block_size), products.split(block_size), strict=True
        ):
            block_products.copy_((block[:, None] @ functional.embedding(block_ids, table).mT)[:, 0])
        return products

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        """Return the gradients of the queries and the table saved in `ctx`, given the output `gradient`."""
        queries, table, ids = (tensor.detach() for tensor in ctx.saved_tensors)
        query_gradient = functional.embedding_bag(
            ids, table, mode="sum", per_sample_weights=gradient.contiguous()
        )
        sorted_ids, order = ids.ravel().sort(stable=True)
        offsets = torch.searchsorted(sorted_ids, torch.arange(len(table), device=ids.device))
        table_gradient = functional.embedding_bag(
            order // ids.shape[1], queries, offsets, mode="sum", per_sample_weights=gradient.ravel()[order]
        )
        return query_gradient, table_gradient, None
