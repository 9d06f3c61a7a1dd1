"""Readers of word2vec and fastText `.bin` files. gensim's loaders trust declared sizes, and need a path."""

import re
import struct
from typing import BinaryIO

import numpy as np

from wahei.io.text_files import FilePath, open_bytes
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.vectors.formats.text import check_dimensions
from wahei.vectors.gensim_setup import import_gensim

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FASTTEXT_ROWS_PER_READ = 20_000
_MAX_BUCKETS = 50_000_000
_MAX_NGRAM_LENGTH = 100
_MAX_WORD_BYTES = 100_000
_TEXT_ROW = re.compile(rb"(?:\d+ \d+\s+)?\S+(?: [-+.\deE]+){2}\s")


def is_text_format(path: FilePath) -> bool:
    """Return whether `path` has the text format, which gensim writes by default under any file name."""
    with open_bytes(path) as stream:
        return bool(_TEXT_ROW.match(stream.read(1000)))


def read_binary_vectors(path: FilePath, max_words: int, encoding: str) -> tuple[list[str], Floats]:
    """Return the first `max_words` words of `path`, decoded with `encoding`, and their vectors.

    Memory is proportional to the number of words read.
    """
    try:
        with open_bytes(path) as stream:
            if (prefix := stream.read(len(_FASTTEXT_MAGIC))) == _FASTTEXT_MAGIC:
                words, matrix = _read_fasttext(path, stream, max_words, encoding)
            else:
                words, matrix = _read_word2vec(path, stream, prefix, max_words, encoding)
    except UnicodeError as error:
        raise WaheiError(f"{path} has words that are not {encoding} text. Set `vector_encoding`.") from error
    except (ValueError, LookupError, struct.error) as error:
        raise WaheiError(f"{path} is not a valid word2vec or fastText binary file: {error}") from error
    if len(nonfinite_rows := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
        raise WaheiError(f"{path}: the vector of {words[nonfinite_rows[0]]!r} contains NaN or infinity")
    return words, matrix


def _read_word2vec(
    path: FilePath, stream: BinaryIO, prefix: bytes, max_words: int, encoding: str
) -> tuple[list[str], Floats]:
    line = prefix if prefix.endswith(b"\n") else prefix + stream.readline(40)
    if not (header := re.fullmatch(rb"(\d+) (\d+)\s*", line)):
        raise ValueError(f"invalid header {line!r}, expected a word count and a dimension count")
    declared_count, dimensions = map(int, header.groups())
    check_dimensions(path, dimensions)
    words, vector_bytes = [], bytearray()
    for _ in range(min(declared_count, max_words)):
        words.append(_read_word(stream, b" ").decode(encoding))
        vector_bytes += _read_exact_bytes(stream, 4 * dimensions)
    return words, np.frombuffer(vector_bytes, "<f4").reshape(len(words), dimensions)


def _read_fasttext(
    path: FilePath, stream: BinaryIO, max_words: int, encoding: str
) -> tuple[list[str], Floats]:
    """Return the first `max_words` words of the fastText model in `stream`, and their vectors.

    A vector is the mean of the rows of the word and its n-grams. The rows are streamed, because a published
    model takes 7 GB.
    """
    from scipy import sparse

    ngram_hashes = import_gensim("models.fasttext").ft_ngram_hashes
    _version, dimensions, *_, bucket_count, min_n, max_n, _, _ = _read_struct(stream, "<13Id")
    entry_count, word_count, _labels, _tokens, pruned_count = _read_struct(stream, "<3I2q")
    check_dimensions(path, dimensions)
    words = []
    for index in range(entry_count):
        word_bytes = _read_word(stream, b"\0")
        _count, _type = _read_struct(stream, "<qb")
        if index < min(word_count, max_words):
            words.append(word_bytes.decode(encoding))
    if pruned_count > 0 or _read_struct(stream, "?")[0]:
        raise ValueError("quantized models are not supported")
    row_count, width = _read_struct(stream, "<2q")
    is_consistent = word_count <= entry_count and (row_count, width) == (
        word_count + bucket_count,
        dimensions,
    )
    if not is_consistent or bucket_count > _MAX_BUCKETS or max(min_n, max_n) > _MAX_NGRAM_LENGTH:
        raise ValueError(
            "the declared sizes are inconsistent or too large: "
            f"{entry_count} entries, {word_count} words, {bucket_count} buckets (at most {_MAX_BUCKETS}), "
            f"n-grams of length {min_n} to {max_n} (at most {_MAX_NGRAM_LENGTH}), and a matrix of shape "
            f"{row_count, width} (expected {word_count + bucket_count, dimensions})"
        )

    row_ids = [
        np.array([index - word_count, *ngram_hashes(word, min_n, max_n, bucket_count)]) + word_count
        if bucket_count and word != "</s>"
        else np.array([index])
        for index, word in enumerate(words)
    ]
    sizes = np.array([len(word_row_ids) for word_row_ids in row_ids])
    weights = np.repeat(1 / sizes, sizes).astype(np.float32)
    averaging_matrix = sparse.csr_array(
        (weights, np.concatenate(row_ids), np.append(0, np.cumsum(sizes))), (len(words), row_count)
    ).tocsc()
    matrix = np.zeros((len(words), dimensions), np.float32)
    for start in range(0, row_count, _FASTTEXT_ROWS_PER_READ):
        count = min(_FASTTEXT_ROWS_PER_READ, row_count - start)
        rows = np.frombuffer(_read_exact_bytes(stream, 4 * count * dimensions), "<f4").reshape(
            count, dimensions
        )
        with np.errstate(all="ignore"):  # the caller reports non-finite values
            matrix += averaging_matrix[:, start : start + count] @ rows
    return words, matrix


def _read_word(stream: BinaryIO, delimiter: bytes) -> bytes:
    word_bytes = b""
    while (byte := _read_exact_bytes(stream, 1)) != delimiter:
        word_bytes += byte
        if len(word_bytes) > _MAX_WORD_BYTES:
            raise ValueError(f"a word exceeds {_MAX_WORD_BYTES:,} bytes")
    word_bytes = word_bytes.lstrip(b"\n")  # word2vec ends each vector with a newline
    if b"\n" in word_bytes or b"\t" in word_bytes:
        raise ValueError(f"the word {word_bytes[:40]!r} contains a tab or a line break")
    return word_bytes


def _read_exact_bytes(stream: BinaryIO, size: int) -> bytes:
    if len(block := stream.read(size)) < size:
        raise ValueError(f"it is truncated: expected {size:,} more bytes, got {len(block):,}")
    return block


def _read_struct(stream: BinaryIO, struct_format: str) -> tuple[int, ...]:
    return struct.unpack(struct_format, _read_exact_bytes(stream, struct.calcsize(struct_format)))
