"""URL normalization, and the filter that limits a crawl to its hosts and pattern."""

import re
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from wahei.crawler.settings import SITES, CrawlSettings
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError, import_extra

DEFAULT_PORTS = {"http": 80, "https": 443}
_MAX_URL_LENGTH = 4096
_TRACKING_PARAMETER = re.compile("utm_|fbclid=|gclid=")
_NON_TEXT_SUFFIX = re.compile(r"\.(jpe?g|png|gif|webp|svg|ico|pdf|docx?|xlsx?|zip|mp[34]|css|js|apk)$", re.I)


def normalize_url(link: str, base_url: str = "") -> str | None:
    """Return `link` as an absolute ASCII URL without fragment or tracking parameters.

    `link` is resolved against `base_url`. Returns None if it is not an HTTP(S) URL or has credentials.
    """
    safe_url_string = import_extra("w3lib.url", "crawl").safe_url_string
    try:
        parts = urlsplit(safe_url_string(urljoin(base_url, link.strip())))
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname or "@" in parts.netloc:
        return None
    host = parts.netloc.lower().removesuffix(f":{port}" if port == DEFAULT_PORTS[parts.scheme] else ":")
    query = "&".join(field for field in parts.query.split("&") if not _TRACKING_PARAMETER.match(field))
    # urljoin removes ".." segments, which could otherwise bypass a robots.txt rule.
    url = urlunsplit((parts.scheme, host, urljoin("/", f"/.{parts.path or '/'}"), query, ""))
    return url if len(url) <= _MAX_URL_LENGTH else None


def get_host(url: str) -> str:
    """Return the host of the normalized `url`, with its port unless that is the default."""
    return urlsplit(url).netloc


class UrlFilter:
    """The start URLs of a crawl, and the test of whether a URL is in its scope."""

    def __init__(self, settings: CrawlSettings, language: TextSettings) -> None:
        self.start_urls = [_parse_start_url(url) for url in settings.urls]
        allowed_urls = [*self.start_urls, *map(_parse_host, settings.hosts)]
        self._sections = dict.fromkeys(map(get_host, allowed_urls), "")
        for name in settings.sites:
            start_url, alias_host, section = (text.format(language=language.rules) for text in SITES[name])
            self.start_urls.append(start_url)
            self._sections |= dict.fromkeys((get_host(start_url), alias_host), section)
        if not self.start_urls:
            raise WaheiError(
                "nothing to crawl: set `urls` (pages, sitemaps or feeds) or `sites` (preset names)"
            )
        try:
            self._pattern = re.compile(settings.match)
        except re.error as error:
            raise WaheiError(f"`match` {settings.match!r} is not a regular expression: {error}") from error

    @property
    def hosts(self) -> list[str]:
        """The allowed hosts."""
        return list(self._sections)

    def is_allowed(self, url: str, is_sitemap: bool = False) -> bool:
        """Return whether `url` is in scope. If `is_sitemap` is set, it need not match the pattern."""
        if get_host(url) not in self._sections or _NON_TEXT_SUFFIX.search(urlsplit(url).path):
            return False
        is_in_section = self._sections[get_host(url)] in url
        return is_sitemap or (is_in_section and bool(self._pattern.search(unquote(url))))


def _parse_start_url(text: str) -> str:
    if (url := normalize_url(text)) is None:
        raise WaheiError(
            f"{text!r} is not a valid URL: it must start with http:// or https:// and contain no credentials"
        )
    return url


def _parse_host(host: str) -> str:
    """Return the root URL of `host`."""
    if "/" in host or (url := normalize_url(f"http://{host}")) is None:
        raise WaheiError(f"{host!r} is not a host, such as example.org or example.org:8080")
    return url
