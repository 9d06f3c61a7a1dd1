"""Serving a review on the loopback interface."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress

import uvicorn

from wahei.lexicon.session import ReviewSession
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.web.app import create_app

_HOST = "127.0.0.1"


def serve_review(session: ReviewSession, port: int, open_browser: bool) -> None:
    """Print the page's URL, and serve `session` on `port` until interrupted. Port 0 selects a free port.

    With `open_browser`, the page is also opened in the default browser.
    """
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise WaheiError(f"cannot listen on port {port}: {cause}. Choose another `port`.") from error
    with listener, suppress(KeyboardInterrupt):
        # asyncio sets this only on sockets that it creates. Without it, each response waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{_HOST}:{listener.getsockname()[1]}/"
        print(url, flush=True)
        log.info(f"Each decision is saved at once in {session.store.path}. Press Ctrl+C to stop.")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        config = uvicorn.Config(
            create_app(session), log_config=None, lifespan="off", ws="none", proxy_headers=False
        )
        uvicorn.Server(config).run([listener])
