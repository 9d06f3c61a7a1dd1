"""Matching of predicted translations against a dictionary, identical for every system."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import regex

type MatchingKey = Callable[[str], str]

CUTOFFS = 1, 5
EXACT, FOLDED = "exact", "folded"


def normalize_exact(text: str) -> str:
    """Return `text` in NFC and lower case, without joiners, split at all but letters, marks and digits."""
    text = unicodedata.normalize("NFC", text).lower().replace("\u200c", "").replace("\u200d", "")
    return " ".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", text))


def get_matching_keys(language: str) -> dict[str, MatchingKey]:
    """Return the key functions for translations into `language`: exact, and for Manipuri also folded."""
    from wahei.text.settings import TextSettings
    from wahei.text.vocabulary import Vocabulary

    settings = TextSettings(language)
    if not settings.two_scripts:
        return {EXACT: normalize_exact}
    vocabulary = Vocabulary([], settings)
    return {EXACT: normalize_exact, FOLDED: lambda text: vocabulary.get_key(normalize_exact(text))}


def score_predictions(
    predictions: Mapping[str, Sequence[str]], gold_pairs: Iterable[Sequence[str]], key: MatchingKey
) -> tuple[float, ...]:
    """Return P@1 and P@5 of the ranked `predictions`, in percent of all source words in `gold_pairs`.

    A prediction is correct if it has the same `key` as a gold translation.
    """
    gold = defaultdict(set)
    for word, translation in gold_pairs:
        gold[word].add(key(translation))
    hit_counts = (
        sum(not keys.isdisjoint(map(key, predictions.get(word, [])[:cutoff])) for word, keys in gold.items())
        for cutoff in CUTOFFS
    )
    return tuple(100 * hit_count / len(gold) for hit_count in hit_counts)
