"""The SQLite file of a review: an append-only log of changes, grouped into undoable actions."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from wahei.corpus.languages import Languages
from wahei.io.text_files import FilePath
from wahei.text.language_codes import is_same_language
from wahei.utils.errors import WaheiError

type Field = Literal["verdict", "headword", "example", "part_of_speech", "note", "excluded", "skipped"]

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Whei")
_SQLITE_MAGIC = b"SQLite format 3\0"
_LOCK_TIMEOUT_SECONDS = 2
_SCHEMA = (
    "CREATE TABLE languages (source TEXT NOT NULL, target TEXT NOT NULL) STRICT",
    """CREATE TABLE actions (
        id INTEGER PRIMARY KEY, is_undoable INTEGER NOT NULL, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
    ) STRICT""",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY, action_id INTEGER NOT NULL REFERENCES actions, side INTEGER NOT NULL,
        field TEXT NOT NULL, word TEXT NOT NULL, value TEXT NOT NULL, translation TEXT NOT NULL,
        sentence TEXT NOT NULL
    ) STRICT""",
    "CREATE INDEX changes_by_word ON changes (word)",
    "CREATE INDEX changes_by_action ON changes (action_id)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
_COLUMNS = "side, field, word, value, translation, sentence"
_PREVIOUS_VALUE_QUERY = """
    SELECT value FROM changes
    WHERE id < :id AND field = :field AND (
        side = :side AND word = :word AND translation = :translation AND sentence = :sentence
        OR field = 'verdict' AND side != :side AND word = :translation AND translation = :word
    ) ORDER BY id DESC LIMIT 1"""


class Change(NamedTuple):
    """Sets `field` of `word` to `value`, or clears it if `value` is empty."""

    side: int  # the language of `word`: 0 is the source language, and 1 the target language
    field: Field
    word: str
    value: str
    translation: str = ""  # of a verdict or an example
    sentence: str = ""  # of an example, whose translation is `value`


class DecisionStore:
    """The change log in the SQLite file `path`. Each method call is one durable transaction.

    `languages` must equal the store's languages, in either order. With `create`, a missing store is created.
    """

    def __init__(self, path: FilePath, languages: Languages, create: bool = False) -> None:
        self.path = Path(path).absolute()
        if self.path.is_file() and not self.path.stat().st_size:
            raise self._create_corruption_error("it is empty")
        with self._open_transaction(is_writing=create, create=create) as connection:
            if create and not connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
                for statement in _SCHEMA:
                    connection.execute(statement)
                connection.execute("INSERT INTO languages VALUES (?, ?)", languages)
            self._check_format(connection)
            stored = connection.execute("SELECT source, target FROM languages").fetchone()
        for is_reversed, candidate in enumerate((stored, stored[::-1])):
            if all(a == b or is_same_language(a, b) for a, b in zip(candidate, languages, strict=True)):
                self._side_offset = is_reversed
                return
        raise WaheiError(f"{path} holds decisions on {'-'.join(stored)}, not on {'-'.join(languages)}")

    def read_changes(self, revision: int = 0) -> tuple[list[Change], int]:
        """Return the changes after `revision`, oldest first, and the current revision."""
        with self._open_transaction() as connection:
            query = f"SELECT id, {_COLUMNS} FROM changes WHERE id > ? ORDER BY id"
            rows = connection.execute(query, (revision,)).fetchall()
        return [self._orient_change(Change(*row[1:])) for row in rows], rows[-1][0] if rows else revision

    def append(self, changes: Sequence[Change], is_undoable: bool = True) -> None:
        """Record `changes` as one action. If `is_undoable` is false, `undo` skips that action."""
        if changes:
            with self._open_transaction(is_writing=True) as connection:
                _insert_action(connection, list(map(self._orient_change, changes)), is_undoable)

    def undo(self) -> list[Change]:
        """Revert the latest undoable action and return its changes, or an empty list if there is none."""
        with self._open_transaction(is_writing=True) as connection:
            (action_id,) = connection.execute("SELECT max(id) FROM actions WHERE is_undoable").fetchone()
            query = f"SELECT id, {_COLUMNS} FROM changes WHERE action_id = ? ORDER BY id"
            changes = {row[0]: Change(*row[1:]) for row in connection.execute(query, (action_id,))}
            reverted = []
            for change_id, change in reversed(changes.items()):
                row = connection.execute(
                    _PREVIOUS_VALUE_QUERY, change._asdict() | {"id": change_id}
                ).fetchone()
                reverted.append(change._replace(value=row[0] if row else ""))
            if reverted:
                connection.execute("UPDATE actions SET is_undoable = 0 WHERE id = ?", (action_id,))
                _insert_action(connection, reverted, is_undoable=False)
        return list(map(self._orient_change, changes.values()))

    def _orient_change(self, change: Change) -> Change:
        """Return `change`, with its side flipped if the store has the reverse language order."""
        return change._replace(side=1 - change.side) if self._side_offset else change

    def _check_format(self, connection: sqlite3.Connection) -> None:
        """Raise a `WaheiError` if the application ID, schema version or integrity check fails."""
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise WaheiError(f"{self.path} is not a decision store of `wahei review`")
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
            raise WaheiError(
                f"{self.path} has schema version {version}, and this Wahei reads up to {SCHEMA_VERSION}. "
                "Upgrade it."
            )
        if (result := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise self._create_corruption_error(result)

    def _create_corruption_error(self, cause: object) -> WaheiError:
        return WaheiError(
            f"the decision store {self.path} is damaged: {cause}. Restore a copy, or move it to start again."
        )

    @contextmanager
    def _open_transaction(
        self, is_writing: bool = False, create: bool = False
    ) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a transaction, and convert SQLite errors to `WaheiError`."""
        # A connection per transaction detects a deleted file, and needs no lock between threads.
        uri = f"{self.path.as_uri()}?mode={'rwc' if create else 'rw'}"
        try:
            with closing(
                sqlite3.connect(uri, timeout=_LOCK_TIMEOUT_SECONDS, uri=True, autocommit=True)
            ) as connection:
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
                yield connection
                connection.execute("COMMIT")
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self._create_corruption_error(error) from error
            action = "write" if is_writing else "read"
            raise WaheiError(f"cannot {action} the decision store {self.path}: {error}") from error


def get_store_path(model_directory: FilePath) -> Path:
    """Return the default store path for `model_directory`: NAME.review.sqlite in its parent directory."""
    directory = Path(model_directory).resolve()
    return directory.parent / f"{directory.name}.review.sqlite"


def find_store(model_directory: FilePath) -> Path | None:
    """Return the default store path for `model_directory`, or None if that file does not exist."""
    return path if (path := get_store_path(model_directory)).exists() else None


def is_store(path: FilePath) -> bool:
    """Return whether `path` has the suffix or the header of an SQLite file."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as stream:
        return Path(path).suffix == ".sqlite" or stream.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def _insert_action(connection: sqlite3.Connection, changes: Sequence[Change], is_undoable: bool) -> None:
    action_id = connection.execute("INSERT INTO actions (is_undoable) VALUES (?)", (is_undoable,)).lastrowid
    connection.executemany(
        f"INSERT INTO changes (action_id, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((action_id, *change) for change in changes),
    )
