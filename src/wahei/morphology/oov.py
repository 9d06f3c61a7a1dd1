"""Checks of an out-of-vocabulary word against the forms in a vocabulary."""

import unicodedata
from collections import Counter

from wahei.text.vocabulary import Vocabulary

_SCRIPT_SAMPLE_SIZE = 100


class RelatedFormIndex:
    """Compares words with those of `vocabulary`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def can_spell(self, word: str) -> bool:
        """Return whether `word` is in the majority script of the vocabulary's most frequent words."""
        script_counts = Counter(map(_get_script_name, self._vocabulary.words[:_SCRIPT_SAMPLE_SIZE]))
        return _get_script_name(word) == script_counts.most_common(1)[0][0]


def _get_script_name(word: str) -> str:
    return unicodedata.name(word[:1] or " ", "").partition(" ")[0]
