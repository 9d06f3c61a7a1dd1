"""Initialization from seed pairs, or from strings that both vocabularies contain."""

from collections.abc import Callable

import numpy as np

from wahei.mapping.inputs import Initialization, MappingInputs
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.text.normalization import normalize_numeral
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError


def initialize_from_seeds(inputs: MappingInputs) -> Initialization:
    """Return the seed pairs of `inputs`."""
    return Initialization(inputs.seeds, is_known=True)


def initialize_from_numerals(inputs: MappingInputs) -> Initialization:
    """Return the pairs of equal numbers in both vocabularies of `inputs`, in any digit system."""
    return _create_initialization(_match_words_by_key(inputs, normalize_numeral), "numerals")


def initialize_from_identical_strings(inputs: MappingInputs) -> Initialization:
    """Return the pairs of `find_shared_strings(inputs)`."""
    return _create_initialization(find_shared_strings(inputs), "strings")


def find_shared_strings(inputs: MappingInputs) -> WeightedPairs:
    """Return the pairs of identical strings and equal numbers in both vocabularies of `inputs`."""
    return _match_words_by_key(inputs, lambda word: normalize_numeral(word) or word)


def _match_words_by_key(inputs: MappingInputs, get_key: Callable[[str], str | None]) -> WeightedPairs:
    """Return a pair of the most frequent source and target word for each shared `get_key` value but None."""

    def index_words_by_key(vocabulary: Vocabulary) -> dict[str | None, int]:
        return {get_key(vocabulary[word_id]): word_id for word_id in reversed(range(len(vocabulary)))}

    source, target = index_words_by_key(inputs.source), index_words_by_key(inputs.target)
    pairs = sorted((source[key], target[key]) for key in (source.keys() & target.keys()) - {None})
    return WeightedPairs.from_ids(*np.array(pairs, np.int64).reshape(-1, 2).T)


def _create_initialization(pairs: WeightedPairs, description: str) -> Initialization:
    if not len(pairs):
        raise WaheiError(f"the vocabularies share no {description} to start from. Use a `method` with seeds.")
    return Initialization(pairs, is_known=True)
