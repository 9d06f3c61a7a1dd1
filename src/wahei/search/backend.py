"""Array backends of the search kernel: NumPy, or PyTorch on any device."""

from collections.abc import Callable, Iterable
from math import ceil
from typing import Any

import numpy as np

from wahei.utils.devices import get_torch_device
from wahei.utils.parallel import get_cpu_count, map_in_threads

Array = Any  # a NumPy array or a tensor, depending on the backend

_MIN_BLOCK_HEIGHT = 128


class NumpyBackend:
    """The multithreaded CPU backend. `xp` is the array module, and the methods wrap API differences."""

    xp: Any = np
    tile_size = 1024  # a square tile of this size stays in the CPU cache between product and selection

    def get_block_height(self, row_count: int) -> int:
        """Return the block height that divides `row_count` rows evenly among the cores."""
        block_count = ceil(row_count / self.tile_size / get_cpu_count()) * get_cpu_count()
        return max(ceil(row_count / block_count), min(row_count, _MIN_BLOCK_HEIGHT))

    def from_numpy(self, array: np.ndarray) -> Array:
        """Return the NumPy `array` as an array of this backend."""
        return array

    def to_float32(self, array: Array) -> Array:
        """Return `array`, a NumPy array or a tensor, as float32 in this backend."""
        return np.asarray(array, np.float32)

    def to_numpy(self, array: Array) -> np.ndarray:
        """Return this backend's `array` as a NumPy array."""
        return array

    def sort_rows(self, array: Array) -> Array:
        """Return `array` sorted along its last axis."""
        return np.sort(array)

    def find_nonzero(self, mask: Array) -> Array:
        """Return the flat indices at which `mask` is True."""
        return np.flatnonzero(mask)

    def run_tasks(self, function: Callable[[int], None], items: Iterable[int]) -> None:
        """Call `function` on each of `items`, in parallel threads."""
        map_in_threads(function, items)


class TorchBackend(NumpyBackend):
    """Runs on the PyTorch device named `device`."""

    tile_size = 8192

    def __init__(self, device: str) -> None:
        self.device = get_torch_device(device)
        import torch

        self.xp = torch

    def get_block_height(self, row_count: int) -> int:
        """Return the block height for `row_count` rows: one tile at most."""
        return min(row_count, self.tile_size)

    def from_numpy(self, array: np.ndarray) -> Array:
        """Return a copy of the NumPy `array` on the device."""
        return self.xp.tensor(array, device=self.device)

    def to_float32(self, array: Array) -> Array:
        """Return `array` as float32 on the device. A tensor that is already there is not copied."""
        if isinstance(array, self.xp.Tensor):
            return array.to(self.device, self.xp.float32)
        return self.from_numpy(np.asarray(array, np.float32))

    def to_numpy(self, array: Array) -> np.ndarray:
        """Return the tensor `array` as a NumPy array."""
        return array.cpu().numpy()

    def sort_rows(self, array: Array) -> Array:
        """Return `array` sorted along its last axis."""
        return array.sort().values

    def find_nonzero(self, mask: Array) -> Array:
        """Return the flat indices at which `mask` is True."""
        return mask.ravel().nonzero().ravel()

    def run_tasks(self, function: Callable[[int], None], items: Iterable[int]) -> None:
        """Call `function` on each of `items` sequentially, since each device operation is parallel."""
        for item in items:
            function(item)


def create_backend(device: str) -> NumpyBackend:
    """Return the NumPy backend if `device` is "cpu", and otherwise the PyTorch backend for `device`."""
    return NumpyBackend() if device == "cpu" else TorchBackend(device)
