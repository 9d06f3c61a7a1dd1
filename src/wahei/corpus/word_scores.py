"""Frequency and centrality scores of the words of a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from wahei.io.atomic import replace_directory_atomically, write_array
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats

Measure = Literal["frequency", "degree", "eigenvector", "pagerank"]


@dataclass(frozen=True)
class WordScores:
    """One array of scores for each measure, indexed by the word IDs of `vocabulary`."""

    vocabulary: Vocabulary
    by_measure: dict[str, Floats]

    @classmethod
    def from_order(cls, vocabulary: Vocabulary) -> WordScores:
        """Return Zipfian frequencies (1 / rank) for a `vocabulary` without counts. Use them only to rank."""
        return cls(vocabulary, {"frequency": 1 / np.arange(1, len(vocabulary) + 1)})

    def get_scores(self, words: Iterable[str], measure: Measure) -> Floats:
        """Return the `measure` of each of `words`, with 0 for an out-of-vocabulary word."""
        scores = self.by_measure[measure]
        ids = map(self.vocabulary.find, words)
        return np.array([0.0 if word_id is None else scores[word_id] for word_id in ids])

    def save(self, directory: Path) -> None:
        """Replace `directory` atomically with the vocabulary and scores."""
        with replace_directory_atomically(directory) as staging_directory:
            self.vocabulary.save(staging_directory)
            for measure, scores in self.by_measure.items():
                write_array(staging_directory / f"{measure}.npy", scores)

    @classmethod
    def load(cls, directory: Path) -> WordScores:
        """Return the scores that `save` wrote to `directory`."""
        return cls(Vocabulary.load(directory), {path.stem: np.load(path) for path in directory.glob("*.npy")})


def get_pair_scores(
    pairs: Iterable[tuple[str, str]], scores: tuple[WordScores, WordScores], measure: Measure
) -> tuple[Floats, Floats]:
    """Return the `measure` of the source words and of the target words of `pairs`.

    `scores` contains the source and the target language's scores.
    """
    sources, targets = zip(*pairs, strict=True)
    return scores[0].get_scores(sources, measure), scores[1].get_scores(targets, measure)
