import openpyxl
import pytest

import wahei
from helpers.synthetic_languages import generate_language_pair
from wahei.io.table_writer import write_table
from wahei.io.tables import read_rows

PAIR = generate_language_pair(500, 60)
SEEDS, (FIRST, SECOND, THIRD) = PAIR.words[::2], PAIR.words[1:6:2]


@pytest.fixture
def induce(write_file):
    files = (
        write_file("a.txt", "\n".join(f"=1+1 {line}" for line in PAIR.source)),
        write_file("b.txt", "\n".join(PAIR.target)),
    )
    return lambda seeds: wahei.induce(*files, seeds, source_lang="xx", target_lang="yy", parallel=True)


def read_lexicon(path):
    header, *rows = read_rows(path)
    return {
        (row[0], row[1]): dict.fromkeys(header, "") | dict(zip(header, row, strict=False)) for row in rows
    }


def edit_lexicon(path, **columns):
    rows = read_lexicon(path)
    for name, cells in columns.items():
        for pair, row in rows.items():
            row[name] = cells.get(pair, row.get(name, ""))
    write_table(path, list(rows[FIRST]), [list(row.values()) for row in rows.values()])


@pytest.mark.parametrize("name", ["lexicon.tsv", pytest.param("lexicon.xlsx", marks=pytest.mark.integration)])
def test_verdicts_round_trip_through_induce_and_export(induce, tmp_path, name):
    wahei.export(induce(SEEDS), lexicon=tmp_path / name)
    edit_lexicon(tmp_path / name, verdict={FIRST: "Yes", SECOND: "no"})
    model = induce(tmp_path / name)
    assert set(model.seeds) == {*SEEDS, FIRST}
    assert SECOND[1] not in [candidate.word for candidate in model.translate([SECOND[0]], 10)[0]]
    assert SECOND[0] not in [candidate.word for candidate in model.reversed().translate([SECOND[1]], 10)[0]]

    wahei.export(model, lexicon=tmp_path / f"next {name}", min_confidence=0.5)
    rows = read_lexicon(tmp_path / f"next {name}")
    assert [rows[pair]["verdict"] for pair in (FIRST, SECOND, THIRD, SEEDS[0])] == ["yes", "no", "", "yes"]
    assert min(float(row["confidence"]) for row in rows.values() if not row["verdict"]) >= 0.5


def test_export_preserves_verdicts_and_notes_unknown_to_model(induce, tmp_path):
    model, path = induce(SEEDS), tmp_path / "lexicon.tsv"
    wahei.export(model, lexicon=path)
    edit_lexicon(path, verdict={FIRST: "no"}, Note={SECOND: "archaic"})
    wahei.export(model, lexicon=path, min_confidence=1)
    rows = read_lexicon(path)
    assert (rows[FIRST]["verdict"], rows[SECOND]["Note"]) == ("no", "archaic")


def test_induce_reports_invalid_verdict(induce, tmp_path):
    wahei.export(induce(SEEDS), lexicon=tmp_path / "lexicon.tsv")
    edit_lexicon(tmp_path / "lexicon.tsv", verdict={FIRST: "x"})
    with pytest.raises(wahei.WaheiError, match=f"'x' on '{FIRST[0]}'"):
        induce(tmp_path / "lexicon.tsv")


def test_export_escapes_formula_in_example(induce, tmp_path):
    model = induce(SEEDS)
    for name in ("lexicon.xlsx", "lexicon.tsv"):
        wahei.export(model, lexicon=tmp_path / name)
    cell = openpyxl.load_workbook(tmp_path / "lexicon.xlsx").active["E2"]
    assert (cell.data_type, cell.value[:4]) == ("s", "=1+1")
    assert read_lexicon(tmp_path / "lexicon.tsv")[FIRST]["source example"].startswith("'=1+1")
