"""Guesses for an out-of-vocabulary query, with confidences estimated on the known forms.

A guess reuses the translations of a known form, or copies the query. Each known form with the same suffix
change is a held-out trial: its candidates show whether that guess would have been correct. So an inflection
that preserves the translation gets a high confidence, and a derivation such as -less a low one.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from wahei.dictionary.translator import Candidate
from wahei.text.vocabulary import Vocabulary

_MIN_STEM_LENGTH = 3
_MAX_ADDED_LENGTH, _MAX_DROPPED_LENGTH = 8, 3
_MIN_TRIAL_COUNT, _MAX_TRIAL_COUNT = 2, 200
_PRIOR_WEIGHT, _PRIOR_RATE = 0.5, 0.05


class Relative(NamedTuple):
    """A known form of an unknown query."""

    word_id: int
    success_rate: float  # of borrowing its translation


class Guesser:
    """Guesses translations of unknown words.

    `get_candidates` returns the stored candidates of a word ID of `vocabulary`, best first.
    """

    def __init__(self, vocabulary: Vocabulary, get_candidates: Callable[[int], list[Candidate]]) -> None:
        self._vocabulary = vocabulary
        self._get_candidates = get_candidates
        self._borrowing_rates: dict[tuple[str, str], float | None] = {}
        self._copying_rates: dict[tuple[bool, bool], float] = {}

    def find_relative(self, query: str) -> Relative | None:
        """Return the known form whose translation is most likely correct for `query`, or None."""
        if (base_id := self._vocabulary.find_base_word(query)) is not None:
            return Relative(base_id, 1.0)  # the tokenizer counted such occurrences as that word
        relatives = [
            Relative(word_id, rate)
            for word_id, dropped, added in self._find_forms(self._vocabulary.get_key(query))
            if (rate := self._estimate_borrowing_rate(dropped, added)) is not None
        ]
        return max(relatives, key=self._score_related_form, default=None)

    def measure_copying(self, copy: str, target_words: Vocabulary) -> float:
        """Return the rate at which the rarest known words in the class of `copy` translate to themselves.

        The classes are numerals, non-numerals that are in `target_words`, and all non-numerals.
        """
        is_numeral = copy.isdecimal()
        needs_target = not is_numeral and target_words.find(copy) is not None
        if (is_numeral, needs_target) not in self._copying_rates:
            words = self._vocabulary.words
            trials = (
                (word_id, words[word_id], 1.0)
                for word_id in reversed(range(len(words)))
                if words[word_id].isdecimal() == is_numeral
                and (not needs_target or target_words.find(words[word_id]) is not None)
            )
            rate = self._estimate_success_rate(islice(trials, _MAX_TRIAL_COUNT))
            self._copying_rates[is_numeral, needs_target] = rate
        return self._copying_rates[is_numeral, needs_target]

    def _score_related_form(self, relative: Relative) -> float:
        return sum(relative.success_rate * best.score for best in self._get_candidates(relative.word_id)[:1])

    def _find_forms(self, key: str) -> Iterator[tuple[int, str, str]]:
        """Yield each related form's word ID, and the suffixes to remove and to add to obtain `key`."""
        for length in range(len(key), max(_MIN_STEM_LENGTH, len(key) - _MAX_ADDED_LENGTH) - 1, -1):
            stem, added = key[:length], key[length:]
            if stem.isdecimal():
                continue
            for form in _find_keys_with_prefix(self._sorted_keys, stem):
                dropped = form[length:]
                if len(dropped) <= _MAX_DROPPED_LENGTH and dropped[:1] != added[:1]:
                    yield self._word_ids[form], dropped, added

    def _estimate_borrowing_rate(self, dropped: str, added: str) -> float | None:
        """Return the rate at which replacing the suffix `dropped` by `added` preserves the translation.

        Return None if there are fewer than `_MIN_TRIAL_COUNT` trials.
        """
        if (dropped, added) not in self._borrowing_rates:
            longer_suffix, shorter_suffix = sorted((added, dropped), key=len, reverse=True)
            stems = (
                key[len(longer_suffix) :][::-1]
                for key in _find_keys_with_prefix(self._reversed_keys, longer_suffix[::-1])
            )
            id_pairs = sorted(
                (self._word_ids[stem + added], self._word_ids[stem + dropped])
                for stem in stems
                if len(stem) >= _MIN_STEM_LENGTH and stem + shorter_suffix in self._word_ids
            )
            trials = [
                (held_out_id, best.word, best.score)
                for held_out_id, relative_id in id_pairs[:: len(id_pairs) // _MAX_TRIAL_COUNT + 1]
                for best in self._get_candidates(relative_id)[:1]
            ]
            is_attested = len(trials) >= _MIN_TRIAL_COUNT
            self._borrowing_rates[dropped, added] = (
                self._estimate_success_rate(trials) if is_attested else None
            )
        return self._borrowing_rates[dropped, added]

    def _estimate_success_rate(self, trials: Iterable[tuple[int, str, float]]) -> float:
        """Return the smoothed ratio of the stored confidences of the guesses to the assumed confidences.

        Each of `trials` is a held-out word ID, a guess for it and the assumed confidence of the guess.
        """
        successes, total = _PRIOR_WEIGHT * _PRIOR_RATE, _PRIOR_WEIGHT
        for word_id, guess, assumed_confidence in trials:
            successes += min(dict(self._get_candidates(word_id)).get(guess, 0), assumed_confidence)
            total += assumed_confidence
        return successes / total

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {key: word_id for word_id, key in reversed(list(enumerate(self._vocabulary.keys)))}

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._word_ids)

    @cached_property
    def _reversed_keys(self) -> list[str]:
        return sorted(key[::-1] for key in self._word_ids)


def _find_keys_with_prefix(sorted_keys: list[str], prefix: str) -> list[str]:
    return sorted_keys[bisect_left(sorted_keys, prefix) : bisect_left(sorted_keys, prefix + "\U0010ffff")]
