import csv
import json
import shutil
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from lxml import etree, html

import wahei
from helpers.review_fixtures import MARKUP, SEEDS, TRANSLATIONS, write_entry_model
from wahei.cli.main import main
from wahei.io.tables import read_rows
from wahei.lexicon import edits
from wahei.lexicon.entry_view import Filter
from wahei.lexicon.html_writer import group_by_initial
from wahei.lexicon.retraining import BackgroundRetrainer
from wahei.lexicon.review_order import order_entries
from wahei.lexicon.session import ReviewSession
from wahei.lexicon.store import get_store_path


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    return write_entry_model(tmp_path_factory.mktemp("review") / "model")


@pytest.fixture(scope="module")
def model(model_directory):
    return wahei.load(model_directory)


@pytest.fixture
def session(model_directory, tmp_path, monkeypatch):
    """A session that does not retrain."""
    monkeypatch.setattr(BackgroundRetrainer, "request_run", lambda self: None)
    with closing(ReviewSession(model_directory, get_store_path(tmp_path / "model"))) as session:
        yield session


@pytest.fixture
def export(session, model, tmp_path):
    """Review two entries, and return a function that publishes them."""
    for word, edit in [
        ("water", edits.SetVerdict("ঈশিং", "yes")),
        ("water", edits.SetField("part_of_speech", "Noun")),
        ("water", edits.SetField("note", f"={MARKUP}")),
        ("water", edits.SetExample("ঈশিং", "Cold water.", "ঈশিং ইংই।")),
        ("dog", edits.SetVerdict("হুই", "yes")),
        ("dog", edits.SetField("excluded", "yes")),
    ]:
        session.apply_edit(0, word, edit)

    def export(name, reviewed_only=True, **options):
        path = tmp_path / name
        wahei.export(
            model, lexicon=path, decisions=session.store.path, reviewed_only=reviewed_only, **options
        )
        return path

    return export


def get_verdicts(session, word, side=0):
    return {
        item.word: item.verdict for item in session.views[side].get_entry(word).translations if item.verdict
    }


def get_forms(session, word):
    return [form.word for form in session.views[0].get_entry(word).forms]


def search(session, side, query):
    return [item.headword for item in session.views[side].search_entries(query, Filter("all"), 10)]


def test_examples_highlight_aligned_words_on_both_sides(session):
    examples, is_aligned = session.views[0].list_examples("river", "তুরেল")
    assert is_aligned and len(examples) == 5
    assert {(*item.source[1::2], *item.target[1::2]) for item in examples} <= {
        ("river", "তুরেল"),
        ("rivers", "তুরেলশিং"),
    }


def test_accepting_removes_entry_from_queue_and_adds_coverage(session, model):
    view = session.views[0]
    session.apply_edit(0, "dog", edits.SetVerdict("হুই", "yes"))
    assert {item.headword for item in view.list_entries(Filter(kind="word"), 99)} >= TRANSLATIONS.keys() - {
        "dog",
        "hill",
    }
    assert "dog" not in {item.headword for item in view.list_entries(Filter(), 99)}
    assert [item.headword for item in view.list_entries(Filter("reviewed"), 99)] == ["dog", "hill"]
    words = " ".join(map(model.lines[0].decode, range(250))).split()
    covered_count = sum(word in ("dog", "dogs", "hill", "hills") for word in words)
    assert view.compute_progress() == (2, covered_count / (5 * 250))
    assert get_verdicts(session, "হুই", side=1) == {"dog": "yes"}


def test_search_finds_forms_prefixes_and_both_scripts(session):
    assert search(session, 0, "Rivers") == search(session, 0, "riv") == ["river"]
    assert search(session, 1, "ꯇꯨꯔꯦꯜ")[0] == search(session, 1, "তুরেল")[0] == "তুরেল"
    assert search(session, 0, "zebra") == []
    session.apply_edit(0, "zebra", edits.SetVerdict("জেব্রা", "yes"))
    assert search(session, 0, "zeb") == ["zebra"]


