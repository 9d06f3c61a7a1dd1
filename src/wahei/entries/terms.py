"""Splitting a word or phrase, as a user or a dictionary writes it, into the words of a text."""

from functools import cache

from wahei.text.tokenizer import Tokenizer
from wahei.text.vocabulary import Vocabulary

_get_tokenizer = cache(Tokenizer)


def split_term(text: str, vocabulary: Vocabulary) -> list[str]:
    """Return the words of `text`, in the spelling of `vocabulary` if it contains them.

    A space is read as a hyphen or an apostrophe, as in "e mail", if the joined word is more frequent.
    """
    if (word_id := vocabulary.find(text)) is not None:
        return [vocabulary[word_id]]
    words: list[str] = []
    for word in _get_tokenizer(vocabulary.settings).split_words(text):
        if words:
            parts = (vocabulary.find(part) for part in (words[-1], word))
            rarest_id = max(len(vocabulary) if part_id is None else part_id for part_id in parts)
            joined_id = _find_most_frequent_spelling(vocabulary, f"{words[-1]}'{word}", f"{words[-1]}-{word}")
            if joined_id is not None and (joined_id < rarest_id or len(words[-1]) == 1):
                words[-1] = vocabulary[joined_id]
                continue
        words.append(word)
    word_ids = (_find_most_frequent_spelling(vocabulary, word, f"{word}'", f"'{word}") for word in words)
    return [
        word if word_id is None else vocabulary[word_id]
        for word, word_id in zip(words, word_ids, strict=True)
    ]


def _find_most_frequent_spelling(vocabulary: Vocabulary, *spellings: str) -> int | None:
    """Return the word ID of the most frequent of `spellings` in `vocabulary`, or None."""
    return min((word_id for word_id in map(vocabulary.find, spellings) if word_id is not None), default=None)
