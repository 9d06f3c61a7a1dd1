"""`wahei score-pairs`."""

from typing import Any

import click

import wahei
from wahei.cli import options


@click.command("score-pairs")
@click.argument("source")
@click.argument("target", required=False)
@click.option("-d", "--dictionary", metavar="FILE", help="Known word pairs, source word first.")
@options.add_text_options("source-")
@options.add_text_options("target-")
@options.encoding
def score_pairs(source: str, target: str | None, **arguments: Any) -> None:
    """Print the probability that each pair of lines is a translation.

    SOURCE and TARGET are paired by line. Without TARGET, SOURCE is a table or a TMX file of pairs.
    """
    arguments |= options.pop_languages(arguments)
    probabilities = wahei.score_pairs(source, target or source, **arguments)
    click.echo("".join(f"{probability:.4f}\n" for probability in probabilities), nl=False)
