"""`wahei align-sentences`."""

from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.utils.logging import log


@click.command("align-sentences")
@click.argument("source")
@click.argument("target")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .tsv, .csv, .xlsx or .tmx file.")
@click.option("--sentence-per-line", is_flag=True, help="Each line is one sentence, and is never split.")
@click.option("-d", "--dictionary", metavar="FILE", help="Known word pairs, source word first.")
@options.add_text_options("source-")
@options.add_text_options("target-")
@options.force
@options.encoding
def align_sentences(source: str, target: str, **arguments: Any) -> None:
    """Find the sentence pairs in translated documents.

    SOURCE and TARGET are two files, or two directories whose documents are paired by name or by content.
    """
    arguments |= options.pop_languages(arguments)
    links = wahei.align_sentences(source, target, **arguments)
    log.info(f"Wrote {len(links):,} sentence pairs to {arguments['output']}.")