def test_correction_rejects_replaced_translation_unless_it_is_respelled(session):
    session.apply_edit(0, "dog", edits.CorrectTranslation("হুই", "হুইনাও"))
    session.apply_edit(0, "river", edits.CorrectTranslation("তুরেল", "ꯇꯨꯔꯦꯜ"))
    assert get_verdicts(session, "dog") == {"হুই": "no", "হুইনাও": "yes"}
    assert get_verdicts(session, "river") == {"ꯇꯨꯔꯦꯜ": "yes"}


def test_renaming_moves_forms_decisions_and_examples(session):
    session.apply_edit(0, "dog", edits.SetVerdict("হুই", "yes"))
    session.apply_edit(0, "dog", edits.RenameHeadword("hound"))
    assert session.views[0].get_entry("dogs").headword == "hound"
    assert get_forms(session, "hound") == ["dog", "dogs"]
    assert get_verdicts(session, "hound") == {"হুই": "yes"}
    assert session.views[0].list_examples("hound", "হুই")[1]
    assert not {"dog", "hound"} & {item.headword for item in session.views[0].list_entries(Filter(), 99)}
    assert session.views[0].compute_progress()[1] > 0.1


def test_moved_form_leaves_its_entry(session):
    session.apply_edit(0, "water", edits.MoveForm("waters", "river"))
    assert get_forms(session, "water") == ["water"]
    assert set(get_forms(session, "river")) == {"river", "rivers", "waters"}


def test_cleared_seed_stays_cleared_in_next_session(session, model_directory):
    assert not session.undo()
    session.apply_edit(0, "hill", edits.SetVerdict("চীং", ""))
    with closing(ReviewSession(model_directory, session.store.path)) as reopened:
        assert get_verdicts(reopened, "hill") == {}


@pytest.mark.integration
def test_decisions_retrain_the_model_in_the_background(model, model_directory, tmp_path):
    with closing(ReviewSession(model_directory, tmp_path / "store")) as session:
        session.apply_edit(0, "water", edits.MoveForm("waters", "waters"))
        while session.retrainer.is_running:
            time.sleep(0.05)
        assert session.retrainer.error is None
        assert model.find_headword("waters") == "water"
        assert session.views[0].model.find_headword("waters") is None


def test_induce_reads_store_with_seeds_and_headwords(session, tmp_path):
    session.apply_edit(0, "dog", edits.CorrectTranslation("হুই", "হুইনাও"))
    session.apply_edit(0, "water", edits.MoveForm("waters", "waters"))
    induced = wahei.load(write_entry_model(tmp_path / "new", session.store.path))
    assert (sorted(induced.seeds), induced.rejected) == ([("dog", "হুইনাও"), *SEEDS], [("dog", "হুই")])
    assert induced.find_headword("waters") is None


def test_workbook_has_filter_and_drop_down_and_imports_back(session, export):
    sheet = openpyxl.load_workbook(path := export("sheet.xlsx", reviewed_only=False)).active
    (validation,) = sheet.data_validations.dataValidation
    assert (validation.formula1, str(validation.sqref)) == ('"yes,no"', "D2:D1048576")
    assert sheet.auto_filter.ref == sheet.dimensions
    assert ("water", "ঈশিং", 1, "yes") in {row[:4] for row in sheet.values}
    set_verdict_cells(path, {("river", "তুরেল"): "yes", ("hill", "চীং"): "no"})
    assert import_file(session, path) == (1, 1)
    assert (get_verdicts(session, "river"), get_verdicts(session, "hill")) == ({"তুরেল": "yes"}, {"চীং": "no"})
    session.undo()
    assert (get_verdicts(session, "river"), get_verdicts(session, "hill")) == ({}, {"চীং": "yes"})


