"""`wahei align`."""

from typing import Any

import click

import wahei
from wahei.cli import options
from wahei.cli.options import POSITIVE
from wahei.utils.logging import log

_MEASURE = click.Choice(["frequency", "degree", "eigenvector", "pagerank"])


class _AlignCommand(click.Command):
    """Lists the mapping methods in its help. They are imported only when that help is shown."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the method names to `formatter`, grouped by whether they take a dictionary."""
        from wahei.mapping.presets import PRESETS

        for title, takes_seeds in (("Methods with a dictionary", True), ("Methods without one", False)):
            with formatter.section(title):
                for name, preset in PRESETS.items():
                    if preset.takes_seeds == takes_seeds:
                        formatter.write_text(name)


@click.command(cls=_AlignCommand)
@click.argument("source", metavar="SOURCE.vec")
@click.argument("target", metavar="TARGET.vec")
@click.option("-d", "--dictionary", metavar="FILE", help="Seed pairs, source word first.")
@click.option("--method", metavar="NAME", help="[default: the vecmap method that suits the number of seeds]")
@click.option("-o", "--output", required=True, metavar="MODEL")
@options.force
@click.option("--seeds", type=POSITIVE, help="Use only this many pairs.  [default: all]")
@click.option("--select", type=_MEASURE, default="frequency", help="The measure that selects those pairs.")
@click.option("--ridge", type=_MEASURE, help="Regularize, with λ computed from this measure.")
@click.option("--lambda-delta", type=float, default=0, help="Add this to λ.")
@click.option("--weights", type=_MEASURE, help="Weight each seed by its words' similarity in this.")
@click.option("--source-text", metavar="FILE", help="The text behind SOURCE.vec, for those measures.")
@click.option("--target-text", metavar="FILE", help="The text behind TARGET.vec.")
@click.option("--edit", type=click.IntRange(1, 3), help="For mace: the maximum same-root edit distance.")
@click.option(
    "--positives", type=click.Choice(["single", "multiple"]), help="For mace: one such word, or all."
)
@click.option("--beta1", type=click.FloatRange(0, 1), help="For mace: the weight of the same-root loss.")
@options.add_text_options("source-")
@options.add_text_options("target-")
@click.option("--keep-unconverged", is_flag=True, help="Save the map even if it did not converge.")
@options.max_words
@options.vector_encoding
@options.random_seed
@options.device
@options.encoding
def align(source: str, target: str, **arguments: Any) -> None:
    """Map two languages' vectors into one space."""
    languages = options.pop_languages(arguments)
    arguments["mace"] = (
        options.drop_unset_options({name: arguments.pop(name) for name in ("edit", "positives", "beta1")})
        or None
    )
    model = wahei.align(source, target, **options.drop_unset_options(arguments | languages))
    log.info(f"Wrote a {model.training['method']} model to {arguments['output']}.")
