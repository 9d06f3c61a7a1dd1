"""Crawl settings, and the presets for known sites."""

from typing import Annotated, Literal, NamedTuple

import msgspec

from wahei.utils.settings import NonNegative, Positive, Settings

_PositiveFloat = Annotated[float, msgspec.Meta(gt=0, le=1e6)]

SiteName = Literal["sangai-express", "poknapham", "pmindia"]


class Site(NamedTuple):
    """A preset for a news site."""

    start_url: str
    alias_host: str
    section: str = ""  # a substring that each page's URL must contain


# The URLs are from the thesis. No preset has been tested against the live site.
SITES: dict[SiteName, Site] = {
    "sangai-express": Site("https://www.thesangaiexpress.com/index.html", "thesangaiexpress.com"),
    "poknapham": Site("http://www.poknapham.in/", "poknapham.in"),
    "pmindia": Site("https://www.pmindia.gov.in/{language}/", "pmindia.gov.in", "/{language}/"),
}


class CrawlSettings(Settings, frozen=True):
    """The scope, request rate and limits of a crawl."""

    urls: tuple[str, ...] = ()  # pages, sitemaps or feeds to start from
    sites: tuple[SiteName, ...] = ()
    hosts: tuple[str, ...] = ()  # allowed besides those of `urls`
    match: str = ""  # a regular expression that a page's URL must match
    depth: NonNegative = 5  # maximum number of links from a start URL or a sitemap entry
    scripts: tuple[str, ...] = ()  # ISO 15924 codes; by default the language's own
    delay: Annotated[float, msgspec.Meta(ge=0, le=3600)] = 2  # seconds between two requests to a host
    timeout: _PositiveFloat = 30  # seconds for a complete response
    max_pages: Positive = 1000
    max_megabytes: _PositiveFloat = 500
    max_page_megabytes: _PositiveFloat = 10
    max_minutes: _PositiveFloat = 60