def set_verdict_cells(path, verdicts):
    workbook = openpyxl.load_workbook(path)
    for row in workbook.active.iter_rows():
        row[3].value = verdicts.get((row[0].value, row[1].value), row[3].value)
    workbook.save(path)


def import_file(session, path):
    return session.import_decisions(session.read_spreadsheet(path))


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
@pytest.mark.parametrize("reverse", [False, True])
def test_unedited_spreadsheet_imports_without_changes(session, export, name, reverse):
    session.apply_edit(0, "river", edits.SetVerdict("তুরেল (অচৌবা), খোং", "yes"))
    session.apply_edit(0, "tree", edits.SetVerdict("উপাল", "no"))
    path = export(name, reviewed_only=False, reverse=reverse)
    session.apply_edit(0, "water", edits.SetVerdict("ঈশিং", "no"))
    session.apply_edit(0, "tree", edits.SetVerdict("উপাল", ""))
    revision = session.index.revision
    assert import_file(session, path) == (0, 0)
    assert session.index.revision == revision


def test_import_applies_cleared_verdict_and_keeps_later_page_edit(session, export):
    path = export("sheet.xlsx", reviewed_only=False)
    set_verdict_cells(path, {("hill", "চীং"): None, ("road", "লম্বী"): "yes"})
    session.apply_edit(0, "water", edits.SetVerdict("ঈশিং", "no"))
    assert import_file(session, path) == (1, 1)
    assert [get_verdicts(session, word) for word in ("hill", "road", "water")] == [
        {},
        {"লম্বী": "yes"},
        {"ঈশিং": "no"},
    ]


def test_import_applies_respelling_of_accepted_translation(session, export):
    path = export("sheet.csv", reviewed_only=False)
    path.write_text(path.read_text().replace("water,ঈশিং,", "water,ꯏꯁꯤꯡ,"))
    assert import_file(session, path) == (0, 1)
    assert get_verdicts(session, "water") == {"ꯏꯁꯤꯡ": "yes"}


def test_spreadsheet_omits_suggestions_for_excluded_entry(session, export):
    session.apply_edit(0, "tree", edits.SetField("excluded", "yes"))
    words = {row[0] for row in read_rows(export("sheet.tsv", reviewed_only=False))}
    assert "road" in words and "tree" not in words


def test_skipped_entry_leaves_queue_without_pinning_its_headword(session):
    def list_words(status):
        return [item.headword for item in session.views[0].list_entries(Filter(status), 99)]

    session.apply_edit(0, "dog", edits.SetField("skipped", "yes"))
    assert "dog" not in list_words("open") and list_words("skipped") == ["dog"]
    assert session.index.to_headwords() == ({}, {})
    session.apply_edit(0, "dog", edits.SetVerdict("হুই", "yes"))
    assert list_words("skipped") == []


def test_page_and_export_agree_on_headwords_and_sense_order(session, export):
    session.apply_edit(0, "river", edits.SetVerdict("খোং", "yes"))
    session.apply_edit(0, "river", edits.SetVerdict("তুরেল", "yes"))
    session.apply_edit(0, "hill", edits.RenameHeadword("Hill"))
    session.apply_edit(1, "চীংজাও", edits.SetVerdict("hill", "yes"))
    session.apply_edit(0, "road", edits.RenameHeadword("street"))
    session.apply_edit(1, "লম্বী", edits.SetVerdict("road", "yes"))
    published = json.loads(export("terms.json").read_text())
    assert list(published) == ["Hill", "river", "road", "water"]
    for headword, records in published.items():
        assert session.views[0].get_entry(headword).headword == headword
        assert list(get_verdicts(session, headword)) == [record["target"] for record in records]


