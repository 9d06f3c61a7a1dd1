"""Logging and progress bars, both on standard error."""

import logging
from collections.abc import Iterable
from typing import Any

log = logging.getLogger("wahei")


def track_progress(items: Iterable[Any] | None, label: str, show: bool = True, **options: Any) -> Any:
    """Return a tqdm bar over `items`, titled `label` and configured by `options`.

    It is displayed only if `show` is set and standard error is a terminal, after a delay of one second.
    """
    from tqdm import tqdm

    return tqdm(items, desc=label, disable=None if show else True, delay=1, leave=False, **options)


def configure_logging() -> None:
    """Send the library's log messages of level INFO and above to standard error."""
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
