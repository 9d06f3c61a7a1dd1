"""Training by expectation maximization, with the two directions in agreement (Liang et al. 2006).

A link's weight is the product of its two posteriors. Batches are fixed by the text and reduced in order, so
the result is the same for any number of threads.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import track_progress
from wahei.word_alignment.count_table import add_count, allocate_table
from wahei.word_alignment.expectation import Statistics, run_e_step
from wahei.word_alignment.jit import compile_kernel
from wahei.word_alignment.links import Links
from wahei.word_alignment.model import AlignmentModel, SideModel, map_lazily
from wahei.word_alignment.parameters import (
    JUMP_CLASS_COUNT,
    MAX_LEARNED_JUMP,
    WORD_CLASS_COUNT,
    TermProfiles,
    estimate_class_ratios,
    estimate_jumps,
)
from wahei.word_alignment.sentences import EncodedSentences, iter_token_blocks, split_into_batches
from wahei.word_alignment.terms import VIEW_COUNT

_MIN_SUBSET_BATCH_COUNT = 6
_SUBSET_GROWTH = 4
_WARMUP_PASS_COUNT = 3
_LARGE_TEXT_BATCH_COUNT = 100  # from here on, a second pass over all of the text improves nothing
_BATCHES_PER_SAMPLING_STEP = 16
_DICTIONARY_WEIGHT = np.float32(2)  # in links


def train_aligner(
    source: EncodedSentences,
    target: EncodedSentences,
    dictionary: tuple[Ints, Ints] | None = None,
    *,
    fast: bool = False,
    min_posterior: float = 0.1,
) -> tuple[AlignmentModel, Links]:
    """Return a model of `source` and `target`, and their links with a mean posterior over `min_posterior`.

    `dictionary` has the source and the target word IDs of known translations. `fast` skips the second full
    pass.
    """
    trainer = AlignerTrainer(source, target, dictionary)
    model = trainer.train(fast)
    return model, Links.concatenate(trainer.map_links(lambda links: links, min_posterior))


def plan_strides(batch_count: int, fast: bool) -> list[int]:
    """Return a stride over `batch_count` batches for each pass.

    The passes cover subsets of increasing size, and finally all batches. With `fast`, the full pass is not
    repeated, and even a small text starts with a subset.
    """
    strides = [1] if fast or batch_count >= _LARGE_TEXT_BATCH_COUNT else [1, 1]
    if fast and batch_count > _SUBSET_GROWTH:
        strides.insert(0, _SUBSET_GROWTH)
    while batch_count // (strides[0] * _SUBSET_GROWTH) >= _MIN_SUBSET_BATCH_COUNT:
        strides.insert(0, strides[0] * _SUBSET_GROWTH)
    return [strides[0]] * _WARMUP_PASS_COUNT + strides


class AlignerTrainer:
    """The EM training state. Call `train`, and then `map_links` for the links of the training text."""

    def __init__(
        self,
        source: EncodedSentences,
        target: EncodedSentences,
        dictionary: tuple[Ints, Ints] | None = None,
        thread_count: int | None = None,
    ) -> None:
        self._sides, self._thread_count = (source, target), thread_count
        self._batches = split_into_batches(source, target)
        self._dictionary = dictionary or (np.empty(0, np.int32), np.empty(0, np.int32))
        self._links: dict[range, Links] = {}  # of the batches that the model's counts include
        self._profiles = [TermProfiles.from_sentences(side, self._batches) for side in self._sides]
        self._word_counts = [np.zeros(len(side.vocabulary)) for side in self._sides]
        self._model = self._estimate_model(_allocate_statistics())

    def train(self, fast: bool = False) -> AlignmentModel:
        """Return the trained model. `fast` skips the second full pass over a small text."""
        subsets = [self._batches[::stride] for stride in plan_strides(len(self._batches), fast)]
        with track_progress(
            None, "training the word aligner", total=sum(map(len, subsets)), unit="batch"
        ) as bar:
            for batches in subsets:
                self._count_words([batch for batch in batches if batch not in self._links])
                statistics = _allocate_statistics()
                for batch, (links, parts) in zip(batches, self._run_pass(batches), strict=True):
                    self._links[batch] = links
                    for total, part in zip(statistics, parts, strict=True):
                        total += part
                    bar.update()
                del self._model  # frees the old table before the new one is allocated
                self._model = self._estimate_model(statistics)
        return self._model

    def map_links[Result](
        self, function: Callable[[Links], Result], min_posterior: float
    ) -> Iterator[Result]:
        """Yield, per batch, `function` applied to the links with a mean posterior above `min_posterior`.

        This consumes the stored training links, so it can be called only once.
        """
        return self._model.map_links(function, *self._sides, min_posterior, self._thread_count, self._links)

    def _run_pass(self, batches: list[range]) -> Iterator[tuple[Links, Statistics]]:
        arrays = self._model.bind(*self._sides)
        sampling_interval = len(batches) // _BATCHES_PER_SAMPLING_STEP + 1

        def align_batch(batch: range) -> tuple[Links, Statistics]:
            return run_e_step(arrays, batch, self._links.get(batch), None, sampling_interval)

        yield from map_lazily(align_batch, batches, self._thread_count)

    def _count_words(self, batches: list[range]) -> None:
        for side, counts in zip(self._sides, self._word_counts, strict=True):
            for words, _ in iter_token_blocks(side, batches):
                counts += np.bincount(words, minlength=len(counts))

    def _estimate_model(self, statistics: Statistics) -> AlignmentModel:
        source, target = map(_create_side_model, self._sides, self._profiles, self._word_counts, strict=True)
        link_count = sum(len(links.source) for links in self._links.values()) + len(self._dictionary[0])
        table = allocate_table(VIEW_COUNT, link_count, len(target.terms[0]))

        def count_view(view: int) -> None:
            term_ids = [side.vocabulary.term_ids[view] for side in self._sides]
            add = partial(
                _add_links, table, view, *term_ids, source.link_totals[view], target.link_totals[view]
            )
            for batch in self._batches:
                if (links := self._links.get(batch)) is not None:
                    words = (
                        side.tokens[side.spans[links.pair_indices, 0] + positions].astype(
                            np.int32, copy=False
                        )
                        for side, positions in zip(self._sides, (links.source, links.target), strict=True)
                    )
                    add(*words, links.forward * links.backward)
            add(
                *(ids.astype(np.int32) for ids in self._dictionary),
                np.full(len(self._dictionary[0]), _DICTIONARY_WEIGHT),
            )

        list(map_lazily(count_view, range(VIEW_COUNT), self._thread_count))
        class_ratios, jumps = (
            estimate_class_ratios(statistics.class_counts),
            estimate_jumps(statistics.jump_counts),
        )
        return AlignmentModel(source, target, table, class_ratios, jumps)


def _allocate_statistics() -> Statistics:
    return Statistics(
        np.zeros((2, JUMP_CLASS_COUNT, 2 * MAX_LEARNED_JUMP + 1)),
        np.zeros((2, WORD_CLASS_COUNT, WORD_CLASS_COUNT)),
    )


def _create_side_model(side: EncodedSentences, profiles: TermProfiles, word_counts: Floats) -> SideModel:
    """Return a side's parameters with no links counted yet."""
    size = len(profiles.frequencies)
    occurrences = np.array(
        [np.bincount(ids, word_counts, size) for ids in side.vocabulary.term_ids], np.float32
    )
    return SideModel(
        side.vocabulary.settings, side.vocabulary.terms, profiles, occurrences, np.zeros_like(occurrences)
    )


@compile_kernel
def _add_links(
    table: Floats,
    view: int,
    source_term_ids: Ints,
    target_term_ids: Ints,
    source_totals: Floats,
    target_totals: Floats,
    source_words: Ints,
    target_words: Ints,
    weights: Floats,
) -> None:
    for link in range(len(weights)):
        source_term, target_term = source_term_ids[source_words[link]], target_term_ids[target_words[link]]
        add_count(table, view, source_term, target_term, weights[link])
        source_totals[source_term] += weights[link]
        target_totals[target_term] += weights[link]
