"""Comparison of two languages' word frequencies and centralities (thesis §3.5.5, §3.5.8, §4.4.1.2)."""

import numpy as np

from wahei.corpus.word_scores import Measure, WordScores
from wahei.dictionary.pairs import Dictionary
from wahei.utils.arrays import Floats, Ints

_ZIPF_POINTS = 60


def compute_spearman(first: Floats, second: Floats) -> float | None:
    """Return the rank correlation of `first` and `second`, or None if either is constant."""
    from scipy.stats import spearmanr

    return None if _is_constant(first) or _is_constant(second) else float(spearmanr(first, second).statistic)


def compute_pearson(first: Floats, second: Floats) -> float | None:
    """Return the linear correlation of `first` and `second`, or None if either is constant."""
    from scipy.stats import pearsonr

    if _is_constant(first) or _is_constant(second):
        return None
    return float(pearsonr(np.asarray(first, np.float64), np.asarray(second, np.float64)).statistic)


def _is_constant(values: Floats) -> bool:
    return len(np.unique(values)) < 2


def match_top_words(
    scores: tuple[WordScores, WordScores], measure: Measure, related_pairs: Dictionary, top_count: int
) -> dict[str, bool]:
    """Return, for each top source word, whether `related_pairs` links it to a top target word.

    The top words of each side are the `top_count` with the highest `scores` by `measure`.
    """
    source, target = (side.vocabulary for side in scores)
    source_ids, target_ids = (
        np.argsort(-side.by_measure[measure], kind="stable")[:top_count].tolist() for side in scores
    )
    matched_ids = {
        source.find(word) for word, translation in related_pairs if target.find(translation) in target_ids
    }
    return {source[word]: word in matched_ids for word in source_ids}


def compute_zipf_curve(counts: Ints) -> tuple[Floats, Floats]:
    """Return log10 of rank and of count at log-spaced ranks. `counts` must be in descending order."""
    ranks = np.unique(np.geomspace(1, len(counts), _ZIPF_POINTS).round().astype(int))
    return np.log10(ranks), np.log10(counts[ranks - 1])


def compute_zipf_slope(counts: Ints) -> float:
    """Return the slope of a least-squares line through the log-spaced Zipf curve of `counts`."""
    return float(np.polyfit(*compute_zipf_curve(counts), 1)[0])
