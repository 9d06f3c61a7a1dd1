"""`wahei translate`."""

from typing import Any

import click

import wahei
from wahei.cli import options, output
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log


@click.command()
@click.argument("model")
@options.queries
@options.top_k
@options.reverse
@options.retrieval
@click.option("--format", "output_format", type=click.Choice(["table", "tsv", "json"]), default="table")
@click.option("--examples", is_flag=True, help="Show a sentence pair for each translation that has one.")
@options.script
@options.device
@options.encoding
def translate(
    model: str,
    words: tuple[str, ...],
    word_file: str | None,
    output_format: str,
    examples: bool,
    device: str,
    encoding: str,
    **keywords: Any,
) -> None:
    """Translate words and phrases."""
    from wahei.models.entry_dictionary import EntryDictionary
    from wahei.text.manipuri import detect_script

    queries = options.read_queries(words, word_file, encoding)
    translator = wahei.load(model, device)
    if examples and not translator.is_calibrated:
        raise WaheiError("only a model from `wahei induce` has example sentences")
    if keywords.pop("reverse"):
        translator = translator.reversed()
    translations = wahei.translate(translator, queries, **keywords)
    headwords = {}
    for query, candidates in translations.items():
        if not candidates:
            log.warning(f"Not in the vocabulary: {query}")
        elif isinstance(translator, EntryDictionary) and (headword := translator.find_headword(query)):
            headwords[query] = translator.source_words.spelling(
                headword, keywords["script"] or detect_script(query)
            )
    output.print_translations(
        translations, output_format, translator.example if examples else None, headwords
    )
