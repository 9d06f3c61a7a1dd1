"""`wahei embed`."""

from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.cli.options import POSITIVE
from wahei.utils.logging import log


@click.command()
@click.argument("text")
@options.add_text_options(required=True)
@click.option("--model", type=click.Choice(["ppmi", "cbow", "fasttext"]), default="ppmi")
@click.option("-o", "--output", required=True, metavar="FILE.vec")
@options.force
@click.option("--dimensions", type=POSITIVE, default=300)
@click.option("--window", type=POSITIVE, help="[default: 15 for ppmi, else 5]")
@click.option("--min-count", type=POSITIVE, help="[default: 10 for cbow, else 5]")
@click.option("--epochs", type=POSITIVE, help="[default: 5 to 30, more for less text]")
@options.random_seed
@options.encoding
def embed(text: str, **arguments: Any) -> None:
    """Train word vectors on a text file."""
    language = options.pop_text_settings(arguments)
    vectors = wahei.embed(text, language, **options.drop_unset_options(arguments))
    log.info(f"Wrote {len(vectors):,} words of {vectors.dimensions} dimensions to {arguments['output']}.")
