"""Benchmark sets and their command-line arguments.

A set is a directory such as `en-fi` with source.txt.xz, target.txt.xz, train.tsv, dev.tsv and test.tsv.
"""

import argparse
import lzma
from collections.abc import Iterable
from pathlib import Path


def create_parser(description: str, with_vecmap: bool = False) -> argparse.ArgumentParser:
    """Return a parser with `description` for the sets and `--work`, and for `--vecmap` if `with_vecmap`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", type=Path, nargs="+", help="directories of benchmark sets")
    parser.add_argument("--work", type=Path, required=True, help="a directory for vectors and models")
    if with_vecmap:
        parser.add_argument("--vecmap", type=Path, required=True, help="a checkout of VecMap")
    return parser


def get_languages(set_directory: Path) -> list[str]:
    """Return the source and target language codes in the name of `set_directory`."""
    return set_directory.name.split("-")[:2]


def read_set_lines(set_directory: Path, side: str) -> list[str]:
    """Return the lines of `side`, "source" or "target", in `set_directory`."""
    return lzma.decompress((set_directory / f"{side}.txt.xz").read_bytes()).decode().split("\n")[:-1]


def read_set_pairs(set_directory: Path, part: str) -> list[tuple[str, ...]]:
    """Return the word pairs of `part`, "train", "dev" or "test", in `set_directory`."""
    return [tuple(line.split("\t")) for line in (set_directory / f"{part}.tsv").read_text().splitlines()]


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    """Write `lines` to `path`, creating its directory, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
