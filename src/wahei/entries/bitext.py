"""The input from which entries are induced. A model stores it, to be retrained without aligning again."""

from dataclasses import dataclass
from typing import NamedTuple

from wahei.entries.text_index import TextIndex
from wahei.phrases.links import Links
from wahei.utils.arrays import Floats, Ints


class WordRanking(NamedTuple):
    """Candidates of the word-level ranker. A seed word's confidences must be cross-fitted."""

    source_ids: Ints
    target_ids: Ints
    confidences: Floats
    masked_ids: (
        Ints  # seed words whose translations were withheld from that ranker, and so cannot be trained on
    )


@dataclass(frozen=True)
class Bitext:
    """Two indexed texts, their word alignment and the word-level rankings of both directions."""

    source: TextIndex
    target: TextIndex
    sentence_pairs: Ints  # a source line and a target line in each row
    links: Links
    forward: WordRanking
    backward: WordRanking
    is_parallel: bool  # whether most lines are paired, so that the links outweigh all other evidence

    def reversed(self) -> Bitext:
        """Return the bitext with source and target exchanged."""
        return Bitext(
            self.target,
            self.source,
            self.sentence_pairs[:, ::-1],
            self.links.reversed(),
            self.backward,
            self.forward,
            self.is_parallel,
        )
