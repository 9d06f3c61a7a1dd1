"""Arrays and word lists in a model directory. An inconsistent file raises ValueError."""

from pathlib import Path
from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.io.atomic import read_written_lines, write_lines
from wahei.text.settings import StoredTextSettings, TextSettings
from wahei.text.vocabulary import Vocabulary, read_variants, write_variants
from wahei.utils.arrays import Ints

SIDES = ("source", "target")


def read_array(path: Path, dtype: type, *shape: int | None) -> Any:
    """Return the memory-mapped array at `path`, checking `dtype` and `shape`. None matches any length."""
    try:
        array = np.asarray(np.lib.format.open_memmap(path, "r"))  # never unpickles
    except Exception as error:  # the header is parsed as a Python literal, with many exception types
        raise ValueError(f"{path.name}: {error}") from error
    has_shape = array.ndim == len(shape) and all(
        expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not has_shape:
        raise ValueError(
            f"{path.name} does not fit the model: expected {np.dtype(dtype)} of shape {shape}, "
            f"got {array.dtype} of shape {array.shape}"
        )
    return array


def write_pairs(path: Path, pairs: Dictionary) -> None:
    """Write `pairs` to `path`, one tab-separated pair per line."""
    write_lines(path, map("\t".join, pairs))


def read_pairs(path: Path, count: int) -> Dictionary:
    """Return the pairs at `path`, of which there must be `count`."""
    pairs = [(left, right) for left, right in (line.split("\t") for line in read_written_lines(path))]
    if len(pairs) != count:
        raise ValueError(f"{path.name} has {len(pairs)} lines instead of {count}")
    return pairs


def write_words(directory: Path, side: str, vocabulary: Vocabulary) -> None:
    """Write the words and variants of `vocabulary` to `directory`, under the prefix `side`."""
    write_lines(directory / f"{side}-words.txt", vocabulary.words)
    write_variants(directory / f"{side}-variants.tsv", vocabulary.variants)


def read_words(directory: Path, side: str, settings: TextSettings) -> Vocabulary:
    """Return the vocabulary of `side` in `directory`, with `settings`."""
    settings = StoredTextSettings.from_settings(settings).to_settings()
    vocabulary = Vocabulary(read_written_lines(directory / f"{side}-words.txt"), settings)
    variants = read_variants(directory / f"{side}-variants.tsv")
    return vocabulary.with_variants(variants) if variants else vocabulary


def check_range(ids: Ints, limit: int, name: str, minimum: int = 0) -> None:
    """Raise ValueError unless `ids`, from the file `name`, are at least `minimum` and below `limit`."""
    if ids.size and (ids.min() < minimum or ids.max() >= limit):
        raise ValueError(
            f"{name} points outside the range [{minimum}, {limit}): got {ids.min()} to {ids.max()}"
        )


def check_starts(starts: Ints, end: int, name: str) -> None:
    """Raise ValueError unless `starts`, from the file `name`, ascend from 0 to `end`."""
    if not len(starts) or starts[0] or starts[-1] != end or (np.diff(starts) < 0).any():
        raise ValueError(
            f"{name} points outside its data: offsets must ascend from 0 to {end}, "
            f"got {np.array2string(starts, threshold=6)}"
        )
