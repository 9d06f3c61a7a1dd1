"""`wahei align-words`."""

import sys
from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.utils.logging import log
from wahei.word_alignment.methods import METHODS, OUTPUT_FORMATS


@click.command("align-words")
@click.argument("source")
@click.argument("target", required=False)
@click.option("-o", "--output", metavar="FILE", help="For the links.  [default: standard output]")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    default=METHODS[0],
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. forward gives each target token one link at most.",
)
@click.option(
    "--format",
    type=click.Choice(OUTPUT_FORMATS),
    help="json is JSON Lines with offsets and posteriors.  [default: pharaoh, or json for .json(l)]",
)
@click.option("-d", "--dictionary", metavar="FILE", help="Known word pairs, source word first.")
@click.option("--save-model", metavar="FILE", help="Also save the trained aligner.")
@click.option("--model", metavar="FILE", help="Align with a saved aligner instead of training one.")
@click.option("--threads", type=options.POSITIVE, help="The links do not depend on it.  [default: all cores]")
@options.add_text_options("source-")
@options.add_text_options("target-")
@options.encoding
@options.force
def align_words(source: str, target: str | None, **settings: Any) -> None:
    """Link the words of sentence pairs.

    SOURCE and TARGET are paired by line, or SOURCE alone has lines of `source ||| target`. Each input line
    gives one output line of links such as `0-0 1-2`, between whitespace-separated tokens counted from 0.
    """
    settings |= options.pop_languages(settings)
    if settings["output"] == "-":
        settings["output"] = None
    alignments = wahei.align_words(source, target, **settings)
    if settings["output"] is None:
        sys.stdout.buffer.writelines(
            alignments.iter_json() if settings["format"] == "json" else alignments.iter_pharaoh()
        )
        sys.stdout.buffer.flush()
    else:
        log.info(
            f"Wrote {alignments.link_count:,} links for {len(alignments):,} lines to {settings['output']}."
        )
