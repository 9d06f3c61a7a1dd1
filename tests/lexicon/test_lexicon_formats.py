"""The files that `export` writes, read by other libraries."""

import csv
import json
import subprocess
import sys
import uuid
from dataclasses import replace

import openpyxl
import pytest
from lxml import etree

import wahei
from helpers.model_fixtures import write_dictionary_model
from wahei import WaheiError
from wahei.cli.output import print_translations
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.formats.lift_writer import write_lift
from wahei.dictionary.translator import Candidate, Guess
from wahei.io.table_writer import write_table

PAIRS = [("ırmak", "river"), ("su", "water")]
LEGACY_LIFT = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<lift version="0.13" producer="Wahei">\n'
    '<entry id="ırmak_1"><lexical-unit><form lang="tr"><text>ırmak</text></form></lexical-unit>'
    '<sense id="ırmak_1_1" order="1"><gloss lang="en"><text>river</text></gloss>'
    '<trait name="confidence" value="0.75" /></sense></entry>\n</lift>\n'
)


@pytest.fixture
def model(tmp_path):
    return wahei.load(write_dictionary_model(tmp_path / "model"))


def test_suffix_selects_the_format(model, tmp_path):
    for suffix in ("csv", "json", "tbx", "LIFT"):
        wahei.export(model, lexicon=tmp_path / f"a.{suffix}")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert [(row["source"], row["target"]) for row in csv.DictReader(stream)] == [*PAIRS, ("su", "river")]
    assert json.loads((tmp_path / "a.json").read_bytes()) == {
        "ırmak": [{"target": "river", "score": 0.75}],
        "su": [{"target": "water", "score": 1}],
    }
    entries = etree.parse(tmp_path / "a.tbx").xpath("/martif[@type='TBX']/text/body/termEntry")
    assert [tuple(entry.xpath("langSet/tig/term/text()")) for entry in entries] == PAIRS
    assert entries[0].xpath("langSet/@xml:lang") == ["tr", "en"]
    assert etree.parse(tmp_path / "a.LIFT").xpath("//gloss/text/text()") == ["river", "water"]


@pytest.mark.parametrize("name", ["a.ods", "a.tsv.gz", "a.tmx", "a"])
def test_export_rejects_unknown_suffix_before_writing(model, tmp_path, name):
    with pytest.raises(WaheiError, match=r"must end in one of \.tsv, \.csv"):
        wahei.export(model, lexicon=tmp_path / name, vectors=tmp_path / "vectors")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_lift_has_bcp_47_tags_and_stable_guids(tmp_path):
    water, fire = ("water", [("ꯏꯁꯤꯡ", 0.5)]), ("fire", [("ꯃꯩ", 0.75), ("ꯃꯩ", 0.25)])
    write_lift([water, fire, fire], tmp_path / "a.lift", "eng_Latn", "mni_Beng")
    write_lift([("fire", [("মৈ", 0.5)])], tmp_path / "b.lift", "en", "mni")
    first, second = (etree.parse(tmp_path / name) for name in ("a.lift", "b.lift"))
    assert (set(first.xpath("//form/@lang")), first.xpath("//gloss/@lang")) == ({"en"}, ["mni-Mtei"] * 2)
    guids = [uuid.UUID(guid) for guid in first.xpath("//entry/@guid")]
    assert guids[0] != guids[1] == uuid.UUID(second.xpath("//entry/@guid")[0])


def test_export_replaces_only_unedited_legacy_lift(model, write_file):
    wahei.export(model, lexicon=(path := write_file("a.lift", LEGACY_LIFT)))
    assert b"guid=" in path.read_bytes()
    for old, new in ((">river<", ">stream<"), ("</sense>", "<note/></sense>")):
        with pytest.raises(WaheiError, match="refusing to overwrite"):
            wahei.export(model, lexicon=write_file("b.lift", LEGACY_LIFT.replace(old, new)))


def test_workbook_replaces_illegal_characters_and_reports_truncation_once(tmp_path, caplog):
    write_table(tmp_path / "a.xlsx", ["a", "b", "c"], [["x\uffff\x0b\ud800", "y" * 40_000, "😀" * 20_000]])
    row = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values)[1]
    assert row == ("x\ufffd\ufffd\ufffd", "y" * 32_766 + "…", "😀" * 16_383 + "…")
    assert [record.message[:15] for record in caplog.records] == ["a.xlsx: 2 cells"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_FSIZE")
def test_workbook_on_a_full_disk_gets_one_message(model, tmp_path):
    code = "import resource as r, wahei.cli.main as m; r.setrlimit(r.RLIMIT_FSIZE, (200, 200)); m.main()"
    command = [sys.executable, "-B", "-c", code, "export", "model", "--lexicon", "a.xlsx"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr == f"Error: cannot write {tmp_path / 'a.xlsx'}: File too large\n"


@pytest.mark.parametrize("name", ["names.tsv", "names.csv", "names.xlsx"])
def test_transliterations_read_back_and_hold_no_formula(model, tmp_path, name):
    wahei.export(replace(model, transliterations=[("=1+1", "@a")]), transliterations=tmp_path / name)
    assert read_dictionary(tmp_path / name) == [("su", "water"), ("=1+1", "@a")]
    assert b"\n=" not in (tmp_path / name).read_bytes() or name.endswith("xlsx")


def test_export_omits_guesses(model, tmp_path):
    model = replace(model, seeds=[("lake", "pond")])  # a word of the target text, so copying it is a guess
    assert [candidate.guessed_from for candidate in model.translate(["lake"], 2)[0]] == [None, "lake"]
    wahei.export(model, lexicon=tmp_path / "a.json", min_confidence=0)
    assert json.loads((tmp_path / "a.json").read_bytes())["lake"] == [{"target": "pond", "score": 1}]


def test_print_translations_names_the_form_that_a_guess_came_from(capsys):
    def print_as(layout):
        translations = {"moon": [Candidate("luna", 0.5)], "moons": [Guess("luna", 0.25, "moon")]}
        print_translations(translations, layout, None)
        return capsys.readouterr().out

    assert print_as("table").splitlines()[1::2] == [
        "   1    0.500  luna",
        "   1    0.250  luna  (guessed from moon)",
    ]
    assert [line.split("\t")[4] for line in print_as("tsv").splitlines()] == ["guessed from", "", "moon"]
    assert [records[0].get("guessed_from") for records in json.loads(print_as("json")).values()] == [
        None,
        "moon",
    ]
