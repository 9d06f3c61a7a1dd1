"""Tokenizes a text argument."""

import os

from wahei.api.texts import LineInput, load_documents
from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import read_corpus
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError


def resolve_corpus(text: LineInput, parameter: str, settings: TextSettings, encoding: str) -> Corpus:
    """Return `text`, a path in `encoding` or a list of lines, tokenized with `settings`.

    Error messages refer to a list by the name of its `parameter`.
    """
    if isinstance(text, str | os.PathLike):
        return read_corpus(text, settings, encoding)
    documents = load_documents(text, parameter, encoding, settings.language)
    corpus = Corpus.from_lines((line for document in documents for line in document.lines), settings)
    if not len(corpus.tokens):
        raise WaheiError(f"`{parameter}` contains no words")
    return corpus
