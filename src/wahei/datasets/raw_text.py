"""The texts of a language pair before cleaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wahei.corpus.readers.dispatch import Document, SentencePair


@dataclass(frozen=True)
class Paired:
    """A source of line pairs. Without `check_alignment`, they are trusted to be translations."""

    name: str
    pairs: Iterable[SentencePair]
    check_alignment: bool = True


@dataclass(frozen=True)
class Unpaired:
    """A source of lines in one language: `side` 0 is the source language, and 1 the target."""

    name: str
    side: int
    lines: Iterable[str]


@dataclass(frozen=True)
class DocumentSet:
    """Documents in the two languages, of which some may translate each other."""

    name: str
    source: Iterable[Document]
    target: Iterable[Document]


@dataclass(frozen=True)
class RawText:
    """The texts of a language pair before cleaning. Each iterable is consumed once."""

    paired: Sequence[Paired] = ()
    unpaired: Sequence[Unpaired] = ()
    test_sentences: Sequence[SentencePair] | None = None  # if None, test pairs are sampled from `paired`
    document_sets: Sequence[DocumentSet] = ()
