"""Exact tiled top-k search by dot product, on all cores or on a GPU."""

from typing import NamedTuple

import numpy as np

from wahei.search.backend import create_backend
from wahei.search.top_k import TopKAccumulator, get_max_block_size
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import track_progress

_MIN_SCORES_FOR_PROGRESS_BAR = 500_000_000


class Neighbors(NamedTuple):
    """One row per query, in descending order of score. Ties are ordered by ID."""

    ids: Ints
    scores: Floats


def find_neighbors(
    queries: Floats, keys: Floats, k: int, penalties: Floats | None = None, device: str = "cpu"
) -> Neighbors:
    """Return the `k` best `keys` (all, if fewer) of each of `queries`, by dot product minus `penalties[key]`.

    The search runs on `device`. The matrices may also be tensors on that device, which avoids a copy.
    """
    return _search_tiles(queries, keys, k, penalties, device, is_bidirectional=False)[0]


def find_bidirectional_neighbors(
    source: Floats, target: Floats, k: int, device: str = "cpu"
) -> tuple[Neighbors, Neighbors]:
    """Return the top `k` in `target` for `source`, and the reverse, from one product on `device`."""
    forward, backward = _search_tiles(source, target, k, None, device, is_bidirectional=True)
    return forward, backward


def _search_tiles(
    queries: Floats, keys: Floats, k: int, penalties: Floats | None, device: str, is_bidirectional: bool
) -> list[Neighbors]:
    if not len(queries):
        shape = (0, min(k, len(keys)))
        return [Neighbors(np.empty(shape, np.int32), np.empty(shape, np.float32))]
    backend = create_backend(device)
    height = min(backend.get_block_height(len(queries)), get_max_block_size(len(keys)))
    width = min(backend.tile_size**2 // height, get_max_block_size(len(queries)))
    query_matrix, key_matrix = backend.to_float32(queries), backend.to_float32(keys)
    offsets = None if penalties is None else backend.to_float32(penalties)

    def create_accumulator(query_count: int, candidate_count: int) -> TopKAccumulator:
        return TopKAccumulator(backend, query_count, candidate_count, min(k, candidate_count))

    column_starts, row_starts = range(0, len(keys), width), range(0, len(queries), height)
    columns = {
        start: create_accumulator(min(width, len(keys) - start), len(queries))
        for start in column_starts
        if is_bidirectional
    }
    results: dict[int, tuple[Ints, Floats]] = {}

    def search_block(row_start: int) -> None:
        block = query_matrix[row_start : row_start + height]
        rows = create_accumulator(len(block), len(keys))
        for start in column_starts:
            tile = block @ key_matrix[start : start + width].T
            if offsets is not None:
                tile -= offsets[start : start + width]
            rows.add_tile(tile, 0, start)
            if is_bidirectional:
                columns[start].add_tile(tile, 1, row_start)
        results[row_start] = rows.get_top_k()
        bar.update(len(block))

    shows_progress = len(queries) * len(keys) >= _MIN_SCORES_FOR_PROGRESS_BAR
    with track_progress(None, "searching", total=len(queries), unit="word", show=shows_progress) as bar:
        backend.run_tasks(search_block, row_starts)
    forward = _concatenate_blocks([results[row_start] for row_start in row_starts])
    return (
        [forward, _concatenate_blocks([block.get_top_k() for block in columns.values()])]
        if is_bidirectional
        else [forward]
    )


def _concatenate_blocks(blocks: list[tuple[Ints, Floats]]) -> Neighbors:
    ids, scores = zip(*blocks, strict=True)
    return Neighbors(np.concatenate(ids), np.concatenate(scores))
