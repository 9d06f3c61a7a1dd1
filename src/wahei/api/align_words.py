"""`wahei align-words`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from xopen import xopen

from wahei.api.arguments import Language, resolve_dictionary, resolve_text_settings
from wahei.corpus.readers.dispatch import read_parallel_rows
from wahei.corpus.readers.tables import UnsplitRow
from wahei.io.outputs import check_distinct, check_output, write_outputs
from wahei.io.text_files import DEFAULT_ENCODING, FilePath, get_uncompressed_name, read_lines
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress
from wahei.word_alignment.aligner import align_with_model, train_and_align
from wahei.word_alignment.methods import METHODS, OUTPUT_FORMATS, Method, OutputFormat
from wahei.word_alignment.model import AlignmentModel
from wahei.word_alignment.results import WordAlignments
from wahei.word_alignment.sentences import MAX_SENTENCE_LENGTH
from wahei.word_alignment.serialization import read_aligner, write_aligner
from wahei.word_alignment.tokenized_text import TokenizedText

Sentence = str | Sequence[str]  # a line, or its tokens

_TABLE_SUFFIXES = {".tsv", ".csv", ".xlsx", ".tmx"}


def align_words(
    source: FilePath | Iterable[Sentence] | Iterable[tuple[Sentence, Sentence]],
    target: FilePath | Iterable[Sentence] | None = None,
    dictionary: FilePath | Iterable[tuple[str, str]] | None = None,
    *,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    method: Method = "classifier",
    output: FilePath | None = None,
    format: OutputFormat | None = None,
    model: FilePath | AlignmentModel | None = None,
    save_model: FilePath | None = None,
    threads: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    force: bool = False,
) -> WordAlignments:
    """Return the word alignment of each sentence pair, over its whitespace-separated tokens.

    `source` and `target` are two files that are paired by line, or two sequences of sentences. Without
    `target`, `source` is a file of `source ||| target` lines, or a sequence of pairs. An aligner is trained
    on the pairs and on `dictionary`, unless `model` is a saved aligner or an earlier result's `model`.
    `save_model` is a file to save the aligner in. `output` is a file for the links, in `format`: JSON Lines
    if its name ends in .json or .jsonl, and otherwise Pharaoh. The result is the same for any number of
    `threads`.
    `source_lang` and `target_lang` are language codes or `TextSettings`, and `encoding` is that of the files.
    `method` selects the direction or symmetrization. `force` replaces a file that Wahei did not write.
    """
    _check_choice("method", method, METHODS)
    _check_choice("format", format or "pharaoh", OUTPUT_FORMATS)
    if threads is not None and threads < 1:
        raise WaheiError(f"`threads` must be at least 1, got {threads}")
    if model is not None and dictionary is not None:
        raise WaheiError("`dictionary` is used only in training, so it cannot be combined with `model`")
    destinations = [
        check_output(path, kind, inputs=(source, target, dictionary, model), force=force)
        for path, kind in ((save_model, "word aligner"), (output, "word alignment"))
        if path is not None
    ]
    check_distinct(destinations)
    settings = resolve_text_settings(source_lang), resolve_text_settings(target_lang)
    if model is not None:
        model = model if isinstance(model, AlignmentModel) else read_aligner(model)
        for name, requested, side in zip(
            ("source", "target"), settings, (model.source, model.target), strict=True
        ):
            if "und" not in (requested.rules, side.settings.rules) and requested.rules != side.settings.rules:
                raise WaheiError(
                    f"`{name}_lang` is {requested.language!r}, but `model` has {side.settings.language!r}"
                )
        settings = model.source.settings, model.target.settings
    elif settings[0].stem or settings[1].stem:
        log.info("`stem` has no effect here: the aligner always shares counts between words with one prefix.")
    entries = [] if dictionary is None else resolve_dictionary(dictionary, encoding, settings)

    languages = settings[0].language, settings[1].language
    texts = _read_texts(source, target, encoding, languages, allow_empty=model is not None)
    if model is None:
        alignments = train_and_align(*texts, settings, entries, method, threads)
    else:
        alignments = align_with_model(*texts, model, method, threads)

    with write_outputs(destinations) as temp_paths:
        if save_model is not None:
            write_aligner(alignments.model, temp_paths[0])
        if output is not None:
            is_json = (
                format == "json" if format else get_uncompressed_name(output).suffix in (".json", ".jsonl")
            )
            with xopen(temp_paths[-1], "wb", threads=0) as stream:
                stream.writelines(alignments.iter_json() if is_json else alignments.iter_pharaoh())
    return alignments


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise WaheiError(f"`{name}` must be one of {', '.join(choices)}; got {value!r}")


def _read_texts(
    source: Any, target: Any, encoding: str, languages: tuple[str, str], *, allow_empty: bool
) -> tuple[TokenizedText, TokenizedText]:
    """Return the tokenized source and target texts, read from paths or from in-memory sentences."""
    is_path = isinstance(source, str | os.PathLike)
    if target is not None and is_path != isinstance(target, str | os.PathLike):
        raise WaheiError("`source` and `target` must both be paths, or both be sequences of sentences")
    if is_path:
        names = source, source if target is None else target
        if Path(names[0]) == Path(names[1]) and get_uncompressed_name(source).suffix not in _TABLE_SUFFIXES:
            rows = _read_separated_pairs(source, encoding)
        else:
            rows = read_parallel_rows(names, encoding, languages, verbatim=True)
    else:
        names = "`source`", "`source`" if target is None else "`target`"
        rows = map(_join_tokens, source if target is None else _zip_sentences(source, target))

    texts = TokenizedText(), TokenizedText()
    for line_number, row in enumerate(track_progress(rows, "reading", unit="line", unit_scale=True), 1):
        if isinstance(row, UnsplitRow):
            raise WaheiError(f"{source}, line {line_number}: expected a source and a target column")
        for name, text, line in zip(names, texts, row, strict=True):
            if (token_count := text.append_line(line)) > MAX_SENTENCE_LENGTH:
                raise WaheiError(
                    f"{name}, line {line_number}: {token_count:,} tokens; the limit is "
                    f"{MAX_SENTENCE_LENGTH:,}. Split it into sentence pairs with align-sentences."
                )
    for name, text in zip(names, texts, strict=True):
        if not text.token_count and not allow_empty:
            raise WaheiError(f"{name} has no tokens to align. Expected a sentence on each line.")
    return texts


def _read_separated_pairs(path: FilePath, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs of a file in fast_align's format, which has no header and no quoting."""
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        source, separator, target = line.partition("|||")
        if line.strip() and (not separator or "|||" in target):
            raise WaheiError(
                f"{path}, line {line_number}: expected two sentences separated by one |||. "
                f"Give a target file too, or a table named {', '.join(sorted(_TABLE_SUFFIXES))}."
            )
        yield source, target.lstrip()


