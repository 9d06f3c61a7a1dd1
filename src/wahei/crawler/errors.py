"""Exceptions that the crawler handles itself."""


class PageSkippedError(Exception):
    """A page is not stored. `outcome` is the category that counts it in the crawl database."""

    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(f"{outcome} {detail}".strip())
        self.outcome = outcome


class RetryableFetchError(PageSkippedError):
    """A request failed in a way that a retry may fix."""


class HostUnavailableError(Exception):
    """A host must not be requested again in this run. Its pages stay in the queue."""


class DeadlineExceededError(HostUnavailableError):
    """The run has reached `max_minutes`."""
