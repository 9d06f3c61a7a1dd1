"""The commands that train or use an encoder."""

from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.cli.options import POSITIVE
from wahei.utils.logging import log

_FRACTION = click.FloatRange(0, 1)
_encoder_options = options.combine_options(
    click.option("--encoder", required=True, metavar="ID", help="A Hugging Face hub ID, or a directory."),
    click.option("--pooling", type=click.Choice(["mean", "cls"]), default="mean"),
    click.option("--layers", type=POSITIVE, help="Keep this many bottom layers.  [default: all]"),
    click.option("--mixed-precision/--full-precision", default=True, help="Use bfloat16 where supported."),
    options.trust_remote_code,
    options.device,
)


@click.command()
@click.argument("source_text")
@click.argument("target_text")
@click.option("-d", "--dictionary", required=True, metavar="FILE", help="Seed pairs, source word first.")
@click.option("-o", "--output", required=True, metavar="DIRECTORY")
@options.force
@click.option("--layers", type=POSITIVE, help="[default: 2]")
@click.option("--dimensions", type=POSITIVE, help="[default: 128]")
@click.option("--epochs", type=POSITIVE, help="[default: 5]")
@click.option("--switch", type=_FRACTION, help="How often a seed word is translated.  [default: 0.5]")
@options.add_text_options("source-")
@options.add_text_options("target-")
@options.random_seed
@options.device
@options.encoding
def embert(**arguments: Any) -> None:
    """Train a small BERT on two code-switched texts."""
    languages = options.pop_languages(arguments)
    wahei.embert(**options.drop_unset_options(arguments | languages))
    log.info(f"Wrote an encoder to {arguments['output']}.")


@click.command()
@click.argument("text")
@options.add_text_options(required=True)
@click.option("-o", "--output", required=True, metavar="FILE.vec")
@options.force
@_encoder_options
@click.option("--min-count", type=POSITIVE, help="[default: 5]")
@click.option(
    "--contexts", type=POSITIVE, help="Average over this many occurrences.  [default: the word alone]"
)
@options.encoding
def encode(text: str, **arguments: Any) -> None:
    """Write an encoder's vectors for a text's words."""
    language = options.pop_text_settings(arguments)
    vectors = wahei.encode(text, language, **options.drop_unset_options(arguments))
    log.info(f"Wrote {len(vectors):,} words of {vectors.dimensions} dimensions to {arguments['output']}.")


@click.command()
@click.argument("static", metavar="MODEL")
@click.option("-o", "--output", required=True, metavar="TUNED")
@options.force
@_encoder_options
@click.option("--top-layers", type=POSITIVE, help="Layers to train.  [default: the whole encoder]")
@click.option("--epochs", type=click.IntRange(min=0), help="[default: 5]")
@click.option("--batch", type=POSITIVE, help="Seed pairs per step.  [default: 32]")
@click.option("--negatives", type=POSITIVE, help="[default: 50]")
@click.option("--share-negatives/--own-negatives", default=True, help="Among the pairs of a batch.")
@click.option("--rate", type=float, help="AdamW's learning rate.  [default: 2e-5]")
@click.option("--beta2", type=_FRACTION, help="The weight of the same-root loss.  [default: 0.3]")
@click.option("--edit", type=click.IntRange(1, 3), help="The maximum edit distance of same-root words.")
@click.option("--positives", type=click.Choice(["single", "multiple"]), help="One such word, or all.")
@options.random_seed
def tune(**arguments: Any) -> None:
    """Tune an encoder on a model's seeds."""
    wahei.tune(**options.drop_unset_options(arguments))
    log.info(f"Wrote a tuned model to {arguments['output']}.")


@click.command()
@click.argument("static", metavar="MODEL")
@click.argument("tuned")
@click.option("-o", "--output", required=True, metavar="FUSED")
@options.force
@click.option("--dev", metavar="FILE", help="Development pairs, for selecting the weight.")
@click.option("--weight", type=_FRACTION, help="The encoder's weight, instead of --dev.")
@options.device
@options.encoding
def fuse(**arguments: Any) -> None:
    """Fuse a model with an encoder tuned from it."""
    wahei.fuse(**options.drop_unset_options(arguments))
    log.info(f"Wrote a fused model to {arguments['output']}.")
