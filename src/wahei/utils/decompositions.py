"""Dense matrix decompositions with thread limits that avoid slowdowns under CPU contention.

LAPACK synchronizes its BLAS threads thousands of times in one call. When another process occupies a core,
each synchronization waits for a time slice, and a small decomposition takes many times longer than on one
thread.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from wahei.utils.parallel import limit_blas_threads

_MIN_THREADED_DIMENSION = 2048


def compute_svd(matrix: np.ndarray, **options: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, S and Vᵀ of `matrix`, as `numpy.linalg.svd` does with the same `options`."""
    with _limit_threads_if_small(matrix):
        return tuple(np.linalg.svd(matrix, **options))


def compute_eigh(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ascending eigenvalues and the eigenvectors of the symmetric `matrix`."""
    with _limit_threads_if_small(matrix):
        return np.linalg.eigh(matrix)


def compute_eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """Return the ascending eigenvalues of the symmetric `matrix`."""
    with _limit_threads_if_small(matrix):
        return np.linalg.eigvalsh(matrix)


def _limit_threads_if_small(matrix: np.ndarray) -> AbstractContextManager[None]:
    """Return a context that limits BLAS to one thread if `matrix` is below `_MIN_THREADED_DIMENSION`."""
    return limit_blas_threads() if min(matrix.shape) < _MIN_THREADED_DIMENSION else nullcontext()
