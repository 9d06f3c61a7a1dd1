"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from wahei.io.tables import read_first_column
from wahei.utils.errors import WaheiError

if TYPE_CHECKING:
    from wahei.text.settings import TextSettings

Command = Callable[..., None]

POSITIVE = click.IntRange(min=1)

encoding = click.option("--encoding", default="utf-8", help="Of texts and word lists.")
vector_encoding = click.option("--vector-encoding", help="Of vector files.  [default: utf-8]")
device = click.option("--device", default="cpu", help="cpu, or a PyTorch device such as cuda.")
trust_remote_code = click.option(
    "--trust-remote-code", is_flag=True, help="Run the code that comes with the model."
)
reverse = click.option("--reverse", is_flag=True, help="From the target language to the source.")
retrieval = click.option(
    "--retrieval", type=click.Choice(["csls", "nn"]), default="csls", help="Rank by CSLS, or by cosine alone."
)
script = click.option(
    "--script",
    type=click.Choice(["Beng", "Mtei"], case_sensitive=False),
    help="Write Manipuri in this script.",
)
top_k = click.option("-k", type=POSITIVE, default=5, help="Translations for each word.")
max_words = click.option(
    "--max-words", type=POSITIVE, help="Read this many words per side.  [default: 200000]"
)
random_seed = click.option("--random-seed", type=click.IntRange(min=0), default=0)
force = click.option(
    "--force", is_flag=True, help="Replace an output that Wahei did not write, or that was edited since."
)


def combine_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Return one decorator that applies all of `options`, in the order of the help text."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


queries = combine_options(
    click.argument("words", nargs=-1),
    click.option("--words", "word_file", metavar="FILE", help="A word on each line; - for standard input."),
)


def add_text_options(side: str = "", required: bool = False) -> Callable[[Command], Command]:
    """Return a decorator that adds one language's options, each prefixed with `side` ("source-").

    `required` applies to the language code.
    """
    return combine_options(
        click.option(
            f"--{side}lang", required=required, metavar="CODE", help="Language code, such as en or mni."
        ),
        click.option(f"--{side}keep-case", is_flag=True, help="Capitals are letters of their own."),
        click.option(
            f"--{side}letters", default="", help="Further characters that are letters, such as '-:'."
        ),
        click.option(f"--{side}tokenised", is_flag=True, help="The text is already split into words."),
        click.option(
            f"--{side}stem", is_flag=True, help="Merge related words into their most frequent form."
        ),
    )


def pop_text_settings(options: dict[str, Any], side: str = "") -> TextSettings:
    """Remove the text options with the prefix `side` from `options`, and return them as settings."""
    from wahei.text.settings import TextSettings

    fields = {name: options.pop(side + name) for name in ("keep_case", "letters", "tokenised", "stem")}
    return TextSettings(options.pop(f"{side}lang") or "und", **fields)


def pop_languages(options: dict[str, Any]) -> dict[str, TextSettings]:
    """Remove both sides' text options from `options`, and return them as `source_lang` and `target_lang`."""
    return {f"{side}lang": pop_text_settings(options, side) for side in ("source_", "target_")}


def read_queries(words: tuple[str, ...], word_file: str | None, encoding: str) -> list[str]:
    """Return `words`, followed by the first column of `word_file`, which is read with `encoding`."""
    query_words = [*words, *(read_first_column(word_file, encoding) if word_file else ())]
    if not query_words:
        raise WaheiError(
            f"{word_file} contains no words"
            if word_file
            else "no words to translate: pass WORDS or --words FILE"
        )
    return query_words


def drop_unset_options(options: dict[str, Any]) -> dict[str, Any]:
    """Return `options` without the None values, so that the library's defaults apply."""
    return {name: value for name, value in options.items() if value is not None}
