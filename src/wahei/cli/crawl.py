"""`wahei crawl`."""

from collections.abc import Callable
from typing import Any, get_args

import click

import wahei
from wahei.cli import options
from wahei.cli.options import POSITIVE, Command
from wahei.crawler.settings import CrawlSettings, SiteName
from wahei.utils.logging import log


def _create_setting_option(name: str, option_type: Any, help_text: str) -> Callable[[Command], Command]:
    default = getattr(CrawlSettings(), name)
    return click.option(f"--{name.replace('_', '-')}", type=option_type, default=default, help=help_text)


@click.command()
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--lang", required=True, metavar="CODE", help="Language code, such as en or mni.")
@click.option("-o", "--output", required=True, metavar="DIRECTORY")
@options.force
@click.option(
    "--site", "sites", multiple=True, type=click.Choice(get_args(SiteName)),
    help="Shipped settings, not tried against the live sites.",
)  # fmt: skip
@click.option("--host", "hosts", multiple=True, help="A host to allow besides those of the URLs.")
@click.option("--script", "scripts", multiple=True, metavar="CODE", help="[default: the language's own]")
@click.option("--match", default="", metavar="REGEX", help="Follow only URLs that match this.")
@_create_setting_option(
    "depth", click.IntRange(min=0), "Links to follow from a page that is named or listed."
)
@_create_setting_option("delay", float, "Seconds between two requests to a host.")
@_create_setting_option("timeout", float, "Seconds for a complete response.")
@_create_setting_option("max_pages", POSITIVE, "For all runs into this directory.")
@_create_setting_option("max_megabytes", float, "For all runs into this directory.")
@_create_setting_option("max_page_megabytes", float, "For one page, sitemap or feed.")
@_create_setting_option("max_minutes", float, "For this run.")
def crawl(urls: tuple[str, ...], lang: str, output: str, **arguments: Any) -> None:
    """Collect articles from web pages, sitemaps or feeds. Run it again to resume."""
    wahei.crawl(urls, lang, output=output, **arguments)
    log.info(f"Wrote text.txt and articles.jsonl to {output}.")
