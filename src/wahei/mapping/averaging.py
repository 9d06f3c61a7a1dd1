"""Averaging of the vectors of mutual translations (Biesialska and Costa-jussà 2020)."""

from wahei.mapping.self_learning.matching import Matching
from wahei.utils.arrays import Floats, normalize_rows

_MAX_WORDS = 20_000


def average_mutual_neighbors(source: Floats, target: Floats, device: str) -> None:
    """Replace mutual neighbors in `source` and `target` by their mean, in place, searching on `device`."""
    pairs = Matching.from_vectors(
        normalize_rows(source[:_MAX_WORDS]), normalize_rows(target[:_MAX_WORDS]), device
    ).get_mutual_pairs()
    source[pairs.source] = target[pairs.target] = (source[pairs.source] + target[pairs.target]) / 2
