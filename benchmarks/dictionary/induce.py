"""P@1, P@5, time and memory of `wahei induce` beside eflomal or VecMap, as whole processes.

Every system is scored on all the words of the part by the same matching: exact, and for Manipuri also with
spelling variants folded. eflomal's scores are those of its best set-up by P@1 on the scored words, and its
time is that of the first set-up. Only its alignment is timed, whereas Wahei's time includes tokenization and
ranking.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import wahei
from benchmarks.common.conditions import (
    CONDITIONS,
    get_model_path,
    prepare_seed_file,
    tokenize_file,
    write_condition_texts,
)
from benchmarks.common.matching import CUTOFFS, EXACT, FOLDED, get_matching_keys, score_predictions
from benchmarks.common.processes import Run, call_in_subprocess, run_command, run_wahei
from benchmarks.common.sets import create_parser, get_languages, read_set_pairs
from benchmarks.common.tables import print_header, print_row
from benchmarks.peers import eflomal
from benchmarks.peers.vecmap import VecMap

type Scores = dict[str, tuple[float, ...]]  # P@1 and P@5 by matching

# fastText trains on every core, as a user would run it.
_FASTTEXT_SCRIPT = """
import os, sys, gensim
text, output, epochs = sys.argv[1:]
gensim.models.FastText(
    corpus_file=text, sg=1, vector_size=300, epochs=int(epochs), workers=len(os.sched_getaffinity(0))
).wv.save_word2vec_format(output)
"""


class Result(NamedTuple):
    """One system's cost and scores on one set."""

    run: Run
    scores: Scores


def score_model(paths: Sequence[Path], set_directory: Path, part: str) -> Scores:
    """Return the scores on `part` of `set_directory`. `paths` has one model, or two mapped vector files."""
    source_lang, target_lang = get_languages(set_directory)
    if len(paths) == 1:
        model = wahei.load(paths[0])
    else:
        model = wahei.load_aligned(paths[0], paths[1], source_lang=source_lang, target_lang=target_lang)
    gold_pairs = read_set_pairs(set_directory, part)
    words = list(dict.fromkeys(word for word, _ in gold_pairs))
    rankings = model.translate(words, max(CUTOFFS))
    predictions = {
        word: [candidate.word for candidate in candidates]
        for word, candidates in zip(words, rankings, strict=True)
    }
    keys = get_matching_keys(target_lang)
    return {matching: score_predictions(predictions, gold_pairs, key) for matching, key in keys.items()}


def score_links(
    text_paths: list[Path], link_paths: list[Path], set_directory: Path, part: str
) -> list[Scores]:
    """Return the scores on `part` of `set_directory` for each way to count `link_paths` over `text_paths`."""
    gold_pairs, keys = read_set_pairs(set_directory, part), get_matching_keys(get_languages(set_directory)[1])
    results = []
    for combination in eflomal.LINK_COMBINATIONS:
        link_counts = eflomal.count_links(
            text_paths, link_paths, {word for word, _ in gold_pairs}, combination
        )
        scores = {}
        for matching, key in keys.items():
            predictions = {
                word: eflomal.rank_translations(counts, key) for word, counts in link_counts.items()
            }
            scores[matching] = score_predictions(predictions, gold_pairs, key)
        results.append(scores)
    return results


def measure_wahei(
    set_directory: Path, text_paths: Sequence[Path], seed_path: Path | None, arguments: argparse.Namespace
) -> Result:
    """Return Wahei's result on `set_directory`, induced from `text_paths` and `seed_path`.

    `arguments` are the command-line options.
    """
    model_path = get_model_path(set_directory, arguments.work, arguments.condition, arguments.seeds)
    source_lang, target_lang = get_languages(set_directory)
    run = run_wahei(
        *(
            "induce",
            *text_paths,
            "--source-lang",
            source_lang,
            "--target-lang",
            target_lang,
            "-o",
            model_path,
        ),
        *(["--dictionary", seed_path] if seed_path else []),
        *(["--parallel"] if arguments.condition == "parallel" else []),
    )
    return Result(run, call_in_subprocess(score_model, [model_path], set_directory, arguments.part))


