"""Resolves arguments that may be a path or an in-memory value."""

import os
from collections.abc import Iterable
from dataclasses import replace

from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Translator
from wahei.io.text_files import FilePath
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.parallel import map_in_threads
from wahei.vectors.formats.dispatch import read_vectors
from wahei.vectors.vectors import Vectors

Language = str | TextSettings
DictionaryInput = FilePath | Iterable[tuple[str, str]]


def resolve_text_settings(language: Language | None) -> TextSettings:
    """Return the settings for `language`, which is a code, settings, or None for an unknown language."""
    return language if isinstance(language, TextSettings) else TextSettings(language or "und")


def resolve_vector_pair(
    inputs: Iterable[FilePath | Vectors], languages: Iterable[Language | None], max_words: int, encoding: str
) -> list[Vectors]:
    """Return the first `max_words` vectors of each of `inputs`, with the settings of `languages`.

    Files are read in parallel, with `encoding`.
    """
    sides = zip(inputs, languages, strict=True)
    return map_in_threads(lambda side: _resolve_vectors(*side, max_words, encoding), sides)


def _resolve_vectors(
    vectors: FilePath | Vectors, language: Language | None, max_words: int, encoding: str
) -> Vectors:
    if max_words < 1:
        raise WaheiError(f"`max_words` must be at least 1, got {max_words}")
    if not isinstance(vectors, Vectors):
        return read_vectors(vectors, resolve_text_settings(language), max_words, encoding)
    settings = vectors.vocabulary.settings if language is None else resolve_text_settings(language)
    vocabulary = Vocabulary(vectors.vocabulary.words[:max_words], settings).with_variants(
        vectors.vocabulary.variants
    )
    return replace(vectors, vocabulary=vocabulary, matrix=vectors.matrix[:max_words])


def resolve_dictionary(
    dictionary: DictionaryInput,
    encoding: str,
    languages: Iterable[Language | None] = (None, None),
) -> Dictionary:
    """Return the word pairs of `dictionary`, which is an iterable or the path of a file in `encoding`.

    `languages` are the source and target language, for a file that labels its columns.
    """
    if isinstance(dictionary, str | os.PathLike):
        return read_dictionary(
            dictionary, encoding, [resolve_text_settings(side).language for side in languages]
        )
    pairs = list(dictionary)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise WaheiError("a dictionary must be a path or a list of (source word, target word) pairs")
    return pairs


def resolve_model_dictionary(model: Translator, dictionary: DictionaryInput, encoding: str) -> Dictionary:
    """Return the pairs of `dictionary`, read with `encoding` and the two languages of `model`."""
    return resolve_dictionary(
        dictionary, encoding, (model.source_words.settings, model.target_words.settings)
    )
