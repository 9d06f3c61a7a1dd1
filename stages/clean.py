"""Align documents, drop empty, repeated, untranslated and misaligned lines, and hold out sentences."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from wahei.corpus.readers.dispatch import Document, read_documents, read_text_lines, write_sentence_pairs
from wahei.datasets.cleaning import HoldOutSettings, clean_text
from wahei.datasets.config import LanguagePairConfig
from wahei.datasets.loader import DatasetLoader
from wahei.datasets.raw_text import DocumentSet, RawText, Unpaired
from wahei.io.atomic import open_staging_directory, read_written_lines, write_json, write_lines
from wahei.utils.settings import NonNegative, parse_settings

from .common import (
    CATALOG_WORDS,
    CORPUS,
    CRAWLED,
    FETCHED,
    INPUTS,
    METRICS,
    PAIRING,
    SENTENCES,
    SIDES,
    TEXT,
    get_params,
    parse_entry,
    run_stage,
)

_MAX_DIRECTORY_BYTES = 50 << 20  # a larger directory is streamed as unpaired text


class HoldOutParams(HoldOutSettings, frozen=True):
    """The `hold_out` group of params.yaml."""

    random_seed: NonNegative = 0


def clean_pair() -> None:
    """Write the selected pair's cleaned texts, corpora, held-out sentences and corpus statistics."""
    pair = parse_entry(LanguagePairConfig, "pairs", get_params().pair)
    settings = parse_settings(HoldOutParams, get_params().hold_out, "params.yaml, hold_out")
    loader = DatasetLoader(pair, INPUTS / get_params().pair, FETCHED)
    raw_text = _add_crawls(_add_directories(loader.read_raw_text(), loader), loader.local)
    # Stage next to the outputs, because the system's temporary directory may be a tmpfs.
    with open_staging_directory(TEXT) as temp_directory:
        text = clean_text(
            raw_text, (pair.source, pair.target), settings, settings.random_seed, temp_directory
        )
        for index, side in enumerate(SIDES):
            write_lines(TEXT / f"{side}.txt", text.read_lines(index))
        write_lines(
            TEXT / "dropped.jsonl",
            (json.dumps(line, ensure_ascii=False) for line in text.read_dropped_lines()),
        )
    write_json(PAIRING, {"paired_lines": text.paired_lines})

    report: dict[str, object] = {
        "pair": get_params().pair,
        "paired_lines": text.paired_lines,
        "dropped": text.dropped,
    }
    for side, corpus in zip(SIDES, text.corpora, strict=True):
        corpus.save(CORPUS / side)
        report[side] = {"lines": len(corpus), "tokens": len(corpus.tokens), "words": len(corpus.vocabulary)}
    for part, sentences in text.held_out.items():
        write_sentence_pairs(sentences, SENTENCES / f"{part}.tsv")
    write_sentence_pairs(loader.extract_catalog_words(), CATALOG_WORDS)
    write_json(METRICS / "corpus.json", report)


def _add_directories(text: RawText, loader: DatasetLoader) -> RawText:
    """Return `text` with a `DocumentSet` for each non-parallel entry of `loader` with two directories.

    The set replaces those directories' unpaired text.
    """
    for item in loader.pair.texts:
        names = [
            file
            for file in item.list_files()
            if isinstance(file, str) and _is_document_directory(loader.get_path(file))
        ]
        if len(names) == 2 and not item.parallel and not item.max_lines:
            sides = (
                read_documents(loader.get_path(name), item.encoding or loader.pair.encoding, language)
                for name, language in zip(names, loader.pair.languages, strict=True)
            )
            unpaired = [part for part in text.unpaired if part.name not in names]
            text = replace(
                text, unpaired=unpaired, document_sets=[*text.document_sets, DocumentSet(names[0], *sides)]
            )
    return text


def _is_document_directory(path: Path) -> bool:
    return path.is_dir() and sum(file.stat().st_size for file in path.rglob("*")) <= _MAX_DIRECTORY_BYTES


def _add_crawls(text: RawText, directory: Path) -> RawText:
    """Return `text` with the crawled articles under `directory`.

    They are added as a `DocumentSet` if both languages were crawled, and otherwise as unpaired text.
    """
    crawls = {
        name: crawl for name, crawl in get_params().crawls.items() if crawl["pair"] == get_params().pair
    }
    names = [[name for name, crawl in crawls.items() if crawl["side"] == side] for side in SIDES]
    if all(names):
        sides = (_read_articles([directory / CRAWLED / f"{name}.jsonl" for name in side]) for side in names)
        return replace(text, document_sets=[*text.document_sets, DocumentSet("crawls", *sides)])
    paths = [(side, CRAWLED / f"{name}.txt") for side in (0, 1) for name in names[side]]
    unpaired = [Unpaired(str(path), side, read_text_lines(directory / path)) for side, path in paths]
    return replace(text, unpaired=[*text.unpaired, *unpaired])


def _read_articles(paths: list[Path]) -> Iterator[Document]:
    for path in paths:
        for article in map(json.loads, read_written_lines(path)):
            yield Document(article["url"], article["text"].split("\n"))


if __name__ == "__main__":
    run_stage(clean_pair)
