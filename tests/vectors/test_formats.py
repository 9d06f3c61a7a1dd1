import gzip
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from helpers.synthetic_data import EDITS, apply_edits, build_vectors
from wahei import WaheiError
from wahei.vectors.formats.dispatch import read_vectors, write_vectors

ROWS = "a 1 -2.5\nb 3e-1 4\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.vec", "2 2\n" + ROWS),
        ("a.vec", ROWS),
        ("a.vec", "\ufeff2 2 \r\na 1 -2.5 \r\nb 3e-1 4 \r\n\r\n"),
        ("a.vec", "a\t1\t-2.5\n b  +0.3  4"),
        ("a.vec.gz", gzip.compress(ROWS.encode())),
    ],
)
def test_read_vectors_accepts_format_variants(write_file, name, content):
    loaded = read_vectors(write_file(name, content))
    assert loaded.vocabulary.words == ["a", "b"]
    assert loaded.matrix == pytest.approx(np.array([[1, -2.5], [0.3, 4]]))


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_read_vectors_keeps_unicode_spaces_in_words(write_file, separator):
    words = ["\u00a0", "a\u2009b", "\u2009", "\u2028", "x\u00a0"]
    loaded = read_vectors(write_file("a.vec", "".join(f"{word}{separator}1 2\n" for word in words)))
    assert [loaded.vocabulary.find(word) for word in words] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 2\na 1 2\nb 3\n", "line 3: expected a word and 2 numbers, found 1"),
        ("a 1 2\nb 1\nc 1 2 3\n", "line 2"),
        ("a 1 2\nb nan 2\n", "line 2: the vector of 'b' contains NaN"),
        ("a 1 2\nb 1e99 2\n", "line 2.*infinity"),
        ("a 1 2\nb 1,5 2\n", "line 2"),
        ("3 2\na 1 2\nb 3 4\n", "truncated after line 3: it has 2 of the 3 words"),
        ("<!DOCTYPE html>\n<html>\n", "line 1: expected a word and its vector"),
        ("<html>\n", "line 1: expected a word and its vector"),
        ("", "is empty"),
        ("0 300\n", "contains no vectors"),
    ],
)
def test_read_vectors_reports_invalid_line(write_file, content, message):
    with pytest.raises(WaheiError, match=f"bad.vec.*{message}"):
        read_vectors(write_file("bad.vec", content))


def test_read_vectors_keeps_first_duplicate_and_case(write_file):
    loaded = read_vectors(write_file("a.vec", "Paris 1 0\nparis 2 0\nParis 3 0\n"))
    assert [loaded.matrix[loaded.vocabulary.find(word), 0] for word in ("Paris", "paris")] == [1, 2]


def test_read_vectors_memory_is_proportional_to_max_words(write_file):
    path = write_file("big.vec", "2000000 2\n" + "".join(f"w{index} 1 2\n" for index in range(200_000)))
    read_vectors(path, max_words=1)
    tracemalloc.start()
    loaded = read_vectors(path, max_words=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert loaded.vocabulary.words[-1] == "w99"
    assert peak < path.stat().st_size / 4


@given(arrays(np.float32, (3, 4), elements=st.floats(allow_nan=False, allow_infinity=False, width=32)))
def test_write_vectors_round_trips_and_matches_gensim(tmp_path_factory, matrix):
    path = tmp_path_factory.mktemp("vectors") / "a.vec"
    write_vectors({path: build_vectors("a মণি c", matrix)})
    assert np.array_equal(read_vectors(path).matrix, matrix)
    assert np.array_equal(KeyedVectors.load_word2vec_format(path)["মণি"], matrix[1])


@pytest.mark.parametrize("form", ["word2vec", "fasttext"])
def test_read_vectors_reads_binary_formats(tmp_path, form):
    model = FastText([["river", "মণিপুরী", "bank"]] * 20, vector_size=6, min_count=1, bucket=50, workers=1)
    path = tmp_path / "a.bin"
    if form == "fasttext":
        save_facebook_model(model, str(path))
    else:
        model.wv.save_word2vec_format(str(path), binary=True)
    loaded = read_vectors(path, max_words=2)
    assert loaded.vocabulary.words == model.wv.index_to_key[:2]
    assert loaded.matrix == pytest.approx(model.wv.vectors[:2], abs=1e-6)
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(WaheiError, match=r"a\.bin"):
        read_vectors(path)


def test_read_vectors_reads_text_or_archived_bin_file(write_file, tmp_path):
    assert read_vectors(write_file("a.bin", "2 2\na 1.2500 -2.5000\nb 3.0000 4.0000\n")).matrix[
        1
    ].tolist() == [
        3,
        4,
    ]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.bin", b"1 2\nword " + np.array([3, 4], "<f4").tobytes())
    assert read_vectors(tmp_path / "a.zip").matrix.tolist() == [[3, 4]]


VECTOR_BYTES = np.array([3, 4], "<f4").tobytes()


VALID_FILES = {
    "text.vec": f"2 2\n{ROWS}".encode(),
    "packed.vec.gz": gzip.compress(ROWS.encode(), mtime=0),
    "word2vec.bin": b"2 2\na " + VECTOR_BYTES + b"\nb " + VECTOR_BYTES,
    "fasttext.bin": struct.pack("<14id3i2q", 793712314, 12, 2, *[1] * 7, 2, 3, 4, 1, 0, 1, 1, 0, 9, -1)
    + b"word\0"
    + struct.pack("<qb?2q", 9, 0, False, 3, 2)
    + VECTOR_BYTES * 3,
}


@pytest.mark.parametrize("name", VALID_FILES)
@given(EDITS)
def test_read_vectors_returns_finite_vectors_or_raises_for_corrupt_file(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(VALID_FILES[name])
    assert read_vectors(path).dimensions == 2
    path.write_bytes(apply_edits(VALID_FILES[name], edits))
    with suppress(WaheiError):
        loaded = read_vectors(path)
        assert len(loaded.vocabulary) == len(loaded.matrix)
        assert np.isfinite(loaded.matrix).all()
