import pytest

from wahei import WaheiError
from wahei.corpus.readers.dispatch import read_parallel_lines, read_text_lines

BOOK = r"""\id MAT Example translation
\h Matthew
\mt1 Title
\ip Introduction
\c 1
\s1 Heading
\p
\v 1 \w Rice|strong="G3160"\w* and \nd wa\nd*ter\f + \fr 1:1 \ft A note\f*.
\q1 A second line \x - \xo 1:1 \xt Gen 1:1\x* \rq Isa 7:14\rq*
\s1 Another heading
\v 2 \va 3\va* \zaln-s |x-strong="G1"\*\wj \+w Tree|lemma="t"\+w*\wj*\zaln-e\* \fig Caption|src="a.png"\fig*
\c 2
\d A psalm title
\p \v 1 Stone
\tr \tc1 one\tc2 two
"""
VERSES = ["Rice and water. A second line", "Tree", "Stone one two"]


def build_book(code, verses):
    return f"\\id {code}\n\\c 1\n\\p\n" + "".join(f"\\v {number} {text}\n" for number, text in verses.items())


@pytest.mark.parametrize("name", ["a.usfm", "41MAT.SFM", "a.txt"])
def test_usfm_yields_only_verse_text(write_file, name):
    assert list(read_text_lines(write_file(name, BOOK))) == VERSES


def test_usfm_accepts_no_break_spaces(write_file):
    assert (
        list(
            read_text_lines(
                write_file("a.usfm", BOOK.replace(" ", "\xa0").replace("A\xa0second", "A~second"))
            )
        )
        == VERSES
    )


def test_usx_yields_only_verse_text(write_file):
    content = (
        '<usx><book code="MAT">Name</book><chapter number="1"/><para style="s1">Title</para><para style="p">'
        '<verse number="1"/>Rice<note style="f">Note</note> grows<verse eid="MAT 1:1"/></para></usx>'
    )
    assert list(read_text_lines(write_file("a.usx", content))) == ["Rice grows"]


def test_scripture_reader_pairs_verses_by_number_with_ranges(write_file):
    source = build_book("MAT", {1: "a", 2: "b", 3: "c", "4-5": "d", 6: "e", 7: "f", "8a": "g", "8b": "h"})
    target = build_book("MAT", {"1-2": "A", 4: "B", "5-6": "C", 8: "E", 7: "D", 9: "F"})
    paths = write_file("s.usfm", source), write_file("t.usfm", target)
    assert list(read_parallel_lines(paths)) == [("a b", "A"), ("d e", "B C"), ("f", "D"), ("g h", "E")]


def test_scripture_reader_pairs_books_by_code(write_file, tmp_path):
    for name, code in {"en/1.usfm": "GEN", "en/2.usfm": "MAT", "en/3.usfm": "MRK"}.items():
        write_file(name, build_book(code, {1: f"source {code}"}))
    write_file("it/all.SFM", build_book("MRK", {1: "target MRK"}) + build_book("MAT", {1: "target MAT"}))
    write_file("it/Settings.xml", "<ScriptureText/>")
    expected = [("source MAT", "target MAT"), ("source MRK", "target MRK")]
    assert list(read_parallel_lines((tmp_path / "en", tmp_path / "it"))) == expected
    assert list(read_text_lines(tmp_path / "it")) == ["target MRK", "target MAT"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_book("GEN", {1: "a"}), "no book in common.*GEN.*MAT"),
        ("\\c 1\n\\v 1 a", "verses without a book"),
    ],
)
def test_scripture_reader_rejects_unpairable_files(write_file, content, message):
    with pytest.raises(WaheiError, match=message):
        list(read_parallel_lines((write_file("s.usfm", content), write_file("t.usfm", BOOK))))
