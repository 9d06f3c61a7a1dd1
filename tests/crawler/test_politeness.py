import gzip
from email.utils import formatdate
from itertools import pairwise

import pytest

from helpers.subprocess_runner import CommandProcess
from wahei import WaheiError
from wahei.crawler.frontier import open_frontier


def get_request_intervals(site):
    return [later - earlier for earlier, later in pairwise(site.request_times)]


def test_crawl_applies_robots_rules_to_links_and_redirects(site, run_crawl):
    site.add_articles(
        "/a", "/private/b", "/private/open", "/c?print=1", "/moved", f"{site.url}/x/../private/d"
    )
    site.pages["/moved"] = (302, {"Location": "/private/e"}, "")
    site.pages["/robots.txt"] = (
        "\ufeffUser-agent: wahei\nDisallow: /private\nAllow: /private/open\nDisallow: /*print=\n\n"
        "User-agent: *\nDisallow: /"
    )
    assert run_crawl()["pages"] == {"forbidden by robots.txt": 4, "read": 3}
    assert site.requested_paths == ["/robots.txt", "/", "/a", "/private/open", "/moved"]


@pytest.mark.parametrize("status", [403, 429, 500])
def test_crawl_skips_host_with_unreachable_robots(site, run_crawl, status):
    site.add_articles("/a")
    site.pages["/robots.txt"] = (status, {}, "")
    with pytest.raises(WaheiError, match=f"robots.txt: HTTP {status}"):
        run_crawl()
    assert set(site.requested_paths) == {"/robots.txt"}
    del site.pages["/robots.txt"]
    assert list(run_crawl()["articles_by_path"]) == ["/a"]


def test_crawl_obeys_noindex_and_nofollow(site, run_crawl):
    site.add_articles("/a", "/b", "/c")
    site.pages["/b"] = site.render_page(site.generate_text(1), head='<meta name="ROBOTS" content="noindex">')
    site.pages["/c"] = (
        200,
        {"X-Robots-Tag": "nofollow"},
        site.render_page(site.generate_text(2), links=["/d"]),
    )
    assert list(run_crawl()["articles_by_path"]) == ["/a", "/c"]
    assert "/d" not in site.requested_paths


@pytest.mark.parametrize(("robots", "interval"), [("", 2), ("Crawl-delay: 7", 7), ("Crawl-delay: 1", 2)])
def test_crawl_uses_maximum_of_delay_and_crawl_delay(site, run_crawl, robots, interval):
    site.add_articles("/a", "/moved")
    site.pages |= {"/robots.txt": f"User-agent: *\n{robots}", "/moved": (301, {"Location": "/b"}, "")}
    run_crawl()
    assert get_request_intervals(site) == [interval] * 4


@pytest.mark.parametrize("as_date", [False, True])
def test_crawl_obeys_retry_after(site, run_crawl, clock, as_date):
    site.add_articles("/a")
    wait = formatdate(clock.now + 4 + 120, usegmt=True) if as_date else "120"
    site.pages["/a"] = [(429, {"Retry-After": wait}, ""), site.pages["/a"]]
    assert list(run_crawl()["articles_by_path"]) == ["/a"]
    assert get_request_intervals(site) == [2, 2, 120]


def test_crawl_persists_retry_after_across_runs(site, run_crawl, clock):
    site.add_articles("/a", "/b")
    site.pages["/b"] = [(503, {"Retry-After": "86400"}, ""), site.pages["/b"]]
    assert list(run_crawl()["hosts_left"]) == list(run_crawl()["hosts_left"]) == [site.host]
    assert site.requested_paths == ["/robots.txt", "/", "/a", "/b"]
    clock.sleep(86400)
    assert list(run_crawl()["articles_by_path"]) == ["/a", "/b"]


def test_crawl_requests_pages_from_allowed_hosts_only(site, other_site, run_crawl):
    other_site.add_articles("/linked", "/listed", "/redirected")
    site.add_articles(
        "/a", "/away", "/map", f"{other_site.url}/linked", f"http://{site.host}@{other_site.host}/linked"
    )
    site.pages["/away"] = (302, {"Location": f"//{other_site.host}/redirected"}, "")
    site.pages["/map"] = f"<urlset><url><loc>{other_site.url}/listed</loc></url></urlset>"
    assert run_crawl()["pages"] == {"read": 3, "redirected off the named hosts": 1}
    assert other_site.requested_paths == []
    assert f"{other_site.url}/redirected" in run_crawl(hosts=[other_site.host])["articles_by_path"]
    assert other_site.requested_paths[0] == "/robots.txt"


def test_crawl_continues_if_one_host_is_unavailable(site, other_site, run_crawl):
    site.add_articles("/a")
    other_site.pages["/robots.txt"] = lambda handler: None
    report = run_crawl(extra_urls=[other_site.url])
    assert (list(report["articles_by_path"]), list(report["hosts_left"])) == (["/a"], [other_site.host])


