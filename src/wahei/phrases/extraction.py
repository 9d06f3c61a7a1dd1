"""The target spans that a word or phrase is aligned to, weighted by the posteriors of the word alignment."""

from typing import NamedTuple

import numba
import numpy as np

from wahei.phrases.links import Links
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, Terms
from wahei.utils.arrays import Floats, Ints

_MAX_SAMPLE_SIZE = 256  # occurrences of one term
_TABLE_SIZE = 8192  # a power of two, over twice the 10 spans of each sampled occurrence
_WINDOW = 2 * MAX_PHRASE_LENGTH - 1
_MIN_WEIGHT = 0.02
_MAX_POSTERIOR = 0.95

# The columns of `AlignedSpans.weights`. Each is an expected number of occurrences of the source term.
COOCCURRING = 0  # the span holds the term's best link, or is one linked word
EXACT = 1  # the span holds all the words that are linked to the term, and no others
EXCLUSIVE = 2  # as EXACT, and no other source word is linked to the span
SHORT = 3  # as EXACT, weighted toward short lines, where words have their plain forms
UNCLAIMED = 4  # as COOCCURRING, and no other source word is linked to the span
COLUMN_COUNT = 5


class Occurrences(NamedTuple):
    """Term i has `lengths[i]` words and starts at the tokens `positions[starts[i]:starts[i + 1]]`."""

    starts: Ints
    positions: Ints
    lengths: Ints


class AlignedSpans(NamedTuple):
    """A row for each source term and target span."""

    source_ids: Ints  # ascending
    targets: Terms
    weights: Floats


