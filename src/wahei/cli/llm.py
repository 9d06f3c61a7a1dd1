"""`wahei llm`: the commands that use a pretrained language model."""

import json
from typing import Any

import click

import wahei
from wahei.cli import options, output
from wahei.cli.messages import CommandGroup
from wahei.cli.options import POSITIVE
from wahei.utils.logging import log

_model_options = options.combine_options(
    click.option("--llm", required=True, metavar="ID", help="A Hugging Face hub ID, or a directory."),
    options.trust_remote_code,
    click.option("--mixed-precision", is_flag=True, help="Use bfloat16: faster, and less exact."),
    options.device,
)
_prompt_options = options.combine_options(
    _model_options,
    click.option("--shots", type=click.IntRange(0, 10), help="Seed pairs shown as examples.  [default: 5]"),
    click.option("--dev", metavar="FILE", help="Development pairs: neither seeds nor test words."),
    click.option("--template", help="A name, or a pattern with {word}.  [default: the best on --dev]"),
    click.option("--constrained/--free", default=True, help="Write only words of the vocabulary."),
    click.option("--beams", type=int, help="Also the maximum number of candidates.  [default: 5]"),
    click.option("--new-tokens", type=POSITIVE, help="With --free.  [default: enough for most words]"),
    click.option("--rescore", is_flag=True, help="Reorder MODEL's own candidates instead."),
    click.option(
        "--weight", type=float, help="With --rescore, the LLM's weight.  [default: the best on --dev]"
    ),
    click.option("--depth", type=int, help="With --rescore, how many candidates.  [default: 10]"),
    click.option("--batch", type=POSITIVE, help="Prompts per batch.  [default: 32]"),
    click.option("--source-name", metavar="NAME", help="The language, as the prompt calls it."),
    click.option("--target-name", metavar="NAME"),
    options.reverse,
    options.encoding,
)


def _create_translator(rescore: bool, **arguments: Any) -> Any:
    if not rescore and (arguments["weight"], arguments["depth"]) != (None, None):
        raise click.UsageError("--weight and --depth need --rescore.")
    return (wahei.rescore if rescore else wahei.prompt)(**options.drop_unset_options(arguments))


@click.group(cls=CommandGroup)
def llm() -> None:
    """Translate words with a language model."""


@llm.command()
@click.argument("model")
@options.queries
@options.top_k
@click.option("--format", "output_format", type=click.Choice(["table", "tsv", "json"]), default="table")
@_prompt_options
def translate(
    words: tuple[str, ...], word_file: str | None, k: int, output_format: str, reverse: bool, **arguments: Any
) -> None:
    """Translate WORDS by prompting a generator with MODEL's seeds."""
    queries = options.read_queries(words, word_file, arguments["encoding"])
    translations = wahei.translate(_create_translator(**arguments), queries, k, reverse=reverse)
    for word, candidates in translations.items():
        if not candidates:
            log.warning(f"No translation: {word}")
    output.print_translations(translations, output_format, None)


@llm.command()
@click.argument("model")
@click.argument("test_dictionary")
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@_prompt_options
def evaluate(test_dictionary: str, output_format: str, reverse: bool, **arguments: Any) -> None:
    """Score a prompted generator against a dictionary."""
    scores = wahei.evaluate(
        _create_translator(**arguments), test_dictionary, reverse=reverse, encoding=arguments["encoding"]
    )
    output.print_scores(scores, output_format)


@llm.command()
@click.argument("model")
@click.option("-o", "--output", required=True, metavar="NEW_MODEL")
@options.force
@_model_options
@click.option("--supervised", is_flag=True, help="First tune it on MODEL's seeds.")
@click.option("--top-layers", type=POSITIVE, help="Layers to tune.  [default: all]")
@click.option("--epochs", type=POSITIVE, help="[default: 5]")
@click.option("--negatives", type=POSITIVE, help="[default: 50]")
@click.option("--batch", type=POSITIVE, help="Seed pairs per step.  [default: 32]")
@click.option("--rate", type=float, help="Learning rate.  [default: 2e-5, and 6e-5 for T5]")
def space(**arguments: Any) -> None:
    """Write a model of mean-pooled vectors for MODEL's words."""
    wahei.llm_space(**options.drop_unset_options(arguments))
    log.info(f"Wrote a model to {arguments['output']}.")


@llm.command()
@click.argument("texts", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="DIRECTORY")
@options.force
@_model_options
@click.option("--steps", type=POSITIVE, help="[default: 1000]")
@click.option("--batch", type=POSITIVE, help="Passages per step.  [default: 8]")
@click.option("--length", type=POSITIVE, help="Tokens per passage.  [default: 256]")
@click.option("--lora", type=int, metavar="RANK", help="0 trains the whole model.  [default: 16]")
@click.option("--rate", type=float, help="Learning rate.  [default: 5e-4, and 5e-5 for the whole model]")
@options.random_seed
@options.encoding
def pretrain(**arguments: Any) -> None:
    """Train a language model further on some texts."""
    click.echo(
        json.dumps(wahei.pretrain(**options.drop_unset_options(arguments)), indent=2, ensure_ascii=False)
    )
    log.info(f"Wrote a language model to {arguments['output']}.")
