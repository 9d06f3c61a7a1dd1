import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_vocabulary
from wahei import WaheiError
from wahei.dictionary.formats.dispatch import read_dictionary, write_dictionary
from wahei.dictionary.pairs import match_pairs
from wahei.io.tables import read_first_column

PAIRS = [("house", "casa"), ("null", "nullo"), ("NA", "nan")]


@pytest.mark.parametrize(
    "content",
    [
        "house\tcasa\nnull\tnullo\nNA\tnan\n",
        "house casa\nnull nullo\nNA nan",
        "house,casa\r\nnull,nullo\r\nNA,nan\r\n",
        "\ufeffhouse;casa\nnull;nullo\nNA;nan\n",
        "source\ttarget\nhouse\tcasa\nnull\tnullo\nNA\tnan\n",
        "en it\nhouse casa\nnull nullo\nNA nan\n",
        "My word list,,\n\nEnglish,Italian,Notes\nhouse,casa,common\n,,\nnull,nullo,\nNA,nan,x\n",
        "Words, first draft\nEnglish,Italian\nhouse,casa\nnull,nullo\nNA,nan\n",
        "No.,English,Italian\n1,house,casa\n2,null,nullo\n3,NA,nan\n",
        "1\thouse\tcasa\n2\tnull\tnullo\n3\tNA\tnan\n",
        "translation,notes,word\ncasa,a,house\nnullo,b,null\nnan,c,NA\n",
        '"house", "casa","two\nlines"\n"null","nullo"\n"NA","nan"\n',
        "house \t casa\n  null\tnullo\u00a0\nNA\tnan\nhouse\tcasa\n",
        "house casa 0.9\nnull nullo 0.5\nNA nan 0.1\n",
        "house   casa\nnull    nullo\nNA      nan\n",
        "house\tcasa\nnull nullo\nNA\tnan\n",
        "# a comment\nhouse\tcasa\nnull\tnullo\nNA\tnan\n",
    ],
)
def test_read_dictionary_accepts_delimiters_and_headers(write_file, content):
    assert read_dictionary(write_file("words.txt", content)) == PAIRS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Sl. No.,English word,Meaning in Manipuri", "1,{},{}"),
        ("Meaning in Manipuri,English word", "{1},{0}"),
        ("English gloss,Manipuri word", "{},{}"),
        ("Word in English,Word in Manipuri", "{},{}"),
        ("Words,Meanings", "{},{}"),
        ("my list\ngloss,word", "{1},{0}"),
        ("sep=;", "{};{}"),
        ("English,মণিপুরী", "{},{}"),
        ("English,Part of speech,Meiteilon", "{},common noun,{}"),
        ("English,Word class,Manipuri", "{},common noun,{}"),
        ("Entry no,English,Manipuri", "1,{},{}"),
        ("English,Manipuri,Source,Meaning", "{},{},book,a thing"),
        ("Title,Wordlist\nDate,2024\nEnglish,Manipuri", "{},{}"),
        ("English words, Manipuri meanings\nEnglish,Manipuri", "{},{}"),
        ("English,Manipuri", "{},{}\nEnglish,Manipuri"),
        ("| English | Manipuri |\n|---|---|", "| {} | {} |"),
        ("", "{},n.,{}"),
        ("", "{}: {}"),
        ("", "{}={}"),
        ("", "1. {} - {}"),
        ("", "{} (n., common)\t{}।"),
    ],
)
def test_read_dictionary_accepts_manipuri_layouts(write_file, header, row):
    pairs = [("house", "য়ুম"), ("water", "ঈশিং")]
    content = "\n".join([header, *(row.format(*pair) for pair in pairs)])
    assert read_dictionary(write_file("words.txt", content)) == pairs


@pytest.mark.parametrize(
    "content",
    [
        "house,casa;dimora\ncat,gatto;\n",
        "house;casa,dimora\ncat;gatto,\n",
        "house casa, dimora\ncat gatto\n",
        "house - casa, dimora\ncat - gatto\n",
        'house,"casa,\ndimora"\ncat,gatto\n',
        "house\t1. casa 2. dimora\ncat\tgatto\n",
        "English,Italian 1,Italian 2\nhouse,casa,dimora\ncat,gatto,\n",
        "house\tcasa\nhouse,dimora\ncat\tgatto\n",
    ],
)
def test_read_dictionary_accepts_multiple_translations(write_file, content):
    assert read_dictionary(write_file("a", content)) == [
        ("house", "casa"),
        ("house", "dimora"),
        ("cat", "gatto"),
    ]


@pytest.mark.parametrize("row", ["{},{}", "1,{},{}", "{},{},a note"])
def test_read_dictionary_finds_sparse_target_column(write_file, row):
    pairs = [("house", ""), ("water", ""), ("fire", "মৈ")]
    assert read_dictionary(write_file("a", "\n".join(row.format(*pair) for pair in pairs))) == pairs


@pytest.mark.parametrize(("single_cell", "target"), [("Body parts", "casa"), ("ice cream", "য়ুম")])
def test_read_dictionary_does_not_split_heading_or_phrase(write_file, single_cell, target):
    pairs = read_dictionary(write_file("a", f"house\t{target}\n{single_cell}\nhome\t{target}\n"))
    assert pairs == [("house", target), (single_cell, ""), ("home", target)]


