"""Web sites on loopback servers, and a fake clock."""

import json
import random
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from wahei.api.crawl import crawl
from wahei.crawler import client


class FakeClock:
    def __init__(self):
        self.now = 1_700_000_000.0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requested_paths.append(self.path)
        site.request_times.append(site.clock.now)
        response = site.pages.get(self.path, (404, {}, ""))
        if isinstance(response, list):  # responses in sequence; the last one repeats
            response = response.pop(0) if len(response) > 1 else response[0]
        with suppress(OSError):  # the crawler may close the connection
            if callable(response):
                response(self)
            else:
                self.send_body(*(response if isinstance(response, tuple) else (200, {}, response)))

    def send_body(self, status, headers, body):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, clock):
        super().__init__(("127.0.0.1", 0), Handler)
        self.clock, self.pages, self.requested_paths, self.request_times = clock, {}, [], []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @staticmethod
    def generate_text(seed, letters="abdeiklmnorstu", words=60):
        rng = random.Random(seed)
        return " ".join("".join(rng.choices(letters, k=5)) for _ in range(words)).capitalize() + "."

    @staticmethod
    def render_page(*paragraphs, links=(), head=""):
        menu = "".join(f'<li><a href="{link}">Section</a></li>' for link in links)
        text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
        return (
            f"<!DOCTYPE html><html><head>{head}<title>News</title></head><body><nav><ul>{menu}</ul></nav>"
            f"<article>{text}</article><footer>Copyright 2019 The Publisher</footer></body></html>"
        )

    def add_articles(self, *paths):
        """Add an article at each of `paths`, and a front page that links to them."""
        self.pages |= {path: self.render_page(self.generate_text(self.url + path)) for path in paths}
        self.pages["/"] = self.render_page(links=paths)

    @staticmethod
    def create_slow_response(start):
        """Return a handler that sends `start` and then one byte every 20 ms, indefinitely."""

        def send_slowly(handler):
            handler.wfile.write(start)
            while True:
                handler.wfile.write(b"a")
                time.sleep(0.02)

        return send_slowly


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(client, "time", FakeClock())
    return client.time


def _serve(clock):
    with Site(clock) as site:
        yield site
        site.shutdown()


site = pytest.fixture(_serve, name="site")
other_site = pytest.fixture(_serve, name="other_site")


@pytest.fixture
def run_crawl(site, tmp_path):
    """Crawl `site`. The report's `articles_by_path` has the articles by their path."""

    def crawl_site(start="/", lang="en", extra_urls=(), **settings):
        report = crawl([site.url + start, *extra_urls], lang, output=tmp_path / "out", **settings)
        articles = map(json.loads, (tmp_path / "out/articles.jsonl").read_bytes().splitlines())
        return report | {
            "articles_by_path": {article["url"].removeprefix(site.url): article for article in articles}
        }

    return crawl_site