def measure_eflomal(
    set_directory: Path, text_paths: Sequence[Path], seed_path: Path | None, arguments: argparse.Namespace
) -> Result:
    """Return eflomal's result on `set_directory`, aligning `text_paths` with the priors of `seed_path`.

    `arguments` are the command-line options.
    """
    word_paths = list(map(tokenize_file, text_paths, get_languages(set_directory), strict=True))
    runs, all_scores = [], []
    for setup in arguments.eflomal_setups:
        options = eflomal.prepare_setup(setup, seed_path, word_paths[0].parent)
        run, link_paths = eflomal.run_eflomal(arguments.eflomal, word_paths, *options)
        runs.append(run)
        all_scores += call_in_subprocess(score_links, word_paths, link_paths, set_directory, arguments.part)
    best_scores = {matching: max(scores[matching] for scores in all_scores) for matching in all_scores[0]}
    return Result(runs[0], best_scores)


def measure_vecmap(set_directory: Path, text_paths: Sequence[Path], arguments: argparse.Namespace) -> Result:
    """Return supervised VecMap's result on `set_directory`, timed with training vectors on `text_paths`.

    `arguments` are the command-line options.
    """
    total = Run(0, 0, "")
    source_path, target_path = vector_paths = [
        path.with_suffix(f".{arguments.vectors}.vec") for path in text_paths
    ]
    for text_path, language, vector_path in zip(
        text_paths, get_languages(set_directory), vector_paths, strict=True
    ):
        if arguments.vectors == "ppmi":
            total += run_wahei("embed", text_path, "--lang", language, "-o", vector_path)
        else:
            word_path = tokenize_file(text_path, language)
            total += run_command(
                sys.executable, "-c", _FASTTEXT_SCRIPT, word_path, vector_path, arguments.epochs
            )
    vecmap = VecMap(arguments.vecmap, arguments.work)
    run, directory = vecmap.map_vectors("supervised", source_path, target_path, set_directory / "train.tsv")
    mapped_paths = [directory / "source.vec", directory / "target.vec"]
    return Result(total + run, call_in_subprocess(score_model, mapped_paths, set_directory, arguments.part))


def collect_values(results: list[Result], matching: str) -> list[float]:
    """Return a table row's numbers for `results`, Wahei's first. Scores lacking `matching` are exact."""
    scores = [score for result in results for score in result.scores.get(matching, result.scores[EXACT])]
    seconds = [result.run.seconds for result in results]
    ratios = [seconds[0] / peer_seconds for peer_seconds in seconds[1:]]
    return [*scores, *seconds, *ratios, *(result.run.megabytes for result in results)]


def main() -> None:
    """Print one row for each set and matching, and the means over the sets."""
    parser = create_parser(__doc__)
    parser.add_argument("--condition", choices=CONDITIONS, default="parallel")
    parser.add_argument("--seeds", type=int, help="the number of seed words (default: all)")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--eflomal", type=Path, help="the eflomal-align command")
    peers.add_argument("--vecmap", type=Path, help="a checkout of VecMap")
    parser.add_argument("--eflomal-setups", nargs="+", choices=eflomal.SETUPS, default=eflomal.SETUPS)
    parser.add_argument("--vectors", choices=("fasttext", "ppmi"), default="fasttext", help="for VecMap")
    parser.add_argument("--epochs", type=int, default=20, help="of fastText")
    arguments = parser.parse_args()

    columns = {"P@1": ".1f", "P@5": ".1f", "Seconds": ".1f", "MB": ".0f"}
    if arguments.eflomal or arguments.vecmap:
        peer = "eflomal's" if arguments.eflomal else "VecMap's"
        columns = dict.fromkeys(
            ["P@1", "P@5", f"{peer} P@1", f"{peer} P@5", "Seconds", f"{peer} seconds"], ".1f"
        )
        columns |= {"Time ratio": ".2f", "MB": ".0f", f"{peer} MB": ".0f"}
    print_header("Set", "Matching", *columns)
    all_results = []
    for set_directory in arguments.sets:
        text_paths = write_condition_texts(set_directory, arguments.work, arguments.condition)
        seed_path = prepare_seed_file(set_directory, arguments.work, arguments.seeds)
        results = [measure_wahei(set_directory, text_paths, seed_path, arguments)]
        if arguments.eflomal:
            results.append(measure_eflomal(set_directory, text_paths, seed_path, arguments))
        elif arguments.vecmap:
            results.append(measure_vecmap(set_directory, text_paths, arguments))
        all_results.append(results)
        for matching in results[0].scores:
            print_row(
                set_directory.name,
                matching,
                *map(format, collect_values(results, matching), columns.values(), strict=True),
            )
    for matching, label in {EXACT: EXACT, FOLDED: "Manipuri folded"}.items():
        if any(matching in results[0].scores for results in all_results):
            means = map(
                mean, zip(*(collect_values(results, matching) for results in all_results), strict=True)
            )
            print_row("Mean", label, *map(format, means, columns.values(), strict=True))


if __name__ == "__main__":
    main()
