"""Splitting a dictionary into training, development and test sets."""

from itertools import combinations

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.dictionary.pairs import Dictionary, decode_pairs, match_pairs
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.utils.settings import Fraction, Positive, Settings

_MAX_TEST_WORDS = 700
_MAX_DEV_WORDS = 500


class SplitSettings(Settings, frozen=True):
    """The fractions of source words for `test` and `dev`, and the minimum corpus count of a word."""

    test: Fraction = 0.3
    dev: Fraction = 0.15
    min_count: Positive = 5


def split_dictionary(
    dictionary: Dictionary, source: Corpus, target: Corpus, settings: SplitSettings, random_seed: int
) -> dict[str, Dictionary]:
    """Return the "train", "dev" and "test" pairs of `dictionary`, split by source word using `random_seed`.

    Identical pairs, and pairs with a word below `settings.min_count` in `source` or `target`, are omitted.
    """
    matched = match_pairs(dictionary, source.vocabulary, target.vocabulary)
    log.info(f"Dictionary: {matched.summarize()}.")
    counts = np.minimum(source.counts[matched.ids[:, 0]], target.counts[matched.ids[:, 1]])
    frequent_pairs = decode_pairs(
        matched.ids[counts >= settings.min_count], source.vocabulary, target.vocabulary
    )
    pairs = sorted(pair for pair in frequent_pairs if pair[0] != pair[1])

    words = sorted({word for word, _ in pairs})
    test_count = min(round(settings.test * len(words)), _MAX_TEST_WORDS)
    dev_count = min(round(settings.dev * len(words)), _MAX_DEV_WORDS)
    if min(test_count, dev_count, len(words) - test_count - dev_count) < 1:
        raise WaheiError(
            f"{len(words)} of the dictionary's words occur {settings.min_count} times or more with their "
            f"translations, too few to split into {settings.test:.0%} test, {settings.dev:.0%} development "
            "and the rest for training. Use more text or more pairs, or change `split`."
        )
    split_names = (
        ["test"] * test_count + ["dev"] * dev_count + ["train"] * (len(words) - test_count - dev_count)
    )
    split_by_word = dict(zip(words, np.random.default_rng(random_seed).permutation(split_names), strict=True))
    return {
        name: [pair for pair in pairs if split_by_word[pair[0]] == name] for name in ("train", "dev", "test")
    }


def check_splits(splits: dict[str, Dictionary], source: Vocabulary, target: Vocabulary) -> None:
    """Raise a `WaheiError` if `splits` share a source word, or do not match `source` and `target`."""
    for name, pairs in splits.items():
        log.info(f"Dictionary, {name}: {match_pairs(pairs, source, target).summarize()}.")
    words = {name: {source.get_key(word) for word, _ in pairs} - {""} for name, pairs in splits.items()}
    for first, second in combinations(words, 2):
        if shared_words := words[first] & words[second]:
            raise WaheiError(
                f"the {first} and {second} dictionaries share {len(shared_words)} source words, "
                f"such as {min(shared_words)!r}"
            )
