"""A text as its raw lines and as word IDs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wahei.corpus.corpus import Corpus
from wahei.text.sentence_splitter import split_sentences
from wahei.text.settings import TextSettings

MAX_LINE_LENGTH = 600  # characters; a longer line is a paragraph or a document


class TokenizedText(NamedTuple):
    """Line n of `lines` is the raw text of line n of `corpus`."""

    lines: list[str]
    corpus: Corpus

    @classmethod
    def from_lines(
        cls, paired: Iterable[str], unpaired: Iterable[str], settings: TextSettings
    ) -> TokenizedText:
        """Return the text of the unchanged `paired` lines, then the `unpaired` lines with long lines split.

        Both are tokenized according to `settings`.
        """
        lines = [*paired, *split_long_lines(unpaired, settings)]
        return cls(lines, Corpus.from_lines(lines, settings))


def split_long_lines(lines: Iterable[str], settings: TextSettings) -> Iterator[str]:
    """Yield the non-blank `lines`, with those over `MAX_LINE_LENGTH` split into sentences.

    `settings` selects the sentence splitter.
    """
    for line in lines:
        if len(line) > MAX_LINE_LENGTH:
            yield from split_sentences(line, settings)
        elif line.strip():
            yield line
