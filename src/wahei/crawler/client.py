"""An HTTP client that obeys robots.txt (RFC 9309), crawl delays and Retry-After."""

import time
from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import urljoin

from wahei.crawler.addresses import is_public_address
from wahei.crawler.errors import (
    DeadlineExceededError,
    HostUnavailableError,
    PageSkippedError,
    RetryableFetchError,
)
from wahei.crawler.frontier import CrawlFrontier
from wahei.crawler.http import USER_AGENT, Request, Response, Transport
from wahei.crawler.settings import CrawlSettings
from wahei.crawler.url_filter import get_host, normalize_url
from wahei.utils.errors import import_extra
from wahei.utils.retry_policy import is_transient_status, parse_retry_after

OFF_HOST = "redirected off the named hosts"
MAX_ROBOTS_BYTES = 2 << 20  # RFC 9309 requires at least 500 KiB
_MAX_ROBOTS_AGE_SECONDS = 24 * 3600
_MAX_ATTEMPTS = 3
_MAX_REDIRECTS = 5
_REDIRECT_STATUSES = (301, 302, 303, 307, 308)


class _CachedRules(NamedTuple):
    rules: Any
    expiry_time: float


class Client:
    """Fetches pages from the allowed hosts, with robots.txt checks, delays and retries."""

    def __init__(self, hosts: list[str], settings: CrawlSettings, frontier: CrawlFrontier) -> None:
        self.transport = Transport()
        self._hosts, self._settings, self._frontier = hosts, settings, frontier
        self._deadline = time.time() + 60 * settings.max_minutes
        self._robots_cache: dict[str, _CachedRules] = {}
        self._delays: dict[str, float] = defaultdict(lambda: settings.delay)

    def fetch_page(self, url: str, max_bytes: int) -> Response:
        """Return the response for `url`, whose body has at most `max_bytes`.

        Redirects are followed only to the allowed hosts, and each is checked against robots.txt.
        """
        for _ in range(_MAX_REDIRECTS + 1):
            if not self._get_rules(url).can_fetch(url, USER_AGENT):
                raise PageSkippedError("forbidden by robots.txt")
            response = self._send_request_with_retries(Request(url, max_bytes))
            if response.status not in _REDIRECT_STATUSES:
                return response
            url = _get_redirect_url(response)
            if get_host(url) not in self._hosts:
                raise PageSkippedError(OFF_HOST, f"to {url!r}")
        raise PageSkippedError("too many redirects")

    def _get_rules(self, url: str) -> Any:
        """Return the robots.txt rules for `url`. A missing file allows every URL.

        Raises `HostUnavailableError` if the file cannot be fetched.
        """
        robots_url = urljoin(url, "/robots.txt")
        if robots_url not in self._robots_cache or self._robots_cache[robots_url].expiry_time < time.time():
            try:
                text = self._fetch_robots(robots_url)
            except PageSkippedError as error:
                raise HostUnavailableError(f"cannot read {robots_url}: {error}") from error
            rules = import_extra("protego", "crawl").Protego.parse(text)
            self._robots_cache[robots_url] = _CachedRules(rules, time.time() + _MAX_ROBOTS_AGE_SECONDS)
            host = get_host(url)
            self._delays[host] = max(self._delays[host], rules.crawl_delay(USER_AGENT) or 0)
            self._postpone_host(host, self._delays[host])
        return self._robots_cache[robots_url].rules

    def _fetch_robots(self, url: str) -> str:
        """Return the robots.txt text at `url`. Redirects from public to private addresses are refused."""
        request = Request(url, MAX_ROBOTS_BYTES, truncate=True)
        for _ in range(_MAX_REDIRECTS + 1):
            response = self._send_request_with_retries(request)
            if response.status in (401, 403):
                raise PageSkippedError(f"HTTP {response.status}")
            if response.status not in _REDIRECT_STATUSES:
                body = response.body
                if len(body) > MAX_ROBOTS_BYTES:  # a truncated rule would match other paths
                    body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
                return body.decode("utf-8-sig", "replace")
            request = request._replace(
                url=_get_redirect_url(response),
                require_public_address=is_public_address(response.server_address),
            )
        raise PageSkippedError("too many redirects")

    def _send_request_with_retries(self, request: Request) -> Response:
        host = get_host(request.url)
        for attempt in range(_MAX_ATTEMPTS):
            self._wait_for_host(host)
            timeout = min(self._settings.timeout, self._get_remaining_seconds())
            try:
                response = self.transport.send_request(request, timeout)
                self._postpone_host(host, parse_retry_after(response.headers.get("Retry-After"), time.time()))
                if not is_transient_status(response.status):
                    return response
                last_error = RetryableFetchError(f"HTTP {response.status}")
            except RetryableFetchError as error:
                last_error = error
            finally:
                self._postpone_host(host, self._delays[host] * 2**attempt)
        raise last_error

    def _postpone_host(self, host: str, seconds: float) -> None:
        if seconds > 0:
            self._frontier.postpone_host(host, time.time() + seconds)

    def _wait_for_host(self, host: str) -> None:
        wait_seconds = max(self._frontier.get_ready_time(host) - time.time(), 0)
        if wait_seconds >= self._get_remaining_seconds():
            if wait_seconds <= self._delays[host]:
                raise DeadlineExceededError
            raise HostUnavailableError(
                f"the next request is allowed in {wait_seconds:,.0f} seconds, which exceeds max_minutes"
            )
        time.sleep(wait_seconds)

    def _get_remaining_seconds(self) -> float:
        if (remaining_seconds := self._deadline - time.time()) <= 0:
            raise DeadlineExceededError
        return remaining_seconds


def _get_redirect_url(response: Response) -> str:
    # Headers are decoded as Latin-1, but servers send URLs in UTF-8.
    location = response.headers.get("Location", "").encode("latin-1").decode(errors="replace")
    if (url := normalize_url(location, response.url)) is None:
        raise PageSkippedError(OFF_HOST, f"to {location!r}")
    return url
