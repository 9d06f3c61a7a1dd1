"""Which HTTP responses are retried, and after how long. Shared by downloads and the crawler."""

from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus


def is_transient_status(status: int) -> bool:
    """Return whether a request that was answered with the HTTP `status` may succeed if repeated."""
    return status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def parse_retry_after(header: str | None, now: float) -> float:
    """Return the seconds from the Unix time `now` that a Retry-After `header` requests; 0 if invalid."""
    value = (header or "").strip()
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - now if date and date[0] <= 9999 else 0
