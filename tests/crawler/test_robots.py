import gzip
import socket
import sqlite3
from contextlib import closing

import pytest
from urllib3 import HTTPHeaderDict

from wahei import WaheiError
from wahei.crawler import addresses, http
from wahei.crawler.addresses import is_public_address
from wahei.crawler.client import MAX_ROBOTS_BYTES, Client
from wahei.crawler.directives import parse_directives
from wahei.crawler.errors import HostUnavailableError
from wahei.crawler.frontier import open_frontier
from wahei.crawler.settings import CrawlSettings

RULES = "User-agent: *\nDisallow: /private\n"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("max-image-preview:none", set()),
        ("index, max-image-preview: none, max-snippet:-1, nofollow", {"nofollow"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: nofollow, Wahei: noindex", {"noindex"}),
        ("nofollow, otherbot: noindex", {"nofollow"}),
        ("unavailable_after: 25 Jun 2030 15:00:00 PST, noindex", {"noindex"}),
        ("NONE", {"noindex", "nofollow"}),
        ("noindex nofollow", {"noindex", "nofollow"}),
    ],
)
def test_parse_directives_returns_directives_for_this_crawler(value, expected):
    assert parse_directives(value, is_header=True) & {"noindex", "nofollow"} == expected


def test_crawl_ignores_directives_for_previews_and_other_crawlers(site, run_crawl):
    heads = {
        "/preview": '<meta name="robots" content="index, max-image-preview:none">',
        "/other": '<meta name="otherbot" content="noindex">',
        "/own": '<meta name="wahei" content="noindex">',
    }
    site.add_articles(*heads, "/header")
    site.pages |= {
        path: site.render_page(site.generate_text(path), head=head) for path, head in heads.items()
    }
    site.pages["/header"] = (203, {"X-Robots-Tag": "otherbot: noindex"}, site.pages["/header"])
    assert list(run_crawl()["articles_by_path"]) == ["/preview", "/other", "/header"]


def pad_rules(byte_count):
    return ("#" * 99 + "\n") * (byte_count // 100)


@pytest.mark.parametrize(
    "create_response",
    [
        lambda: (203, {}, RULES),
        lambda: (200, {"Content-Type": "image/png"}, RULES),
        lambda: (200, {}, pad_rules(500 * 1024 - 100) + RULES + pad_rules(600_000)),
        lambda: (200, {}, RULES + pad_rules(2 * MAX_ROBOTS_BYTES)),
        lambda: (200, {"Content-Encoding": "gzip"}, gzip.compress((RULES + pad_rules(5_000_000)).encode())),
        # The size limit falls after "Disallow: /a".
        lambda: (200, {}, (RULES + "#").ljust(MAX_ROBOTS_BYTES - 12, "#") + "\nDisallow: /archive\n"),
    ],
    ids=["status 203", "wrong type", "1.1 MB", "over the limit", "gzip", "truncated rule"],
)
def test_crawl_obeys_robots_response(site, run_crawl, create_response):
    site.add_articles("/a", "/private")
    site.pages["/robots.txt"] = create_response()
    assert list(run_crawl()["articles_by_path"]) == ["/a"]
    assert "/private" not in site.requested_paths


def test_crawl_follows_robots_redirect_to_other_host(site, other_site, run_crawl):
    site.add_articles("/a", "/private")
    site.pages["/robots.txt"] = (301, {"Location": f"{other_site.url}/1"}, "")
    other_site.pages = {f"/{hop}": (302, {"Location": f"/{hop + 1}"}, "") for hop in range(1, 5)} | {
        "/5": RULES
    }
    assert list(run_crawl()["articles_by_path"]) == ["/a"]
    assert other_site.requested_paths == ["/1", "/2", "/3", "/4", "/5"]


def test_crawl_skips_host_with_robots_redirect_loop(site, run_crawl):
    site.pages["/robots.txt"] = (301, {"Location": "/robots.txt"}, "")
    with pytest.raises(WaheiError, match="too many redirects"):
        run_crawl()


def test_crawl_refetches_robots_after_24_hours(site, run_crawl):
    site.add_articles("/a")
    site.pages["/"] = [(429, {"Retry-After": "90000"}, ""), site.pages["/"]]
    run_crawl(max_minutes=3000)
    assert site.requested_paths == ["/robots.txt", "/", "/", "/robots.txt", "/a"]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0",
        "224.0.0.1", "::1", "fd00::1", "fe80::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1",
    ],
)  # fmt: skip
def test_is_public_address_rejects_special_ranges(address):
    assert not is_public_address(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"])
def test_is_public_address_accepts_global_unicast(address):
    assert is_public_address(address)


@pytest.fixture
def fetch_with_mocked_network(monkeypatch, clock, tmp_path):
    """Return a function that fetches a page whose robots.txt redirects. No socket is opened."""

    def fetch(resolved_addresses, connected_hosts):
        class FakeConnection:
            def __init__(self, host, *_, **__):
                connected_hosts.append(host)

            def connect(self):
                pass

        def send_request(_, page_request, timeout):
            http._open_connection(page_request, timeout)
            status = 301 if page_request.url == "http://news.invalid/robots.txt" else 200
            headers = HTTPHeaderDict({"Location": "http://cdn.invalid/robots.txt"})
            return http.Response(page_request.url, status, headers, b"", "11.0.0.1")

        records = [
            (socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, 80)) for address in resolved_addresses
        ]
        monkeypatch.setattr(addresses.socket, "getaddrinfo", lambda *_, **__: records)
        monkeypatch.setattr(http, "HTTPConnection", FakeConnection)
        monkeypatch.setattr(http.Transport, "send_request", send_request)
        with open_frontier(tmp_path / "journal.sqlite") as frontier:
            Client(["news.invalid"], CrawlSettings(), frontier).fetch_page("http://news.invalid/", 100)

    return fetch


