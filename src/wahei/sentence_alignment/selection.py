"""Selecting the sentence pairs of two texts: validating those that are given, and finding the others."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from wahei.corpus.index import CorpusIndex, expand_spans
from wahei.dictionary.pair_array import PairArray
from wahei.sentence_alignment.link_model import DocumentSide
from wahei.sentence_alignment.mining import mine_sentence_pairs
from wahei.sentence_alignment.monotonic import SentenceLinks, align_in_order
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import ScoredPairs, build_prior, to_line_ranges
from wahei.sentence_alignment.validation import MIN_PROBABILITY, PairScores, find_runs, score_line_pairs
from wahei.utils.arrays import Ints
from wahei.utils.logging import log

_MIN_REALIGNED_FRACTION = 0.02  # of the accepted pairs; below it, realignment is skipped
_MIN_MINED_FRACTION = 0.05
_MIN_EXAMPLE_PROBABILITY = 0.9


class SelectedPairs(NamedTuple):
    """The result of `select_sentence_pairs`."""

    lines: Ints  # a source line and a target line in each row
    is_example_candidate: np.ndarray


def select_sentence_pairs(
    source: CorpusIndex, target: CorpusIndex, paired_count: int, dictionary: PairArray, cognates: ScoredPairs
) -> SelectedPairs:
    """Return the (source line, target line) pairs that are translations, and a mask of example candidates.

    The first `paired_count` lines of `source` and `target` are validated as pairs. Rejected pairs are logged,
    then realigned or mined with the unpaired lines. `dictionary` only initializes the search, to avoid a bias
    toward its words. `cognates` are prior word pairs.
    """
    scores = score_line_pairs(source, target, np.arange(paired_count), build_prior(cognates))
    accepted = np.flatnonzero(scores.probabilities >= MIN_PROBABILITY)
    lines, probabilities = np.column_stack([accepted, accepted]), scores.probabilities[accepted]
    _report_rejected_pairs(scores)

    is_shifted = scores.is_in_run & (scores.probabilities < MIN_PROBABILITY)
    if np.count_nonzero(is_shifted) > _MIN_REALIGNED_FRACTION * len(lines):
        runs, run_lines = expand_spans(find_runs(is_shifted))
        left, right = (
            DocumentSide.from_index(SentenceIndex.from_lines(side, run_lines), runs)
            for side in (source, target)
        )
        parts, run_scores = align_in_order(
            left, right, build_prior(cognates, dictionary), to_line_ranges(lines)
        )
        links = SentenceLinks.from_parts(compress(parts, run_scores.is_plausible))
        is_one_to_one = (links.ranges[:, 1::2] - links.ranges[:, ::2] == 1).all(axis=1)
        links = links.select_rows(is_one_to_one & (links.probabilities >= MIN_PROBABILITY))
        lines, probabilities = (
            np.vstack([lines, links.ranges[:, ::2]]),
            np.append(probabilities, links.probabilities),
        )
        log.info(f"Realigned {len(links.ranges):,} pairs in the misaligned runs.")

    is_example_candidate = probabilities >= _MIN_EXAMPLE_PROBABILITY
    remainder = [
        SentenceIndex.from_lines(side, np.setdiff1d(np.arange(len(side.corpus)), used))
        for side, used in zip((source, target), lines.T, strict=True)
    ]
    if min(map(len, remainder)) <= _MIN_MINED_FRACTION * len(lines):
        return SelectedPairs(lines, is_example_candidate)
    mined = mine_sentence_pairs(remainder[0], remainder[1], cognates, dictionary, to_line_ranges(lines))
    log.info(f"Found {len(mined.lines):,} likely sentence pairs among the unpaired lines.")
    if not paired_count and 2 * np.count_nonzero(np.diff(mined.lines) == 0) > len(source.corpus):
        log.info("The two texts seem to be paired by line. If so, `parallel` is faster and more accurate.")
    return SelectedPairs(
        np.vstack([lines, mined.lines]), np.append(is_example_candidate, mined.is_example_candidate)
    )


def _report_rejected_pairs(scores: PairScores) -> None:
    is_rejected = scores.probabilities < MIN_PROBABILITY
    if not is_rejected.any():
        return
    message = (
        f"{is_rejected.sum():,} of {len(is_rejected):,} sentence pairs are not translations and are left out."
    )
    if len(runs := find_runs(scores.is_in_run)):
        start, stop = runs[np.diff(runs).argmax()]
        message += f" The longest misaligned run is from about pair {start + 1:,} to {stop:,}."
    if is_rejected.mean() > _MIN_REALIGNED_FRACTION:
        log.warning(message)
    else:
        log.info(message)
