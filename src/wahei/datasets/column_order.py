"""Detection of parallel files with swapped languages, by vocabulary overlap with the first file."""

from collections.abc import Iterable, Iterator
from itertools import islice

from wahei.corpus.readers.dispatch import SentencePair
from wahei.utils.errors import WaheiError

_SAMPLE_PAIR_COUNT = 500
_MIN_OVERLAP_MARGIN = 20


class ColumnOrderValidator:
    """Compares the column order of each file with that of the first file it receives."""

    def __init__(self) -> None:
        self._reference: tuple[str, list[set[str]]] | None = None

    def validate_pairs(self, name: str, pairs: Iterable[SentencePair]) -> Iterator[SentencePair]:
        """Yield `pairs` unchanged. Raises `WaheiError` if the columns of the file `name` appear swapped."""
        pairs = iter(pairs)
        sample = list(islice(pairs, _SAMPLE_PAIR_COUNT))
        words = [{word for pair in sample for word in pair[side].lower().split()} for side in (0, 1)]
        reference_name, reference_words = self._reference = self._reference or (name, words)
        direct_overlap, swapped_overlap = (
            len(words[0] & reference_words[side]) + len(words[1] & reference_words[1 - side])
            for side in (0, 1)
        )
        if swapped_overlap > 2 * direct_overlap + _MIN_OVERLAP_MARGIN:
            raise WaheiError(
                f"{name} and {reference_name} seem to have their languages in opposite orders. "
                "Put the source language first, or set `columns: [2, 1]`."
            )
        yield from sample
        yield from pairs
