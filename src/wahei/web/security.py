"""Restricting the server to its own page."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class SameOriginMiddleware:
    """Refuses a request whose Host is not loopback, or whose Origin is not that Host."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if header := _find_cross_origin_header(Headers(scope=scope), scope["path"]):
            app = JSONResponse({"error": f"refused: the {header} header is not same-origin"}, 403)
        await app(scope, receive, send_with_headers)


def _find_cross_origin_header(headers: Headers, path: str) -> str | None:
    """Return the name of the first of `headers` that fails the same-origin check for `path`, or None."""
    # Any port is allowed, so that an SSH tunnel works.
    host = headers.get("host", "")
    name, _, port = host.partition(":")
    if name not in ("127.0.0.1", "localhost") or not (port or "80").isdecimal():
        return "Host"
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return "Origin"
    # Another site's image or link sends no Origin.
    if path != "/" and headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return "Sec-Fetch-Site"
    return None
