"""`wahei crawl`."""

import json
import shutil
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wahei.api.arguments import Language, resolve_text_settings
from wahei.crawler.article_filter import ArticleFilter, extract_unique_sentences
from wahei.crawler.collection import CrawlFiles, collect_articles
from wahei.crawler.frontier import open_frontier
from wahei.crawler.parser import Article
from wahei.crawler.settings import CrawlSettings
from wahei.io.output_records import record_output
from wahei.io.outputs import check_output, write_outputs
from wahei.io.text_files import FilePath
from wahei.utils.settings import parse_settings

_OUTPUT_KIND = "crawl result"


def crawl(
    urls: str | Iterable[str], lang: Language, *, output: FilePath, force: bool = False, **settings: Any
) -> dict[str, Any]:
    """Collect articles into the directory `output`, resuming any crawl that is there, and return counts.

    `urls` are pages, sitemaps or feeds, and `lang` is the language to keep. `settings` are `sites`, `hosts`,
    `match`, `depth`, `scripts`, `delay`, `timeout`, `max_pages`, `max_megabytes`, `max_page_megabytes` and
    `max_minutes`. `force` replaces a text.txt or articles.jsonl that Wahei did not write, or that was edited
    since.
    """
    url_list = [urls] if isinstance(urls, str) else list(urls)
    crawl_settings, language = (
        parse_settings(CrawlSettings, {"urls": url_list, **settings}),
        resolve_text_settings(lang),
    )
    files = CrawlFiles(*(Path(output, name) for name in ("text.txt", "articles.jsonl", "journal.sqlite")))

    def matches_database(path: Path) -> bool:
        """Return whether `path` has exactly the lines that the crawl database yields, and if so record it as
        an output.
        """
        # Release 0.2.0 split sentences without regard to the language.
        if not files.journal.exists() or not (has_expected_lines(path, language) or has_expected_lines(path)):
            return False
        record_output(path, _OUTPUT_KIND)  # the database grows before the next check
        return True

    def has_expected_lines(path: Path, *splitter_arguments: Any) -> bool:
        with open_frontier(files.journal) as journal, path.open("rb") as stream:
            articles = ArticleFilter(language, crawl_settings.scripts).filter_articles(journal.read_articles)
            lines = (
                extract_unique_sentences(articles, *splitter_arguments)
                if path == files.text
                else map(_format_article, articles)
            )
            return all(line == f"{expected}\n".encode() for line, expected in zip_longest(stream, lines))

    outputs = [
        check_output(path, _OUTPUT_KIND, force=force, recognize=matches_database)
        for path in (files.text, files.articles)
    ]
    with TemporaryDirectory() as directory:
        text, articles = (Path(directory, destination.path.name) for destination in outputs)
        counts = collect_articles(crawl_settings, language, files._replace(text=text, articles=articles))
        with write_outputs(outputs) as temp_paths:
            for path, temp_path in zip((text, articles), temp_paths, strict=True):
                shutil.move(path, temp_path)
    return counts


def _format_article(article: Article) -> str:
    return json.dumps(article._asdict(), ensure_ascii=False)
