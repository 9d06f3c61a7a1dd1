import bz2
import csv
import gzip
import io
import lzma
import tarfile
import tracemalloc
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape

import openpyxl
import polib
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from helpers.synthetic_data import EDITS, apply_edits
from wahei import WaheiError
from wahei.corpus.readers.dispatch import (
    read_documents,
    read_parallel_lines,
    read_parallel_rows,
    read_text_lines,
)
from wahei.corpus.readers.tables import UnsplitRow
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.io.table_writer import write_table

LANGUAGES = "en", "it"
PAIRS = [("The house, at last.", "La casa, infine."), ('He said "yes" & left', 'Disse "sì" e partì')]
ENTITY_DECLARATIONS = '<!DOCTYPE x [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;&a;&a;&a;">]>'


def join_rows(mark, rows=PAIRS):
    return "".join(mark.join(row) + "\n" for row in rows).encode()


def build_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue().encode()


def build_tmx(pairs=PAIRS, labels=("EN-GB", "it_IT"), prolog='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'):
    unit = '<tu><tuv xml:lang="{1}"><seg>{3}</seg></tuv><tuv lang="{0}"><seg>{2}</seg></tuv></tu>'
    units = "".join(unit.format(*labels, *map(escape, pair)) for pair in pairs)
    return f"{prolog}<tmx><body>{units}</body></tmx>".encode()


def build_catalog(language="it"):
    entries = polib.POFile()
    entries.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Language": language}
    entries.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in PAIRS)
    entries.append(polib.POEntry(msgid="Unsure", msgstr="Incerto", flags=["fuzzy"]))
    return entries


