"""`wahei review`."""

from contextlib import closing
from pathlib import Path

from wahei.io.text_files import FilePath
from wahei.lexicon.session import ReviewSession
from wahei.lexicon.store import get_store_path
from wahei.utils.errors import WaheiError, import_extra


def review(
    model: FilePath, *, decisions: FilePath | None = None, port: int = 0, browser: bool = True
) -> None:
    """Serve a page for reviewing the entries of the model in the directory `model`, until interrupted.

    `decisions` is the SQLite store, by default MODEL.review.sqlite beside the model. The server listens on
    `port` of 127.0.0.1, or on a free port if it is 0. `browser` opens the page in the default browser.
    """
    if not 0 <= port <= 0xFFFF:
        raise WaheiError(f"`port` must be between 0 and 65535, got {port}")
    store_path = get_store_path(model) if decisions is None else Path(decisions)
    if store_path.resolve().is_relative_to(Path(model).resolve()):
        raise WaheiError(
            f"`decisions` must be outside the model directory, which `induce` replaces: {decisions}"
        )
    server = import_extra("wahei.web.server", "review")
    with closing(ReviewSession(model, store_path)) as session:
        server.serve_review(session, port, browser)
