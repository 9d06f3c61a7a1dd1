"""Respelling a text's words in a dictionary's orthography, by transformation-based learning (Brill 1995)."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

_BOUNDARY = "\n"
_MIN_GAIN = 2  # corrected words, net of twice the words that a rule breaks
_MAX_RULES = 30
_MAX_EDIT_LENGTH = 2

type SpellingRule = tuple[str, str]  # a substring and its replacement, both with their context


def learn_spelling_rules(pairs: Sequence[tuple[str, str]], citations: Sequence[str]) -> list[SpellingRule]:
    """Return replacements, to be applied in order, that turn the first spelling of `pairs` into the second.

    `citations` are words in the dictionary's orthography, which no rule should change.
    """
    correct_text = _join_with_boundaries(citations)
    spellings, expected = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    rules: list[SpellingRule] = []
    while len(rules) < _MAX_RULES:
        counts = Counter(
            rule
            for pair in dict.fromkeys(zip(spellings, expected, strict=True))
            for rule in dict.fromkeys(_propose_rules(*pair))
        )
        gains = {rule: count - 2 * correct_text.count(rule[0]) for rule, count in counts.items()}
        best = max(gains, key=lambda rule: (gains[rule], -len(rule[0])), default=None)
        if best is None or gains[best] < _MIN_GAIN:
            break
        rules.append(best)
        spellings = apply_spelling_rules(spellings, [best])
    return rules


def apply_spelling_rules(words: Sequence[str], rules: Sequence[SpellingRule]) -> list[str]:
    """Return `words` with each of `rules` applied in order."""
    if not words or not rules:
        return list(words)
    text = _join_with_boundaries(words)
    for old, new in rules:
        text = text.replace(old, new)
    return text[1:-1].split(2 * _BOUNDARY)


def select_variants(
    variants: Mapping[str, Sequence[str]], pairs: Sequence[tuple[str, str]]
) -> dict[str, str]:
    """Return a mapping from keys of `variants` to the variant in the dictionary's orthography, if any.

    `pairs` hold a word and the dictionary's spelling of it. A variant is selected if a majority of `pairs`
    supports its edits.
    """
    votes: Counter[tuple[str, str, bool]] = Counter()
    for word, expected in pairs:
        expected_edits = _find_edits(word, expected)
        votes.update(expected_edits)
        votes.subtract(
            {edit for variant in variants.get(word, ()) for edit in _find_edits(word, variant)}
            - expected_edits
        )
    selected = {}
    for word, spellings in variants.items() if +votes else ():
        scores = {
            variant: sum(1 if votes[edit] > 0 else -2 for edit in _find_edits(word, variant))
            for variant in spellings
        }
        if scores[best := max(scores, key=scores.__getitem__)] > 0:
            selected[word] = best
    return selected


def _find_edits(word: str, variant: str) -> set[tuple[str, str, bool]]:
    """Return the removed letters, the added letters and whether they end the word, for each difference."""
    return {
        (word[start:end], variant[new_start:new_end], end == len(word))
        for operation, start, end, new_start, new_end in SequenceMatcher(None, word, variant).get_opcodes()
        if operation != "equal"
    }


def _join_with_boundaries(words: Sequence[str]) -> str:
    return _BOUNDARY + (2 * _BOUNDARY).join(words) + _BOUNDARY


def _propose_rules(spelling: str, expected: str) -> Iterator[SpellingRule]:
    if spelling == expected:
        return
    old, new = _join_with_boundaries([spelling]), _join_with_boundaries([expected])
    for operation, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal" and max(end - start, new_end - new_start) <= _MAX_EDIT_LENGTH:
            for left, right in ((0, 0), (1, 0), (0, 1), (1, 1)):
                before, after = old[max(start - left, 0) : start], old[end : end + right]
                if (before + old[start:end] + after).strip(_BOUNDARY):
                    yield before + old[start:end] + after, before + new[new_start:new_end] + after
