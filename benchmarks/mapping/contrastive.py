"""`--method contrastive` beside the static stage of ContrastiveBLI, its authors' code.

Both use the settings for 1,000 seeds, on the CPU. Times are of whole processes, including scoring.
"""

from itertools import islice
from pathlib import Path

from benchmarks.common.processes import run_wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import evaluate_model, prepare_vectors
from benchmarks.peers.contrastive_bli import run_contrastive_bli

SEED_COUNT = 1000


def read_vector_words(vector_path: Path) -> set[bytes]:
    """Return the words of the word2vec text file `vector_path`."""
    with vector_path.open("rb") as stream:
        return {line.partition(b" ")[0] for line in stream}


def write_covered_seeds(dictionary_path: Path, vector_paths: tuple[Path, Path], output_path: Path) -> Path:
    """Write the first `SEED_COUNT` pairs of `dictionary_path` covered by `vector_paths`; return
    `output_path`.
    """
    source, target = map(read_vector_words, vector_paths)
    pairs = (line.split(b"\t") for line in dictionary_path.read_bytes().splitlines())
    covered_lines = (b"\t".join(pair) + b"\n" for pair in pairs if pair[0] in source and pair[1] in target)
    output_path.write_bytes(b"".join(islice(covered_lines, SEED_COUNT)))
    return output_path


def main() -> None:
    """Print accuracy, time and memory for each set."""
    parser = create_parser(__doc__)
    parser.add_argument("--contrastive-bli", type=Path, required=True, help="a checkout of ContrastiveBLI")
    parser.add_argument("--words", type=int, default=4000)
    arguments = parser.parse_args()
    model_path = arguments.work / "model"

    print_header("Set", "P@1", "Authors'", "Seconds", "Authors'", "Times as fast", "MB", "Authors'")
    for set_directory in arguments.sets:
        vector_paths = prepare_vectors(set_directory, arguments.work, arguments.words)
        seed_path, test_path = (
            write_covered_seeds(set_directory / "train.tsv", vector_paths, arguments.work / "seeds.tsv"),
            set_directory / "test.tsv",
        )
        wahei_run = run_wahei(
            "align", *vector_paths, "--dictionary", seed_path, "--method", "contrastive", "-o", model_path
        )
        scoring_run, wahei_score = evaluate_model(model_path, test_path)
        wahei_run += scoring_run
        peer_run, peer_score = run_contrastive_bli(
            arguments.contrastive_bli, vector_paths, seed_path, test_path, arguments.work
        )
        times = wahei_run.seconds, peer_run.seconds, peer_run.seconds / wahei_run.seconds
        print_row(
            set_directory.name,
            wahei_score,
            peer_score,
            *times,
            round(wahei_run.megabytes),
            round(peer_run.megabytes),
        )


if __name__ == "__main__":
    main()
