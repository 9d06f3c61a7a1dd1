"""A benchmark set reduced to a size that a language model can process on a CPU."""

import argparse
from pathlib import Path
from typing import NamedTuple

import wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.vectors import prepare_vectors
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.pairs import Dictionary
from wahei.models.shared_space import SharedSpace
from wahei.text.settings import TextSettings
from wahei.vectors.formats.dispatch import read_vectors


class Task(NamedTuple):
    """A base space, and the development and test pairs that its vocabularies cover."""

    base: SharedSpace  # supervised VecMap
    dev: Dictionary
    test: Dictionary


def create_llm_parser(description: str) -> argparse.ArgumentParser:
    """Return a parser with `description` for the arguments that all language model benchmarks have."""
    parser = create_parser(description)
    parser.add_argument("--llm", required=True, help="a Hugging Face model ID or a directory")
    parser.add_argument("--vocabulary", type=int, default=3000, help="the vocabulary size of each side")
    parser.add_argument("--seeds", type=int, default=1000, help="the maximum number of seed pairs")
    parser.add_argument("--device", default="cpu")
    return parser


def load_task(set_directory: Path, arguments: argparse.Namespace) -> Task:
    """Return the task for `set_directory` at the sizes in `arguments`, without uncovered pairs."""
    vector_paths = prepare_vectors(set_directory, arguments.work, arguments.vocabulary)
    source, target = (
        read_vectors(path, TextSettings(language))
        for path, language in zip(vector_paths, set_directory.name.split("-"), strict=False)
    )

    def read_covered_pairs(part: str) -> Dictionary:
        pairs = read_dictionary(set_directory / f"{part}.tsv")
        return [
            (word, translation)
            for word, translation in pairs
            if None not in (source.vocabulary.find(word), target.vocabulary.find(translation))
        ]

    base = wahei.align(
        source, target, read_covered_pairs("train")[: arguments.seeds], method="vecmap-supervised"
    )
    return Task(base, read_covered_pairs("dev"), read_covered_pairs("test"))
