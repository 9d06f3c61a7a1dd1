"""A trained aligner."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from wahei.text.settings import TextSettings
from wahei.utils.arrays import Floats
from wahei.utils.logging import track_progress
from wahei.utils.parallel import get_cpu_count
from wahei.word_alignment.count_table import build_filter
from wahei.word_alignment.emissions import SideArrays
from wahei.word_alignment.expectation import ModelArrays, run_e_step
from wahei.word_alignment.links import Links
from wahei.word_alignment.parameters import (
    TermProfiles,
    assign_jump_classes,
    assign_word_classes,
    expand_jumps,
)
from wahei.word_alignment.sentences import EncodedSentences, split_into_batches

_MIN_UNLINKED_FRACTION = 0.05
# In a text of a few lines, the full backoff count would outweigh all of a word's links.
_MAX_BACKOFF_COUNT, _BACKOFF_COUNT_PER_TOKEN = 8, 0.02


@dataclass(frozen=True, repr=False, eq=False)
class SideModel:
    """One language's parameters. Arrays over terms have a zero for unknown terms after the known ones."""

    settings: TextSettings
    terms: tuple[list[str], ...]  # per view
    profiles: TermProfiles
    occurrences: Floats  # (view, term)
    link_totals: Floats  # (view, term)

    def bind(self, sentences: EncodedSentences) -> SideArrays:
        """Return the kernels' arrays for `sentences`, whose vocabulary must be numbered by `self.terms`."""
        vocabulary = sentences.vocabulary
        token_count = float(self.occurrences[0].sum(dtype=np.float64))  # 0 before the first pass
        backoff_count = min(_BACKOFF_COUNT_PER_TOKEN * token_count, _MAX_BACKOFF_COUNT) or _MAX_BACKOFF_COUNT
        token_count = max(token_count, 1)
        linked_fraction = float(self.link_totals[0].sum(dtype=np.float64)) / token_count
        return SideArrays(
            np.require(sentences.tokens, np.int32, ["C", "W"]),
            np.require(sentences.spans, np.int64, ["C", "W"]),
            vocabulary.term_ids,
            vocabulary.signatures,
            vocabulary.hashes,
            assign_word_classes(vocabulary, self.profiles),
            assign_jump_classes(vocabulary, self.profiles),
            self.occurrences,
            self.link_totals,
            np.float32(token_count),
            np.float32(max(1 - linked_fraction, _MIN_UNLINKED_FRACTION)),
            np.float32(backoff_count),
        )


@dataclass(frozen=True, repr=False, eq=False)
class AlignmentModel:
    """An HMM in each direction, with one table of link counts for both."""

    source: SideModel
    target: SideModel
    table: Floats  # see `count_table`
    class_ratios: Floats  # (source class, target class)
    jumps: Floats  # (direction, jump class, distance)

    def bind(self, source: EncodedSentences, target: EncodedSentences) -> ModelArrays:
        """Return the kernels' arrays for aligning `source` with `target`."""
        sides = self.source.bind(source), self.target.bind(target)
        max_length = max(int(side.lengths.max(initial=0)) for side in (source, target))
        return ModelArrays(
            *sides,
            self.table,
            build_filter(self.table),
            self.class_ratios,
            *expand_jumps(self.jumps, max_length),
        )

    def map_links[Result](
        self,
        function: Callable[[Links], Result],
        source: EncodedSentences,
        target: EncodedSentences,
        min_posterior: float,
        thread_count: int | None = None,
        counted_links: dict[range, Links] | None = None,
    ) -> Iterator[Result]:
        """Yield, per batch, `function` applied to the links with a mean posterior above `min_posterior`.

        The batches of `source` and `target` are processed on `thread_count` threads. For the training text,
        `counted_links` maps each batch to its links in the model's counts, and is emptied.
        """
        arrays, batches = self.bind(source, target), split_into_batches(source, target)

        def align_batch(batch: range) -> Result:
            batch_links = None if counted_links is None else counted_links.pop(batch)
            return function(run_e_step(arrays, batch, batch_links, min_posterior)[0])

        results = map_lazily(align_batch, batches, thread_count)
        yield from track_progress(results, "aligning words", total=len(batches), unit="batch")


def map_lazily[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], thread_count: int | None
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order.

    The results are computed on `thread_count` threads, with at most four pending items per thread.
    """
    thread_count = thread_count or get_cpu_count()
    with ThreadPoolExecutor(thread_count) as pool:
        yield from pool.map(function, items, buffersize=4 * thread_count)