def test_crawl_counts_invalid_responses(site, run_crawl):
    valid_page = site.render_page(site.generate_text(0))
    bad_responses = {
        "/gone": (404, {}, valid_page),
        "/broken": (500, {}, valid_page),
        "/loop": (302, {"Location": "/pool"}, ""),
        "/nowhere": (302, {}, ""),
        "/cut": (200, {"Content-Length": 9000}, valid_page),
        "/cut-zipped": (200, {"Content-Length": None}, gzip.compress(valid_page.encode())[:-40]),
        "/garbage": lambda handler: handler.wfile.write(b"\0\1\2\r\n"),
        "/photo": (200, {"Content-Type": "image/png"}, b"\x89PNG"),
        "/binary": bytes(range(256)),
        "/empty": "",
        "/long": valid_page * 200,
        "/unmeasured": (200, {"Content-Length": None}, valid_page * 200),
        "/swelling": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 5_000_000)),
    }
    site.add_articles(*bad_responses, "/flaky", "/a")
    site.pages |= bad_responses | {
        "/pool": (302, {"Location": "/loop"}, ""),
        "/flaky": [(502, {}, ""), valid_page],
    }
    report = run_crawl(max_page_megabytes=0.05)
    assert list(report["articles_by_path"]) == ["/flaky", "/a"]
    assert report["pages"] == {
        "read": 3, "HTTP 404": 1, "HTTP 500": 1, "too many redirects": 2, "no proper reply": 3, "not text": 1,
        "not a page, a sitemap or a feed": 2, "too large": 3,
    }  # fmt: skip
    assert (site.requested_paths.count("/gone"), site.requested_paths.count("/broken")) == (1, 3)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nServer: ", b"HTTP/1.0 200 OK\r\n\r\n<html><p>"])
def test_crawl_times_out_slow_response_and_retries_in_next_run(site, run_crawl, start):
    site.add_articles("/a", "/slow")
    run_crawl(max_pages=2)
    page, site.pages["/slow"] = site.pages["/slow"], site.create_slow_response(start)
    assert run_crawl(timeout=1)["pages"] == {"read": 2, "too slow": 1}
    site.pages["/slow"] = page
    assert list(run_crawl()["articles_by_path"]) == ["/a", "/slow"]


def test_crawl_skips_host_after_consecutive_failures(site, run_crawl):
    site.add_articles("/a", *(f"/{number}" for number in range(20)))
    site.pages |= {f"/{number}": (500, {}, "") for number in range(20)}
    assert run_crawl()["pages"] == {"HTTP 500": 10, "read": 2}


@pytest.mark.parametrize("limit", ["max_pages", "max_megabytes", "max_minutes"])
def test_crawl_stops_at_limit_and_resumes_with_higher_limit(site, run_crawl, limit):
    site.add_articles("/a", "/b", "/c", "/d")
    size = sum(len(site.pages[path]) for path in ("/", "/a", "/b"))
    report = run_crawl(
        **{limit: {"max_pages": 3, "max_megabytes": (size + 50) / 1e6, "max_minutes": 7 / 60}[limit]}
    )
    assert (report["stopped_at"], list(report["articles_by_path"])) == (limit, ["/a", "/b"])
    report = run_crawl()
    assert (report["stopped_at"], list(report["articles_by_path"])) == (None, ["/a", "/b", "/c", "/d"])
    assert site.requested_paths.count("/a") == 1


def test_crawl_resumes_after_interrupt(site, run_crawl, clock, monkeypatch):
    site.add_articles("/a", "/b", "/c", "/d")

    def sleep(seconds):
        if "/b" in site.requested_paths:
            raise KeyboardInterrupt
        clock.now += seconds

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(clock, "sleep", sleep)
        run_crawl(max_pages=4)
    assert list(run_crawl(max_pages=4)["articles_by_path"]) == ["/a", "/b", "/c"]
    assert site.requested_paths == ["/robots.txt", "/", "/a", "/b", "/robots.txt", "/c"]


def test_crawl_rejects_locked_database(site, run_crawl, tmp_path):
    with open_frontier(tmp_path / "out/journal.sqlite"), pytest.raises(WaheiError, match="another crawl"):
        run_crawl()
    assert site.requested_paths == []


@pytest.mark.integration
@pytest.mark.parametrize(("fatal", "status"), [(False, 1), (True, None)], ids=["full disk", "killed"])
def test_crawl_keeps_output_and_resumes_after_write_failure(site, tmp_path, fatal, status):
    site.add_articles(*(f"/{number}" for number in range(12)))
    command = f"crawl {site.url} --lang en --delay 0 -o {tmp_path}"
    assert CommandProcess(f"{command} --max-pages 3").wait_for_exit()[0] == 0
    previous_text = (tmp_path / "text.txt").read_bytes()
    exit_status, message = CommandProcess(command, 60_000, fatal).wait_for_exit()
    assert (exit_status, (tmp_path / "text.txt").read_bytes()) == (status, previous_text)
    assert fatal or message.startswith("Error: cannot use")
    assert CommandProcess(command).wait_for_exit()[0] == 0
    assert len((tmp_path / "articles.jsonl").read_bytes().splitlines()) == 12
