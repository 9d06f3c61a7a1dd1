"""Noisy parallel text: a random sample of a benchmark set, with 15% mismatched and 5% untranslated pairs.

scores: F1 of `wahei.score_pairs` at 0.5, for the good and the bad pairs, and the loss on the clean sample.
runs: the percentage of lines found in runs that are shifted by one line.
induce: P@1 of `wahei.induce` on the clean sample, on the noisy one, and on whole documents.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import wahei
from benchmarks.common.conditions import sample_seeds
from benchmarks.common.sets import get_languages, read_set_lines, read_set_pairs
from benchmarks.common.tables import print_header, print_row

_MISMATCH_RATE, _COPY_RATE = 0.15, 0.05
_RUN_LENGTHS = 10, 30, 100
_RUN_SPACING = 500
_DOCUMENT_LINES = 30
_SEED_WORD_COUNT = 200
_MIN_WORD_COUNT = 3


def sample_pairs(directory: Path, line_count: int) -> tuple[list[str], list[str], list[str]]:
    """Return a sample of line pairs in their original order, without copies, and the other target lines.

    At most `line_count` pairs are drawn from the set in `directory`.
    """
    pairs = zip(read_set_lines(directory, "source"), read_set_lines(directory, "target"), strict=True)
    pairs = [pair for pair in pairs if pair[0].casefold() != pair[1].casefold()]
    rows = set(random.Random(0).sample(range(len(pairs)), line_count))
    source, target = zip(*(pairs[index] for index in sorted(rows)), strict=True)
    return list(source), list(target), [pair[1] for index, pair in enumerate(pairs) if index not in rows]


def add_noise(
    source: list[str], target: list[str], replacements: list[str] | None = None
) -> tuple[list[str], set[int]]:
    """Return the noisy `target` of the lines `source`, and its bad rows.

    Mismatches swap lines, or else come from `replacements`.
    """
    rng, noisy = random.Random(1), list(target)
    bad_rows = rng.sample(range(len(source)), round((_MISMATCH_RATE + _COPY_RATE) * len(source)))
    mismatched = bad_rows[: round(_MISMATCH_RATE * len(source))]
    for index in bad_rows:
        noisy[index] = source[index]
    for position, index in enumerate(mismatched):
        noisy[index] = rng.choice(replacements) if replacements else target[mismatched[position - 1]]
    return noisy, set(bad_rows)


def get_language_options(directory: Path) -> dict[str, str]:
    """Return `source_lang` and `target_lang` for the set in `directory`."""
    return dict(zip(("source_lang", "target_lang"), get_languages(directory), strict=True))


def find_rejected_rows(directory: Path, source: list[str], target: list[str]) -> set[int]:
    """Return the rows of `source` and `target` that score below 0.5, in the languages of `directory`."""
    probabilities = wahei.score_pairs(source, target, **get_language_options(directory))
    return {index for index, probability in enumerate(probabilities) if probability < 0.5}


def format_f1(predicted: set[int], expected: set[int]) -> str:
    """Return the F1 of `predicted` against `expected`, with three decimals."""
    return f"{2 * len(predicted & expected) / (len(predicted) + len(expected)):.3f}"


def measure_scores(arguments: argparse.Namespace) -> None:
    """Print the F1 of `score_pairs` on noisy samples of `arguments.sets`."""
    print_header("Set", "F1, good pairs", "F1, bad pairs", "Clean pairs rejected (%)")
    for directory in arguments.sets:
        source, target, _ = sample_pairs(directory, arguments.lines)
        noisy, bad_rows = add_noise(source, target)
        rejected, rows = find_rejected_rows(directory, source, noisy), set(range(len(source)))
        loss = 100 * len(find_rejected_rows(directory, source, target)) / len(source)
        print_row(
            directory.name, format_f1(rows - rejected, rows - bad_rows), format_f1(rejected, bad_rows), loss
        )


def measure_runs(arguments: argparse.Namespace) -> None:
    """Print how well runs of misaligned lines are detected in `arguments.sets`."""
    print_header("Set", *(f"Runs of {length}" for length in _RUN_LENGTHS), "Other lines rejected (%)")
    for directory in arguments.sets:
        source, target = (read_set_lines(directory, side)[: arguments.lines] for side in ("source", "target"))
        runs = {length: set() for length in _RUN_LENGTHS}
        for index, start in enumerate(
            range(_RUN_SPACING // 2, len(source) - max(_RUN_LENGTHS), _RUN_SPACING)
        ):
            length = _RUN_LENGTHS[index % len(_RUN_LENGTHS)]
            target.insert(start + length - 1, target.pop(start))
            runs[length].update(range(start, start + length))
        rejected = find_rejected_rows(directory, source, target)
        groups = [*runs.values(), set(range(len(source))).difference(*runs.values())]
        print_row(directory.name, *(100 * len(rejected & rows) / len(rows) for rows in groups))


def join_lines(lines: list[str]) -> list[str]:
    """Return documents of `_DOCUMENT_LINES` of `lines`, each on one line."""
    return [
        " ".join(lines[start : start + _DOCUMENT_LINES]) for start in range(0, len(lines), _DOCUMENT_LINES)
    ]


def measure_induce(arguments: argparse.Namespace) -> None:
    """Print the scores of `induce` on `arguments.sets` under each noise condition."""
    conditions = (
        "Clean",
        "Noisy, swapped",
        "Noisy, replaced",
        "Bad pairs deleted",
        "Document per line",
        "Named documents",
    )
    print_header("Set", "Words", *conditions)
    for directory in arguments.sets:
        source, target, other_lines = sample_pairs(directory, arguments.lines)
        swapped, bad_rows = add_noise(source, target)
        documents = join_lines(source), join_lines(target)
        inputs = [
            (source, target),
            (source, swapped),
            (source, add_noise(source, target, other_lines)[0]),
            [[line for index, line in enumerate(side) if index not in bad_rows] for side in (source, target)],
            documents,
            [dict(enumerate(side)) for side in documents],
        ]
        counts = Counter(word.strip(".,;:!?") for line in source for word in line.lower().split())
        # Few test words occur in so small a sample, so the training words that are no seeds are scored too.
        training_pairs = read_set_pairs(directory, "train")
        seeds, precisions = sample_seeds(training_pairs, _SEED_WORD_COUNT), []
        gold = {*training_pairs, *read_set_pairs(directory, arguments.part)} - set(seeds)
        gold = {pair for pair in gold if counts[pair[0]] >= _MIN_WORD_COUNT}
        for left, right in inputs:
            model = wahei.induce(
                left, right, seeds, parallel=isinstance(left, list), **get_language_options(directory)
            )
            precisions.append(wahei.evaluate(model, sorted(gold))["p_at_1"])
        print_row(directory.name, len({word for word, _ in gold}), *precisions)


def main() -> None:
    measures = {"scores": measure_scores, "runs": measure_runs, "induce": measure_induce}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, default=3000)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
