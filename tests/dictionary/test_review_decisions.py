"""Reading and re-exporting lexicons that a reviewer has edited and saved."""

import csv
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

import wahei
from helpers.model_fixtures import write_dictionary_model
from wahei import WaheiError
from wahei.dictionary.formats.dispatch import read_dictionary, read_review_decisions
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.io.table_editors import TextTableEditor
from wahei.io.table_writer import write_table
from wahei.io.tables import read_rows
from wahei.lexicon.legacy import reject_replaced_translations

HEADER = ["source", "target", "confidence", "verdict", "source example"]
ROWS = [
    ["su", "water", 0.9, "yes", '"Su, dedi; su."'],
    ["su", "river", 0.3, "no", "=su"],
    ["ırmak", "river", 0.8, "", ""],
    ["-lar", "-s", 0.2, "✅", ""],
]
DECISIONS = ReviewDecisions([("su", "water"), ("-lar", "-s")], [("su", "river")], True)
LEGACY_HEADER = [*HEADER, "target example"]
IRMAK_EXAMPLES = ["Irmak akar.", "The river flows."]
SUFFIXES = [".tsv", ".csv", ".xlsx"]
YELLOW = PatternFill("solid", fgColor="FFFF00")


def read_decisions(path):
    return read_review_decisions(path, "utf-8", ("tr", "en"))


def read_verdict_cells(path):
    return {(row[0], row[1]): row[3] for row in read_rows(path) if len(row) > 3 and row[0] != "source"}


def edit_rows(path, change):
    rows = read_rows(path)
    change(rows)
    write_table(path, rows[0], rows[1:])


def edit_workbook(path, change):
    workbook = openpyxl.load_workbook(path)
    change(workbook.worksheets[0])
    workbook.save(path)


@pytest.fixture
def model(tmp_path):
    """Exports ırmak-river at 0.75, su-water as a seed and su-river as rejected; ırmak-water has 0.125."""
    return wahei.load(write_dictionary_model(tmp_path / "model"))


@pytest.fixture
def export(model, tmp_path):
    def export(suffix, **options):
        wahei.export(model, lexicon=tmp_path / f"lexicon{suffix}", **options)
        return tmp_path / f"lexicon{suffix}"

    return export


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "table",
    [
        [HEADER, *ROWS],
        [["Checked in March"], [], [cell.upper() for cell in HEADER], *ROWS],
        [[*HEADER[:3], "Verdict (yes/no)"], *ROWS],
        [["", *row[::-1]] for row in [HEADER, *ROWS]],
        [["Turkish", "English", *HEADER[2:]], *ROWS],
        [["Turkish", "English", "p", "OK?"], *ROWS],
        ROWS,
        [["Checked", "Turkish", "English"], *([row[3], *row[:2]] for row in ROWS)],
        [["English", "Turkish", "correct"], *([row[1], row[0], row[3]] for row in ROWS)],
    ],
)
def test_read_decisions_finds_verdicts_under_any_header(tmp_path, suffix, table):
    write_table(path := tmp_path / f"a{suffix}", list(map(str, table[0])), table[1:])
    assert read_decisions(path) == DECISIONS


@pytest.mark.parametrize(("yes", "no"), [("y", "n"), ("TRUE", "FALSE"), ("1", "0"), ("+", "-"), ("✓", "✗")])
def test_read_decisions_accepts_usual_spellings(tmp_path, yes, no):
    rows = [["su", "water", yes], ["su", "river", no], ["göl", "lake", ""], ["ev", "house", yes]]
    write_table(path := tmp_path / "a.tsv", ["Turkish", "English", "checked"], rows)
    assert read_decisions(path)[:2] == ([("su", "water"), ("ev", "house")], [("su", "river")])


@pytest.mark.parametrize(
    "cells", [["n", "n", "n"], ["N.", "n.", ""], ["n", "v", "n"], ["1", "1", "2"], ["-", "", "-"]]
)
def test_word_classes_and_counts_are_not_verdicts(write_file, cells):
    pairs = [("su", "water"), ("göl", "lake"), ("ev", "house")]
    lines = ["\t".join([*pair, cell]) for pair, cell in zip(pairs, cells, strict=True)]
    assert read_dictionary(write_file("a.tsv", "\n".join(lines))) == pairs


def test_review_reader_reports_two_unnamed_verdict_columns(write_file):
    with pytest.raises(WaheiError, match="columns 3 and 4"):
        read_decisions(write_file("a.tsv", "su\twater\tyes\tno\nev\thouse\tno\tyes\n"))


