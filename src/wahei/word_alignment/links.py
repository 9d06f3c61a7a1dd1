"""Links between the tokens of sentence pairs, as parallel arrays."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wahei.utils.arrays import Floats, Ints


class Links(NamedTuple):
    """One element per link, sorted by pair, source position and target position."""

    pair_indices: Ints
    source: Ints  # position within the sentence
    target: Ints
    forward: Floats  # posterior that the source token generated the target token
    backward: Floats  # posterior that the target token generated the source token

    @classmethod
    def allocate(cls, capacity: int) -> Links:
        """Return uninitialized arrays for `capacity` links."""
        dtypes = np.int32, np.int16, np.int16, np.float32, np.float32
        return cls._make(np.empty(capacity, dtype) for dtype in dtypes)

    @classmethod
    def concatenate(cls, batches: Iterable[Links]) -> Links:
        """Return the links of all `batches`. Each column's parts are released as soon as it is joined."""
        columns = list(zip(cls.allocate(0), *batches, strict=True))
        return cls._make(np.concatenate(columns.pop(0)) for _ in cls._fields)

    def select(self, rows: np.ndarray | slice) -> Links:
        """Return a copy of the links at `rows`."""
        return Links._make(column[rows].copy() for column in self)
