"""Crawl web sites for one language's articles, as additional text for a pair."""

from typing import Literal

from wahei.crawler.collection import CrawlFiles, collect_articles
from wahei.crawler.settings import CrawlSettings
from wahei.datasets.config import LanguagePairConfig
from wahei.io.checkpoints import compute_fingerprint

from .common import CHECKPOINTS, CRAWLED, INPUTS, parse_entry, run_stage


class CrawlEntry(CrawlSettings, frozen=True, kw_only=True):
    """An entry of `crawls` in params.yaml."""

    pair: str
    side: Literal["source", "target"]


def crawl_sites(name: str) -> None:
    """Run or resume entry `name` of `crawls`, and write its articles to the pair's input directory."""
    settings = parse_entry(CrawlEntry, "crawls", name)
    language = getattr(parse_entry(LanguagePairConfig, "pairs", settings.pair), settings.side)
    output_directory = INPUTS / settings.pair / CRAWLED
    # A predefined site's start URL can depend on the language.
    fingerprint = compute_fingerprint(settings.urls, settings.sites, language.language)
    database_path = CHECKPOINTS / "crawl" / f"{name}-{fingerprint}.sqlite"
    collect_articles(
        settings,
        language,
        CrawlFiles(output_directory / f"{name}.txt", output_directory / f"{name}.jsonl", database_path),
    )


if __name__ == "__main__":
    run_stage(crawl_sites)
