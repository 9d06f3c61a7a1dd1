"""Finding the sentence pairs of two texts that are in no common order."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from wahei.dictionary.pair_array import PairArray
from wahei.sentence_alignment.retrieval import retrieve_candidates
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import (
    ScoredPairs,
    build_prior,
    to_line_ranges,
    train_translation_table,
)
from wahei.utils.arrays import Floats, Ints, sample_rows
from wahei.utils.logging import track_progress

_MAX_ROUNDS = 12
_MIN_GROWTH = 0.015  # new confident pairs in a round, as a fraction of the lines; unrelated texts give fewer
_MIN_MARGIN = 1.5  # in log odds, over the runners-up of the two sentences
_CONFIDENT_MARGIN = 6
_MIN_EXAMPLE_LOG_ODDS = 0.5  # per stem of the two sentences
_MAX_KNOWN_PAIRS = 10_000


class MinedPairs(NamedTuple):
    """The result of `mine_sentence_pairs`."""

    lines: Ints  # a source line and a target line in each row
    probabilities: Floats
    is_example_candidate: np.ndarray


def mine_sentence_pairs(
    source: SentenceIndex,
    target: SentenceIndex,
    cognates: ScoredPairs,
    dictionary: PairArray,
    known_ranges: Ints,
) -> MinedPairs:
    """Return the sentence pairs of `source` and `target`, found by alternating retrieval and training.

    The translation table is trained on the retrieved pairs and the line ranges `known_ranges`, with
    `cognates` as prior word pairs. `dictionary` is used in the first round only, since it would otherwise
    inflate the link counts of its words and bias a ranker trained on them.
    """
    prior = build_prior(cognates, dictionary)
    min_growth = _MIN_GROWTH * (min(len(source), len(target)) + len(known_ranges))
    known_ranges = sample_rows(known_ranges, _MAX_KNOWN_PAIRS)
    selected = shortlist = PairArray.create_empty()
    lines, is_confident = np.empty((0, 2), np.int64), np.empty(0, bool)
    for round_index in track_progress(range(_MAX_ROUNDS), "mining sentence pairs", unit="round"):
        training_ranges = np.vstack([known_ranges, to_line_ranges(lines)])
        table = train_translation_table(
            source.language, target.language, training_ranges, prior, is_cross_validated=False
        )
        source_ids = np.setdiff1d(np.arange(len(source)), selected.source[is_confident])
        target_ids = np.setdiff1d(np.arange(len(target)), selected.target[is_confident])
        pairs, log_odds, margins = retrieve_candidates(
            source, target, table, source_ids, target_ids, shortlist
        )
        margin = margins.mean(axis=0)
        is_selected = (
            (margins.min(axis=0) >= 0) & (margin > _MIN_MARGIN) & (log_odds > np.log(len(target)) / 2)
        )
        previous_count = is_confident.sum()
        selected, is_confident = pairs[is_selected], margin[is_selected] > _CONFIDENT_MARGIN
        shortlist = pairs[(log_odds > 0) & (margins.max(axis=0) >= 0)]
        lines = np.column_stack([source.lines[selected.source], target.lines[selected.target]])
        prior = build_prior(cognates)
        if (
            round_index or len(known_ranges) >= _MAX_KNOWN_PAIRS
        ) and is_confident.sum() - previous_count <= min_growth:
            break
    log_odds, margin = log_odds[is_selected], margin[is_selected]
    sizes = source.term_counts[selected.source] + target.term_counts[selected.target]
    is_example_candidate = is_confident & (log_odds > _MIN_EXAMPLE_LOG_ODDS * sizes)
    # Normalize against two alternatives: the runner-up pair, and no translation.
    confident_fraction = (is_confident.sum() + 1) / (min(len(source), len(target)) + 2)
    unmatched_log_odds = np.log(max(len(source), len(target)) / confident_fraction)
    probabilities = expit(-np.logaddexp(-margin, unmatched_log_odds - log_odds))
    return MinedPairs(lines, probabilities, is_example_candidate & (is_example_candidate.sum() > min_growth))