def test_example_is_shared_by_both_directions(session, export):
    def list_examples():
        return json.loads(export("terms.json", reverse=True).read_text())["ঈশিং"][0].get("examples")

    assert list_examples() == [["ঈশিং ইংই।", "Cold water."]]
    session.apply_edit(1, "ঈশিং", edits.SetExample("water", "ঈশিং ইংই।", ""))
    assert list_examples() is None
    session.apply_edit(1, "ঈশিং", edits.SetExample("water", "ঈশিং শাই।", "Hot water."))
    session.apply_edit(0, "water", edits.RenameHeadword("aqua"))
    assert list_examples() == [["ঈশিং শাই।", "Hot water."]]


def test_lift_has_details_and_stable_guids(session, export):
    tree = etree.parse(export("first.lift"))
    assert tree.xpath("//lexical-unit//text/text()") == ["hill", "water"]
    entry = tree.getroot()[1]
    assert entry.xpath("sense/grammatical-info/@value") == ["Noun"]
    assert entry.xpath("sense/example//text/text()") == ["Cold water.", "ঈশিং ইংই।"]
    assert entry.findtext("note/form/text") == f"={MARKUP}"
    session.apply_edit(0, "water", edits.SetVerdict("তুরেল", "yes"))
    later = etree.parse(export("second.lift")).getroot()[1]
    assert (later.get("guid"), later.find("sense").get("id")) == (
        entry.get("guid"),
        entry.find("sense").get("id"),
    )


def test_tbx_json_and_csv_have_details(export):
    tree = etree.parse(export("terms.tbx"))
    assert tree.xpath("//termNote/text() | //descrip/text()") == ["noun", "Cold water.", "ঈশিং ইংই।"]
    assert tree.xpath("//note/text()") == [f"={MARKUP}"]
    (record,) = json.loads(export("terms.json", script="Mtei").read_text())["water"]
    assert (record["target"], record["part_of_speech"]) == ("ꯏꯁꯤꯡ", "Noun")
    with export("terms.csv").open(encoding="utf-8-sig") as stream:
        assert list(csv.reader(stream))[2] == [
            "water",
            "ঈশিং",
            "Noun",
            f"'={MARKUP}",
            "Cold water.",
            "ঈশিং ইংই।",
        ]


def test_html_is_sorted_escaped_and_has_reverse_index(export):
    page = html.fromstring(export("book.html").read_text())
    assert [item.text_content() for item in page.xpath("//p/b")] == ["hill", "water", "ঈশিং", "চীং"]
    assert MARKUP in page.text_content() and not page.xpath("//img | //sup")
    draft = html.fromstring(export("draft.html", reviewed_only=False).read_text())
    assert "river" in draft.xpath("//p[sup]/b/bdi/text()") and "dog" not in draft.xpath("//b/bdi/text()")


def test_export_command_finds_store_beside_model(export, model_directory, tmp_path):
    shutil.copytree(model_directory, tmp_path / "model")
    arguments = ["export", str(tmp_path / "model"), "--reverse", "--reviewed-only", "--lexicon"]
    assert CliRunner().invoke(main, [*arguments, str(path := tmp_path / "reverse.json")]).exit_code == 0
    assert json.loads(path.read_text())["চীং"] == [{"target": "hill", "score": 1.0}]


def test_export_replaces_its_own_file_from_before_the_review(export, model, tmp_path):
    wahei.export(model, lexicon=tmp_path / "same.lift")
    assert "Cold water." in export("same.lift").read_text()


def test_order_entries_puts_plausible_uncertain_translations_first():
    confidences, counts = np.array([0.01, 0.95, 0.3, 0.3]), np.array([900, 900, 900, 2])
    table = SimpleNamespace(translations=(np.arange(5), None, confidences, None))
    terms = SimpleNamespace(table=table, lexeme_counts=counts)
    model = SimpleNamespace(source_terms=terms, headword_ids=np.arange(4), token_count=10_000)
    assert order_entries(model).tolist() == [2, 0, 3, 1]


def test_group_by_initial_ignores_case_and_accents():
    assert group_by_initial(["zèle", "Eve", "école", "ezra"]) == [
        ("E", ["école", "Eve", "ezra"]),
        ("Z", ["zèle"]),
    ]
