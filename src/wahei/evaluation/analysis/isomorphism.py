"""Spectral measures of the isomorphism of two vector spaces.

Row i of `x` is a translation of row i of `z`. Both measures use only monolingual cosines, so they are
invariant under orthogonal maps.
"""

from typing import NamedTuple

import numpy as np

from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.utils.arrays import Floats, normalize_rows
from wahei.utils.decompositions import compute_eigenvalues, compute_eigh
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors

_MAX_PAIRS, _MIN_PAIRS = 1000, 3
_MIN_EDGE_COSINE = 0.2
_SPECTRUM_FRACTION = 0.9
_EIGENVALUE_TOLERANCE = 1e-8


class Isomorphism(NamedTuple):
    """Eigenvector similarities and eigenvalue distance of two spaces."""

    second: float | None  # the similarity of the Laplacians' second lowest eigenvectors
    third: float | None
    eigenvalue_distance: float


def measure_isomorphism(source: Vectors, target: Vectors, dictionary: Dictionary) -> Isomorphism:
    """Return the eigenvector similarities and the eigenvalue distance of `source` and `target`.

    They are computed on the first `_MAX_PAIRS` one-to-one pairs of `dictionary`.
    """
    ids = match_pairs(dictionary, source.vocabulary, target.vocabulary).ids
    for column in (0, 1):
        ids = ids[np.sort(np.unique(ids[:, column], return_index=True)[1])]
    if len(ids) < _MIN_PAIRS:
        raise WaheiError(f"comparing two spaces requires at least {_MIN_PAIRS} word pairs, got {len(ids)}")
    x, z = source.matrix[ids[:_MAX_PAIRS, 0]], target.matrix[ids[:_MAX_PAIRS, 1]]
    second, third = compute_eigenvector_similarities(x, z)
    return Isomorphism(second, third, compute_eigenvalue_distance(x, z))


def compute_eigenvector_similarities(x: Floats, z: Floats) -> list[float | None]:
    """Return the cosines of the second and third Laplacian eigenvectors of `x` and `z` (§4.6.8).

    The values are absolute, because an eigenvector's sign is arbitrary. A value is None if the eigenvalue is
    repeated, as 0 is in a disconnected graph.
    """
    spectra = [
        compute_eigh(_compute_laplacian(_compute_cosines(side) >= _MIN_EDGE_COSINE)) for side in (x, z)
    ]

    def compute_similarity(index: int) -> float | None:
        for values, _ in spectra:
            if np.count_nonzero(np.abs(values - values[index]) < _EIGENVALUE_TOLERANCE) > 1:
                return None
        return abs(float(spectra[0][1][:, index] @ spectra[1][1][:, index]))

    return [compute_similarity(1), compute_similarity(2)]


def compute_eigenvalue_distance(x: Floats, z: Floats) -> float:
    """Return the squared distance of the spectra of the nearest neighbor graphs of `x` and `z`.

    It follows Søgaard et al. 2018, and is 0 for isomorphic spaces. It grows with the number of rows, so
    compare it only at equal sizes.
    """
    spectra = []
    for side in (x, z):
        edges = np.eye(len(side), dtype=bool)[_compute_cosines(side).argmax(axis=1)]
        spectra.append(compute_eigenvalues(_compute_laplacian(edges | edges.T))[::-1])
    k = min(np.argmax(np.cumsum(values) > _SPECTRUM_FRACTION * values.sum()) + 1 for values in spectra)
    return float(((spectra[0][:k] - spectra[1][:k]) ** 2).sum())


def _compute_cosines(rows: Floats) -> Floats:
    """Return the pairwise cosines of `rows`, with -inf on the diagonal to exclude self-loops."""
    rows = normalize_rows(rows.astype(np.float64))
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, -np.inf)
    return cosines


def _compute_laplacian(edges: np.ndarray) -> Floats:
    return np.diag(edges.sum(axis=1)) - edges.astype(np.float64)
