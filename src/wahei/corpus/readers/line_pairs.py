"""Pairing of two documents by line or by paragraph."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError

_RANGE_MARKER = "<range>"


def pair_lines(
    sources: Iterable[str], targets: Iterable[str], paths: Sequence[FilePath], unit: str = "lines"
) -> Iterator[tuple[str, str]]:
    """Yield `sources` and `targets` paired by index, ignoring surplus blank lines at the end.

    Unequal line counts raise a `WaheiError` that names `paths` and reports the counts in `unit`.
    """
    pairs = zip_longest(sources, targets)
    for paired_count, pair in enumerate(pairs):
        if None not in pair:
            yield pair
            continue
        longer_side = int(pair[0] is None)
        is_blank, surplus_count = not pair[longer_side].strip(), 1
        for surplus in pairs:
            is_blank = is_blank and not surplus[longer_side].strip()
            surplus_count += 1
        if not is_blank:
            counts = [paired_count + surplus_count * (side == longer_side) for side in (0, 1)]
            raise WaheiError(
                f"parallel files must be equally long, but {paths[0]} has {counts[0]} {unit} "
                f"and {paths[1]} has {counts[1]}. If they are translations of each other, pair their "
                "sentences with `wahei align-sentences` and use its output."
            )


def pair_paragraphs(
    sources: list[str], targets: list[str], paths: Sequence[FilePath]
) -> Iterator[tuple[str, str]]:
    """Return the non-blank paragraphs of `sources` and `targets`, paired. Errors name `paths`.

    If only the total counts are equal, a blank paragraph is treated as a missing translation.
    """
    source_texts, target_texts = list(filter(str.strip, sources)), list(filter(str.strip, targets))
    if len(source_texts) != len(target_texts) and len(sources) == len(targets):
        return pair_lines(sources, targets, paths)
    return pair_lines(source_texts, target_texts, paths, "paragraphs with text")


def merge_verse_ranges(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield `pairs`, with each that has eBible's `<range>` marker merged into the preceding pair.

    The marker means that the verse is translated as part of the preceding line. An empty pair replaces each
    merged one, which preserves the row numbers.
    """
    first: tuple[str, str] | None = None
    continuations: list[tuple[str, str]] = []
    for pair in pairs:
        if first and _RANGE_MARKER in (pair[0].strip(), pair[1].strip()):
            continuations.append(pair)
            continue
        if continuations and first:
            yield from _join_pairs([first, *continuations])
            continuations.clear()
        elif first:
            yield first
        first = pair
    if first:
        yield from _join_pairs([first, *continuations]) if continuations else [first]


def _join_pairs(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    source, target = (
        " ".join(pair[side] for pair in pairs if pair[side].strip() not in {"", _RANGE_MARKER})
        for side in (0, 1)
    )
    return [(source, target), *[("", "")] * (len(pairs) - 1)]
