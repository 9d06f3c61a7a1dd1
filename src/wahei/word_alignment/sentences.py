"""The aligner's input: one language's sentences as word IDs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError
from wahei.word_alignment.terms import AlignerVocabulary

MAX_SENTENCE_LENGTH = 2_000  # tokens; a pair's time and memory are proportional to the product of its lengths

_BATCH_CELL_COUNT = 250_000
_PAIR_OVERHEAD_CELL_COUNT = 16


@dataclass(frozen=True)
class EncodedSentences:
    """Sentence `i` is `tokens[spans[i, 0]:spans[i, 1]]`."""

    vocabulary: AlignerVocabulary
    tokens: Ints
    spans: Ints

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def lengths(self) -> Ints:
        """The number of tokens in each sentence."""
        return (self.spans[:, 1] - self.spans[:, 0]).astype(np.int64)


def split_into_batches(source: EncodedSentences, target: EncodedSentences) -> list[range]:
    """Return consecutive ranges of pair indices with about equal work, independent of the thread count.

    The work is estimated from the sentence lengths of `source` and `target`.
    """
    if len(source) != len(target):
        raise WaheiError(
            f"`source` has {len(source):,} sentences and `target` has {len(target):,}; "
            "the counts must be equal"
        )
    for name, side in (("source", source), ("target", target)):
        if side.lengths.max(initial=0) > MAX_SENTENCE_LENGTH:
            raise WaheiError(
                f"sentence {side.lengths.argmax() + 1} of `{name}` has {side.lengths.max():,} tokens; "
                f"the limit is {MAX_SENTENCE_LENGTH:,}"
            )
    costs = source.lengths * target.lengths + _PAIR_OVERHEAD_CELL_COUNT
    batch_ids = (np.cumsum(costs) - costs) // _BATCH_CELL_COUNT
    boundaries = [*np.flatnonzero(np.diff(batch_ids, prepend=-1)).tolist(), len(costs)]
    return [range(*pair) for pair in pairwise(boundaries)]


def iter_token_blocks(
    side: EncodedSentences, batches: list[range], batch_count: int = 64
) -> Iterator[tuple[Ints, Ints]]:
    """Yield the word IDs and sentence lengths of `batches` of `side`, in blocks of `batch_count` batches."""
    for first in range(0, len(batches), batch_count):
        pairs = np.concatenate(
            [np.arange(batch.start, batch.stop) for batch in batches[first : first + batch_count]]
        )
        lengths = side.lengths[pairs]
        offsets = np.repeat(side.spans[pairs, 1] - np.cumsum(lengths), lengths)
        yield side.tokens[offsets + np.arange(len(offsets))], lengths
