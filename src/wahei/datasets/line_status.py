"""The reasons to drop a stored line, their detection and their counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from wahei.corpus.index import CorpusIndex
from wahei.datasets.line_store import LineStore, LineStores
from wahei.sentence_alignment.translation_table import build_prior, find_cognates
from wahei.sentence_alignment.validation import MIN_PROBABILITY, score_line_pairs
from wahei.utils.arrays import Ints
from wahei.utils.logging import log

_VALIDATION_BLOCK_SIZE = 250_000


class LineStatus(IntEnum):
    """Whether a line is kept, or else the reason that it is dropped."""

    KEPT = 0
    REPEATED = 1
    NO_WORDS = 2
    NOT_TWO_COLUMNS = 3
    MISALIGNED = 4
    HELD_OUT = 5
    UNTRANSLATED = 6
    SPLIT_INTO_SENTENCES = 7

    @property
    def reason(self) -> str:
        """The status as written in reports."""
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class TextPart:
    """The rows that one input occupies in the line stores."""

    name: str
    sides: tuple[int, ...]
    rows: slice  # of those sides' stores
    check_alignment: bool = False


def find_misaligned_rows(stores: LineStores, rows: Ints, name: str) -> Ints:
    """Return the `rows` of `stores` whose two lines are not translations. `name` is used in the warning.

    Scoring is in blocks, to bound memory.
    """
    if not len(rows):
        return rows
    probabilities = []
    for block in np.array_split(rows, -(-len(rows) // _VALIDATION_BLOCK_SIZE)):
        source, target = (CorpusIndex(store.build_corpus(block)) for store in stores)
        prior = build_prior(find_cognates(source, target))
        probabilities.append(score_line_pairs(source, target, np.arange(len(block)), prior).probabilities)
    misaligned = rows[np.concatenate(probabilities) < MIN_PROBABILITY]
    if 2 * len(misaligned) > len(rows):
        log.warning(
            f"{len(misaligned):,} of {len(rows):,} line pairs of {name} are misaligned. Is it parallel? Set "
            "`parallel: false` to use it as unpaired text, or `check_alignment: false` to keep its pairs."
        )
    return misaligned


def compute_line_statuses(stores: Sequence[LineStore], rows: slice) -> Ints:
    """Return `NO_WORDS`, `REPEATED` or `KEPT` for each of `rows` of `stores`.

    A first occurrence is not `REPEATED`.
    """
    fingerprints = [store.fingerprints[rows] for store in stores]
    order = np.lexsort(fingerprints)
    is_repeated = np.all([side[order[1:]] == side[order[:-1]] for side in fingerprints], axis=0)
    status = np.zeros(len(order), np.int8)
    status[order[1:][is_repeated]] = LineStatus.REPEATED
    for store in stores:
        status[store.word_counts[rows] == 0] = LineStatus.NO_WORDS
    return status


def count_dropped_lines(parts: Sequence[TextPart], statuses: Sequence[Ints]) -> dict[str, int]:
    """Log the counts of `statuses` in each of `parts`, and return the dropped lines' total by reason."""

    def group_by_reason(counts: Ints) -> dict[str, int]:
        return {status.reason: int(counts[status]) for status in LineStatus if status and counts[status]}

    total = np.zeros(len(LineStatus), int)
    for part in parts:
        total += (counts := np.bincount(statuses[part.sides[0]][part.rows], minlength=len(LineStatus)))
        reasons = "".join(f"; {count:,} {reason}" for reason, count in group_by_reason(counts).items())
        log.info(f"{part.name}: {counts[LineStatus.KEPT]:,} of {counts.sum():,} lines kept{reasons}.")
    return group_by_reason(total)
