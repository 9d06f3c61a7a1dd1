"""Parsers for sitemaps, feeds and HTML pages."""

import re
from collections.abc import Iterable
from email.utils import parsedate
from typing import Any, NamedTuple

from wahei.crawler.directives import is_own_agent, parse_directives
from wahei.crawler.errors import PageSkippedError
from wahei.crawler.http import Response
from wahei.crawler.url_filter import normalize_url
from wahei.utils.errors import import_extra

_LISTING = re.compile(r"(?:\s|<!--.*?-->|<[?!][^>]*>)*+<(\w+:)?(urlset|sitemapindex|rss|feed|RDF)\b", re.S)
_HTML = re.compile(r"<(!doctype html|html|body|p)\b", re.I)
# The extensive search mistakes a copyright year for the publication date.
_DATE_EXTRACTION_OPTIONS = {"original_date": True, "extensive_search": False}


class Link(NamedTuple):
    """A normalized URL found in a page, sitemap or feed."""

    url: str
    date: str | None = None  # from the feed that lists the link
    is_sitemap: bool = False


class Article(NamedTuple):
    """The main text and metadata of a page."""

    url: str
    date: str | None
    title: str | None
    text: str  # one paragraph per line


class Page(NamedTuple):
    """The result of parsing a response. `is_listing` is set for a sitemap or a feed."""

    links: list[Link]
    article: Article | None = None
    is_listing: bool = False


def parse_page(response: Response, feed_date: str | None) -> Page:
    """Return the links and the article of `response`, as far as its robots directives allow.

    `feed_date` is the fallback for the article's date. Raises `PageSkippedError` for an unknown format.
    """
    decode_html = import_extra("w3lib.encoding", "crawl").html_to_unicode  # the WHATWG algorithm
    _, text = decode_html(response.headers.get("Content-Type"), response.body, url=response.url)
    if _LISTING.match(text):
        return Page(list(_parse_listing(text, response.url)), is_listing=True)
    tree = import_extra("trafilatura", "crawl").load_html(text) if _HTML.search(text) else None
    if tree is None:
        raise PageSkippedError("not a page, a sitemap or a feed")
    directives: set[str] = set()
    for header in response.headers.getlist("X-Robots-Tag"):
        directives |= parse_directives(header, is_header=True)
    for meta in tree.iter("meta"):
        if is_own_agent(meta.get("name", "")):
            directives |= parse_directives(meta.get("content", ""), is_header=False)
    return Page(
        [] if "nofollow" in directives else _extract_links(tree, response.url),
        None if "noindex" in directives else _extract_article(tree, response.url, feed_date),
    )


def _extract_links(tree: Any, url: str) -> list[Link]:
    base_url = normalize_url(tree.xpath("string(//base/@href)"), url) or url
    targets = dict.fromkeys(tree.xpath("//a[not(contains(@rel, 'nofollow'))]/@href"))
    return [Link(link_url) for target in targets if (link_url := normalize_url(target, base_url))]


def _extract_article(tree: Any, url: str, feed_date: str | None) -> Article | None:
    document = import_extra("trafilatura", "crawl").bare_extraction(
        tree,
        url=url,
        favor_precision=True,
        include_comments=False,
        with_metadata=True,
        date_extraction_params=dict(_DATE_EXTRACTION_OPTIONS),
    )
    return (
        Article(url, document.date or feed_date, document.title, document.text)
        if document and document.text
        else None
    )


def _parse_listing(text: str, url: str) -> Iterable[Link]:
    etree = import_extra("lxml.etree", "crawl")
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(text.lstrip().encode(), parser)
    for entry in () if root is None else root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        targets = entry.xpath(
            "*[local-name() = 'loc' or local-name() = 'link']/text()[normalize-space()]"
            " | *[local-name() = 'link'][not(@rel) or @rel = 'alternate']/@href"
        )
        if targets and (link_url := normalize_url(targets[0], url)):
            yield Link(link_url, _parse_publication_date(entry), entry.tag.endswith("sitemap"))


def _parse_publication_date(entry: Any) -> str | None:
    """Return the publication date of `entry`. A sitemap's `lastmod` is a modification date and is ignored."""
    dates = entry.iter("{*}pubDate", "{*}published", "{*}date", "{*}publication_date")
    text = next((date.text.strip() for date in dates if date.text), "")
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return text[:10]
    parts = parsedate(text)
    return "{:04}-{:02}-{:02}".format(*parts) if parts else None
