"""Calibration of the first candidate's confidence, by data condition and seed count.

Each cell pools the parallel sets and both directions. The calibration error is the mean gap between
confidence and accuracy over ten bins of equal width; on 500 entries, sampling noise alone makes it about
0.04.
"""

import logging
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

import wahei
from benchmarks.common.conditions import (
    get_model_path,
    sample_lines,
    sample_seeds,
    tokenize_file,
    write_condition_texts,
)
from benchmarks.common.sets import create_parser, get_languages, read_set_pairs, write_lines
from benchmarks.common.tables import print_header, print_row
from wahei.dictionary.pairs import swap_pairs
from wahei.dictionary.translator import Translator

_HIGH_CONFIDENCE = 0.8
_REMOVED_WORD_COUNT = 100


def check_entries(model: Translator, queried_pairs: list, gold_pairs: list) -> list[tuple[float, bool]]:
    """Return the confidence and correctness of the first candidate of `model` for each non-seed word.

    The words are the source words of `queried_pairs`, and a candidate is correct if it is in `gold_pairs`.
    """
    source_key, target_key = model.source_words.get_key, model.target_words.get_key
    gold = {(source_key(word), target_key(translation)) for word, translation in gold_pairs}
    seed_keys = {source_key(word) for word, _ in model.seeds}
    words = sorted({word for word, _ in queried_pairs if source_key(word) not in seed_keys})
    return [
        (first.score, (source_key(word), target_key(first.word)) in gold)
        for word, candidates in zip(words, model.translate(words, 1), strict=True)
        for first in candidates
        if first.guessed_from is None
    ]


def print_calibration_row(labels: tuple, entries: list[tuple[float, bool]]) -> None:
    """Print `labels`, and the accuracy and calibration error of the (confidence, correctness) `entries`."""
    confidence, is_correct = np.array(entries).T
    bins = np.minimum(confidence * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, confidence - is_correct)).sum() / len(entries)
    confident = is_correct[confidence >= _HIGH_CONFIDENCE]
    means = 100 * is_correct.mean(), 100 * confidence.mean()
    print_row(
        *labels,
        len(entries),
        *means,
        f"{error:.3f}",
        len(confident),
        100 * confident.mean() if len(confident) else "",
    )


def print_calibration_table(
    set_directories: list[Path], work_directory: Path, part: str, line_count: int
) -> None:
    """Print calibration on `part`, for samples of `line_count` lines from each of `set_directories`.

    The samples are written under `work_directory`.
    """
    print_header(
        "Text",
        "Seeds",
        "Entries",
        "P@1",
        "Mean confidence",
        "Calibration error",
        "At 0.8 or above",
        "Their P@1",
    )
    for condition, seed_count in product(("parallel", "fifth", "unrelated"), (0, 25, None)):
        entries = []
        for directory in set_directories:
            paths = [
                write_lines(work_directory / directory.name / f"sample-{side}.txt", lines)
                for side, lines in enumerate(sample_lines(directory, condition, line_count))
            ]
            training_pairs, queried_pairs = (
                read_set_pairs(directory, "train"),
                read_set_pairs(directory, part),
            )
            source_lang, target_lang = get_languages(directory)
            model = wahei.induce(
                *paths,
                sample_seeds(training_pairs, seed_count),
                source_lang=source_lang,
                target_lang=target_lang,
                parallel=condition == "parallel",
            )
            # A target word's translations are spread over the parts.
            gold_pairs = training_pairs + read_set_pairs(directory, "dev") + queried_pairs
            entries += check_entries(model, queried_pairs, gold_pairs)
            entries += check_entries(model.reversed(), swap_pairs(queried_pairs), swap_pairs(gold_pairs))
        print_calibration_row((condition, "all" if seed_count is None else seed_count), entries)


def get_top_confidences(model: Translator, words: list[str]) -> np.ndarray:
    """Return the confidence of the first candidate of `model` for each of `words`, or 0 if it has none."""
    return np.array([candidates[0].score if candidates else 0 for candidates in model.translate(words, 1)])


def print_removal_table(set_directories: list[Path], work_directory: Path, part: str) -> None:
    """Print confidence before and after gold translations are removed from the target text.

    For random words of `part` in each of `set_directories`, the translations and their suffixed forms are
    removed and the model is induced again. The original model is read from `work_directory`.
    """
    print_header("Set", "Median confidence", "After removal", "Above 0.5", "After removal")
    for set_directory in set_directories:
        gold = defaultdict(set)
        for word, translation in read_set_pairs(set_directory, part):
            gold[word].add(translation)
        words = np.random.default_rng(0).permutation(sorted(gold))[:_REMOVED_WORD_COUNT].tolist()
        original_model = wahei.load(get_model_path(set_directory, work_directory, "parallel"))
        source, target = write_condition_texts(set_directory, work_directory, "parallel")
        key = original_model.target_words.get_key
        gold_keys = {key(translation) for word in words for translation in gold[word]}
        stems = tuple(gold_key for gold_key in gold_keys if len(gold_key) > 3)
        lines = [
            line.split()
            for line in tokenize_file(target, get_languages(set_directory)[1]).read_text().splitlines()
        ]
        forms = {form for line in lines for form in line}
        removed_forms = {form for form in forms if key(form) in gold_keys or key(form).startswith(stems)}
        remaining_lines = (" ".join(form for form in line if form not in removed_forms) for line in lines)
        ablated_model = wahei.induce(
            *(
                source,
                write_lines(target.with_name("removed.txt"), remaining_lines),
                set_directory / "train.tsv",
            ),
            **dict(zip(("source_lang", "target_lang"), get_languages(set_directory), strict=True)),
            parallel=True,
        )
        confidence_arrays = (
            get_top_confidences(original_model, words),
            get_top_confidences(ablated_model, words),
        )
        print_row(
            set_directory.name,
            *(f"{np.median(confidences):.2f}" for confidences in confidence_arrays),
            *(f"{np.mean(confidences > 0.5):.0%}" for confidences in confidence_arrays),
        )


def main() -> None:
    """Print the calibration table, or the removal table with `--remove`."""
    parser = create_parser(__doc__)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--lines", type=int, default=18_000, help="line pairs sampled from each set")
    parser.add_argument(
        "--remove", action="store_true", help="remove translations from the text; run `induce` first"
    )
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if arguments.remove:
        print_removal_table(arguments.sets, arguments.work, arguments.part)
    else:
        print_calibration_table(arguments.sets, arguments.work, arguments.part, arguments.lines)


if __name__ == "__main__":
    main()
