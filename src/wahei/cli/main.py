"""The command's entry point."""

from typing import Any

import click

from wahei.cli.align import align
from wahei.cli.align_sentences import align_sentences
from wahei.cli.align_words import align_words
from wahei.cli.crawl import crawl
from wahei.cli.embed import embed
from wahei.cli.encoders import embert, encode, fuse, tune
from wahei.cli.evaluate import evaluate
from wahei.cli.export import export
from wahei.cli.induce import induce
from wahei.cli.init import init
from wahei.cli.install_gensim import install_gensim
from wahei.cli.llm import llm
from wahei.cli.messages import CommandGroup, show_parameters_as_options
from wahei.cli.report import report
from wahei.cli.review import review
from wahei.cli.score_pairs import score_pairs
from wahei.cli.translate import translate
from wahei.utils.errors import convert_memory_errors
from wahei.utils.logging import configure_logging
from wahei.utils.shutdown import skip_collection_at_exit

_COMMAND_GROUPS: dict[str, list[click.Command]] = {
    "Make a dictionary": [induce, review],
    "Use a model": [translate, evaluate, export, report],
    "Collect and align text": [crawl, align_sentences, score_pairs, align_words],
    "Map word vectors": [embed, align],
    "Use neural models": [embert, encode, tune, fuse, llm],
    "Set up": [init, install_gensim],
}


class _RootGroup(CommandGroup):
    """Reports expected errors without a traceback, and lists the commands by purpose."""

    def invoke(self, ctx: click.Context) -> Any:
        """Return the result of the command in `ctx`, and convert expected errors to `ClickException`."""
        try:
            with show_parameters_as_options(ctx), convert_memory_errors():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits without a message, as after `| head`
        except OSError as error:
            location = f"{error.filename}: " * bool(error.filename)
            raise click.ClickException(f"{location}{error.strerror or error}") from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the commands to `formatter`, one section per group."""
        name_width = max(map(len, self.commands))
        for title, commands in _COMMAND_GROUPS.items():
            rows = [
                (f"{command.name:{name_width}}", command.get_short_help_str(formatter.width))
                for command in commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(
    cls=_RootGroup,
    commands=[command for commands in _COMMAND_GROUPS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100},
)
@click.version_option(package_name="wahei")
def main() -> None:
    """Bilingual dictionaries and shared word vectors for distant, low-resource language pairs."""
    configure_logging()
    skip_collection_at_exit()
