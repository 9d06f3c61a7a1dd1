"""The word2vec text format (`.vec`): an optional header, then a word and its numbers on each line."""

import re
from collections.abc import Iterator, Sequence
from itertools import batched, chain, islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import compute

from wahei.io.limits import MAX_DIMENSIONS, MAX_VECTOR_ROW_LENGTH
from wahei.io.text_files import FilePath, read_lines
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.utils.logging import track_progress

_HEADER = re.compile(r"[ \t]*([0-9]{1,12})[ \t]+([0-9]{1,6})[ \t]*")
# Only these separate fields: a word may be, or contain, a no-break or thin space.
_SEPARATOR = re.compile(r"[ \t]+")
_NUMBERS_PER_BATCH = 60_000

_Line = tuple[int, str]


def read_text_vectors(path: FilePath, max_words: int, encoding: str) -> tuple[list[str], Floats]:
    """Return the first `max_words` words of `path`, decoded with `encoding`, and their vectors."""
    lines = _iter_nonblank_lines(path, encoding)
    first_line = next(lines, None)
    if first_line is None:
        raise WaheiError(f"{path} is empty")
    if header := _HEADER.fullmatch(first_line[1]):
        declared_count, dimensions = map(int, header.groups())
    else:
        declared_count, dimensions = 0, len(_split_fields(first_line[1])) - 1
        lines = chain([first_line], lines)
    if dimensions == 0:
        raise WaheiError(
            f"{path}, line {first_line[0]}: expected a word and its vector, found {first_line[1][:40]!r}"
        )
    check_dimensions(path, dimensions)

    words: list[str] = []
    vector_bytes = bytearray()
    last_line_number = first_line[0]
    batches = batched(islice(lines, max_words), _get_batch_size(dimensions), strict=False)
    for batch in track_progress(batches, f"reading {path}", unit="block"):
        vector_bytes += _parse_batch(path, batch, dimensions, words).data
        last_line_number = batch[-1][0]
    if len(words) < min(declared_count, max_words):
        raise WaheiError(
            f"{path} is truncated after line {last_line_number}: "
            f"it has {len(words)} of the {declared_count} words that its header declares"
        )
    return words, np.frombuffer(vector_bytes, np.float32).reshape(len(words), dimensions)


def check_dimensions(path: FilePath, dimensions: int) -> None:
    """Raise `WaheiError` if the `dimensions` that `path` declares are outside the supported range."""
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise WaheiError(f"{path} has {dimensions:,} dimensions, expected 1 to {MAX_DIMENSIONS:,}")


def write_text_vectors(stream: BinaryIO, words: Sequence[str], matrix: Floats) -> None:
    """Write a header, `words` and `matrix` to `stream`, with the shortest digits that round-trip float32."""
    dimensions = matrix.shape[1]
    stream.write(f"{len(words)} {dimensions}\n".encode())
    batch_size = _get_batch_size(dimensions)
    for start in track_progress(range(0, len(words), batch_size), "writing vectors", unit="block"):
        numbers = pa.array(matrix[start : start + batch_size].ravel(), pa.float32()).cast(pa.string())
        rows = pa.ListArray.from_arrays(np.arange(0, len(numbers) + 1, dimensions, dtype=np.int32), numbers)
        joined = zip(
            words[start : start + batch_size], compute.binary_join(rows, " ").to_pylist(), strict=True
        )
        stream.write("".join(f"{word} {row}\n" for word, row in joined).encode())


def _iter_nonblank_lines(path: FilePath, encoding: str) -> Iterator[_Line]:
    for line_number, line in enumerate(read_lines(path, encoding, "vector_encoding"), 1):
        if len(line) > MAX_VECTOR_ROW_LENGTH:
            raise WaheiError(
                f"{path}, line {line_number}: a row must not exceed {MAX_VECTOR_ROW_LENGTH:,} characters, "
                f"got {len(line):,}"
            )
        if line.strip(" \t"):
            yield line_number, line


def _get_batch_size(dimensions: int) -> int:
    return max(1, _NUMBERS_PER_BATCH // dimensions)


def _split_fields(line: str) -> list[str]:
    return _SEPARATOR.split(line.strip(" \t"))


def _parse_batch(path: FilePath, batch: Sequence[_Line], dimensions: int, words: list[str]) -> Floats:
    """Return the vectors of the lines in `batch`, and append their words to `words`."""
    rows = [line.rstrip(" ").partition(" ") for _, line in batch]
    try:
        matrix = _parse_regular_rows([row[2] for row in rows], dimensions)
        words.extend(row[0] for row in rows)
    except ValueError:
        # The per-line parser is slower, but accepts any spacing and reports the invalid line.
        parsed = [_parse_line(f"{path}, line {line_number}", line, dimensions) for line_number, line in batch]
        matrix = np.stack([vector for _, vector in parsed])
        words.extend(word for word, _ in parsed)
    return matrix


def _parse_regular_rows(rows: list[str], dimensions: int) -> Floats:
    """Return `rows` as a matrix. Raise `ValueError` unless each is `dimensions` finite numbers, separated by
    single spaces.
    """
    pool = pa.system_memory_pool()  # Arrow's default pool retains tens of megabytes per thread
    fields = compute.split_pattern(pa.array(rows, pa.string(), memory_pool=pool), " ", memory_pool=pool)
    numbers = compute.cast(fields.values, pa.float32(), memory_pool=pool).to_numpy()
    if (np.diff(fields.offsets.to_numpy()) != dimensions).any() or not np.isfinite(numbers).all():
        raise ValueError
    return numbers.reshape(-1, dimensions)


def _parse_line(location: str, line: str, dimensions: int) -> tuple[str, Floats]:
    word, *fields = _split_fields(line)
    if len(fields) != dimensions:
        raise WaheiError(f"{location}: expected a word and {dimensions} numbers, found {len(fields)}")
    try:
        with np.errstate(over="ignore"):
            vector = np.array(fields, np.float32)
    except ValueError as error:
        raise WaheiError(
            f"{location}: expected a word and its vector, found {line[:40]!r} ({error})"
        ) from error
    if not np.isfinite(vector).all():
        raise WaheiError(f"{location}: the vector of {word!r} contains NaN or infinity")
    return word, vector
