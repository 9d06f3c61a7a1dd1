import hashlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest

from wahei import WaheiError
from wahei.datasets import download
from wahei.datasets.config import Download, LanguagePairConfig, TextConfig, Wheel
from wahei.datasets.fetch import fetch_pair, get_stored_name
from wahei.datasets.mirror import Mirror
from wahei.text.settings import TextSettings

LANGUAGES = TextSettings("en"), TextSettings("tr")
CONTENT = bytes(range(250)) * 4


def compute_sha256(content):
    return hashlib.sha256(content).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        if self.path != "/text.txt":
            return self.send_error(404)
        if site.failures:
            status, retry_after = site.failures.pop(0)
            if status is None:
                return None  # closes the connection without a response
            self.send_response(status)
            self.send_header("Retry-After", retry_after)
            return self.end_headers()
        etag = f'"{compute_sha256(site.content)}"'
        is_range_request = (
            site.supports_ranges
            and self.headers["Range"]
            and (site.ignores_if_range or self.headers["If-Range"] == etag)
        )
        offset = int(self.headers["Range"][6:-1]) if is_range_request else 0
        site.offsets.append(offset)
        if offset >= len(site.content):
            return self.send_error(416)
        self.send_response(206 if offset else 200)
        if offset:
            self.send_header("Content-Range", f"bytes {offset}-{len(site.content) - 1}/{len(site.content)}")
        self.send_header("Content-Length", len(site.content) - offset)
        self.send_header("Content-Type", site.content_type)
        self.send_header("ETag", etag)
        self.end_headers()
        return self.wfile.write(site.content[offset:][: site.max_body_bytes])

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        vars(http).update(
            content=CONTENT,
            content_type="text/plain",
            max_body_bytes=None,
            supports_ranges=True,
            ignores_if_range=False,
        )
        http.failures = []
        http.offsets, http.host = [], f"127.0.0.1:{http.server_port}"
        http.url = f"http://{http.host}/text.txt"
        Thread(target=http.serve_forever, args=(0.01,)).start()
        yield http
        http.shutdown()


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    recorded = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=recorded.append, time=lambda: 0))
    return recorded


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, checksum=None, mirror=None):
        file = Download(url, checksum)
        pair = LanguagePairConfig(*LANGUAGES, texts=(TextConfig(both=file),), dictionary="words.tsv")
        fetch_pair(pair, tmp_path / "fetched", mirror and Mirror(tmp_path / mirror))
        return (tmp_path / "fetched" / get_stored_name(file)).read_bytes()

    return fetch


def test_fetch_pair_verifies_checksum_and_keeps_previous_output(site, fetch, tmp_path):
    assert fetch(site.url, compute_sha256(CONTENT)) == CONTENT
    with pytest.raises(WaheiError, match=f"checksum {compute_sha256(CONTENT)}, not 0000"):
        fetch(site.url, "0" * 64)
    with pytest.raises(WaheiError, match=r"text\.txt\.gz.*404"):
        fetch(f"{site.url}.gz")
    assert (
        tmp_path / "fetched" / get_stored_name(Download(site.url, compute_sha256(CONTENT)))
    ).read_bytes() == CONTENT


def test_fetch_pair_caches_only_verified_download(site, fetch):
    site.content = b"damaged"
    with pytest.raises(WaheiError, match="checksum"):
        fetch(site.url, compute_sha256(CONTENT))
    site.content = CONTENT
    assert fetch(site.url, compute_sha256(CONTENT)) == fetch(site.url, compute_sha256(CONTENT)) == CONTENT
    assert len(site.offsets) == 2


def test_download_resumes_within_and_across_runs(site, fetch):
    site.max_body_bytes = 200
    with pytest.raises(WaheiError, match="Run again"):
        fetch(site.url)
    assert fetch(site.url) == CONTENT
    assert site.offsets == [0, 200, 400, 600, 800]


@pytest.mark.parametrize(
    "change",
    [
        {"supports_ranges": False},
        {"content": CONTENT[::-1]},
        {"content": CONTENT[::-1], "ignores_if_range": True},
        {"content": b"short", "ignores_if_range": True},
    ],
)
def test_download_restarts_if_range_is_unusable(site, fetch, change):
    site.max_body_bytes = 100
    with pytest.raises(WaheiError, match="closed early"):
        fetch(site.url)
    vars(site).update(change, max_body_bytes=None)
    assert fetch(site.url) == site.content


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504, None])
def test_download_retries_transient_failure_with_backoff(site, fetch, delays, status):
    site.failures = [(status, "")] * 3
    assert fetch(site.url) == CONTENT
    assert delays == [1, 2, 4]


@pytest.mark.parametrize("retry_after", ["30", "Thu, 01 Jan 1970 00:00:30 GMT"])
def test_download_obeys_retry_after(site, fetch, delays, retry_after):
    site.failures = [(503, retry_after)]
    assert fetch(site.url) == CONTENT
    assert delays == [30]


@pytest.mark.parametrize(
    ("failures", "message", "expected_delays"),
    [
        ([(403, "")], "403", []),
        ([(503, "86400")], "Retry in 86,400 seconds", []),
        ([(503, "")] * 4, "503", [1, 2, 4]),
    ],
)
def test_download_reports_persistent_failure(site, fetch, delays, failures, message, expected_delays):
    site.failures = failures
    with pytest.raises(WaheiError, match=message):
        fetch(site.url)
    assert delays == expected_delays


def test_download_rejects_html_page(site, fetch):
    site.content_type = "text/html; charset=utf-8"
    with pytest.raises(WaheiError, match="web page instead"):
        fetch(site.url)


def test_fetch_pair_prefers_mirror_to_download(site, fetch, write_file):
    write_file("mirror/copies/a", "listed"), write_file(f"mirror/{site.host}/b.txt", "by URL")
    write_file("mirror/MANIFEST.tsv", f"path\tsha256\turl\ncopies/a\t-\thttp://{site.host}/a.txt\n")
    assert fetch(f"http://{site.host}/a.txt", compute_sha256(b"listed"), "mirror") == b"listed"
    assert fetch(f"http://{site.host}/b.txt", None, "mirror") == b"by URL"
    assert not site.offsets
    assert fetch(site.url, None, "mirror") == CONTENT


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("path\tsha256\turl\na\t" + "0" * 64 + "\t{}", "has the SHA-256 checksum"),
        ("path\turl\n../a\t{}", "outside the mirror"),
        ("a\t{}", "needs a header"),
    ],
)
def test_fetch_pair_rejects_invalid_mirror(site, fetch, write_file, manifest, message):
    (
        write_file("mirror/a", "text"),
        write_file("a", "private"),
        write_file("mirror/MANIFEST.tsv", manifest.format(site.url)),
    )
    with pytest.raises(WaheiError, match=message):
        fetch(site.url, None, "mirror")
    with pytest.raises(WaheiError, match="not a directory"):
        fetch(site.url, None, "mistyped")


def test_fetch_pair_finds_mirrored_wheel_by_checksum(write_file, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    write_file("mirror/any name.whl", CONTENT)
    wheel = Wheel("app==1", compute_sha256(CONTENT))
    fetch_pair(
        LanguagePairConfig(*LANGUAGES, catalogs=(wheel,)), tmp_path / "fetched", Mirror(tmp_path / "mirror")
    )
    assert (tmp_path / "fetched" / get_stored_name(wheel)).read_bytes() == CONTENT
