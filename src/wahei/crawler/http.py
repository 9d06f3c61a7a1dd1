"""One HTTP request with a size limit and a total deadline. Redirects are returned, not followed."""

import gzip
import io
import socket
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from urllib3 import BaseHTTPResponse, HTTPHeaderDict
from urllib3.connection import HTTPConnection, HTTPException, HTTPSConnection
from urllib3.exceptions import HTTPError, NewConnectionError
from urllib3.exceptions import TimeoutError as TransportTimeoutError

from wahei.crawler.addresses import resolve_public_addresses
from wahei.crawler.errors import PageSkippedError, RetryableFetchError
from wahei.crawler.url_filter import DEFAULT_PORTS

USER_AGENT = "Wahei"
TOO_LARGE = "too large"
_HEADERS = {"User-Agent": f"{USER_AGENT} (text for language research)", "Accept-Encoding": "gzip"}
_GZIP_MAGIC = b"\x1f\x8b"
_BINARY_MEDIA_TYPES = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")
_BLOCK_BYTES = 1 << 18


class Request(NamedTuple):
    """A GET request and its restrictions."""

    url: str
    max_bytes: int  # of the body, both before and after decompression
    truncate: bool = False  # return the start of any longer body instead of skipping it
    require_public_address: bool = False


class Response(NamedTuple):
    """An HTTP response, with the IP address of the server that sent it."""

    url: str
    status: int
    headers: HTTPHeaderDict
    body: bytes  # empty unless the status is 2xx; one byte longer than `max_bytes` if truncated
    server_address: str


class Transport:
    """Sends requests, and counts the received body bytes in `bytes_read`."""

    def __init__(self) -> None:
        self.bytes_read = 0

    def send_request(self, request: Request, timeout: float) -> Response:
        """Return the response to a GET `request`, received within `timeout` seconds of connecting.

        Raises `RetryableFetchError` on a timeout or a network error, and `PageSkippedError` if the body is
        binary or too large, or the address is not allowed.
        """
        parts = urlsplit(request.url)
        target = request.url.removeprefix(f"{parts.scheme}://{parts.netloc}")
        headers = _HEADERS | {"Host": parts.netloc}
        try:
            with (
                closing(_open_connection(request, timeout)) as connection,
                _enforce_deadline(connection.sock, timeout),
            ):
                server_address = connection.sock.getpeername()[0]
                connection.request(
                    "GET", target, headers=headers, preload_content=False, decode_content=False
                )
                with connection.getresponse() as response:
                    body = (
                        self._read_body(response, request) if HTTPStatus.OK <= response.status < 300 else b""
                    )
        except (OSError, HTTPError, HTTPException, ValueError, EOFError, zlib.error) as error:
            # In urllib3, a refused connection is a subclass of the timeout error.
            if isinstance(error, TimeoutError | TransportTimeoutError) and not isinstance(
                error, NewConnectionError
            ):
                raise RetryableFetchError("too slow") from error
            raise RetryableFetchError("no proper reply", str(error)) from error
        return Response(request.url, response.status, response.headers, body, server_address)

    def _read_body(self, response: BaseHTTPResponse, request: Request) -> bytes:
        max_bytes = request.max_bytes
        if not request.truncate:
            if response.headers.get("Content-Type", "").lower().startswith(_BINARY_MEDIA_TYPES):
                raise PageSkippedError("not text")
            if (response.length_remaining or 0) > max_bytes:
                raise PageSkippedError(TOO_LARGE)
        buffer = io.BytesIO()
        while (capacity := max_bytes + 1 - buffer.tell()) and (
            block := response.read(min(_BLOCK_BYTES, capacity), decode_content=False)
        ):
            self.bytes_read += buffer.write(block)
        body = buffer.getvalue()
        for _ in range(2):  # a sitemap.xml.gz may also have a gzip content encoding
            if body.startswith(_GZIP_MAGIC) and (len(body) <= max_bytes or request.truncate):
                with gzip.open(io.BytesIO(body)) as stream:
                    body = stream.read(max_bytes + 1)
        if len(body) > max_bytes and not request.truncate:
            raise PageSkippedError(TOO_LARGE)
        return body


def _open_connection(request: Request, timeout: float) -> HTTPConnection:
    """Return an open connection to the first reachable address of the host of `request.url`."""
    parts = urlsplit(request.url)
    hostname, port = parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]
    # Connecting to the checked address, not to the name, prevents DNS rebinding.
    hosts = resolve_public_addresses(hostname, port) if request.require_public_address else [hostname]
    for host in hosts:
        if parts.scheme == "https":
            connection: HTTPConnection = HTTPSConnection(
                host, port, timeout=timeout, server_hostname=hostname
            )
        else:
            connection = HTTPConnection(host, port, timeout=timeout)
        try:
            connection.connect()
            break
        except NewConnectionError:
            if host == hosts[-1]:
                raise
    return connection


@contextmanager
def _enforce_deadline(connection: socket.socket, timeout: float) -> Iterator[None]:
    """Shut `connection` down and raise `TimeoutError` after `timeout` seconds.

    A socket timeout restarts with each byte, so it does not limit a server that sends slowly.
    """
    is_expired = threading.Event()

    def abort_connection() -> None:
        is_expired.set()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(timeout, abort_connection)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if is_expired.is_set():
            raise TimeoutError
