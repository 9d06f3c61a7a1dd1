"""Word pairs, and matching them to two vocabularies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError

Dictionary = Sequence[tuple[str, str]]

INCOMPLETE = "not two columns"
PHRASE = "more than one word"
UNKNOWN_SOURCE = "source word not in the vocabulary"
UNKNOWN_TARGET = "target word not in the vocabulary"


@dataclass(frozen=True)
class MatchResult:
    """The pairs of a dictionary that are in two vocabularies, and those that are not."""

    ids: Ints  # distinct (source id, target id) rows, in the dictionary's order
    unused: dict[tuple[str, str], str]  # the reason why each remaining pair is not used

    def count_reasons(self) -> dict[str, int]:
        """Return the number of unused pairs for each reason, in descending order."""
        return dict(Counter(self.unused.values()).most_common())

    def summarize(self) -> str:
        """Return the counts of usable and unused pairs, formatted for a message."""
        reasons = "; ".join(f"{count} {reason}" for reason, count in self.count_reasons().items())
        return f"{len(self.ids)} usable pairs" + (
            f", {len(self.unused)} not used ({reasons})" * bool(reasons)
        )


def swap_pairs(dictionary: Dictionary) -> Dictionary:
    """Return `dictionary` with source and target exchanged."""
    return [(target, source) for source, target in dictionary]


def decode_pairs(ids: Ints, source: Vocabulary, target: Vocabulary) -> Dictionary:
    """Return the word pairs for the rows of `ids` in the `source` and `target` vocabularies."""
    return [(source[source_id], target[target_id]) for source_id, target_id in ids.tolist()]


def match_pairs(dictionary: Dictionary, source: Vocabulary, target: Vocabulary) -> MatchResult:
    """Return the IDs of the `dictionary` pairs in the `source` and `target` vocabularies.

    The result also lists the unused pairs. Raises `WaheiError` if no pair matches, or if most pairs are
    unused and over 1.5 times as many match with the columns swapped.
    """
    matched = _look_up_pairs(dictionary, source, target)
    # Each language's text quotes some words of the other, so a swapped list has some matches.
    if len(matched.ids) < len(matched.unused):
        swapped_matches = _look_up_pairs(swap_pairs(dictionary), source, target)
        if len(swapped_matches.ids) > 1.5 * len(matched.ids):
            raise WaheiError(
                f"the dictionary's columns seem swapped: {len(matched.ids)} pairs match in this order, and "
                f"{len(swapped_matches.ids)} in reverse order. Put the source language first, "
                'or head the columns "source" and "target".'
            )
    if not len(matched.ids):
        raise WaheiError(f"no pair of the dictionary is in the vocabulary: {matched.summarize()}")
    return matched


def look_up_pair_ids(dictionary: Dictionary, source: Vocabulary, target: Vocabulary) -> Ints:
    """Return the ids of the pairs of `dictionary` in `source` and `target`. The result may be empty."""
    return _look_up_pairs(dictionary, source, target).ids


def _look_up_pairs(dictionary: Dictionary, source: Vocabulary, target: Vocabulary) -> MatchResult:
    ids: dict[tuple[int, int], None] = {}
    unused: dict[tuple[str, str], str] = {}
    for source_word, target_word in dictionary:
        source_id, target_id = source.find(source_word), target.find(target_word)
        if source_id is not None and target_id is not None:
            ids[source_id, target_id] = None
            continue
        pair = source.get_key(source_word), target.get_key(target_word)
        if not all(pair):
            unused[pair] = INCOMPLETE
        elif any(len(word.split()) > 1 for word in pair):
            unused[pair] = PHRASE
        else:
            unused[pair] = UNKNOWN_SOURCE if source_id is None else UNKNOWN_TARGET
    return MatchResult(np.array(list(ids), np.int64).reshape(-1, 2), unused)
