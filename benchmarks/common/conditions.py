"""Data conditions: a parallel benchmark set converted to the other kinds of data that users have.

parallel: line n translates line n. shuffled: the target lines are in random order. fifth: shuffled, and one
line in five has a translation. unrelated: no line has a translation.
"""

import random
from pathlib import Path

from benchmarks.common.sets import read_set_lines, read_set_pairs, write_lines
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import Tokenizer

CONDITIONS = ("parallel", "shuffled", "fifth", "unrelated")


def write_condition_texts(set_directory: Path, work_directory: Path, condition: str) -> tuple[Path, Path]:
    """Write both texts of `set_directory` in `condition` under `work_directory`, and return their paths.

    "unrelated" leaves the texts unchanged, so it is for a set that is not parallel.
    """
    source, target = read_set_lines(set_directory, "source"), read_set_lines(set_directory, "target")
    if condition == "fifth":
        source = [line for index, line in enumerate(source) if index % 9 <= 4]
        target = [line for index, line in enumerate(target) if index % 9 >= 4]
    if condition in ("shuffled", "fifth"):
        random.Random(0).shuffle(target)
    directory = work_directory / set_directory.name / condition
    return write_lines(directory / "source.txt", source), write_lines(directory / "target.txt", target)


def sample_lines(set_directory: Path, condition: str, line_count: int) -> tuple[list[str], list[str]]:
    """Return both texts of `set_directory` in `condition`, drawn from at most `line_count` line pairs.

    In "unrelated" the two texts come from disjoint blocks of lines, so that no line has a translation.
    """
    source, target = read_set_lines(set_directory, "source"), read_set_lines(set_directory, "target")
    indices = sorted(random.Random(0).sample(range(len(source)), min(line_count, len(source))))
    source_indices, target_indices = indices, indices.copy()
    if condition == "fifth":
        source_indices = [index for position, index in enumerate(indices) if position % 9 <= 4]
        target_indices = [index for position, index in enumerate(indices) if position % 9 >= 4]
    if condition == "unrelated":
        source_indices = [index for index in indices if index // 100 % 2]
        target_indices = [index for index in indices if not index // 100 % 2]
    if condition != "parallel":
        random.Random(0).shuffle(target_indices)
    return [source[index] for index in source_indices], [target[index] for index in target_indices]


def sample_seeds(pairs: list[tuple[str, ...]], word_count: int | None) -> list[tuple[str, ...]]:
    """Return the `pairs` of `word_count` random source words, or all of them for None."""
    if word_count is None:
        return pairs
    words = set(random.Random(0).sample(sorted({word for word, _ in pairs}), word_count))
    return [pair for pair in pairs if pair[0] in words]


def prepare_seed_file(set_directory: Path, work_directory: Path, word_count: int | None) -> Path | None:
    """Return the path of the seeds of `set_directory`, or None if `word_count` is 0.

    Unless `word_count` is None, the seeds of that many random words are written under `work_directory`.
    """
    if word_count is None:
        return set_directory / "train.tsv"
    rows = map("\t".join, sample_seeds(read_set_pairs(set_directory, "train"), word_count))
    path = work_directory / set_directory.name / f"seeds-{word_count}.tsv"
    return write_lines(path, rows) if word_count else None


def tokenize_file(text_path: Path, language: str) -> Path:
    """Write the space-separated words of `text_path` in `language` beside it, and return the new path."""
    tokenizer = Tokenizer(TextSettings(language))
    with text_path.open(newline="\n") as lines:
        tokenized_lines = (" ".join(tokenizer.split_words(line)) for line in lines)
        return write_lines(text_path.with_suffix(".words"), tokenized_lines)


def get_model_path(
    set_directory: Path, work_directory: Path, condition: str, seed_count: int | None = None
) -> Path:
    """Return the model path in `work_directory` for `set_directory`, `condition` and `seed_count`."""
    name = "model" if seed_count is None else f"model-{seed_count}"
    return work_directory / set_directory.name / condition / name
