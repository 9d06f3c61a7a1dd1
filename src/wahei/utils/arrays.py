"""Array type aliases, conversions and shared linear algebra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wahei.utils.decompositions import compute_eigh

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Hashes = NDArray[np.uint64]
CodePoints = NDArray[np.uint32]


def to_code_points(text: str) -> CodePoints:
    """Return the code points of `text`."""
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)


def sample_rows(rows: Ints, max_count: int) -> Ints:
    """Return at most `max_count` evenly spaced `rows`."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), max_count)).round().astype(int)]


def normalize_rows(rows: Floats, out: Floats | None = None) -> Floats:
    """Return `rows` scaled to unit L2 norm, written to `out` if it is set. Zero rows stay zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    norms[norms == 0] = 1
    return np.divide(rows, norms[:, None], out=out)


def compute_principal_axes(rows: Floats, center: bool = True) -> tuple[Floats, Floats]:
    """Return the principal axes of `rows` as columns, and their singular values, in descending order.

    If `center` is set, the mean row is subtracted first.
    """
    rows_float64 = rows.astype(np.float64)
    if center:
        rows_float64 -= rows_float64.mean(axis=0)
    eigenvalues, axes = compute_eigh(rows_float64.T @ rows_float64)
    # An eigenvector's sign is arbitrary: make its component of largest magnitude positive.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return axes[:, ::-1].astype(np.float32), np.sqrt(np.maximum(eigenvalues[::-1], 0)).astype(np.float32)


def invert_singular_values(singular_values: Floats) -> Floats:
    """Return the reciprocals of `singular_values`, with 0 for those below 1e-6 of the maximum."""
    is_nonzero = singular_values > 1e-6 * singular_values.max()
    return np.divide(1, singular_values, out=np.zeros_like(singular_values), where=is_nonzero)