def _zip_sentences(
    source: Iterable[Sentence], target: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence]]:
    """Yield the pairs of `source` and `target`. Raise a `WaheiError` if their lengths differ."""
    sentinel = object()
    pairs: Iterator[Any] = zip_longest(source, target, fillvalue=sentinel)
    for index, pair in enumerate(pairs):
        if pair[0] is sentinel or pair[1] is sentinel:
            longer_count = index + 1 + sum(1 for _ in pairs)
            counts = (index, longer_count) if pair[0] is sentinel else (longer_count, index)
            raise WaheiError(f"`source` has {counts[0]:,} sentences and `target` has {counts[1]:,}")
        yield pair


def _join_tokens(pair: Any) -> tuple[str, str]:
    """Return the two sentences of `pair` as lines."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise WaheiError(
            f"without `target`, `source` must be a path or hold pairs of sentences, got {pair!r:.80}"
        )
    for sentence in pair:
        if not isinstance(sentence, str) and not (
            isinstance(sentence, Sequence)
            and all(isinstance(token, str) and token.split() == [token] for token in sentence)
        ):
            raise WaheiError(
                f"a sentence must be a string, or a list of tokens without whitespace, got {sentence!r:.80}"
            )
    source, target = (sentence if isinstance(sentence, str) else " ".join(sentence) for sentence in pair)
    return source, target