@pytest.mark.parametrize("resolved_addresses", [["10.0.0.1"], ["11.0.0.2", "127.0.0.1"]])
def test_client_rejects_redirect_from_public_to_private_address(
    fetch_with_mocked_network, resolved_addresses
):
    connected_hosts = []
    with pytest.raises(HostUnavailableError, match="public address to a private one"):
        fetch_with_mocked_network(resolved_addresses, connected_hosts)
    assert connected_hosts == ["news.invalid"]


def test_client_connects_to_checked_address_after_redirect(fetch_with_mocked_network):
    connected_hosts = []
    fetch_with_mocked_network(["11.0.0.2"], connected_hosts)
    assert connected_hosts == ["news.invalid", "11.0.0.2", "news.invalid"]


def test_crawl_resumes_database_of_release_0_2_0(site, run_crawl, tmp_path):
    site.add_articles("/queued", "/failed")
    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(tmp_path / "out/journal.sqlite")) as database, database:
        database.executescript(
            "CREATE TABLE links (url TEXT UNIQUE, host TEXT, depth INTEGER, date TEXT, is_sitemap INTEGER, "
            "outcome TEXT, bytes INTEGER DEFAULT 0, try_again INTEGER DEFAULT 0);"
            "CREATE TABLE articles (url TEXT UNIQUE, date TEXT, title TEXT, text TEXT);"
            "CREATE TABLE hosts (host TEXT PRIMARY KEY, ready_at REAL);"
        )
        for path, outcome, try_again in [("/", "read", 0), ("/failed", "too slow", 1), ("/queued", None, 0)]:
            row = (site.url + path, site.host, outcome, try_again)
            database.execute("INSERT INTO links VALUES (?, ?, 0, NULL, 0, ?, 9, ?)", row)
        database.execute(
            "INSERT INTO articles VALUES (?, NULL, NULL, ?)", (f"{site.url}/", site.generate_text(0))
        )
    assert list(run_crawl()["articles_by_path"]) == ["/", "/queued", "/failed"]
    assert site.requested_paths == ["/robots.txt", "/queued", "/failed"]
