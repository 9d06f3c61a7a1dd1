"""Alignment error rate, time and memory of `wahei align-words` beside eflomal, as whole processes.

accuracy: alignment error rate on gold sets, each a directory with PART.{source,target,gold}.txt.
speed: time and peak memory on benchmark sets, with one thread and with all.
scale: time and peak memory on one benchmark set, enlarged to each of --millions tokens.

eflomal (github.com/robertostling/eflomal) is GPL, and is installed separately.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import regex

from benchmarks.common.processes import Run, run_wahei
from benchmarks.common.sets import read_set_lines, write_lines
from benchmarks.common.tables import print_header, print_row
from benchmarks.peers.eflomal import run_eflomal
from wahei.evaluation.alignment import parse_pharaoh, score_word_alignments

Files = tuple[Path, Path]

_SIDES = ("source", "target")
_STEM_LENGTH = 4
_TOKEN = regex.compile(r"\w+|\S")


def align_words(files: Files, *options: object) -> tuple[Run, Path]:
    """Run `wahei align-words` on `files` with `options`, and return the run and the link file."""
    output = files[0].with_name("wahei.links")
    return run_wahei("align-words", *files, "-o", output, "--force", *options), output


def symmetrize_files(paths: list[Path], line_count: int) -> Iterator[list[str]]:
    """Yield the first `line_count` lines of the intersection of `paths`, and then of grow-diag-final-and."""
    import numpy as np

    from wahei.word_alignment.links import Links
    from wahei.word_alignment.symmetrization import symmetrize_links

    directions = [
        {
            (index, *link)
            for index, line in enumerate(read_lines(path)[:line_count])
            for link in parse_pharaoh(line)[0]
        }
        for path in paths
    ]
    union = sorted(directions[0] | directions[1])
    links = Links(*np.array(union).T.copy(), *np.ones((2, len(union))))
    masks = [np.array([link in direction for link in union]) for direction in directions]
    for method in ("intersection", "grow-diag-final-and"):
        lines = [""] * line_count
        for index, source, target in np.array(union)[symmetrize_links(links, *masks, method)].tolist():
            lines[index] += f"{source}-{target} "
        yield lines


def read_lines(path: Path) -> list[str]:
    """Return the lines of `path`, split at line feeds only."""
    return path.read_bytes().decode().split("\n")[:-1]


def measure_accuracy(arguments: argparse.Namespace) -> None:
    """Print the error rate on `arguments.sets`. eflomal uses stems and its best symmetrization."""
    print_header("Set", "Precision", "Recall", "AER", *["eflomal's AER"] * bool(arguments.eflomal))
    rows = []
    for directory in arguments.sets:
        gold = read_lines(directory / f"{arguments.part}.gold.txt")
        files = []
        for side in _SIDES:
            parts = sorted(
                directory.glob(f"*.{side}.txt"),
                key=lambda path: (not path.name.startswith(arguments.part), path),
            )
            lines = [line for path in parts for line in read_lines(path)]
            if arguments.more_text:  # raw text, which is tokenized like the gold set
                lines += [
                    " ".join(_TOKEN.findall(line)) for line in read_set_lines(arguments.more_text, side)
                ]
            files.append(write_lines(arguments.work / directory.name / f"{side}.txt", lines))
        rows.append([*score_word_alignments(read_lines(align_words((*files,))[1])[: len(gold)], gold)])
        if arguments.eflomal:
            options = "--source-prefix", _STEM_LENGTH, "--target-prefix", _STEM_LENGTH
            alignments = symmetrize_files(run_eflomal(arguments.eflomal, (*files,), *options)[1], len(gold))
            rows[-1].append(min(score_word_alignments(lines, gold).error_rate for lines in alignments))
        print_row(directory.name, *rows[-1])
    print_row("Mean", *map(mean, zip(*rows, strict=True)))


def measure_speed(arguments: argparse.Namespace) -> None:
    """Print each aligner's time and peak memory on `arguments.sets`."""
    print_header("Set", "Aligner", "Seconds", "MB", "Time relative to Wahei")
    for directory in arguments.sets:
        source, target = (
            write_lines(arguments.work / directory.name / f"{side}.txt", read_set_lines(directory, side))
            for side in _SIDES
        )
        compile_kernels(arguments.work)
        runs = {
            f"Wahei, {os.process_cpu_count()} threads": align_words((source, target))[0],
            "Wahei, 1 thread": align_words((source, target), "--threads", 1)[0],
        }
        if arguments.eflomal:
            runs["eflomal"] = run_eflomal(arguments.eflomal, (source, target))[0]
        baseline = next(iter(runs.values())).seconds
        for name, result in runs.items():
            print_row(
                directory.name, name, result.seconds, round(result.megabytes), result.seconds / baseline
            )


def measure_scale(arguments: argparse.Namespace) -> None:
    """Print time and peak memory on the first set, repeated to each of `arguments.millions` tokens."""
    print_header("Source tokens (millions)", "Seconds", "MB", "Seconds per million tokens")
    compile_kernels(arguments.work)
    sides = [read_set_lines(arguments.sets[0], side) for side in _SIDES]
    millions_per_copy = sum(len(line.split()) for line in sides[0]) / 1e6
    for millions in arguments.millions:
        copy_count = int(-(-millions // millions_per_copy))
        source, target = (
            write_lines(arguments.work / "scale" / f"{side}.txt", repeat_with_new_words(lines, copy_count))
            for side, lines in zip(_SIDES, sides, strict=True)
        )
        result, size = align_words((source, target))[0], copy_count * millions_per_copy
        print_row(size, result.seconds, round(result.megabytes), result.seconds / size)


def repeat_with_new_words(lines: list[str], copy_count: int) -> Iterator[str]:
    """Yield `lines` `copy_count` times. Each copy gives a new prefix to the words that occur once."""
    counts = Counter(word for line in lines for word in line.split())
    template = "\n".join(
        " ".join("\0" * (counts[word] == 1) + word for word in line.split()) for line in lines
    )
    for index in range(copy_count):
        yield template.replace("\0", chr(ord("a") + index // 26 % 26) + chr(ord("a") + index % 26))


def compile_kernels(work_directory: Path) -> None:
    """Fill numba's cache, which happens once per installation, with a run in `work_directory`."""
    align_words((write_lines(work_directory / "a.txt", ["a"]), write_lines(work_directory / "b.txt", ["b"])))


def main() -> None:
    """Run the selected measurement."""
    measures = {"accuracy": measure_accuracy, "speed": measure_speed, "scale": measure_scale}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, required=True, help="a directory for texts and links")
    parser.add_argument("--eflomal", type=Path, help="the eflomal-align command")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--more-text", type=Path, help="a benchmark set to align together with the gold set")
    parser.add_argument("--millions", type=float, nargs="+", default=[5, 50])
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
