"""Semi-supervised and unsupervised mapping beside VecMap, as whole processes.

VecMap takes about an hour for each run at 20,000 words, so its finished runs in `--work` are reused.
"""

import json

from benchmarks.common.processes import run_wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import evaluate_model, prepare_vectors
from benchmarks.peers.vecmap import VecMap

MODES = ("semi-supervised", "unsupervised")


def main() -> None:
    """Print convergence, accuracy, time and memory for each set and mode."""
    parser = create_parser(__doc__, with_vecmap=True)
    parser.add_argument("--words", type=int, default=4000)
    parser.add_argument("--mode", choices=MODES, action="append", help="by default, both")
    parser.add_argument("--timeout", type=float, default=10**6, help="stop VecMap after this many seconds")
    arguments = parser.parse_args()
    vecmap, model_path = VecMap(arguments.vecmap, arguments.work), arguments.work / "model"

    print_header(
        "Set",
        "Mode",
        "Converged",
        "P@1",
        "VecMap's",
        "Seconds",
        "VecMap's",
        "Times as fast",
        "MB",
        "VecMap's",
    )
    for mode in arguments.mode or MODES:
        for set_directory in arguments.sets:
            vector_paths = prepare_vectors(set_directory, arguments.work, arguments.words)
            seed_path, test_path = set_directory / "train.tsv", set_directory / "test.tsv"
            vecmap_run, mapped_directory = vecmap.map_vectors(
                mode.replace("-", "_"), *vector_paths, seed_path, reuse=True, timeout=arguments.timeout
            )
            seed_options = [] if mode == "unsupervised" else ["--dictionary", seed_path]
            wahei_run = run_wahei(
                "align",
                *vector_paths,
                *seed_options,
                "--method",
                f"vecmap-{mode}",
                "--keep-unconverged",
                "-o",
                model_path,
            )
            converged = json.loads((model_path / "model.json").read_bytes())["training"]["converged"]
            scores = (
                evaluate_model(model_path, test_path)[1],
                vecmap.evaluate_vectors(mapped_directory, test_path)[1] if vecmap_run.finished else "-",
            )
            bound_prefix = "" if vecmap_run.finished else "over "
            times = (
                wahei_run.seconds,
                f"{bound_prefix}{vecmap_run.seconds:.0f}",
                f"{bound_prefix}{vecmap_run.seconds // wahei_run.seconds:.0f}",
            )
            memory = round(wahei_run.megabytes), round(vecmap_run.megabytes)
            print_row(set_directory.name, mode, "yes" if converged else "no", *scores, *times, *memory)


if __name__ == "__main__":
    main()
