"""`wahei export`."""

from typing import Any

import click

import wahei
from wahei.cli import options


@click.command()
@click.argument("model")
@click.option(
    "--lexicon",
    metavar="FILE",
    help="Write the dictionary, as .tsv, .csv, .xlsx, .json, .tbx, .lift or .html.",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="Of an induced lexicon.  [default: 0.3, and 0.2 for further translations]",
)
@click.option(
    "--include-all", is_flag=True, help="Keep names, numbers and untranslated copies in the lexicon."
)
@click.option(
    "--transliterations", metavar="FILE.tsv", help="Write the seeds and the mined names and loanwords."
)
@click.option("--vectors", metavar="FOLDER", help="Write source.vec and target.vec, in the shared space.")
@click.option("--decisions", metavar="FILE", help="A review's store.  [default: MODEL.review.sqlite, if any]")
@click.option("--reviewed-only", is_flag=True, help="Keep only accepted translations in the lexicon.")
@options.top_k
@options.reverse
@options.script
@options.force
@options.device
def export(model: str, device: str, decisions: str | None, **keywords: Any) -> None:
    """Write a model's dictionary or vectors."""
    from wahei.lexicon.store import find_store

    wahei.export(wahei.load(model, device), decisions=decisions or find_store(model), **keywords)
