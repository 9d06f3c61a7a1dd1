"""Time and memory of `align` and `evaluate` as the vocabulary grows tenfold."""

from benchmarks.common.processes import run_wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import evaluate_model, prepare_vectors


def main() -> None:
    """Print one row for each set, vocabulary size and method."""
    parser = create_parser(__doc__)
    parser.add_argument("--words", type=int, nargs="+", default=[20_000, 200_000])
    arguments = parser.parse_args()
    model_path = arguments.work / "model"

    print_header("Set", "Words", "Method", "align, s", "MB", "evaluate, s", "MB", "translate one word, s")
    for set_directory in arguments.sets:
        for word_count in arguments.words:
            vector_paths = prepare_vectors(set_directory, arguments.work, word_count, keep_all_forms=True)
            for method in ("vecmap-supervised", "vecmap-semi-supervised"):
                mapping_run = run_wahei(
                    "align",
                    *vector_paths,
                    "--dictionary",
                    set_directory / "train.tsv",
                    "--method",
                    method,
                    "-o",
                    model_path,
                )
                scoring_run, _ = evaluate_model(model_path, set_directory / "test.tsv")
                query_run = run_wahei("translate", model_path, "water")
                costs = (
                    cost for run in (mapping_run, scoring_run) for cost in (run.seconds, round(run.megabytes))
                )
                print_row(set_directory.name, f"{word_count:,}", method, *costs, f"{query_run.seconds:.2f}")


if __name__ == "__main__":
    main()