def build_workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def build_zip(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def build_tar(files):
    """Return a tar archive. A string value becomes a link to that path."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            item = tarfile.TarInfo(name)
            if isinstance(content, str):
                item.type, item.linkname, content = tarfile.SYMTYPE, content, b""
            item.size = len(content)
            archive.addfile(item, io.BytesIO(content))
    return packed.getvalue()


def build_text(index):
    return "".join(pair[index] + "\n" for pair in PAIRS).encode()


REVERSED_PAIRS = [pair[::-1] for pair in PAIRS]
DOCX = build_zip(
    {
        "word/document.xml": "<w:document><w:p><w:r><w:t>O</w:t></w:r><w:r><w:t>ne</w:t><w:tab/>"
        "<w:t>two</w:t></w:r><w:del><w:delText>gone</w:delText></w:del></w:p></w:document>"
    }
)
BILINGUAL = {
    "tabs.tsv": join_rows("\t"),
    "tabs": join_rows("\t"),
    "bars.txt": join_rows(" ||| "),
    "header.tsv": join_rows("\t", [("My corpus",), (), ("Italian", "English"), *REVERSED_PAIRS]),
    "roles.tsv": join_rows(
        "\t", [("url", "trg_text", "src_text"), *(("x", *pair) for pair in REVERSED_PAIRS)]
    ),
    "own name.tsv": join_rows("\t", [("Italiano", "English"), *REVERSED_PAIRS]),
    "numbered.tsv": join_rows("\t", [("1", "https://example.org/a", *pair, "0.9") for pair in PAIRS]),
    "quoted.tsv": build_csv(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "commas.csv": build_csv([("en", "it"), *PAIRS]),
    "semicolons.csv": build_csv(PAIRS, delimiter=";"),
    "memory.tmx": build_tmx(),
    "wide.tmx": build_tmx().decode().encode("utf-16"),
    "messages.po": str(build_catalog()).encode(),
    "messages.mo": build_catalog().to_binary(),
    "book.xlsx": build_workbook(
        [["Title"], [None, "ita_Latn", "eng_Latn"], *([None, *pair] for pair in REVERSED_PAIRS)]
    ),
}
ARCHIVES = {
    "moses.zip": build_zip(
        {"c.en-it.en": build_text(0), "c.en-it.it": build_text(1), "c.en-it.xml": b"<a/>", "README": b"Hi"}
    ),
    "europarl.tgz": gzip.compress(
        build_tar({"./p/v7.it-en.it": build_text(1), "./p/v7.it-en.en": build_text(0)}), mtime=0
    ),
    "locales.tar": build_tar(
        {"fi/a.po": str(build_catalog("fi")).encode(), "it/a.po": BILINGUAL["messages.po"]}
    ),
}


@pytest.mark.parametrize("name", BILINGUAL)
@pytest.mark.parametrize("packing", ["plain", "gz", "zip", "tar.xz", "directory"])
def test_read_parallel_lines_accepts_every_format_and_container(write_file, tmp_path, name, packing):
    content = BILINGUAL[name]
    path = {
        "plain": lambda: write_file(name, content),
        "gz": lambda: write_file(f"{name}.gz", gzip.compress(content)),
        "zip": lambda: write_file("a.zip", build_zip({name: content, "__MACOSX/._a": b"\0"})),
        "tar.xz": lambda: (
            write_file("a.tar.xz", lzma.compress(build_tar({"x": b"", f"d/{name}": content}))) / "d" / name
        ),
        "directory": lambda: write_file(f"d/e/{name}", content).parents[1],
    }[packing]()
    assert sorted(read_parallel_lines([path], "utf-8", LANGUAGES)) == sorted(PAIRS)


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_compressed_tar_reads_plain_and_compressed_members(write_file, compression):
    compress = {"gz": gzip, "bz2": bz2, "xz": lzma}[compression].compress
    path = write_file(
        f"a.tar.{compression}",
        compress(build_tar({"a.en": build_text(0), "a.it.gz": gzip.compress(build_text(1))})),
    )
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == PAIRS


@pytest.mark.parametrize("name", ARCHIVES)
def test_bilingual_archive_selects_files_by_language(write_file, name):
    path = write_file(name, ARCHIVES[name])
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == PAIRS
    assert list(read_text_lines(path, "utf-8", "it")) == [target for _, target in PAIRS]


@pytest.mark.parametrize("name", ["header.tsv", "commas.csv", "memory.tmx", "messages.po", "book.xlsx"])
def test_labeled_file_reads_either_language_and_direction(write_file, name):
    path = write_file(name, BILINGUAL[name])
    assert list(read_text_lines(path, "utf-8", "en")) == [source for source, _ in PAIRS]
    assert list(read_parallel_lines([path, path], "utf-8", ("it", "en"))) == REVERSED_PAIRS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tmx", build_tmx(labels=("en", "fi")), "no unit in en and it. Its languages: en, fi"),
        ("a.tmx", build_tmx()[:-20], "not well-formed XML"),
        ("a.tmx", build_tmx(prolog=ENTITY_DECLARATIONS), "declares XML entities"),
        ("a.tmx", build_tmx(prolog='<!DOCTYPE x [<!ENTITY a SYSTEM "other.txt">]>'), "declares XML entities"),
        ("a.tmx", b"<tu>" + b"<hi>" * 5000, "more than 100 deep"),
        (
            "a.xlsx",
            build_zip({"xl/sharedStrings.xml": ENTITY_DECLARATIONS + "<x>&b;</x>"}),
            "declares XML entities",
        ),
        ("a.xlsx", b"text", "as a spreadsheet"),
        ("a.po", str(build_catalog("fi")), "translates into fi, not it"),
        ("a.po", str(build_catalog()).encode("latin-1"), "not utf-8 text. Correct the charset"),
        ("a.po", "just text", "as a gettext catalog"),
        ("a.txt", "one language only\nand more of it\n", "holds no sentence pairs"),
        ("a.csv", 'a,b\n"open,c\nd,e\n', "line 3.*quotation marks"),
        ("a.zip", build_zip({"a": b"x"})[:-9], "cut off or damaged"),
        ("a.zip", build_zip({}), "holds no documents"),
        ("a.pdf", b"%PDF", "save it as plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_invalid_file_error_names_file_and_cause(write_file, name, content, message):
    with pytest.raises(WaheiError, match=f"{name}.*{message}"):
        list(read_parallel_lines(write_file(name, content), "utf-8", LANGUAGES))


def test_tmx_drops_formatting_codes_and_selects_script(write_file):
    unit = (
        '<tu><tuv xml:lang="en"><seg>A <bpt>&lt;b></bpt>bo<hi>ld</hi><ept>&lt;/b></ept><ph>br</ph>caf&eacute;'
        '</seg></tuv><tuv xml:lang="mni-Beng"><seg>মৈ</seg></tuv>'
        '<tuv xml:lang="mni-Mtei"><seg>ꯃꯩ</seg></tuv></tu>'
    )
    path = write_file("a.tmx", f'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx>{unit}</tmx>')
    assert list(read_parallel_lines(path, "utf-8", ("en", "mni_Mtei"))) == [("A bold café", "ꯃꯩ")]


@pytest.mark.parametrize(("encoding", "gap"), [("utf-8", "\f"), ("utf-8", "\0"), ("utf-16", " ")])
def test_tmx_replaces_raw_control_character_with_space(write_file, encoding, gap):
    path = write_file("a.tmx", build_tmx([(f"a{gap}b", "অ")]).decode().encode(encoding))
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [("a b", "অ")]


def test_read_parallel_rows_marks_rows_with_wrong_cell_count(write_file):
    path = write_file("a.tsv", 'a\tx\n"b\ty\nc\tmore\tz\nd\te\t\nalone\n')
    rows = list(read_parallel_rows(path, "utf-8", LANGUAGES))
    assert rows == [("a", "x"), ('"b', "y"), ("c more z", ""), ("d", "e"), ("alone", "")]
    assert [isinstance(row, UnsplitRow) for row in rows] == [False, False, True, False, True]


@pytest.mark.parametrize("greeting", ["Hi", "hi"])
def test_table_reader_keeps_first_sentence_as_data(write_file, greeting):
    pairs = [(greeting, "नमस्ते"), ("Water", "पानी")]
    assert (
        list(read_parallel_lines(write_file("a.tsv", join_rows("\t", pairs)), "utf-8", ("en", "hi"))) == pairs
    )


def test_read_parallel_rows_selects_columns_by_heading(write_file):
    path = write_file("a.tsv", "left\tnote\tright\nuno\tchecked\tone\n")
    assert list(read_parallel_rows(path, "utf-8", LANGUAGES, ("right", "left")))[1:] == [("one", "uno")]
    with pytest.raises(WaheiError, match="no header with the columns"):
        list(read_parallel_rows(path, "utf-8", LANGUAGES, ("right", "wrong")))


def test_read_text_lines_yields_only_documents_in_name_order(write_file):
    page = "<style>p {}</style><p>Thr<b>ee</b>\nfour</p><script>no()</script><p>five &amp; six"
    files = {
        "1.docx": DOCX,
        "2/a.html": page,
        "3.txt.gz": gzip.compress(b"seven"),
        "4.png": b"\0",
        ".git/x": b"\0",
    }
    directory = [write_file(f"d/{name}", content) for name, content in files.items()][0].parent  # noqa: RUF015
    expected = ["One two", "Three four", "five & six", "seven"]
    assert (
        list(read_text_lines(directory))
        == list(read_text_lines(write_file("d.zip", build_zip(files))))
        == expected
    )


def test_parallel_reader_pairs_directories_by_document(write_file, tmp_path):
    for name, content in {"en/1": "a", "en/2": "b\nc", "it/1": "x\n\n", "it/2": "y\nz"}.items():
        write_file(name, content)
    directories = tmp_path / "en", tmp_path / "it"
    assert list(read_parallel_lines(directories)) == [("a", "x"), ("b", "y"), ("c", "z")]
    write_file("it/2", "y")
    with pytest.raises(WaheiError, match=r"2 has 2 lines and .*2 has 1"):
        list(read_parallel_lines(directories))
    write_file("it/3", "z")
    with pytest.raises(WaheiError, match="equally many documents, but there are 2"):
        list(read_parallel_lines(directories))


def test_archive_reader_pairs_shuffled_tar_members_by_name(write_file):
    files = {f"{n * 7 % 20:02}.en": f"s{n * 7 % 20}".encode() for n in range(20)}
    files |= {f"{n * 3 % 20:02}.it": f"t{n * 3 % 20}".encode() for n in range(20)}
    path = write_file("a.tgz", gzip.compress(build_tar(files)))
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [(f"s{n}", f"t{n}") for n in range(20)]


def test_csv_is_detected_under_any_suffix_except_prose(write_file):
    assert list(read_parallel_lines(write_file("a.txt", build_csv(PAIRS * 5)))) == PAIRS * 5
    with pytest.raises(WaheiError, match="no sentence pairs"):
        list(read_parallel_lines(write_file("a.txt", "Yes, it is.\n" * 10)))


def test_archive_reader_writes_no_file_and_follows_no_link(write_file, tmp_path):
    private = write_file("private.txt", "secret")
    files = {
        "../out.txt": b"up",
        f"{tmp_path}/absolute.txt": b"root",
        "link.txt": str(private),
        "a.txt": b"fine",
    }
    archive = write_file("in/a.tar", build_tar(files))
    before = set(tmp_path.rglob("*"))
    assert list(read_text_lines(archive)) == ["root", "fine"]
    with pytest.raises(WaheiError, match="cannot find"):
        list(read_text_lines(archive / "link.txt"))
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "make"), [("a.tmx", build_tmx), ("a.tsv", lambda rows: join_rows("\t", rows))]
)
def test_memory_does_not_grow_with_the_file(write_file, name, make):
    pairs = [("word " * 100, "parola " * 100)] * 5000
    path = write_file("a.zip", build_zip({name: make(pairs)}))
    next(read_parallel_lines(path, "utf-8", LANGUAGES))  # loads the names of languages
    tracemalloc.start()
    count = sum(1 for _ in read_parallel_lines(path, "utf-8", LANGUAGES))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == len(pairs)
    assert peak < len(make(pairs)) / 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("character", ["&#xB;", "&#11;", "&#x001f;", "&#0;", "&#xD83D;", "\uffff", "&nbsp;"])
def test_tmx_replaces_illegal_character_with_space(write_file, encoding, character):
    content = build_tmx([("a@b", "অ")], prolog="").decode().replace("@", character)
    assert list(read_parallel_lines(write_file("a.tmx", content.encode(encoding)), "utf-8", LANGUAGES)) == [
        ("a b", "অ")
    ]


@pytest.mark.parametrize("offset", range(1, 6))
def test_tmx_replaces_illegal_reference_across_blocks(write_file, offset):
    content = build_tmx([("a@b", "c")], prolog="")
    padding = b" " * (2**16 - offset - content.index(b"@"))
    path = write_file("a.tmx", padding + content.replace(b"@", b"&#xB;"))
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [("a b", "c")]


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [
        ("ISO-8859-1", "latin-1"),
        ("CHARSET", "utf-8"),
        ("ASCII", "utf-8"),
        ("ISO-8859-1", "utf-8-sig"),
        ("UTF-8", "utf-16"),
    ],
)
def test_po_encoding_follows_byte_order_mark_then_header(write_file, charset, encoding):
    content = str(build_catalog()).replace("UTF-8", charset).encode(encoding)
    assert list(read_parallel_lines(write_file("a.po", content), "utf-8", LANGUAGES)) == PAIRS


def test_mo_encoding_follows_header(write_file):
    entries = build_catalog()
    entries.encoding, entries.metadata["Content-Type"] = "latin-1", "text/plain; charset=ISO-8859-1"
    assert set(read_parallel_lines(write_file("a.mo", entries.to_binary()), "utf-8", LANGUAGES)) == set(PAIRS)


def build_docx(paragraphs):
    body = "".join(f"<w:p><w:t>{text}</w:t></w:p>" for text in paragraphs)
    return build_zip({"word/document.xml": f"<w:document>{body}</w:document>"})


@pytest.mark.parametrize(
    ("sources", "targets", "expected"),
    [
        (["a", "b"], ["", "x", "\xa0", "y"], [("a", "x"), ("b", "y")]),
        (["a", "", "b"], ["", "x", "y"], [("a", "x"), ("b", "y")]),
        (["a", "b", "c"], ["x", "", "z"], [("a", "x"), ("c", "z")]),
    ],
)
def test_docx_pairs_despite_blank_paragraphs(write_file, sources, targets, expected):
    paths = write_file("s.docx", build_docx(sources)), write_file("t.docx", build_docx(targets))
    assert list(read_parallel_lines(paths)) == expected


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.xlsx"])
def test_line_breaks_in_quoted_cells_give_one_pair(write_file, name):
    rows = [LANGUAGES, ("Cold, wet.\n\nSo cold", "Fredda"), ("Dog", 'Un\r\n"cane"'), ("A\nb", "C\nd")]
    content = (
        build_workbook(rows)
        if name == "a.xlsx"
        else build_csv(rows, delimiter="\t" if name == "a.tsv" else ",")
    )
    pairs = read_parallel_lines(write_file(name, content), "utf-8", LANGUAGES)
    expected = [("Cold, wet. So cold", "Fredda"), ("Dog", 'Un "cane"'), ("A b", "C d")]
    assert [tuple(" ".join(text.split()) for text in pair) for pair in pairs] == expected


def test_carriage_returns_end_rows_beside_line_feeds_in_cells(write_file):
    path = write_file("a.tsv", 'en\tit\r"a\nb"\tx\rc\ty\r')
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [("a b", "x"), ("c", "y")]


def test_xlsx_escaped_control_character_is_a_space(write_file):
    path = write_file("a.xlsx", build_workbook([LANGUAGES, ("a_x000D_\nb", "c")]))
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [("a b", "c")]


def test_sentence_alignment_table_is_read_as_pairs(tmp_path):
    header = "source_document source_sentences target_document target_sentences score source target"
    pairs = [*PAIRS, ("- No.", '"No", disse.')]
    rows = [("English", "1,2", "Italian", "1", 0.9, *pair) for pair in pairs]
    write_table(tmp_path / "a.tsv", header.split(), rows)
    assert list(read_parallel_lines(tmp_path / "a.tsv", "utf-8", LANGUAGES)) == pairs


def test_read_documents_returns_names_and_all_lines(write_file):
    archive = write_file("a.tar", build_tar({"b/2.txt": b"<i>c</i>", "1.txt": b"a\n\nb\n"}))
    assert list(read_documents(archive)) == [("1.txt", ["a", "", "b"]), ("b/2.txt", ["c"])]
    assert list(read_documents(archive / "b/2.txt", verbatim=True)) == [("2.txt", ["<i>c</i>"])]


SENTENCE = st.text("ab<&>,;\"' মি", max_size=8).map(lambda text: " ".join(f"qq {text} q".split()))


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5))
@example(pairs=[('qq " q', 'qq " q')])
def test_read_parallel_rows_round_trips_sentences(tmp_path_factory, pairs):
    directory = tmp_path_factory.mktemp("pairs")
    forms = {"a.tmx": build_tmx(pairs), "a.tsv": join_rows("\t", pairs), "a.txt": join_rows(" ||| ", pairs)}
    for name, content in (forms | {"a.csv": build_csv([LANGUAGES, *pairs])}).items():
        (directory / name).write_bytes(content)
        rows = read_parallel_rows(directory / name, "utf-8", LANGUAGES, verbatim=True)
        assert list(filter(any, rows)) == pairs


FUZZED = BILINGUAL | ARCHIVES | {"a.docx": DOCX, "a.html": b"<p>a<![if x]><!-- b --><script>c</script>&#1;"}
FUZZED["a.lift"] = (
    b'<?xml version="1.0" encoding="UTF-8"?>'
    b'<lift><entry><lexical-unit><form lang="it"><text>casa</text></form>'
    b'</lexical-unit><sense><gloss lang="en"><text>house</text></gloss></sense></entry></lift>'
)
FUZZED["a.sfm"] = b"\\_sh v3.0\n\n\\lx casa\n\\ps n\n\\ge house;\n home\n\\se casetta\n\\de small |fv{casa}\n"
FUZZED["a.usfm"] = b'\\id MAT\n\\c 1\n\\p\n\\v 1-2 \\w a|strong="G1"\\w* \\f + \\ft b\\f*\n'
FUZZED["a.vtt"] = b"WEBVTT\n\n00:01.000 --> 00:02.000\n<i>a</i>\n"
FUZZED["a.ass"] = b"[V4+ Styles]\n[Events]\nDialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\\i1}a\n"
FUZZED["lexicon.tsv"] = b"source\ttarget\tconfidence\tverdict\nhouse\tcasa\t0.5\tyes\nthe\t'-a\t\tno\n"


@pytest.mark.parametrize("name", FUZZED)
@settings(max_examples=25)
@given(EDITS)
def test_corrupt_file_returns_text_or_raises_wahei_error(tmp_path_factory, name, edits):
    path = tmp_path_factory.getbasetemp() / f"damaged {name}"
    path.write_bytes(apply_edits(FUZZED[name], edits))
    with suppress(WaheiError):
        assert all(isinstance(line, str) for line in read_text_lines(path, "utf-8", "it"))
    for read in (read_parallel_lines, read_dictionary):
        with suppress(WaheiError):
            assert all(isinstance(source + target, str) for source, target in read(path, "utf-8", LANGUAGES))
