"""The word alignments that users get, and their text formats."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import msgspec
import numpy as np

from wahei.utils.arrays import Floats
from wahei.word_alignment.links import Links
from wahei.word_alignment.model import AlignmentModel
from wahei.word_alignment.sentences import MAX_SENTENCE_LENGTH
from wahei.word_alignment.tokenized_text import TokenizedText

_SCORE_DECIMALS = 4
_SOURCE_LABELS = np.array([f"{position}-" for position in range(MAX_SENTENCE_LENGTH)], "S")
_TARGET_LABELS = np.array([f"{position} " for position in range(MAX_SENTENCE_LENGTH)], "S")


class WordLink(msgspec.Struct, frozen=True):
    """A link between two tokens, by their 0-based positions."""

    source: int
    target: int
    score: float  # the classifier's probability or, for other methods, the mean of the two posteriors
    forward: float  # posterior that the source token generated the target token
    backward: float  # posterior that the target token generated the source token


class WordAlignment(msgspec.Struct, frozen=True):
    """The alignment of one sentence pair. Offsets are (start, end) in code points of each sentence."""

    source_tokens: list[str]
    target_tokens: list[str]
    source_offsets: list[tuple[int, int]]
    target_offsets: list[tuple[int, int]]
    links: list[WordLink]

    def to_pharaoh(self) -> str:
        """Return the links as `0-0 1-2`."""
        return " ".join(f"{link.source}-{link.target}" for link in self.links)


class AlignedBatch(NamedTuple):
    pairs: range
    links: Links
    scores: Floats


@dataclass(frozen=True, repr=False, eq=False)
class WordAlignments(Sequence[WordAlignment]):
    """A `WordAlignment` for each input line, created on access. `model` aligns further sentence pairs."""

    model: AlignmentModel
    _source: TokenizedText
    _target: TokenizedText
    _batches: list[AlignedBatch]

    def __repr__(self) -> str:
        return f"<WordAlignments of {len(self):,} sentence pairs with {self.link_count:,} links>"

    def __len__(self) -> int:
        return len(self._source)

    @overload
    def __getitem__(self, index: int) -> WordAlignment: ...
    @overload
    def __getitem__(self, index: slice) -> list[WordAlignment]: ...
    def __getitem__(self, index: int | slice) -> WordAlignment | list[WordAlignment]:
        if isinstance(index, slice):
            return [self[pair] for pair in range(len(self))[index]]
        pair = range(len(self))[index]
        batch = self._batches[bisect_right(self._batches, pair, key=lambda batch: batch.pairs.stop)]
        rows = slice(*np.searchsorted(batch.links.pair_indices, np.array([pair, pair + 1], np.int32)))
        _, source, target, forward, backward = (column[rows] for column in batch.links)
        scores = np.array([batch.scores[rows], forward, backward], np.float64).round(_SCORE_DECIMALS)
        return WordAlignment(
            self._source.get_tokens(pair),
            self._target.get_tokens(pair),
            self._source.get_offsets(pair),
            self._target.get_offsets(pair),
            list(map(WordLink, source.tolist(), target.tolist(), *scores.tolist(), strict=True)),
        )

    @property
    def link_count(self) -> int:
        """The total number of links."""
        return sum(len(batch.scores) for batch in self._batches)

    def iter_pharaoh(self) -> Iterator[bytes]:
        """Yield blocks of Pharaoh text, with one line per sentence pair."""
        for pairs, links, _ in self._batches:
            # A row of zero-padded bytes per link, followed in each pair by a row with the line feed.
            rows = np.zeros((len(links.source) + len(pairs), 2), _SOURCE_LABELS.dtype)
            rows[:, 0] = b"\n"
            link_rows = np.arange(len(links.source)) + links.pair_indices - pairs.start
            rows[link_rows, 0], rows[link_rows, 1] = (
                _SOURCE_LABELS[links.source],
                _TARGET_LABELS[links.target],
            )
            yield rows.tobytes().translate(None, b"\0").replace(b" \n", b"\n")

    def iter_json(self) -> Iterator[bytes]:
        """Yield blocks of JSON Lines, with one `WordAlignment` object per sentence pair."""
        encoder = msgspec.json.Encoder()
        for batch in self._batches:
            yield encoder.encode_lines([self[pair] for pair in batch.pairs])
