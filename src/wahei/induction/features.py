"""The ranker's features of candidate pairs. A feature's name starts with the name of its group."""

from collections.abc import Callable, Collection, Iterator

import numpy as np
from scipy import sparse

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray, get_sparse_values, relabel_entries
from wahei.induction.evidence import Evidence
from wahei.utils.arrays import Floats, Ints

Features = dict[str, Floats]
_Columns = Iterator[tuple[str, np.ndarray]]
_Extractors = dict[str, Callable[[Evidence, PairArray], _Columns]]

_LOG_SMOOTHING = 0.003
# The linear model's weights before training, by feature or by group. Seeds, if any, correct them.
PRIOR_WEIGHTS = {
    "constant": 4.0,
    "links: source fraction": 0.7,
    "links: target fraction": 0.2,
    "links: in short lines": 0.3,
    "links: count": 0.3,
    "stems: prefix 4, Dice": 0.3,
    "spelling: transliteration": 1.0,
    "forms: target child count": 0.3,
    "forms: target length": -0.1,
    "endings: in short lines": 1.0,
    "vectors: csls": 8.0,
    "external": 2.0,
}


def extract_core_features(evidence: Evidence, pool: PairArray, groups: Collection[str]) -> Features:
    """Return the features of `groups` that the prior model uses, for each row of `pool`.

    They are computed from `evidence`, and the trained models use them too.
    """
    constant = np.ones(len(pool), np.float32)
    return {"constant": constant} | _extract_groups(_CORE_EXTRACTORS, evidence, pool, groups)


def extract_additional_features(evidence: Evidence, pool: PairArray, groups: Collection[str]) -> Features:
    """Return, for each row of `pool`, those features of `groups` that only the trained models use.

    They are computed from `evidence`.
    """
    return _extract_groups(_ADDITIONAL_EXTRACTORS, evidence, pool, groups)


def _extract_groups(
    extractors: _Extractors, evidence: Evidence, pool: PairArray, groups: Collection[str]
) -> Features:
    return {
        f"{group}: {name}": np.asarray(values, np.float32)
        for group, extract in extractors.items()
        if group in groups
        for name, values in extract(evidence, pool)
    }


def _compute_log(values: Floats, smoothing: float = _LOG_SMOOTHING) -> Floats:
    return np.log(values + np.float32(smoothing))


def _extract_link_counts(evidence: Evidence, pool: PairArray) -> _Columns:
    links = evidence.links
    counts = get_sparse_values(links.both, *pool.pairs)
    yield "count", _compute_log(counts, 0.05)
    yield "source fraction", _compute_log(counts / (links.source_seen[pool.source] + 1))
    yield "target fraction", _compute_log(counts / (links.target_seen[pool.target] + 1))
    yield "in short lines", _compute_log(get_sparse_values(links.in_short_lines, *pool.pairs))


def _extract_stem_dice(evidence: Evidence, pool: PairArray) -> _Columns:
    yield "prefix 4, Dice", _compute_stem_dice(evidence, pool, 4)


def _extract_short_line_suffixes(evidence: Evidence, pool: PairArray) -> _Columns:
    """Yield the log ratio of each suffix pair's link count in short lines to its expected count.

    Short lines, such as headings, favor the suffixes of citation forms. The feature needs no seeds.
    """
    links = evidence.links
    short_counts, rows, columns = _count_suffix_pairs(evidence, links.in_short_lines, pool, (2, 3))
    all_counts = _count_suffix_pairs(evidence, links.agreed[-1], pool, (2, 3))[0]
    expected = (
        get_sparse_values(all_counts, rows, columns) * short_counts.data.sum() / (all_counts.data.sum() + 1)
    )
    yield "in short lines", np.log((get_sparse_values(short_counts, rows, columns) + 1) / (expected + 1))


def _extract_target_form(evidence: Evidence, pool: PairArray) -> _Columns:
    yield "target child count", _compute_log(evidence.target.child_counts[pool.target], 1)
    yield "target length", evidence.target.lengths[pool.target]


