"""Log likelihood ratios of translation against independence, from words and from lengths."""

from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

from wahei.search.sparse import CsrArrays, to_csr_arrays
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import TranslationTable
from wahei.utils.arrays import Floats, Ints

_TABLE_WEIGHT = 0.9  # the remainder allows for free translation
DEFAULT_LENGTH_SCALE = 0.18
_LENGTH_SCALE_LIMITS = 0.05, 0.25
_PRIOR_LENGTH_PAIRS = 20


def score_words(
    source: SentenceIndex,
    target: SentenceIndex,
    table: TranslationTable,
    sources: Ints,
    targets: Ints,
    max_window: int = 1,
) -> tuple[Floats, Floats]:
    """Return the log likelihood ratios of the target given the source, and of the source given the target.

    `table` has the word translation weights. Row n is for the sentences `sources[n]` of `source` and
    `targets[n]` of `target`. In column k, the conditioning sentence is joined with its k predecessors, for k
    below `max_window`.
    """
    return (
        _score_direction(source, target, table.backward, sources, targets, max_window),
        _score_direction(target, source, table.forward, targets, sources, max_window),
    )


def _score_direction(
    context: SentenceIndex,
    predicted: SentenceIndex,
    table: sparse.csr_array,
    context_ids: Ints,
    predicted_ids: Ints,
    max_window: int,
) -> Floats:
    """Return the IBM Model 1 log likelihood ratios of `predicted_ids` given `context_ids`, per window size.

    The penalty for an unmatched stem grows with its probability mass in `table`.
    """
    unknown_mass = (1 - _TABLE_WEIGHT * np.minimum(table.sum(axis=1), 1)).astype(np.float32)
    gains = sparse.csr_array((table * (_TABLE_WEIGHT / context.term_probabilities)).T)
    scores = np.empty((len(context_ids), max_window), np.float32)
    _fill_scores(
        to_csr_arrays(context.term_sets),
        to_csr_arrays(predicted.term_sets),
        to_csr_arrays(gains),
        unknown_mass,
        np.argsort(context_ids, kind="stable"),
        context_ids.astype(np.int32),
        predicted_ids.astype(np.int32),
        scores,
    )
    return scores


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fill_scores(
    context: CsrArrays,
    predicted: CsrArrays,
    gains: CsrArrays,
    unknown_mass: Floats,
    order: Ints,
    context_ids: Ints,
    predicted_ids: Ints,
    scores: Floats,
) -> None:
    """Fill `scores[pair, offset]` with the log ratio given the context sentence and `offset` predecessors."""
    (starts, terms, _), (predicted_starts, predicted_terms, _) = context, predicted
    gain_starts, translations, values = gains
    window = scores.shape[1]
    # A ring buffer with the summed gains of the last `window` context sentences.
    expected, buffered = np.zeros((window, len(unknown_mass)), np.float32), np.full(window, -1)
    slots, weights, products = np.zeros(window, np.int64), np.zeros(window, np.float32), np.ones(window)
    previous = -1
    for pair in order:
        sentence = context_ids[pair]
        if sentence != previous:
            previous = sentence
            for offset in range(min(window, sentence + 1)):
                member = sentence - offset
                slot = slots[offset] = member % window
                weights[offset] = 1 / max(starts[sentence + 1] - starts[member], 1)
                if buffered[slot] == member:
                    continue
                if buffered[slot] >= 0:
                    for term in terms[starts[buffered[slot]] : starts[buffered[slot] + 1]]:
                        for entry in range(gain_starts[term], gain_starts[term + 1]):
                            expected[slot, translations[entry]] = 0
                for term in terms[starts[member] : starts[member + 1]]:
                    for entry in range(gain_starts[term], gain_starts[term + 1]):
                        expected[slot, translations[entry]] += values[entry]
                buffered[slot] = member
        for offset in range(window):
            scores[pair, offset], products[offset] = 0, 1
        first = predicted_starts[predicted_ids[pair]]
        stop = predicted_starts[predicted_ids[pair] + 1]
        for start in range(first, stop, 32):  # a product of 32 ratios cannot overflow
            for index in range(start, min(start + 32, stop)):
                term, total = predicted_terms[index], np.float32(0)
                for offset in range(window):
                    total += expected[slots[offset], term]
                    products[offset] *= unknown_mass[term] + total * weights[offset]
            for offset in range(window):
                scores[pair, offset] += np.log(products[offset])
                products[offset] = 1


class LengthModel(NamedTuple):
    """The logarithm of the length ratio follows Student's t, with less variance for longer sentences."""

    log_ratio: float  # of the target's length to the source's
    scale: float

    @classmethod
    def from_pairs(cls, source_lengths: Floats, target_lengths: Floats) -> LengthModel:
        """Return the model estimated by medians from the paired `source_lengths` and `target_lengths`."""
        log_ratios = np.log(target_lengths / source_lengths)
        log_ratio = float(np.median(log_ratios))
        deviations = np.abs(log_ratios - log_ratio) / _compute_spread(
            source_lengths, target_lengths / np.exp(log_ratio)
        )
        weight = len(deviations) / (len(deviations) + _PRIOR_LENGTH_PAIRS)
        scale = weight * 1.35 * float(np.median(deviations)) + (1 - weight) * DEFAULT_LENGTH_SCALE
        return cls(log_ratio, float(np.clip(scale, *_LENGTH_SCALE_LIMITS)))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _compute_spread(source_length: Floats, scaled_target_length: Floats) -> Floats:
    """Return the scale factor of the log length ratio, which decreases with the total length."""
    return np.sqrt(0.25 + 150 / (source_length + scaled_target_length + 20))


@numba.njit(cache=True, nogil=True, error_model="numpy")
def compute_length_log_density(model: LengthModel, source_length: Floats, target_length: Floats) -> Floats:
    """Return the log density under `model` of the log ratio of `target_length` to `source_length`.

    The distribution is Student's t with four degrees of freedom. The lengths are arrays or scalars.
    """
    scaled = target_length * np.exp(-model.log_ratio)
    spread = model.scale * _compute_spread(source_length, scaled)
    return np.log(0.375 / spread) - 2.5 * np.log1p((np.log(scaled / source_length) / spread) ** 2 / 4)
