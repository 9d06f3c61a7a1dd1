"""Text arguments, which are paths or in-memory strings."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from wahei.corpus.readers.dispatch import Document, SentencePair, read_documents, read_parallel_rows
from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError
from wahei.utils.logging import track_progress

LineInput = FilePath | Iterable[str]
DocumentInput = LineInput | Mapping[str, str | Iterable[str]]


def name_input(value: DocumentInput, parameter: str) -> str:
    """Return the name of `value` for messages: its path, or else `parameter` in backticks."""
    return str(value) if isinstance(value, str | os.PathLike) else f"`{parameter}`"


def load_documents(value: DocumentInput, parameter: str, encoding: str, language: str) -> list[Document]:
    """Return the documents of `value`, which is a path, a list of lines, or a mapping from names to texts.

    `encoding` and `language` apply to a path. `parameter` names `value` in errors.
    """
    if isinstance(value, str | os.PathLike):
        return list(read_documents(value, encoding, language))
    if isinstance(value, Mapping):
        return [
            Document(str(name), text.splitlines() if isinstance(text, str) else _check_lines(text, parameter))
            for name, text in value.items()
        ]
    return [Document(parameter, _check_lines(value, parameter))]


def load_line_pairs(
    source: DocumentInput, target: DocumentInput, encoding: str, languages: tuple[str, str]
) -> list[SentencePair]:
    """Return one pair per line of `source` and `target`, including the pairs with an empty side.

    Paths are read in `encoding`, and `languages` select their source and target text.
    """
    if isinstance(source, str | os.PathLike) and isinstance(target, str | os.PathLike):
        return list(
            track_progress(read_parallel_rows((source, target), encoding, languages), "reading", unit="line")
        )
    sides = zip((source, target), ("source", "target"), languages, strict=True)
    source_lines, target_lines = (
        [line for document in load_documents(value, parameter, encoding, language) for line in document.lines]
        for value, parameter, language in sides
    )
    if len(source_lines) != len(target_lines):
        raise WaheiError(
            f"{name_input(source, 'source')} has {len(source_lines):,} lines and "
            f"{name_input(target, 'target')} has {len(target_lines):,}, so they are not paired by line. "
            "Pair them with `align_sentences` first."
        )
    return list(zip(source_lines, target_lines, strict=True))


def _check_lines(value: object, parameter: str) -> list[str]:
    """Return `value` as a list of strings. Raise a `WaheiError` that names `parameter` for any other type."""
    lines: list[Any] = list(value) if isinstance(value, Iterable) else [value]
    for line in lines:
        if not isinstance(line, str):
            raise WaheiError(f"`{parameter}` must be a path or a list of strings, got {type(line).__name__}")
    return lines
