"""`wahei report`."""

from typing import Any

import click

import wahei
from wahei.cli import options


@click.command()
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="PAGE.html")
@options.force
@click.option("--test", metavar="FILE", help="A test dictionary, for scores, plots and error analysis.")
@click.option("--words", type=options.POSITIVE, help="Headwords in each direction.  [default: up to 20000]")
@click.option("--examples/--no-examples", default=True, help="Quote sentences of the texts.")
@click.option("--title", help="[default: the two languages]")
@click.option("--note", help="A line for the foot of the page, such as the data's credit.")
@options.device
@options.encoding
def report(model: str, output: str, device: str, **arguments: Any) -> None:
    """Write a web page with a model's dictionary, map and scores."""
    wahei.report(wahei.load(model, device), output, **arguments)
