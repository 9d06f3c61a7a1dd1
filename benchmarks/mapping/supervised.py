"""Supervised mapping and CSLS evaluation beside VecMap, as whole processes."""

from benchmarks.common.processes import Run, run_wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import evaluate_model, prepare_vectors
from benchmarks.peers.vecmap import VecMap


def select_median_run(runs: list[Run]) -> Run:
    """Return the one of `runs` with the median time."""
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def main() -> None:
    """Print accuracy, time and memory for each set."""
    parser = create_parser(__doc__, with_vecmap=True)
    parser.add_argument("--words", type=int, default=30_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    vecmap, model_path = VecMap(arguments.vecmap, arguments.work), arguments.work / "model"

    print_header("Set", "P@1", "VecMap's", "Seconds", "VecMap's", "Times as fast", "MB", "VecMap's")
    for set_directory in arguments.sets:
        vector_paths = prepare_vectors(set_directory, arguments.work, arguments.words)
        seed_path, test_path = set_directory / "train.tsv", set_directory / "test.tsv"
        wahei_runs, vecmap_runs = [], []
        for _ in range(arguments.repeats):
            mapping_run = run_wahei(
                "align",
                *vector_paths,
                "--dictionary",
                seed_path,
                "--method",
                "vecmap-supervised",
                "-o",
                model_path,
            )
            scoring_run, wahei_score = evaluate_model(model_path, test_path)
            wahei_runs.append(mapping_run + scoring_run)
            mapping_run, mapped_directory = vecmap.map_vectors("supervised", *vector_paths, seed_path)
            scoring_run, vecmap_score = vecmap.evaluate_vectors(mapped_directory, test_path)
            vecmap_runs.append(mapping_run + scoring_run)
        wahei_run, vecmap_run = select_median_run(wahei_runs), select_median_run(vecmap_runs)
        times = wahei_run.seconds, vecmap_run.seconds, vecmap_run.seconds / wahei_run.seconds
        print_row(
            set_directory.name,
            f"{wahei_score:.2f}",
            f"{vecmap_score:.2f}",
            *times,
            round(wahei_run.megabytes),
            round(vecmap_run.megabytes),
        )


if __name__ == "__main__":
    main()
