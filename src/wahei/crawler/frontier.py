"""The crawl database: the queue, articles and host delays in one SQLite file, committed once per page."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from wahei.crawler.parser import Article, Link
from wahei.crawler.url_filter import get_host
from wahei.utils.errors import WaheiError

_SETUP_SQL = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS links (
    url TEXT UNIQUE, host TEXT, depth INTEGER, date TEXT, is_sitemap INTEGER,
    outcome TEXT, bytes INTEGER DEFAULT 0, try_again INTEGER DEFAULT 0
);
CREATE INDEX IF NOT EXISTS queue ON links (host, depth) WHERE outcome IS NULL;
CREATE TABLE IF NOT EXISTS articles (url TEXT UNIQUE, date TEXT, title TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS hosts (host TEXT PRIMARY KEY, ready_at REAL);
UPDATE links SET outcome = NULL, try_again = 0 WHERE try_again;
"""
# Values of the `outcome` column.
READ = "read"
OUT_OF_SCOPE = "set aside"


class QueuedLink(NamedTuple):
    """A link and its distance from a start URL."""

    link: Link
    depth: int


class CrawlFrontier:
    """The persistent state of a crawl: link queue, articles and host ready times."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add_links(self, links: list[Link], depth: int) -> None:
        """Queue `links` at `depth` in LIFO order, so that a sitemap's articles precede the next sitemap."""
        self._database.executemany(
            "INSERT INTO links (url, date, is_sitemap, host, depth) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET depth = min(depth, excluded.depth), "
            "date = coalesce(date, excluded.date)",
            [(*link, get_host(link.url), depth) for link in reversed(links)],
        )

    def get_next_link(self, host: str, max_depth: int) -> QueuedLink | None:
        """Return the shallowest queued link of `host` within `max_depth`, or None."""
        row = self._database.execute(
            "SELECT url, date, is_sitemap, depth FROM links WHERE outcome IS NULL AND host = ?1 AND depth = "
            "(SELECT min(depth) FROM links WHERE outcome IS NULL AND host = ?1) AND depth <= ?2 "
            "ORDER BY rowid DESC LIMIT 1",
            (host, max_depth),
        ).fetchone()
        return QueuedLink(Link(*row[:3]), row[3]) if row else None

    def add_article(self, article: Article) -> None:
        """Store `article`, unless its URL is already stored."""
        self._database.execute("INSERT OR IGNORE INTO articles VALUES (?, ?, ?, ?)", article)

    def record_outcome(self, url: str, outcome: str, byte_count: int = 0, retry: bool = False) -> None:
        """Dequeue `url` with its `outcome` and downloaded `byte_count`, and commit its links and article.

        If `retry` is set, the next run queues it again.
        """
        self._database.execute(
            "UPDATE links SET outcome = ?, bytes = bytes + ?, try_again = ? WHERE url = ?",
            (outcome, byte_count, retry, url),
        )
        self._database.commit()

    def count_outcomes(self) -> dict[str, int]:
        """Return the number of requested pages with each outcome, in descending order."""
        return dict(
            self._database.execute(
                "SELECT outcome, count(*) FROM links WHERE outcome != ? GROUP BY 1 ORDER BY 2 DESC",
                (OUT_OF_SCOPE,),
            )
        )

    def count_bytes(self) -> int:
        """Return the number of bytes received in all runs."""
        return int(self._database.execute("SELECT total(bytes) FROM links").fetchone()[0])

    def read_articles(self) -> Iterable[Article]:
        """Return the stored articles in insertion order."""
        return map(Article._make, self._database.execute("SELECT * FROM articles ORDER BY rowid"))

    def get_ready_time(self, host: str) -> float:
        """Return the Unix time from which `host` may be requested."""
        cursor = self._database.execute("SELECT total(ready_at) FROM hosts WHERE host = ?", (host,))
        return float(cursor.fetchone()[0])

    def postpone_host(self, host: str, ready_time: float) -> None:
        """Block requests to `host` until `ready_time`, which is persisted across restarts."""
        self._database.execute(
            "REPLACE INTO hosts VALUES (?, ?)", (host, max(ready_time, self.get_ready_time(host)))
        )
        self._database.commit()


@contextmanager
def open_frontier(path: Path) -> Iterator[CrawlFrontier]:
    """Yield the frontier stored at `path`, with its failed pages requeued.

    The database is created if it is missing, and is locked exclusively.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SETUP_SQL)
            yield CrawlFrontier(database)
    except (OSError, sqlite3.Error) as error:
        is_locked = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
        raise WaheiError(
            f"cannot use {path}: {'another crawl has it open' if is_locked else error}"
        ) from error
