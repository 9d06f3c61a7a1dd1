"""Word vectors of benchmark sets, and the scoring of maps between them."""

import json
from itertools import islice
from pathlib import Path

from benchmarks.common.processes import Run, run_wahei
from benchmarks.common.sets import get_languages


def prepare_vectors(
    set_directory: Path, work_directory: Path, word_count: int | None, keep_all_forms: bool = False
) -> tuple[Path, Path]:
    """Return the paths of PPMI vectors for both sides of `set_directory`, cached in `work_directory`.

    Each file has the `word_count` most frequent words, or all for None. `keep_all_forms` keeps case and the
    words that occur once, which gives a large vocabulary.
    """
    kind, options = ("ppmi-all", ["--min-count", 1, "--keep-case"]) if keep_all_forms else ("ppmi", [])
    paths = []
    for side, language in zip(("source", "target"), get_languages(set_directory), strict=True):
        full_path, truncated_path = (
            work_directory / set_directory.name / f"{side}.{kind}{size}.vec"
            for size in ("", f".{word_count}")
        )
        if not full_path.exists():
            run_wahei(
                "embed", set_directory / f"{side}.txt.xz", "--lang", language, *options, "-o", full_path
            )
        if word_count and not truncated_path.exists():
            _truncate_vectors(full_path, truncated_path, word_count)
        paths.append(truncated_path if word_count else full_path)
    return paths[0], paths[1]


def evaluate_model(model_path: Path, dictionary_path: Path) -> tuple[Run, float]:
    """Return the run of `wahei evaluate` on `model_path` and `dictionary_path`, and its CSLS P@1.

    P@1 is over the covered words, as in VecMap.
    """
    run = run_wahei("evaluate", model_path, dictionary_path, "--format", "json")
    return run, json.loads(run.output)["covered"]["p_at_1"]


def _truncate_vectors(input_path: Path, output_path: Path, word_count: int) -> None:
    with input_path.open("rb") as input_file:
        available_count, dimensions = map(int, next(input_file).split())
        if available_count < word_count:
            raise SystemExit(f"--words must be at most {available_count} for {input_path}, got {word_count}")
        with output_path.open("wb") as output_file:
            output_file.write(f"{word_count} {dimensions}\n".encode())
            output_file.writelines(islice(input_file, word_count))