def _extract_spelling(evidence: Evidence, pool: PairArray) -> _Columns:
    log_odds = evidence.transliteration_model.score_pairs(*pool.pairs)
    for name, values in log_odds._asdict().items():
        yield name, np.clip(values, -5, 15)
    # For a word that occurs in the sentence pairs, the aligner's cognate prior has used this already.
    unaligned_weight = 2 / (2 + evidence.links.source_seen[pool.source])
    yield "transliteration", np.clip(log_odds.whole, 0, 8) / 4 * unaligned_weight
    lengths = evidence.source.lengths[pool.source] + evidence.target.lengths[pool.target]
    yield "per letter", np.clip(log_odds.whole / lengths, -1, 0.7)


def _extract_vector_similarities(evidence: Evidence, pool: PairArray) -> _Columns:
    if evidence.space:
        yield from evidence.space.compute_features(pool).items()


def _extract_external_predictions(evidence: Evidence, pool: PairArray) -> _Columns:
    for index, predictions in enumerate(evidence.external_predictions):
        yield str(index), predictions.get_reciprocal_ranks(pool)


def _extract_frequencies(evidence: Evidence, pool: PairArray) -> _Columns:
    source, target = np.log(evidence.source.counts)[pool.source], np.log(evidence.target.counts)[pool.target]
    ratio = target - source - np.log(evidence.target.counts.sum() / evidence.source.counts.sum())
    yield "source", source
    yield "target", target
    yield "ratio", ratio
    yield "gap", np.abs(ratio + 0.5)  # a word's occurrences are divided among its translations


def _extract_inflection(evidence: Evidence, pool: PairArray) -> _Columns:
    """Yield the features that distinguish citation forms from inflected forms, for both words."""
    yield "source length", evidence.source.lengths[pool.source]
    for side, index, word_ids in (
        ("source", evidence.source, pool.source),
        ("target", evidence.target, pool.target),
    ):
        for name, values in _compute_word_inflection(index):
            yield f"{side} {name}", values[word_ids]


def _compute_word_inflection(index: CorpusIndex) -> _Columns:
    parent_ids, counts, stems = index.parent_ids, index.counts, index.get_prefix_index(5)
    child_token_counts = np.bincount(parent_ids, counts * (parent_ids != np.arange(len(index))), len(index))
    yield "suffix length", index.lengths - index.lengths[parent_ids]
    yield "parent frequency", np.log(counts[parent_ids] / counts)
    yield "child frequency", _compute_log(child_token_counts / counts, 0.05)
    yield "relative child count", _compute_log(index.child_counts, 1) - np.log(counts) / 2
    yield "stem fraction", np.log(counts / stems.counts[stems.term_ids])


def _extract_link_margins(evidence: Evidence, pool: PairArray) -> _Columns:
    links = evidence.links
    counts, source_counts = get_sparse_values(links.both, *pool.pairs), links.source_seen[pool.source] + 1
    yield "source margin", _compute_log(counts / (pool.max_by_source(counts) + 0.1))
    yield "target margin", _compute_log(counts / (links.both.max(axis=0).toarray()[pool.target] + 0.1))
    yield "forward", _compute_log(get_sparse_values(links.forward, *pool.pairs) / source_counts)
    agreed_counts = [get_sparse_values(table, *pool.pairs) for table in links.agreed]
    for index, values in enumerate(agreed_counts):
        yield f"agreed {index}", _compute_log(values / source_counts)
    yield "agreement", sum(agreed_counts) / len(agreed_counts) / (counts + 0.1)
    short_line_scores = _compute_log(get_sparse_values(links.in_short_lines, *pool.pairs))
    yield "short line margin", short_line_scores - pool.max_by_source(short_line_scores)


def _extract_stem_links(evidence: Evidence, pool: PairArray) -> _Columns:
    """Yield link fractions and Dice coefficients, aggregated over the words that share a prefix."""
    links = evidence.links
    source_ids, target_ids = np.arange(len(evidence.source)), np.arange(len(evidence.target))
    for prefix_length in (3, 4, 6):
        stems, label = evidence.target.get_prefix_index(prefix_length), f"prefix {prefix_length}"
        stem_ids = stems.term_ids[pool.target]
        counts = get_sparse_values(
            relabel_entries(links.both, source_ids, stems.term_ids), pool.source, stem_ids
        )
        yield f"{label}, source fraction", _compute_log(counts / (links.source_seen[pool.source] + 1))
        yield f"{label}, target fraction", _compute_log(counts / stems.counts[stem_ids])
        if prefix_length != 4:  # that one is a core feature
            yield f"{label}, Dice", _compute_stem_dice(evidence, pool, prefix_length)
    stems = evidence.source.get_prefix_index(5)
    stem_ids = stems.term_ids[pool.source]
    counts = get_sparse_values(relabel_entries(links.both, stems.term_ids, target_ids), stem_ids, pool.target)
    yield "source prefix, target fraction", _compute_log(counts / (links.target_seen[pool.target] + 1))
    yield "source prefix, source fraction", _compute_log(counts / stems.counts[stem_ids])


