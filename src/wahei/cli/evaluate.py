"""`wahei evaluate`."""

from typing import Any

import click

import wahei
from wahei.cli import options, output


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="(MODEL | SOURCE.vec TARGET.vec) TEST_DICTIONARY")
@options.reverse
@options.retrieval
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@click.option("--seeds", metavar="FILE", help="For vector files: the pairs that they were aligned on.")
@click.option("--source-lang", metavar="CODE", help="For vector files.")
@click.option("--target-lang", metavar="CODE", help="For vector files.")
@options.max_words
@options.vector_encoding
@options.device
@options.encoding
def evaluate(paths: tuple[str, ...], output_format: str, device: str, encoding: str, **keywords: Any) -> None:
    """Score a model, or two aligned vector files, against a dictionary.

    The dictionary has the source language first, with --reverse too.
    """
    vector_options = options.drop_unset_options(
        {
            name: keywords.pop(name)
            for name in ("seeds", "source_lang", "target_lang", "max_words", "vector_encoding")
        }
    )
    match paths:
        case (source, target, dictionary):
            model: Any = wahei.load_aligned(
                source, target, device=device, encoding=encoding, **vector_options
            )
        case (directory, dictionary) if not vector_options:
            model = wahei.load(directory, device)
        case (_, _):
            raise click.UsageError("the options for vector files do not apply to a model.")
        case _:
            raise click.UsageError("expected a model and a dictionary, or two vector files and a dictionary.")
    output.print_scores(wahei.evaluate(model, dictionary, encoding=encoding, **keywords), output_format)
