"""The entry point of a crawl, shared by the command and the pipeline stage."""

import json
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from urllib3.exceptions import DependencyWarning

from wahei.crawler.article_filter import ArticleFilter, extract_unique_sentences
from wahei.crawler.crawler import Crawler
from wahei.crawler.frontier import open_frontier
from wahei.crawler.parser import Article
from wahei.crawler.settings import CrawlSettings
from wahei.crawler.url_filter import UrlFilter
from wahei.io.atomic import replace_file_atomically, write_lines
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import log


class CrawlFiles(NamedTuple):
    """The output paths of a crawl."""

    text: Path  # one sentence per line
    articles: Path  # JSON lines of url, date, title and text
    journal: Path  # the crawl database, from which the next run resumes


def collect_articles(settings: CrawlSettings, language: TextSettings, files: CrawlFiles) -> dict[str, Any]:
    """Run or resume the crawl of `settings`, and write the articles in `language` to `files`.

    Returns the article, page and drop counts, the limit that stopped the crawl, and the unfinished hosts.
    """
    with warnings.catch_warnings(action="ignore", category=DependencyWarning):  # SOCKS proxies are not used
        import_extra("trafilatura", "crawl")
    url_filter, article_filter = UrlFilter(settings, language), ArticleFilter(language, settings.scripts)
    if settings.sites:
        log.warning(
            f"The settings for {', '.join(settings.sites)} have not been tested against the live sites."
        )
    with open_frontier(files.journal) as frontier:
        result = Crawler(url_filter, settings, frontier).run()
        outcome_counts, article_count = frontier.count_outcomes(), 0
        with replace_file_atomically(files.articles) as temp_path:
            with temp_path.open("w", encoding="utf-8", newline="\n") as stream:
                for article in article_filter.filter_articles(frontier.read_articles):
                    print(json.dumps(article._asdict(), ensure_ascii=False), file=stream)
                    article_count += 1
            if not article_count:
                causes = [
                    f"pages: {_format_counts(outcome_counts)}",
                    f"dropped: {_format_counts(article_filter.dropped)}",
                ]
                causes += [
                    *result.unfinished_hosts.values(),
                    *[f"stopped at {result.limit}"] * bool(result.limit),
                ]
                raise WaheiError(f"the crawl found no article ({'; '.join(causes)})")
            with temp_path.open(encoding="utf-8", newline="\n") as stream:
                write_lines(
                    files.text,
                    extract_unique_sentences((Article(**json.loads(line)) for line in stream), language),
                )
    log.info(
        f"Kept {article_count:,} articles. Pages: {_format_counts(outcome_counts)}. "
        f"Dropped: {_format_counts(article_filter.dropped)}."
    )
    if result.limit:
        log.info(f"Stopped at {result.limit}. Rerun with a higher limit to resume.")
    return {
        "articles": article_count,
        "pages": outcome_counts,
        "dropped": dict(article_filter.dropped),
        "stopped_at": result.limit,
        "hosts_left": result.unfinished_hosts,
    }


def _format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {category}" for category, count in counts.items()) or "none"