def _compute_stem_dice(evidence: Evidence, pool: PairArray, prefix_length: int) -> Floats:
    """Return the log of the Dice coefficient of the links between the two words' prefixes."""
    links = evidence.links
    source, target = (side.get_prefix_index(prefix_length) for side in (evidence.source, evidence.target))
    rows, columns = source.term_ids[pool.source], target.term_ids[pool.target]
    counts = get_sparse_values(relabel_entries(links.both, source.term_ids, target.term_ids), rows, columns)
    totals = (links.source_seen @ source.membership)[rows] + (links.target_seen @ target.membership)[columns]
    return _compute_log(2 * counts / (totals + 1))


def _extract_related_seeds(evidence: Evidence, pool: PairArray) -> _Columns:
    """Yield the log counts of seed pairs that share a target word or a prefix with each pair.

    The seed pairs of the source word itself are subtracted, which prevents label leakage.
    """
    seeds = evidence.seed_matrix
    source, target = evidence.source.get_prefix_index(4), evidence.target.get_prefix_index(4)
    yield "same target", np.log1p(seeds.sum(axis=0)[pool.target] - get_sparse_values(seeds, *pool.pairs))

    def count_related_seeds(table: sparse.csr_array, columns: Ints) -> Floats:
        totals = get_sparse_values(source.membership.T.tocsr() @ table, source.term_ids[pool.source], columns)
        return np.log1p(totals - get_sparse_values(table, pool.source, columns))

    yield "related source, same target", count_related_seeds(seeds, pool.target)
    yield (
        "related source, related target",
        count_related_seeds(seeds @ target.membership, target.term_ids[pool.target]),
    )


def _extract_suffix_association(evidence: Evidence, pool: PairArray) -> _Columns:
    """Yield the smoothed PMI of the two words' suffixes among linked pairs, for four pairs of lengths."""
    for suffix_lengths in ((1, 2), (2, 3), (3, 2), (2, 1)):
        counts, rows, columns = _count_suffix_pairs(evidence, evidence.links.agreed[-1], pool, suffix_lengths)
        expected = counts.sum(axis=1)[rows] * counts.sum(axis=0)[columns] / (counts.data.sum() + 1)
        yield f"PMI {suffix_lengths}", np.log((get_sparse_values(counts, rows, columns) + 3) / (expected + 3))


def _count_suffix_pairs(
    evidence: Evidence, links: sparse.csr_array, pool: PairArray, suffix_lengths: tuple[int, int]
) -> tuple[sparse.coo_array, Ints, Ints]:
    """Return the number of linked word pairs per pair of suffixes, and the rows and columns of `pool`."""
    source_ids = evidence.source.get_suffix_ids(suffix_lengths[0])
    target_ids = evidence.target.get_suffix_ids(suffix_lengths[1])
    counts = relabel_entries(links, source_ids, target_ids)
    counts.data = np.minimum(counts.data, 1)
    return counts, source_ids[pool.source], target_ids[pool.target]


_CORE_EXTRACTORS: _Extractors = {
    "links": _extract_link_counts,
    "stems": _extract_stem_dice,
    "endings": _extract_short_line_suffixes,
    "forms": _extract_target_form,
    "spelling": _extract_spelling,
    "vectors": _extract_vector_similarities,
    "external": _extract_external_predictions,
}
_ADDITIONAL_EXTRACTORS: _Extractors = {
    "frequency": _extract_frequencies,
    "forms": _extract_inflection,
    "links": _extract_link_margins,
    "stems": _extract_stem_links,
    "seeds": _extract_related_seeds,
    "endings": _extract_suffix_association,
}
# "affixes" is the output of the affix model, which the ranker adds after the linear model.
FEATURE_GROUPS = frozenset([*_CORE_EXTRACTORS, *_ADDITIONAL_EXTRACTORS, "affixes"])
