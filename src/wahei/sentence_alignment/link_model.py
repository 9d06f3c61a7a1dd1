"""The parameters of monotonic alignment other than the translation table, and their estimation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from scipy.special import gammaln, logit

from wahei.corpus.index import expand_spans
from wahei.sentence_alignment.lattice import MAX_LINK_SIZE, LinkModel, SideScores
from wahei.sentence_alignment.scoring import DEFAULT_LENGTH_SCALE, LengthModel
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.utils.arrays import Floats, Ints

# Final punctuation, ignoring closing quotes and brackets. The last class is for a sentence that has none.
_ENDING = regex.compile(
    r"(?r)(?:([?؟፧？])|([!！])|([:：])|([;؛；,،、，])|([\p{Sentence_Terminal}৷…]))[\s\p{Pe}\p{Pf}\p{Pi}\"']*"
)
ENDING_COUNT = 6
_SIZE_DECAY = 0.1  # prior probability of each further sentence in a link
_PRIOR_LINKS = 20
# By round. Long gaps are improbable until the words give evidence, or a weak model would link nothing.
_GAP_EXTENSIONS = 0.15, 0.3, 0.45, 0.55
_GAP_SWITCH = 0.08
_PRIOR_GAP_RATE = 0.02
_SHORT_FRACTION = 0.3  # of the mean sentence length
_MAX_GAMMA_SHAPE = 20
_MIN_LOG_DENSITY = -5
_MAX_GAP_RATE = 0.2


def classify_endings(sentences: list[str]) -> Ints:
    """Return the class of the final punctuation of each of `sentences`, below `ENDING_COUNT`."""
    matches = (_ENDING.match(sentence[-12:]) for sentence in sentences)
    return np.array([match.lastindex - 1 if match else ENDING_COUNT - 1 for match in matches], np.int64)


@dataclass(frozen=True)
class DocumentSide:
    """One language's sentences, ordered so that its n-th document translates the other side's n-th."""

    index: SentenceIndex
    documents: Ints
    endings: Ints
    is_lowercase: np.ndarray  # the sentence starts with a lowercase letter

    @classmethod
    def from_index(cls, index: SentenceIndex, documents: Ints) -> DocumentSide:
        """Return the side of `index` and its `documents`, with unknown punctuation and case."""
        return cls(index, documents, np.zeros(len(index), np.int64), np.zeros(len(index), bool))

    @cached_property
    def cumulative_lengths(self) -> Floats:
        """The number of characters before each sentence, and then the total."""
        return np.append(0, np.cumsum(self.index.lengths, dtype=np.float64))

    def get_lengths(self, ranges: Ints) -> Floats:
        """Return the number of characters in each (start, stop) row of `ranges`."""
        return self.cumulative_lengths[ranges[:, 1]] - self.cumulative_lengths[ranges[:, 0]]

    def estimate_scores(self, ranges: Ints) -> SideScores:
        """Return the per-sentence scores, estimated from the `ranges` linked in the previous round."""
        sentence_count, lengths = len(self.index), self.index.lengths
        is_linked, is_joined = np.zeros((2, sentence_count), bool)
        is_linked[expand_spans(ranges)[1]] = is_joined[expand_spans(ranges - np.array([0, 1]))[1]] = True
        boundary_classes = 2 * self.endings + np.roll(self.is_lowercase, -1)
        join_scores = _estimate_log_lifts(boundary_classes, is_joined, is_linked)
        gap_classes = 2 * (self.endings == ENDING_COUNT - 1) + (lengths < _SHORT_FRACTION * lengths.mean())
        gap_scores = _estimate_log_lifts(gap_classes, ~is_linked, np.full(sentence_count, len(ranges) > 0))

        # Unrelated lengths follow a gamma distribution. Each side supplies half of the ratio's denominator.
        shape = np.clip(lengths.mean() ** 2 / (lengths.var() + 1), 1, _MAX_GAMMA_SHAPE)
        group_scores = np.empty((sentence_count, MAX_LINK_SIZE))
        stops, cumulative_joins = np.arange(1, sentence_count + 1), np.append(0, np.cumsum(join_scores))
        for size in range(1, MAX_LINK_SIZE + 1):
            starts = np.maximum(stops - size, 0)
            scaled = self.get_lengths(np.column_stack([starts, stops])) * shape / lengths.mean()
            log_density = size * shape * np.log(scaled) - scaled - gammaln(size * shape)
            joins = cumulative_joins[stops - 1] - cumulative_joins[starts]
            group_scores[:, size - 1] = joins - np.maximum(log_density, _MIN_LOG_DENSITY) / 2
        return SideScores(self.documents, self.cumulative_lengths, group_scores, gap_scores, self.endings)


def estimate_link_model(
    source: DocumentSide, target: DocumentSide, ranges: Ints, round_index: int
) -> LinkModel:
    """Return the parameters estimated from the links `ranges`, or their priors if there are no links.

    `ranges` index the sentences of `source` and `target`. `round_index` is the 0-based alignment iteration.
    """
    sizes = np.arange(MAX_LINK_SIZE)
    size_counts = _SIZE_DECAY ** (np.maximum.outer(sizes, sizes) + np.minimum.outer(sizes, sizes) / 2)
    size_counts *= _PRIOR_LINKS
    np.add.at(size_counts, tuple((ranges[:, 1::2] - ranges[:, ::2] - 1).T), 1)
    size_scores = np.log(size_counts / size_counts.sum())

    gap_counts = np.count_nonzero(ranges[1:, ::2] > ranges[:-1, 1::2], axis=0)
    gap_rates = np.minimum(
        (gap_counts + _PRIOR_LINKS * _PRIOR_GAP_RATE) / (len(ranges) + _PRIOR_LINKS), _MAX_GAP_RATE
    )
    extension = _GAP_EXTENSIONS[min(round_index, len(_GAP_EXTENSIONS) - 1)]
    gap_end = 1 - extension - _GAP_SWITCH
    transitions = [
        [1 - gap_rates.sum(), *gap_rates],
        [gap_end, extension, _GAP_SWITCH],
        [gap_end, _GAP_SWITCH, extension],
    ]

    ending_counts = np.zeros((ENDING_COUNT, ENDING_COUNT))
    np.add.at(ending_counts, (source.endings[ranges[:, 1] - 1], target.endings[ranges[:, 3] - 1]), 1)
    expected = np.outer(ending_counts.sum(axis=1), ending_counts.sum(axis=0)) / max(len(ranges), 1)
    ending_scores = np.log((ending_counts + 1) / (expected + 1))

    if len(ranges):
        lengths = LengthModel.from_pairs(source.get_lengths(ranges[:, :2]), target.get_lengths(ranges[:, 2:]))
    else:
        # Similar sentence counts suggest complete translations, and different counts an unmatched span.
        statistic = np.sum if 2 / 3 <= len(target.index) / len(source.index) <= 3 / 2 else np.mean
        log_ratio = np.log(statistic(target.index.lengths) / statistic(source.index.lengths))
        lengths = LengthModel(float(log_ratio), DEFAULT_LENGTH_SCALE)
    return LinkModel(size_scores, np.log(transitions), ending_scores, lengths)


def _estimate_log_lifts(classes: Ints, is_positive: np.ndarray, is_observed: np.ndarray) -> Floats:
    """Return for each sentence the log odds of `is_positive` in its class, relative to all classes."""
    rate = (np.count_nonzero(is_positive & is_observed) + 1) / (np.count_nonzero(is_observed) + 2)
    positives, totals = np.bincount(classes, is_positive & is_observed), np.bincount(classes, is_observed)
    return (logit((positives + 5 * rate) / (totals + 5)) - logit(rate))[classes]
