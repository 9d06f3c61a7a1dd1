"""The crawl loop, which processes the queue until it is empty or a limit is reached."""

from collections import Counter
from typing import NamedTuple

from wahei.crawler.client import OFF_HOST, Client
from wahei.crawler.errors import (
    DeadlineExceededError,
    HostUnavailableError,
    PageSkippedError,
    RetryableFetchError,
)
from wahei.crawler.frontier import OUT_OF_SCOPE, READ, CrawlFrontier, QueuedLink
from wahei.crawler.http import TOO_LARGE
from wahei.crawler.parser import Link, parse_page
from wahei.crawler.settings import CrawlSettings
from wahei.crawler.url_filter import UrlFilter, get_host
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress

_BYTES_PER_MEGABYTE = 1_000_000
_MAX_CONSECUTIVE_FAILURES = 10
_SETTINGS_DEPENDENT_OUTCOMES = (OFF_HOST, TOO_LARGE)
_CONTENT_STATUSES = (200, 203)


class CrawlResult(NamedTuple):
    """Why a crawl stopped, and which hosts still have queued pages."""

    limit: str | None  # the name of the setting that stopped the crawl, if any
    unfinished_hosts: dict[str, str]  # host -> reason


class _ByteLimitError(Exception):
    """The crawl has reached `max_megabytes`."""


class Crawler:
    """Fetches the queued links of a frontier, and stores their articles and outgoing links."""

    def __init__(self, url_filter: UrlFilter, settings: CrawlSettings, frontier: CrawlFrontier) -> None:
        self._url_filter, self._settings, self._frontier = url_filter, settings, frontier
        self._client = Client(url_filter.hosts, settings, frontier)
        self._page_count = sum(frontier.count_outcomes().values())
        self._previous_runs_bytes = frontier.count_bytes()
        self._failure_counts: Counter[str] = Counter()

    def run(self) -> CrawlResult:
        """Crawl until the queue is empty or a limit is reached, and return the reason for stopping."""
        self._frontier.add_links([Link(url) for url in self._url_filter.start_urls], depth=0)
        unfinished_hosts: dict[str, str] = {}
        with track_progress(
            None, "crawling", unit="page", total=self._settings.max_pages, initial=self._page_count
        ) as bar:
            while queued := self._select_next_link(unfinished_hosts):
                if self._page_count >= self._settings.max_pages:
                    return CrawlResult("max_pages", unfinished_hosts)
                try:
                    self._visit_link(queued)
                except _ByteLimitError:
                    return CrawlResult("max_megabytes", unfinished_hosts)
                except DeadlineExceededError:
                    return CrawlResult("max_minutes", unfinished_hosts)
                except HostUnavailableError as error:
                    host = get_host(queued.link.url)
                    unfinished_hosts[host] = str(error)
                    log.warning(f"Skipping {host} in this run: {error}.")
                bar.update(self._page_count - bar.n)
        return CrawlResult(None, unfinished_hosts)

    def _select_next_link(self, unfinished_hosts: dict[str, str]) -> QueuedLink | None:
        """Return the next link of the host with the earliest ready time, or None if no link is left."""
        for host in sorted(self._url_filter.hosts, key=self._frontier.get_ready_time):
            while host not in unfinished_hosts and (
                queued := self._frontier.get_next_link(host, self._settings.depth)
            ):
                url, _, is_sitemap = queued.link
                if url in self._url_filter.start_urls or self._url_filter.is_allowed(url, is_sitemap):
                    return queued
                self._frontier.record_outcome(url, OUT_OF_SCOPE, retry=True)  # queued under other settings
        return None

    def _visit_link(self, queued: QueuedLink) -> None:
        url, host = queued.link.url, get_host(queued.link.url)
        initial_bytes = self._client.transport.bytes_read
        max_page_bytes = round(self._settings.max_page_megabytes * _BYTES_PER_MEGABYTE)
        max_total_bytes = round(self._settings.max_megabytes * _BYTES_PER_MEGABYTE)
        remaining_bytes = max_total_bytes - self._previous_runs_bytes - initial_bytes
        if remaining_bytes <= 0:
            raise _ByteLimitError
        outcome, has_failed = READ, False
        try:
            self._process_page(queued, min(max_page_bytes, remaining_bytes))
        except PageSkippedError as error:
            outcome, has_failed = error.outcome, isinstance(error, RetryableFetchError)
            if outcome == TOO_LARGE and remaining_bytes < max_page_bytes:
                raise _ByteLimitError from error
            if has_failed or url in self._url_filter.start_urls:
                log.warning(f"{url}: {error}")
        byte_count = self._client.transport.bytes_read - initial_bytes
        retry = has_failed or outcome in _SETTINGS_DEPENDENT_OUTCOMES
        self._frontier.record_outcome(url, outcome, byte_count, retry=retry)
        self._page_count += 1
        self._failure_counts[host] = self._failure_counts[host] + 1 if has_failed else 0
        if self._failure_counts[host] == _MAX_CONSECUTIVE_FAILURES:
            raise HostUnavailableError(f"{_MAX_CONSECUTIVE_FAILURES} consecutive pages failed")

    def _process_page(self, queued: QueuedLink, max_bytes: int) -> None:
        response = self._client.fetch_page(queued.link.url, max_bytes)
        if response.status not in _CONTENT_STATUSES:
            raise PageSkippedError(f"HTTP {response.status}")
        try:
            page = parse_page(response, queued.link.date)
        except PageSkippedError, WaheiError:
            raise
        except Exception as error:  # otherwise one malformed page would abort every run
            raise RetryableFetchError("cannot be parsed", repr(error)) from error
        links = [link for link in page.links if self._url_filter.is_allowed(link.url, link.is_sitemap)]
        self._frontier.add_links(links, queued.depth + (not page.is_listing))
        if page.article:
            self._frontier.add_article(page.article)
