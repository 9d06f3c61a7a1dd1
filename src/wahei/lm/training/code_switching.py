"""A bilingual corpus in which seed words are randomly replaced with their translations."""

from itertools import pairwise

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.utils.arrays import Ints


class CodeSwitchedCorpus:
    """`source` and `target` as passages of up to `max_length` words.

    Target word IDs are offset by the source vocabulary size. Each row of `pairs` is a source and a target ID.
    """

    def __init__(self, source: Corpus, target: Corpus, pairs: Ints, max_length: int) -> None:
        offset = len(source.vocabulary)
        self._words = np.concatenate([source.tokens, target.tokens + offset])
        lines = np.concatenate([source.line_starts[:-1], target.line_starts + len(source.tokens)])
        self._starts = np.array(
            [
                *(start for line in pairwise(lines) for start in range(*line, max_length)),
                lines[-1],
            ]
        )
        forward = pairs + np.array([0, offset])
        id_pairs = np.unique(np.concatenate([forward, forward[:, ::-1]]), axis=0)
        self._translations = id_pairs[:, 1]
        self._translation_offsets = np.searchsorted(
            id_pairs[:, 0], np.arange(offset + len(target.vocabulary) + 1)
        )

    def sample_batches(self, batch_words: int, rng: np.random.Generator) -> list[Ints]:
        """Return one epoch of length-bucketed batches of passage indices, shuffled with `rng`.

        Each batch has about `batch_words` words.
        """
        lengths = np.diff(self._starts)
        order = np.lexsort((rng.random(len(lengths)), lengths))
        batches = np.split(order, np.flatnonzero(np.diff((np.cumsum(lengths[order]) - 1) // batch_words)) + 1)
        return [batches[index] for index in rng.permutation(len(batches))]

    def sample_passages(self, batch: Ints, switch_probability: float, rng: np.random.Generator) -> list[Ints]:
        """Return the passages in `batch`, with each seed word translated with `switch_probability`.

        `rng` selects the words and their translations.
        """
        passages = [self._words[self._starts[index] : self._starts[index + 1]] for index in batch]
        words = np.concatenate(passages)
        offsets, translation_counts = (
            self._translation_offsets[words],
            self._translation_offsets[words + 1] - self._translation_offsets[words],
        )
        is_switched = (translation_counts > 0) & (rng.random(len(words)) < switch_probability)
        words[is_switched] = self._translations[
            offsets[is_switched] + rng.integers(translation_counts[is_switched])
        ]
        return np.split(words, np.cumsum([len(passage) for passage in passages[:-1]], dtype=int))