@pytest.mark.parametrize("pairs", [[("Man", "Mi"), ("Water", "Ising")], [("word", "lo"), ("water", "ising")]])
def test_read_dictionary_distinguishes_words_from_language_codes(write_file, pairs):
    assert read_dictionary(write_file("a", "\n".join(map(",".join, pairs)))) == pairs


def test_read_dictionary_reads_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this list"])
    sheet = book.create_sheet()
    for row in [["My words"], [], ["English", "Manipuri"], *PAIRS, [11, "১১"]]:
        sheet.append([None, *row])
    book.save(tmp_path / "words.xlsx")
    assert read_dictionary(tmp_path / "words.xlsx") == [*PAIRS, ("11", "১১")]


@pytest.mark.parametrize(
    "first", [("word", "parola"), ("source", "fonte"), ("english", "inglese"), ("Paris", "Parigi")]
)
def test_read_dictionary_distinguishes_first_pair_from_header(write_file, first):
    assert read_dictionary(write_file("a.tsv", "\t".join(first) + "\nhouse\tcasa\n")) == [
        first,
        ("house", "casa"),
    ]


def test_read_dictionary_splits_cell_at_commas(write_file):
    pairs = read_dictionary(write_file("a.tsv", "house\tcasa, dimora\nthousand\t1,000\n"))
    assert pairs == [("house", "casa"), ("house", "dimora"), ("thousand", "1,000")]


def test_read_dictionary_splits_at_slash_except_in_abbreviations(write_file):
    pairs = read_dictionary(write_file("a.tsv", "km/h\tkm/h\nhouse\tcasa/dimora\n"))
    assert pairs == [("km/h", "km/h"), ("house", "casa"), ("house", "dimora")]


def test_read_dictionary_tolerates_unbalanced_quotation_mark(write_file):
    assert read_dictionary(write_file("a.tsv", '"odd\tstrano\nhouse\tcasa\ncat\tgatto\n'))[1:] == [
        ("house", "casa"),
        ("cat", "gatto"),
    ]


@pytest.mark.parametrize(("delimiter", "reason"), [("\t", "more than one word"), (" ", "not two columns")])
def test_match_pairs_counts_phrases_as_unused(write_file, delimiter, reason):
    rows = [
        ("Paris", "Parigi"),
        ("ice cream", "gelato"),
        ("paris", "parigi"),
        ("cat", "gatto"),
        ("ice", "ghiaccio"),
    ]
    pairs = read_dictionary(write_file("a.txt", "\n".join(map(delimiter.join, rows))))
    matched = match_pairs(
        pairs, build_vocabulary("paris ice cream"), build_vocabulary("parigi gelato cream ghiaccio")
    )
    assert matched.ids.tolist() == [[0, 0], [1, 3]]
    assert matched.count_reasons() == {reason: 1, "source word not in the vocabulary": 1}


def test_match_pairs_rejects_swapped_columns_and_zero_matches():
    source, target = build_vocabulary("house cat taxi"), build_vocabulary("casa gatto taxi")
    with pytest.raises(WaheiError, match="swapped: 1 pairs match in this order, and 3"):
        match_pairs([("casa", "house"), ("gatto", "cat"), ("taxi", "taxi")], source, target)
    with pytest.raises(WaheiError, match="no pair of the dictionary is in the vocabulary"):
        match_pairs([("talo", "kissa")], source, target)


@pytest.mark.parametrize("content", ["", "\n\n", "one\ncolumn\n", "source\ttarget\n", "ice cream gelato"])
def test_read_dictionary_rejects_file_without_pairs(write_file, content):
    with pytest.raises(WaheiError, match="no word pairs"):
        read_dictionary(write_file("a.tsv", content))


WORDS = st.text("abকি'", min_size=1, max_size=4)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, unique=True))
def test_write_dictionary_round_trips(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("words") / "words.tsv"
    write_dictionary(pairs, path)
    assert read_dictionary(path) == pairs


@pytest.mark.parametrize(
    "content",
    [
        "Manipuri,English\nয়ুম,house\nমৈ,fire\n",
        "Hindi,English,Meitei\nघर,house,য়ুম\nआग,fire,মৈ\n",
        ",values,values\nword,translation,count\nhouse,য়ুম,1\nfire,মৈ,2\n",
        "<b>house</b>&nbsp;\tয়ুম<br>\nfire\t<div>মৈ</div>\n",
    ],
    ids=["turned", "three languages", "two header rows", "flash cards"],
)
def test_read_dictionary_selects_columns_by_language(write_file, content):
    pairs = read_dictionary(write_file("a.txt", content), languages=("en", "mni"))
    assert pairs == [("house", "য়ুম"), ("fire", "মৈ")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "house \n\nice cream\tgelato\n"),
        ("a.txt", "1\thouse\n2\tice cream\n"),
        ("a.csv", '"house"\nice cream\n'),
        ("a.csv", "sep=;\n;house;casa\n;ice cream;gelato\n;;\n"),
        ("a.csv", "house,casa\nice cream,gelato\n"),
    ],
)
def test_read_first_column_returns_words(write_file, name, content):
    assert read_first_column(write_file(name, content)) == ["house", "ice cream"]
