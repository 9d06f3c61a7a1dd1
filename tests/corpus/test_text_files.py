import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_corpus
from wahei import WaheiError
from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import read_corpus, read_parallel, read_sentence_pairs
from wahei.io.text_files import read_lines
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import Tokenizer

TEXT = "one two\nমণি\n".encode()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT),
        ("bom.txt", b"\xef\xbb\xbf" + TEXT),
        ("crlf.txt", TEXT.replace(b"\n", b"\r\n")),
        ("cr.txt", TEXT.replace(b"\n", b"\r")),
        ("open.txt", TEXT[:-1]),
        ("a.gz", gzip.compress(TEXT)),
        ("a.xz", lzma.compress(TEXT)),
        ("a.bz2", bz2.compress(TEXT)),
        ("ꯃꯤꯇꯩ folder/a b.txt", TEXT),
    ],
)
def test_read_lines_handles_terminators_and_compression(write_file, name, content):
    assert list(read_lines(write_file(name, content))) == ["one two", "মণি"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", r"a.txt, line 2: not utf-8 text.*`encoding`"),
        ("a.txt", "word\n".encode("utf-16-le"), r"line 1.*`encoding`"),
        ("a.gz", gzip.compress(TEXT * 100)[:-20], "cut off"),
        ("a.txt", b" \n...\n", "holds no words"),
    ],
)
def test_invalid_file_error_names_file_and_cause(write_file, name, content, message):
    with pytest.raises(WaheiError, match=message):
        read_corpus(write_file(name, content), TextSettings())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "cp1252", "euc-jp"])
def test_read_lines_uses_named_encoding(write_file, encoding):
    assert list(read_lines(write_file("a.txt", "café\n".encode(encoding)), encoding)) == ["café"]


@pytest.mark.parametrize("option", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_byte_order_mark_overrides_named_encoding(write_file, encoding, option):
    content = "\ufeffcafé\r\nমণি".encode(encoding)
    for path in write_file("a.txt", content), write_file("a.gz", gzip.compress(content)):
        assert list(read_lines(path, option)) == ["café", "মণি"]


def test_utf16_option_reads_file_without_byte_order_mark_as_utf8(write_file):
    assert list(read_lines(write_file("seeds.tsv", TEXT), "utf-16")) == ["one two", "মণি"]


@pytest.mark.parametrize("mark", ["\u2028", "\x85", "\f", "\r"])
def test_other_line_breaks_keep_lines_paired(write_file, mark):
    pairs = read_parallel(write_file("a", f"a{mark}b\nc\n"), write_file("b", "x\ny\n\n"))
    assert list(pairs) == [(f"a{mark}b", "x"), ("c", "y")]


def test_unequal_parallel_files_give_both_counts(write_file):
    with pytest.raises(WaheiError, match=r"/a has 3 lines and .*/b has 2.*wahei align-sentences"):
        list(read_parallel(write_file("a", "a\nb\nc\n"), write_file("b", "x\ny\n")))


def test_read_sentence_pairs_reports_invalid_line(write_file):
    assert read_sentence_pairs(write_file("a", "a b\tx\n\n\ty\nc\tz\t\n")) == [("a b", "x"), ("c", "z")]
    with pytest.raises(WaheiError, match=r"line 2.*found 0 tabs"):
        read_sentence_pairs(write_file("a", "a\tx\nb y\n"))


def test_corpus_round_trips_expected_arrays(tmp_path):
    build_corpus("b a. a c", "", "A!").save(tmp_path / "corpus")
    loaded = Corpus.load(tmp_path / "corpus")
    assert loaded.vocabulary.words == ["a", "b", "c"]
    assert loaded.counts.tolist() == [3, 1, 1]
    assert loaded.tokens.tolist() == [1, 0, 0, 2, 0]
    assert loaded.line_starts.tolist() == [0, 4, 4, 5]
    assert loaded.sentence_starts.tolist() == [0, 2, 4, 5]


@given(st.lists(st.text("ab' .।মিÉ\u200d-")))
def test_corpus_preserves_words_of_each_line(lines):
    built = build_corpus(*lines)
    # The corpus merges spellings by key, and decides for each word whether an edge apostrophe is a letter.
    keys = [key.strip("'") for key in built.vocabulary.keys]
    expected = [
        list(map(built.vocabulary.get_key, Tokenizer(TextSettings()).split_words(line))) for line in lines
    ]
    assert [[keys[word_id] for word_id in built.get_line(index)] for index in range(len(built))] == expected


def test_read_lines_replaces_stray_nul_with_space(write_file):
    assert list(read_lines(write_file("a", "one\0two\n"))) == ["one two"]