def extract_spans(
    occurrences: Occurrences,
    links: Links,
    line_weights: Floats,
    target_tokens: Ints,
    is_boundary: np.ndarray,
    max_span_counts: Ints,
) -> AlignedSpans:
    """Return the highest-weighted target spans of each term of `occurrences`, at most `max_span_counts`.

    `links` align the source tokens to `target_tokens`. `line_weights` gives each source token's weight in the
    column SHORT. No span continues after a target token with `is_boundary`.
    """
    link_starts = np.zeros(len(line_weights) + 1, np.int32)
    np.cumsum(np.bincount(links.source, minlength=len(line_weights)), out=link_starts[1:])
    incoming = np.bincount(links.target, links.backward, len(target_tokens)).astype(np.float32)
    capacity = int(np.minimum(max_span_counts, 10 * np.diff(occurrences.starts)).sum())
    spans = AlignedSpans(
        np.empty(capacity, np.int32),
        np.empty((capacity, MAX_PHRASE_LENGTH), np.int32),
        np.empty((capacity, COLUMN_COUNT), np.float32),
    )
    row_count = _extract_spans(
        occurrences.starts.astype(np.int64),
        occurrences.positions.astype(np.int32, copy=False),
        occurrences.lengths.astype(np.int32),
        max_span_counts.astype(np.int32),
        link_starts,
        np.array(links.target, np.int32),
        np.array(links.forward, np.float32),
        np.array(links.backward, np.float32),
        incoming,
        line_weights.astype(np.float32, copy=False),
        np.array(target_tokens, np.int32),
        is_boundary,
        *spans,
    )
    return AlignedSpans._make(column[:row_count].copy() for column in spans)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _extract_spans(
    starts: Ints,
    positions: Ints,
    lengths: Ints,
    max_span_counts: Ints,
    link_starts: Ints,
    link_targets: Ints,
    forward: Floats,
    backward: Floats,
    incoming: Floats,
    line_weights: Floats,
    tokens: Ints,
    is_boundary: np.ndarray,
    source_ids: Ints,
    targets: Terms,
    weights: Floats,
) -> int:
    """Fill `source_ids`, `targets` and `weights` for `extract_spans`, and return the row count."""
    slots = np.full(_TABLE_SIZE, -1, np.int32)  # an open-addressing table of the current term's spans
    used_slots = np.empty(_TABLE_SIZE, np.int32)
    spans = np.empty((_TABLE_SIZE, MAX_PHRASE_LENGTH), np.int32)
    sums = np.empty((_TABLE_SIZE, COLUMN_COUNT), np.float32)
    priorities = np.empty(_TABLE_SIZE, np.float32)
    generated, claimed, odds = np.empty(_WINDOW), np.empty(_WINDOW), np.empty(_WINDOW)
    center = _WINDOW // 2
    row_count = 0
    for term in range(len(lengths)):
        count = starts[term + 1] - starts[term]
        sample_size = min(count, _MAX_SAMPLE_SIZE)
        span_count = 0
        for sample in range(sample_size):
            position = positions[starts[term] + sample * count // sample_size]
            first_link, last_link = link_starts[position], link_starts[position + lengths[term]]
            anchor, strength = -1, 0.0
            for link in range(first_link, last_link):
                if forward[link] + backward[link] > strength:
                    anchor, strength = link_targets[link], forward[link] + backward[link]
            if anchor < 0:
                continue
            origin, contiguity = anchor - center, 1.0
            for index in range(_WINDOW):
                generated[index] = claimed[index] = 0
            for link in range(first_link, last_link):
                index = link_targets[link] - origin
                if 0 <= index < _WINDOW:
                    generated[index] += forward[link]
                    claimed[index] += backward[link]
                else:
                    contiguity *= 1 - _MAX_POSTERIOR * forward[link] * backward[link]
            empty_probability = contiguity
            for index in range(_WINDOW):
                linked = min(max(generated[index], claimed[index]), _MAX_POSTERIOR)
                empty_probability *= 1 - linked
                odds[index] = linked / (1 - linked)

            for first in range(max(0, -origin), min(_WINDOW, len(tokens) - origin)):
                exact, exclusive, key = empty_probability, 1.0, 0
                for last in range(first, min(first + MAX_PHRASE_LENGTH, _WINDOW)):
                    if last > first and is_boundary[origin + last - 1]:
                        break
                    exact *= odds[last]
                    if last == first + 2 and odds[first + 1] < 1:
                        # A word that no source word claims, such as a linker, may stand between linked ones.
                        exact = empty_probability * max(0.0, 1 - incoming[origin + first + 1])
                        exact *= odds[first] * odds[last]
                    exclusive *= max(0.0, min(1.0, 1 - incoming[origin + last] + claimed[last]))
                    key = (key * 1_000_003 + tokens[origin + last] + 1) & 0xFFFFFFFFF
                    if first == last:
                        cooccurring = (min(generated[first], 1.0) + min(claimed[first], 1.0)) / 2
                    else:
                        cooccurring = strength / 2 if first <= center <= last else 0.0
                    if cooccurring < _MIN_WEIGHT:
                        continue
                    slot = key * 40_503 >> 7 & _TABLE_SIZE - 1
                    while slots[slot] >= 0:
                        is_equal = True
                        for index in range(MAX_PHRASE_LENGTH):
                            word = tokens[origin + first + index] if first + index <= last else PADDING
                            is_equal &= spans[slots[slot], index] == word
                        if is_equal:
                            break
                        slot = slot + 1 & _TABLE_SIZE - 1
                    if slots[slot] < 0:
                        slots[slot], used_slots[span_count] = span_count, slot
                        for index in range(MAX_PHRASE_LENGTH):
                            is_inside = first + index <= last
                            spans[span_count, index] = (
                                tokens[origin + first + index] if is_inside else PADDING
                            )
                        for column in range(COLUMN_COUNT):
                            sums[span_count, column] = 0
                        span_count += 1
                    row = slots[slot]
                    sums[row, COOCCURRING] += cooccurring
                    sums[row, EXACT] += exact
                    sums[row, EXCLUSIVE] += exact * exclusive
                    sums[row, UNCLAIMED] += cooccurring * exclusive
                    sums[row, SHORT] += exact * line_weights[position]

        for row in range(span_count):
            slots[used_slots[row]] = -1
            # A phrase whose other words are unlinked must recur to be kept.
            discount = 0 if spans[row, 1] == PADDING else 1
            priorities[row] = sums[row, EXACT] + 0.25 * max(0.0, sums[row, COOCCURRING] - discount)
        for _ in range(min(span_count, max_span_counts[term])):
            best = 0
            for row in range(span_count):
                if priorities[row] > priorities[best]:
                    best = row
            if priorities[best] < 2 * _MIN_WEIGHT:
                break
            priorities[best] = -1
            source_ids[row_count] = term
            for index in range(MAX_PHRASE_LENGTH):
                targets[row_count, index] = spans[best, index]
            for column in range(COLUMN_COUNT):
                weights[row_count, column] = sums[best, column] * count / sample_size
            row_count += 1
    return row_count
