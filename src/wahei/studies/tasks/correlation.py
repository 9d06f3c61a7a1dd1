"""Correlations of frequency and centrality between words that translate each other."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import fisher_exact, rankdata

from wahei.corpus.word_scores import Measure, WordScores, get_pair_scores
from wahei.dictionary.pairs import Dictionary, decode_pairs, look_up_pair_ids, match_pairs
from wahei.dictionary.seed_selection import rank_seeds, select_one_to_one
from wahei.evaluation.analysis.frequencies import compute_pearson, compute_spearman, match_top_words
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.significance import compute_normal_p_value, to_percent
from wahei.models.shared_space import SharedSpace
from wahei.utils.arrays import Floats, Ints
from wahei.utils.errors import WaheiError

Scores = tuple[WordScores, WordScores]

_RESAMPLE_COUNT = 300


def correlate_by_correctness(
    space: SharedSpace, train: Dictionary, test: Dictionary, scores: Scores
) -> list[dict[str, Any]]:
    """Return the frequency correlation of the `train` pairs, and of the correct and wrong `test` pairs.

    As in table 3.5, a test word is paired with its most frequent translation in `scores`, and is correct if
    `space` ranks a translation in its top 5.
    """
    ids = match_pairs(test, space.source_words, space.target_words).ids
    most_frequent = dict(
        decode_pairs(ids[np.argsort(-ids[:, 1], kind="stable")], space.source_words, space.target_words)
    )
    result = evaluate_bli(space, test)
    pairs = [(word, most_frequent[word]) for word in np.array(result.words)[result.covered]]
    source, target = get_pair_scores(pairs, scores, "frequency")
    is_correct = result.ranks[result.covered] <= 5

    def build_row(name: str, first: Floats, second: Floats) -> dict[str, Any]:
        correlations = {
            "spearman": compute_spearman(first, second),
            "pearson": compute_pearson(first, second),
        }
        return {"pairs": name, "items": len(first)} | {
            key: value and round(value, 3) for key, value in correlations.items()
        }

    def compute_difference(indices: Ints) -> float | None:
        parts = indices[is_correct[indices]], indices[~is_correct[indices]]
        first, second = (compute_spearman(source[part], target[part]) for part in parts)
        return None if first is None or second is None else first - second

    return [
        build_row("training", *get_pair_scores(_filter_to_vocabularies(train, scores), scores, "frequency")),
        build_row("right", source[is_correct], target[is_correct])
        | _bootstrap_difference(compute_difference, len(pairs)),
        build_row("wrong", source[~is_correct], target[~is_correct]),
    ]


def compute_rank_correlations(
    dictionary: Dictionary, scores: Scores, measures: list[Measure], top: int
) -> list[dict[str, Any]]:
    """Return Spearman's ρ of the `top` most frequent one-to-one pairs of `dictionary`, by measure.

    `scores` holds the values of `measures`. Each measure is tested against the first (table 4.3).
    """
    vocabularies = scores[0].vocabulary, scores[1].vocabulary
    pool = decode_pairs(select_one_to_one(match_pairs(dictionary, *vocabularies).ids), *vocabularies)
    pairs = rank_seeds(pool, scores, "frequency")[:top]
    measure_ranks = rankdata([get_pair_scores(pairs, scores, measure) for measure in measures], axis=2)

    def compute_difference(ranks: Floats, indices: Ints) -> float | None:
        first, second = (compute_pearson(x[indices], z[indices]) for x, z in (ranks, measure_ranks[0]))
        return None if first is None or second is None else first - second

    rows: list[dict[str, Any]] = []
    for measure, ranks in zip(measures, measure_ranks, strict=True):
        spearman = compute_spearman(*ranks)
        test = _bootstrap_difference(partial(compute_difference, ranks), len(pairs)) if rows else {}
        rows.append(
            {"measure": measure, "items": len(pairs), "spearman": spearman and round(spearman, 3), **test}
        )
    return rows


def compute_top_overlap(
    related: Dictionary, scores: Scores, measures: list[Measure], top: int
) -> list[dict[str, Any]]:
    """Return, per measure, the percentage of the `top` source words `related` to a top target word.

    Only words that `related` lists are ranked, or a measure would be penalized for the function words that a
    wordnet omits. Each of `measures` selects its own words from `scores`, so `p`, against the first measure,
    is from Fisher's unpaired test (table 4.4).
    """
    vocabularies = scores[0].vocabulary, scores[1].vocabulary
    ids = look_up_pair_ids(related, *vocabularies)
    if not len(ids):
        raise WaheiError(f"none of the {len(related)} related word pairs is in the corpora")
    listed_scores = _mask_unlisted_words(scores[0], ids[:, 0]), _mask_unlisted_words(scores[1], ids[:, 1])
    top = min(top, *(len(np.unique(side_ids)) for side_ids in ids.T))
    pairs = decode_pairs(ids, *vocabularies)
    matched = [match_top_words(listed_scores, measure, pairs, top) for measure in measures]
    counts = [(sum(words.values()), len(words) - sum(words.values())) for words in matched]
    return [
        {
            "measure": measure,
            "items": len(words),
            "matched": to_percent(count[0] / len(words)),
            "p": None if measure == measures[0] else round(float(fisher_exact([count, counts[0]]).pvalue), 5),
        }
        for measure, words, count in zip(measures, matched, counts, strict=True)
    ]


def _mask_unlisted_words(scores: WordScores, listed_ids: Ints) -> WordScores:
    is_listed = np.isin(np.arange(len(scores.vocabulary)), listed_ids)
    masked = {measure: np.where(is_listed, values, -1) for measure, values in scores.by_measure.items()}
    return WordScores(scores.vocabulary, masked)


def _bootstrap_difference(
    compute_difference: Callable[[Ints], float | None], item_count: int
) -> dict[str, float]:
    """Return `compute_difference` of all `item_count` items, its bootstrap standard error and p-value.

    The result is empty if the difference is undefined.
    """
    rng = np.random.default_rng(0)
    differences = [
        compute_difference(rng.integers(item_count, size=item_count)) for _ in range(_RESAMPLE_COUNT)
    ]
    if (gain := compute_difference(np.arange(item_count))) is None:
        return {}
    standard_error = float(np.std([value for value in differences if value is not None]))
    return {
        "gain": round(gain, 4),
        "gain_error": round(standard_error, 4),
        "p": round(compute_normal_p_value(gain, standard_error), 5),
    }


def _filter_to_vocabularies(dictionary: Dictionary, scores: Scores) -> Dictionary:
    vocabularies = scores[0].vocabulary, scores[1].vocabulary
    return decode_pairs(match_pairs(dictionary, *vocabularies).ids, *vocabularies)
