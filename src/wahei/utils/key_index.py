"""A hash table of 64-bit integer keys, for numbering and finding many keys at once."""

from typing import NamedTuple

import numba
import numpy as np

from wahei.utils.arrays import Hashes, Ints

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class KeyIndex(NamedTuple):
    """Distinct keys, numbered by first appearance."""

    slots: Ints  # open addressing: a key's ID, or -1
    keys: Hashes  # by ID
    first_indices: Ints  # by ID, into the keys that were indexed
    ids: Ints  # of the keys that were indexed

    @classmethod
    def from_keys(cls, keys: Ints) -> KeyIndex:
        """Return the index of `keys`."""
        slots = np.full(2 << len(keys).bit_length(), -1, np.int32)
        return cls(slots, *_insert_keys(slots, np.require(keys, np.uint64, ["C", "W"])))

    def find_indices(self, keys: Hashes) -> Ints:
        """Return the first index of each of `keys` among the indexed keys, or -1."""
        return _find_keys(self.slots, self.keys, self.first_indices, keys)


@numba.njit(cache=True, nogil=True, inline="always")
def _find_slot(slots: Ints, indexed_keys: Hashes, key: np.uint64) -> np.uint64:
    """Return the slot that holds `key`, or the empty slot for it."""
    slot = (key * HASH_MULTIPLIER >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32)
    while slots[slot] >= 0 and indexed_keys[np.uint32(slots[slot])] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@numba.njit(cache=True, nogil=True)
def _insert_keys(slots: Ints, keys: Hashes) -> tuple[Hashes, Ints, Ints]:
    distinct_keys, first_indices = np.empty_like(keys), np.empty(len(keys), np.int64)
    ids, id_count = np.empty(len(keys), np.int32), 0
    for index, key in enumerate(keys):
        slot = _find_slot(slots, distinct_keys, key)
        if slots[slot] < 0:
            slots[slot], distinct_keys[id_count], first_indices[id_count] = id_count, key, index
            id_count += 1
        ids[index] = slots[slot]
    return distinct_keys[:id_count], first_indices[:id_count], ids


@numba.njit(cache=True, nogil=True)
def _find_keys(slots: Ints, indexed_keys: Hashes, first_indices: Ints, keys: Hashes) -> Ints:
    indices = np.empty(len(keys), np.int64)
    for index, key in enumerate(keys):
        key_id = slots[_find_slot(slots, indexed_keys, key)]
        indices[index] = first_indices[key_id] if key_id >= 0 else -1
    return indices
