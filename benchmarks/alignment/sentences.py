"""`wahei align-sentences` with its defaults: no dictionary and no pretrained model.

accuracy: strict F1 on gold sets, each a directory with source/, target/ and gold/ documents of equal names.
synthetic: strict F1 on documents made from benchmark sets, with merged and deleted lines.
scale: time and peak memory of the command on one benchmark set as a single document.
"""

import argparse
import json
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import wahei
from benchmarks.common.processes import run_wahei
from benchmarks.common.sets import get_languages, read_set_lines, write_lines
from benchmarks.common.tables import print_header, print_row

Link = tuple[tuple[int, ...], tuple[int, ...]]  # 1-based line numbers
Scores = tuple[int, str, str, str, str]

_DELETION_RATE = 0.03  # per side
_GROUP_SIZE_WEIGHTS = 80, 17, 3  # of 1, 2 and 3 lines
_COLUMNS = "Gold links", "Precision", "Recall", "Strict F1", "Mean score"


def score_links(predicted: dict[object, float], gold: set[object]) -> Scores:
    """Return the values of `_COLUMNS` for the links `predicted` against `gold`.

    The mean score of calibrated links equals their precision.
    """
    matches = len(predicted.keys() & gold)
    values = matches / len(predicted), matches / len(gold), 2 * matches / (len(predicted) + len(gold))
    return len(gold), *(f"{value:.3f}" for value in (*values, mean(predicted.values())))


def make_documents(source: list[str], target: list[str]) -> tuple[list[str], list[str], set[Link]]:
    """Return `source` and `target` with some lines merged or deleted on one side, and the remaining links."""
    rng, sides, gold, start = random.Random(0), ([], []), set(), 0
    while start < len(source):
        size = rng.choices((1, 2, 3), _GROUP_SIZE_WEIGHTS)[0]
        group, side = [source[start : start + size], target[start : start + size]], rng.randrange(2)
        group[side] = [] if rng.random() < 2 * _DELETION_RATE else [" ".join(group[side])]
        numbers = [
            range(len(lines) + 1, len(lines) + len(part) + 1)
            for lines, part in zip(sides, group, strict=True)
        ]
        if all(numbers):
            gold.add(tuple(map(tuple, numbers)))
        for lines, part in zip(sides, group, strict=True):
            lines += part
        start += size
    return *sides, gold


def measure_accuracy(arguments: argparse.Namespace) -> None:
    """Print the scores against the gold links of `arguments.sets`."""
    print_header("Set", "Documents aligned", *_COLUMNS)
    for directory in arguments.sets:
        gold = set()
        for path in (directory / "gold").iterdir():
            for line in path.read_text().splitlines():
                link = [tuple(number + 1 for number in json.loads(side)) for side in line.split(":")[:2]]
                if all(link):
                    gold.add((path.name, *link))
        names = sorted(path.name for path in (directory / "gold").iterdir())
        for label, inputs in (("together", [""]), ("one at a time", names)):
            predicted = {
                (link.source_document, link.source_sentences, link.target_sentences): link.score
                for name in inputs
                for link in wahei.align_sentences(
                    directory / "source" / name,
                    directory / "target" / name,
                    source_lang=arguments.languages[0],
                    target_lang=arguments.languages[1],
                    sentence_per_line=True,
                )
            }
            print_row(directory.name, label, *score_links(predicted, gold))


def measure_synthetic(arguments: argparse.Namespace) -> None:
    """Print the scores on synthetic documents made from `arguments.sets`."""
    print_header("Set", "Lines", *_COLUMNS)
    for directory in arguments.sets:
        source_lang, target_lang = get_languages(directory)
        sides = [read_set_lines(directory, side) for side in ("source", "target")]
        for line_count in arguments.lines:
            source, target, gold = make_documents(*(lines[-2 * line_count : -line_count] for lines in sides))
            links = wahei.align_sentences(
                source, target, source_lang=source_lang, target_lang=target_lang, sentence_per_line=True
            )
            predicted = {(link.source_sentences, link.target_sentences): link.score for link in links}
            print_row(directory.name, line_count, *score_links(predicted, gold))


def measure_scale(arguments: argparse.Namespace) -> None:
    """Print the time, memory and scores for each size in `arguments.lines`."""
    print_header("Lines", "Seconds", "Peak MB", *_COLUMNS)
    sides = [read_set_lines(arguments.sets[0], side) for side in ("source", "target")]
    source_lang, target_lang = get_languages(arguments.sets[0])
    for line_count in arguments.lines:
        source, target, gold = make_documents(*(lines[:line_count] for lines in sides))
        with TemporaryDirectory() as temp_directory:
            paths = [Path(temp_directory, name) for name in ("source.txt", "target.txt", "pairs.tsv")]
            options = "--source-lang", source_lang, "--target-lang", target_lang, "--sentence-per-line"
            inputs = write_lines(paths[0], source), write_lines(paths[1], target)
            result = run_wahei("align-sentences", *inputs, *options, "-o", paths[2])
            rows = [line.split("\t") for line in paths[2].read_text().split("\n")[1:-1]]
        predicted = {
            tuple(tuple(map(int, cell.split(","))) for cell in cells[1:4:2]): float(cells[4])
            for cells in rows
        }
        print_row(line_count, result.seconds, round(result.megabytes), *score_links(predicted, gold))


def main() -> None:
    measures = {"accuracy": measure_accuracy, "synthetic": measure_synthetic, "scale": measure_scale}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--languages", nargs=2, default=["de", "fr"], help="of the gold sets")
    parser.add_argument("--lines", type=int, nargs="+", default=[100, 3000])
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