def test_read_decisions_prefers_edited_sheet_to_longer_and_earlier_sheet(export):
    path = export(".xlsx")
    workbook = openpyxl.load_workbook(path)
    workbook.copy_worksheet(workbook.active)["D2"] = "no"
    for number in range(20):
        workbook.worksheets[0].append([f"söz{number}", f"word{number}", 0.5])
    workbook.save(path)
    assert ("ırmak", "river") in read_decisions(path).rejected
    export(".xlsx", min_confidence=0.1)
    assert ("ırmak", "river") in read_decisions(path).rejected
    assert openpyxl.load_workbook(path).worksheets[0].max_row == 24


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_review_accepts_correction_and_rejects_replaced_translation(export, suffix):
    path = export(suffix)
    edit_rows(path, lambda rows: rows[1].__setitem__(1, "stream"))
    for _ in range(3):
        decisions = read_decisions(path)
        assert ("ırmak", "stream") in decisions.accepted
        assert ("ırmak", "river") in decisions.rejected
        export(suffix)
        assert read_verdict_cells(path) == {
            ("ırmak", "stream"): "yes",
            ("su", "water"): "yes",
            ("su", "river"): "no",
        }


def test_second_correction_rejects_the_first(model, export):
    edit_rows(path := export(".tsv"), lambda rows: rows[1].__setitem__(1, "stream"))
    decisions = read_decisions(path)
    model = replace(model, seeds=decisions.accepted, rejected=decisions.rejected)
    wahei.export(model, lexicon=path)
    edit_rows(path, lambda rows: rows[1].__setitem__(1, "creek"))
    wahei.export(model, lexicon=path)
    assert read_decisions(path).accepted == [("ırmak", "creek"), ("su", "water")]
    assert {("ırmak", "river"), ("ırmak", "stream")} < set(read_decisions(path).rejected)


def test_copied_row_adds_a_translation_without_rejecting_the_original(export):
    path = export(".tsv")
    edit_rows(path, lambda rows: rows.insert(2, ["ırmak", "stream", *rows[1][2:]]))
    assert read_decisions(path)[:2] == ([("ırmak", "stream"), ("su", "water")], [("su", "river")])


def test_corrected_case_does_not_reject_the_word(export, model):
    path = export(".tsv")
    edit_rows(path, lambda rows: rows[1].__setitem__(1, "River"))
    decisions = read_decisions(path).orient_pairs(model.source_words, model.target_words)
    assert decisions[:2] == ([("ırmak", "River"), ("su", "water")], [("su", "river")])


def test_review_traces_legacy_correction_by_example(model, export, tmp_path):
    rows = [["ırmak", "stream", 0.6, "", *IRMAK_EXAMPLES], ["su", "water", 0.5, "", "Su!", "Water!"]]
    write_table(path := tmp_path / "lexicon.tsv", LEGACY_HEADER, rows)
    decisions = read_decisions(path)
    assert decisions.accepted == [("ırmak", "stream")]
    assert ("ırmak", "river") in reject_replaced_translations(model, decisions).rejected
    export(".tsv")
    assert ("ırmak", "river") not in read_verdict_cells(path)
    assert ("ırmak", "river") in read_decisions(path).rejected


def test_review_traces_legacy_correction_by_confidence(export, tmp_path):
    write_table(path := tmp_path / "lexicon.tsv", LEGACY_HEADER, [["ırmak", "rivers", 0.75, "", "", ""]])
    export(".tsv")
    assert ("ırmak", "rivers") in read_decisions(path).accepted
    assert ("ırmak", "river") in read_decisions(path).rejected


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_export_keeps_typed_cells_and_row_order(export, suffix):
    def apply_edits(rows):
        rows[0].append("note")
        rows[1][4] = "My example."
        rows[2].append("archaic")
        rows[1:] = [["göl", "lake", "", "", "Göl derin.", "The lake is deep."], *rows[:0:-1]]
        rows.insert(0, ["Reviewed up to row 3"])

    edit_rows(path := export(suffix), apply_edits)
    expected_rows = [[cell.replace(".0000", "") for cell in row if cell] for row in read_rows(path)]
    export(suffix, min_confidence=1)
    rows = [[cell.replace(".0000", "") for cell in row if cell] for row in read_rows(path)]
    assert rows == expected_rows


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_export_refreshes_only_untouched_suggestions(export, suffix):
    path = export(suffix)
    edit_rows(path, lambda rows: rows[1].__setitem__(3, "no"))
    export(suffix, min_confidence=0.1)
    assert list(read_verdict_cells(path).items())[:2] == [
        (("ırmak", "river"), "no"),
        (("ırmak", "water"), ""),
    ]
    export(suffix, min_confidence=0.9)
    assert list(read_verdict_cells(path)) == [("ırmak", "river"), ("su", "water"), ("su", "river")]


