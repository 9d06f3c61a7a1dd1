"""Scores of word alignments against human links (Och and Ney 2003)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wahei.utils.errors import WaheiError

_LINK = re.compile(r"(\d+)([-p?])(\d+)")

LinkSet = set[tuple[int, int]]


class AlignmentScores(NamedTuple):
    """Word alignment scores in percent. Precision counts possible links as correct, and recall counts only
    sure links.
    """

    precision: float
    recall: float
    error_rate: float


def parse_pharaoh(line: str) -> tuple[LinkSet, LinkSet]:
    """Return the sure links (`0-1`) of `line`, and all its links, possible ones (`0p1` or `0?1`) included."""
    sure, possible = set(), set()
    for text in line.split():
        if not (match := _LINK.fullmatch(text)):
            raise WaheiError(f"expected a link such as 0-1 or 0p1, got {text!r}")
        link = int(match[1]), int(match[3])
        possible.add(link)
        if match[2] == "-":
            sure.add(link)
    return sure, possible


def score_word_alignments(predicted: Sequence[str], gold: Sequence[str]) -> AlignmentScores:
    """Return the scores of the Pharaoh lines `predicted` against `gold`, pooled over all their links."""
    if len(predicted) != len(gold):
        raise WaheiError(
            f"`predicted` has {len(predicted):,} lines and `gold` has {len(gold):,}; the counts must be equal"
        )
    predicted_count = sure_count = sure_matches = possible_matches = 0
    for predicted_line, gold_line in zip(predicted, gold, strict=True):
        links, (sure, possible) = parse_pharaoh(predicted_line)[1], parse_pharaoh(gold_line)
        predicted_count += len(links)
        sure_count += len(sure)
        sure_matches += len(links & sure)
        possible_matches += len(links & possible)
    if not sure_count:
        raise WaheiError("`gold` has no sure links")
    return AlignmentScores(
        100 * possible_matches / max(predicted_count, 1),
        100 * sure_matches / sure_count,
        100 * (1 - (sure_matches + possible_matches) / (predicted_count + sure_count)),
    )
