"""`wahei induce`."""

from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.utils.logging import log


@click.command()
@click.argument("source", metavar="SOURCE_TEXT")
@click.argument("target", metavar="TARGET_TEXT")
@click.option(
    "-d", "--dictionary", metavar="FILE", help="Seed pairs, source word first, or a reviewed lexicon."
)
@click.option("--parallel", is_flag=True, help="Line n of one text translates line n of the other.")
@click.option("-o", "--output", required=True, metavar="MODEL")
@options.force
@options.add_text_options("source-", required=True)
@options.add_text_options("target-", required=True)
@click.option("--evidence", multiple=True, metavar="MODEL", help="Also weigh another model's translations.")
@options.random_seed
@options.encoding
def induce(source: str, target: str, **arguments: Any) -> None:
    """Make a dictionary from two texts."""
    arguments |= options.pop_languages(arguments)
    model = wahei.induce(source, target, **arguments)
    sizes = f"{len(model.source_words):,} and {len(model.target_words):,} words"
    log.info(f"Wrote a dictionary of {sizes} to {arguments['output']}.")