def test_export_keeps_verdicts_unknown_to_model(model, export):
    path = export(".tsv")
    wahei.export(replace(model, seeds=(), rejected=()), lexicon=path)
    assert read_decisions(path)[:2] == ([("su", "water")], [("su", "river")])


def test_forced_export_replaces_unedited_lexicon_of_another_model(model, export):
    wahei.export(replace(model, seeds=(), rejected=()), lexicon=(path := export(".tsv")), force=True)
    assert not any(read_verdict_cells(path).values())


def test_export_does_not_merge_lexicon_of_another_language_pair(model, export, tmp_path):
    other_model = replace(model, seeds=[("su", f"acqua{number}") for number in range(60)])
    wahei.export(other_model, lexicon=(path := tmp_path / "lexicon.tsv"))
    assert len(read_verdict_cells(export(".tsv"))) == 3
    wahei.export(other_model, lexicon=path, force=True)
    edit_rows(path, lambda rows: rows[1].__setitem__(3, "no"))
    with pytest.raises(WaheiError, match="another language pair"):
        export(".tsv", force=True)


def test_export_keeps_delimiter_encoding_and_decimal_comma(export, tmp_path):
    with (tmp_path / "lexicon.csv").open("w", encoding="utf-16", newline="") as stream:
        rows = ([*row[:2], str(row[2]).replace(".", ","), *row[3:]] for row in [HEADER, *ROWS])
        csv.writer(stream, delimiter=";").writerows(rows)
    path = export(".csv", min_confidence=0.1)
    text = path.read_bytes().decode("utf-16")
    assert 'su;water;0,9;yes;"""Su, dedi; su.""";' in text
    assert "\r\nırmak;water;0,1250;" in text
    assert read_decisions(path)[:4] == DECISIONS[:4]


def test_export_keeps_workbook_formatting_when_rows_move(export):
    def apply_edits(sheet):
        sheet.insert_rows(1)
        sheet["A1"] = "Title"
        sheet.merge_cells("A1:F1")
        sheet["A3"].fill = YELLOW
        sheet["A4"].comment = Comment("archaic", "reviewer")
        sheet["B4"] = CellRichText("wat", TextBlock(InlineFont(b=True), "er"))
        sheet["H5"].hyperlink = "https://example.org/su"
        sheet.row_dimensions[4].height = 40
        sheet.parent.create_sheet("questions").append(["Ask about su"])

    edit_workbook(path := export(".xlsx"), apply_edits)
    export(".xlsx", min_confidence=0.1)
    sheet, questions = openpyxl.load_workbook(path, rich_text=True).worksheets
    assert (sheet["A1"].value, str(sheet.merged_cells), sheet["B4"].value) == ("Title", "A1:F1", "water")
    assert (sheet["A3"].fill, sheet["A5"].comment.text) == (YELLOW, "archaic")
    assert (sheet["B5"].value[1].font.b, sheet.row_dimensions[5].height) == (True, 40)
    assert (sheet["H6"].hyperlink.target, questions["A1"].value) == ("https://example.org/su", "Ask about su")
    export(".xlsx", min_confidence=1)
    assert openpyxl.load_workbook(path).active["A3"].fill == YELLOW


def test_rows_keep_their_addresses_in_a_workbook_with_formulas(export):
    def apply_edits(sheet):
        sheet["H3"] = "=LEN(B3)"
        sheet.add_data_validation(DataValidation("list", '"yes,no"', sqref="D2:D4"))

    edit_workbook(path := export(".xlsx"), apply_edits)
    export(".xlsx", min_confidence=0.1)
    sheet = openpyxl.load_workbook(path).active
    assert (sheet["A3"].value, sheet["H3"].value, sheet["B5"].value) == ("su", "=LEN(B3)", "water")
    assert str(sheet.data_validations.dataValidation[-1].sqref) == "D2:D5"


def test_workbook_with_a_chart_needs_force_and_keeps_its_verdicts(export):
    def apply_edits(sheet):
        sheet["D2"] = "no"
        sheet.add_chart(BarChart(), "J2")

    edit_workbook(path := export(".xlsx"), apply_edits)
    with pytest.raises(WaheiError, match="images, charts or shapes"):
        export(".xlsx")
    export(".xlsx", force=True)
    assert ("ırmak", "river") in read_decisions(path).rejected
    assert zipfile.ZipFile(path).testzip() is None


