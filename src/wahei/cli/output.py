"""Results on standard output."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from wahei.dictionary.translator import Candidate

ExampleFinder = Callable[[str, str], tuple[str, str] | None]
Headwords = Mapping[str, str | None]  # of the queries that are inflected forms

_METRICS = {"p_at_1": "P@1", "p_at_5": "P@5", "mrr": "MRR"}


def print_translations(
    translations: dict[str, list[Candidate]],
    output_format: str,
    find_example: ExampleFinder | None,
    headwords: Headwords | None = None,
) -> None:
    """Print `translations` in `output_format`: "table", "tsv" or "json".

    If set, `find_example` returns a sentence pair for a word and its translation, and `headwords` maps each
    inflected query to its headword.
    """
    from wahei.lexicon.export import format_json

    headwords = headwords or {}
    if output_format == "json":
        lines = [format_json(translations.items(), find_example, headwords)]
    else:
        lines = list(
            (_format_tsv if output_format == "tsv" else _format_table)(translations, find_example, headwords)
        )
    if lines:
        click.echo("\n".join(lines))


def _format_tsv(
    translations: dict[str, list[Candidate]], find_example: ExampleFinder | None, headwords: Headwords
) -> Iterator[str]:
    from wahei.io.table_writer import format_tsv_line
    from wahei.lexicon.export import RANKED_COLUMNS

    yield format_tsv_line(
        [
            *RANKED_COLUMNS,
            *("source example", "target example") * bool(find_example),
            "guessed from",
            "headword",
        ]
    )
    for word, candidates in translations.items():
        for rank, candidate in enumerate(candidates, 1):
            sentences = (find_example(word, candidate.word) or ("", "")) if find_example else ()
            yield format_tsv_line(
                [word, rank, *candidate, *sentences, candidate.guessed_from or "", headwords.get(word) or ""]
            )


def _format_table(
    translations: dict[str, list[Candidate]], find_example: ExampleFinder | None, headwords: Headwords
) -> Iterator[str]:
    for word, candidates in translations.items():
        if candidates:
            yield f"{word}  (a form of {headword})" if (headword := headwords.get(word)) else word
        for rank, candidate in enumerate(candidates, 1):
            origin = candidate.guessed_from
            remark = (
                "" if origin is None else "  (copied)" if origin == word else f"  (guessed from {origin})"
            )
            # The word follows the numbers, since terminals disagree about the width of Indic letters.
            yield f"{rank:4}  {candidate.score:7.3f}  {candidate.word}{remark}"
            for sentence in (find_example and find_example(word, candidate.word)) or ():
                yield f"{'':17}{sentence}"


def print_scores(scores: dict[str, Any], output_format: str) -> None:
    """Print `scores`, the result of `wahei.evaluate`, in `output_format`."""
    if output_format == "json":
        click.echo(json.dumps(scores, indent=2))
        return
    if "words" in scores:
        click.echo("\n".join(_format_word_scores(scores)))
    for key, label in (("phrases", "with a phrase"), ("entries", "in all")) if scores.get("phrases") else ():
        cells = ", ".join(f"{name} {scores[key][metric]:.1f}" for metric, name in _METRICS.items())
        click.echo(f"{scores[key]['headwords']} headwords {label}: {cells}.")


def _format_word_scores(scores: dict[str, Any]) -> Iterator[str]:
    yield "     all words   95% interval   covered words"
    for metric, label in _METRICS.items():
        low, high = scores["intervals"][metric]
        yield f"{label}  {scores[metric]:9.1f}  {low:5.1f} to {high:4.1f}  {scores['covered'][metric]:14.1f}"
    yield f"Coverage is {scores['coverage']:.1f}% of {scores['words']} words."
    yield f"Copying the word would score {scores['copy_baseline']:.1f}."
    if scores["seed_words_left_out"]:
        yield f"Left out: {scores['seed_words_left_out']} words that are among the seeds."
    for reason, count in scores["pairs_not_scored"].items():
        yield f"Left out{' of the table' * bool(scores.get('phrases'))}: {count} pairs ({reason})."
