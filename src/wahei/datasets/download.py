"""Resumable downloads, with retries after transient failures."""

import http.client
import shutil
import time
import urllib.request
from http import HTTPStatus
from pathlib import Path
from ssl import SSLEOFError
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit

from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress
from wahei.utils.retry_policy import is_transient_status, parse_retry_after

_TIMEOUT_SECONDS = 60
_MAX_ATTEMPTS = 4
_MAX_RETRY_DELAY_SECONDS = 300
_BLOCK_BYTES = 1 << 16


def download_file(url: str, path: Path) -> None:
    """Download `url` to `path`, which is created only once the file is complete.

    The received bytes are kept in `path`.part, from which a retry or a later run resumes.
    """
    partial_path, version_path = (path.with_name(f"{path.name}.{suffix}") for suffix in ("part", "version"))
    path.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(1, _MAX_ATTEMPTS + 1):
        try:
            _resume_download(url, partial_path, version_path)
            break
        except (OSError, ValueError, http.client.HTTPException) as error:
            delay = 2.0 ** (attempt - 1)
            if isinstance(error, HTTPError):
                error.close()
                delay = max(delay, parse_retry_after(error.headers.get("Retry-After"), time.time()))
                if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    partial_path.unlink(missing_ok=True)
            if not _is_retryable_error(error):
                raise WaheiError(f"cannot download {url}: {error}") from error
            if delay > _MAX_RETRY_DELAY_SECONDS:
                raise WaheiError(f"cannot download {url}: {error}. Retry in {delay:,.0f} seconds.") from error
            if attempt == _MAX_ATTEMPTS:
                raise WaheiError(f"cannot download {url}: {error}. Run again to resume.") from error
            log.info(f"{url}: {error}. Retrying in {delay:.0f} s.")
            time.sleep(delay)
    shutil.move(partial_path, path)
    version_path.unlink()


def _is_retryable_error(error: Exception) -> bool:
    """Return whether `error` is a transient status, a timeout or an interrupted connection."""
    if isinstance(error, HTTPError):
        return is_transient_status(error.code) or error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
    cause = error.reason if isinstance(error, URLError) else error
    is_interrupted = isinstance(
        cause, ConnectionError | TimeoutError | SSLEOFError | http.client.HTTPException
    )
    return is_interrupted and not isinstance(cause, http.client.InvalidURL)


def _resume_download(url: str, partial_path: Path, version_path: Path) -> None:
    # Without a stored validator, the remaining bytes could belong to another version of the file.
    can_resume = partial_path.exists() and version_path.exists()
    stored_version = version_path.read_text(encoding="utf-8") if can_resume else ""
    offset = partial_path.stat().st_size if stored_version else 0
    headers = {"User-Agent": "wahei"}
    if offset:
        headers |= {"Range": f"bytes={offset}-", "If-Range": stored_version}
    log.info(f"Downloading {url}" + f" from byte {offset:,}" * bool(offset))
    request = urllib.request.Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers=headers)
    with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
        is_html = response.headers.get_content_type() == "text/html"
        if is_html and not urlsplit(url).path.endswith((".html", ".htm")):
            raise WaheiError(
                f"{url} returned a web page instead of the file. It may have moved, or need a login."
            )
        etag, content_range = response.headers.get("ETag", ""), response.headers.get("Content-Range", "")
        # If-Range does not accept a weak ETag.
        version = etag if etag.startswith('"') else response.headers.get("Last-Modified", "")
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            partial_path.write_bytes(b"")
            version_path.write_text(version, encoding="utf-8")
        elif version not in {stored_version, ""} or not content_range.startswith(f"bytes {offset}-"):
            partial_path.write_bytes(b"")
            raise http.client.HTTPException("the server sent a different range or version than requested")
        with (
            partial_path.open("ab") as stream,
            track_progress(None, partial_path.stem, total=response.length, unit="B", unit_scale=True) as bar,
        ):
            while block := response.read1(_BLOCK_BYTES):
                bar.update(stream.write(block))
        total_size = content_range.rpartition("/")[2]
        if response.length or (total_size.isdigit() and partial_path.stat().st_size < int(total_size)):
            raise http.client.HTTPException("the connection closed early")
