"""Detection of apostrophes that are letters at the start or end of words, as in Tseltal `'ala` and `ta'`.

The same characters are quotation marks. Those occur in pairs and attach to any word, whereas a letter
occurs unpaired and recurs on the same words.
"""

import msgspec
import numpy as np

from wahei.text.apostrophes import AMBIGUOUS_APOSTROPHES
from wahei.text.settings import TextSettings
from wahei.utils.arrays import Ints

# Marker IDs in a packed line. An initial marker precedes its word, and a final marker follows it.
CLOSING_QUOTE = -3  # an apostrophe after punctuation, which cannot be a letter
INITIAL_MARKERS = dict(zip(AMBIGUOUS_APOSTROPHES, (-4, -5, -6), strict=True))
FINAL_MARKERS = dict(zip(AMBIGUOUS_APOSTROPHES, (-7, -8, -9), strict=True))

_MIN_UNPAIRED_FRACTION = 0.25
_MIN_UNPAIRED_PER_TOKEN = 0.0005
_MIN_RECURRENCE_RATE = 0.3
# A closing quotation mark seldom lacks its opening mark, so frequent unpaired finals need not recur.
# U+2018 is excluded because it closes German quotations, whose opening mark has no marker.
_CLOSING_MARKERS = (FINAL_MARKERS["'"], FINAL_MARKERS["’"])
_FREQUENT_UNPAIRED_PER_TOKEN, _FREQUENT_UNPAIRED_COUNT = 0.005, 10


def attach_edge_apostrophes(
    tokens: Ints, words: list[str], markers: Ints, offsets: Ints, line_starts: Ints, settings: TextSettings
) -> TextSettings:
    """Add the apostrophes that are letters to their words, and return `settings` with those characters.

    `markers` are marker IDs, and `offsets` the number of tokens before each. `tokens` is updated in place,
    and new spellings are appended to `words`. `line_starts` has the index of each line's first token.
    """
    is_initial = np.isin(markers, list(INITIAL_MARKERS.values()))
    positions = np.where(is_initial, offsets, offsets - 1)
    line_indices = np.searchsorted(line_starts, positions, side="right")
    opens_pair = is_initial[:-1] & ~is_initial[1:] & (line_indices[:-1] == line_indices[1:])
    is_unpaired = ~(np.append(opens_pair, False) | np.append(False, opens_pair))
    word_ids = tokens[positions]
    word_counts = np.bincount(tokens, minlength=len(words))

    detected = {}
    for field, edge_markers in ("initial_apostrophes", INITIAL_MARKERS), ("final_apostrophes", FINAL_MARKERS):
        detected[field] = getattr(settings, field)
        for apostrophe, marker in edge_markers.items():
            indices = np.flatnonzero(markers == marker)
            indices = indices[_select_letters(marker, word_ids[indices], is_unpaired[indices], word_counts)]
            if not len(indices):
                continue
            detected[field] += apostrophe
            old_ids, inverse = np.unique(tokens[positions[indices]], return_inverse=True)
            tokens[positions[indices]] = len(words) + inverse
            template = apostrophe + "{}" if edge_markers is INITIAL_MARKERS else "{}" + apostrophe
            words += [template.format(words[word_id]) for word_id in old_ids.tolist()]
    return msgspec.structs.replace(settings, **detected)


def _select_letters(marker: int, word_ids: Ints, is_unpaired: np.ndarray, word_counts: Ints) -> np.ndarray:
    """Return a mask of the occurrences of `marker` that are letters. `word_ids` are their words."""
    marked_counts = np.bincount(word_ids, minlength=len(word_counts))
    unpaired_ids = word_ids[is_unpaired]
    repeated_ids = unpaired_ids[word_counts[unpaired_ids] > 1]
    # Leave-one-out probability that another occurrence of the word has the marker, with a prior of 0.5.
    recurrences = (marked_counts[repeated_ids] - 1) / (word_counts[repeated_ids] - 1)
    recurrence_rate = (recurrences.sum() + 0.5) / (len(recurrences) + 1)
    token_count = word_counts.sum()
    min_count = max(_MIN_UNPAIRED_FRACTION * len(word_ids), _MIN_UNPAIRED_PER_TOKEN * token_count)
    frequent_count = max(_FREQUENT_UNPAIRED_COUNT, _FREQUENT_UNPAIRED_PER_TOKEN * token_count)
    is_frequent_final = marker in _CLOSING_MARKERS and len(unpaired_ids) >= frequent_count
    if len(unpaired_ids) < min_count or not (is_frequent_final or recurrence_rate >= _MIN_RECURRENCE_RATE):
        return np.zeros(len(word_ids), bool)
    # The character may also be a quotation mark: a word that has it only in pairs is being quoted.
    return np.isin(word_ids, unpaired_ids) | (marked_counts == word_counts)[word_ids]
