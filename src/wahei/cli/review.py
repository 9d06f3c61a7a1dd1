"""`wahei review`."""

from typing import Any

import click

import wahei


@click.command()
@click.argument("model")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="On 127.0.0.1; 0 selects a free one.")
@click.option("--browser/--no-browser", default=True, help="Open the page in the default browser.")
@click.option("--decisions", metavar="FILE", help="The decision store.  [default: MODEL.review.sqlite]")
def review(model: str, **arguments: Any) -> None:
    """Review a dictionary's entries in the browser, and publish them."""
    wahei.review(model, **arguments)
