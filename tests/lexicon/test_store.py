import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei import WaheiError
from wahei.lexicon import edits
from wahei.lexicon.decision_index import DecisionIndex, read_stored_decisions
from wahei.lexicon.store import Change, DecisionStore

LANGUAGES = ("en", "it")
VERDICT = Change(0, "verdict", "dog", "yes", "cane")


@pytest.fixture
def store(tmp_path):
    store = DecisionStore(tmp_path / "a ?#%.sqlite", LANGUAGES, create=True)
    store.append([VERDICT])
    return store


def execute_sql(path, statement):
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        connection.execute(statement)


def test_store_reads_in_either_direction(store):
    assert read_stored_decisions(store.path, ("eng", "ita"))[0].accepted == [("dog", "cane")]
    assert read_stored_decisions(store.path, ("it", "en"))[0].accepted == [("cane", "dog")]
    with pytest.raises(WaheiError, match="decisions on en-it, not on en-fi"):
        DecisionStore(store.path, ("en", "fi"))


def test_store_refuses_newer_schema(store):
    execute_sql(store.path, "PRAGMA user_version = 2")
    with pytest.raises(WaheiError, match=r"schema version 2.*Upgrade"):
        DecisionStore(store.path, LANGUAGES, create=True)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda content: content[: len(content) // 2],
        lambda content: content[:-4096] + bytes(4096),
        lambda content: b"",
        lambda content: b"dog\tcane\n" * 100,
    ],
)
def test_store_reports_damage_and_leaves_file_unchanged(store, corrupt):
    store.path.write_bytes(content := corrupt(store.path.read_bytes()))
    with pytest.raises(WaheiError, match="is damaged"):
        DecisionStore(store.path, LANGUAGES, create=True)
    assert store.path.read_bytes() == content


def test_store_refuses_foreign_database(tmp_path):
    execute_sql(path := tmp_path / "other.sqlite", "CREATE TABLE pages (url)")
    with pytest.raises(WaheiError, match="not a decision store"):
        DecisionStore(path, LANGUAGES, create=True)


def test_append_fails_if_store_was_deleted(store):
    store.path.unlink()
    with pytest.raises(WaheiError, match="cannot write the decision store"):
        store.append([VERDICT])


words = st.sampled_from(["a", "A", "b", "c"])
edit_strategy = st.one_of(
    st.builds(edits.SetVerdict, words, st.sampled_from(["yes", "no", ""])),
    st.builds(edits.CorrectTranslation, words, words),
    st.builds(edits.RenameHeadword, words),
    st.builds(edits.MoveForm, words, words),
    st.builds(edits.SetExample, words, st.just("sentence"), st.sampled_from(["", "frase"])),
    st.builds(edits.SetField, st.just("note"), words),
)


def describe_state(index):
    return {
        (side, change.field, change.word.lower(), change.translation.lower(), change.value)
        for side in (0, 1)
        for decisions in index.words[side].values()
        for change in (*decisions.list_changes(), *decisions.fields.values())
        if change.value
    }


@settings(max_examples=30, deadline=None, derandomize=True)
@given(actions=st.lists(st.tuples(st.integers(0, 1), words, edit_strategy), min_size=3, max_size=8))
def test_undo_restores_each_earlier_state(tmp_path_factory, actions):
    store = DecisionStore(tmp_path_factory.mktemp("undo") / "store", LANGUAGES, create=True)
    index, states = DecisionIndex((str.lower, str.lower)), []
    for side, word, edit in actions:
        states.append(describe_state(index))
        store.append(edits.compute_changes(index, side, word, edit))
        index.read_store(store)
        # Retraining and `induce` read the store without a vocabulary, and must see the same verdicts.
        exact = read_stored_decisions(store.path, LANGUAGES)[0]
        assert list(map(sorted, exact[:2])) == list(map(sorted, index.to_review_decisions()[:2]))
    for expected in reversed(states):
        assert store.undo()
        assert describe_state(index.read_store(store)) == expected
    assert not store.undo()