def test_review_reports_and_preserves_added_row_without_verdict(export, tmp_path, caplog):
    write_table(path := tmp_path / "lexicon.tsv", HEADER, [*ROWS, ["göl", "lake"]])
    export(".tsv")
    assert read_decisions(path)[:4] == DECISIONS[:4]
    assert "1 added rows, as of 'göl'" in caplog.text


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_export_in_reverse_swaps_the_reviewed_rows(export, suffix):
    edit_rows(path := export(suffix), lambda rows: rows[1].__setitem__(1, "lake"))
    export(suffix, reverse=True)
    assert read_verdict_cells(path) == {
        ("lake", "ırmak"): "yes",
        ("river", "su"): "no",
        ("water", "su"): "yes",
    }
    assert ("river", "ırmak") in read_decisions(path).rejected


def test_export_does_not_replace_merged_review(model, export):
    edit_rows(path := export(".tsv"), lambda rows: rows[1].__setitem__(3, "no"))
    export(".tsv")
    for other_model, option in ((model.space, "lexicon"), (model, "transliterations")):
        with pytest.raises(WaheiError, match="refusing to overwrite"):
            wahei.export(other_model, **{option: path})


@given(st.lists(st.text('ab\t" ,', min_size=1), min_size=1))
def test_text_editor_preserves_untouched_bytes(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "editor.tsv"
    path.write_bytes(content := "".join(f"{line}\n" for line in lines).encode())
    TextTableEditor(path).save(path)
    assert path.read_bytes() == content


def test_ambiguous_legacy_correction_excludes_each_candidate_in_its_example(model, export, tmp_path, caplog):
    rows = [
        ["ırmak", "stream", 0.6, "", "Irmak akar.", "The river has water."],
        ["su", "water", 0.5, "", "Su!", "Water!"],
    ]
    write_table(path := tmp_path / "lexicon.tsv", LEGACY_HEADER, rows)
    export(".tsv", min_confidence=0.1)
    assert [target for source, target in read_verdict_cells(path) if source == "ırmak"] == ["stream"]
    assert "replaced one of 'river', 'water'" in caplog.text
    retrained = reject_replaced_translations(model, read_decisions(path))
    assert {("ırmak", "river"), ("ırmak", "water")} <= set(retrained.rejected)


def format_word_list(heading, accepting, rejecting):
    rows = [(accepting, "su", "water"), (rejecting, "su", "river"), (accepting, "göl", "lake")]
    return "\n".join(map("\t".join, [(heading, "Turkish", "English"), *rows, (accepting, "ev", "house")]))


@pytest.mark.parametrize(
    "verdicts", ["VERO FALSO", "WAHR FALSCH", "T F", "да нет", "sim na\u0303o", "হো\u09df নত্তে", "是 否"]
)
def test_word_list_verdicts_are_read_in_other_languages(write_file, verdicts):
    decisions = read_decisions(write_file("words.tsv", format_word_list("check", *verdicts.split())))
    assert (len(decisions.accepted), decisions.rejected) == (3, [("su", "river")])


@pytest.mark.parametrize(
    "cells", [("check", "✓", "x"), ("check", "yes", "no, other sense"), ("verdict", "kyllä", "ei")]
)
def test_review_reader_rejects_ambiguous_verdicts(write_file, cells):
    with pytest.raises(WaheiError, match="Write yes or no"):
        read_decisions(write_file("words.tsv", format_word_list(*cells)))


@pytest.mark.parametrize("genders", ["f m", "f n", "f f"])
def test_word_list_gender_column_holds_no_verdicts(write_file, genders):
    assert not read_decisions(write_file("words.tsv", format_word_list("gender", *genders.split()))).reviewed


@pytest.mark.parametrize("header", ["", "Turkish\tEnglish\tchecked\n", "Turkish\tEnglish\n"])
@pytest.mark.parametrize("marks", [("x", "", ""), ("", "X", "x")])
def test_review_reader_rejects_column_of_only_crosses(write_file, header, marks):
    lines = map("\t".join, zip(("su", "göl", "ev"), ("water", "lake", "house"), marks, strict=True))
    with pytest.raises(WaheiError, match="column 3 marks some rows with x"):
        read_decisions(write_file("words.tsv", header + "\n".join(lines)))


def test_unclear_verdict_in_first_row_is_not_a_header(write_file):
    with pytest.raises(WaheiError, match="'no, other sense' on 'su'"):
        read_decisions(write_file("words.tsv", "su\triver\tno, other sense\nev\thouse\tyes\ngöl\tlake\tyes"))
