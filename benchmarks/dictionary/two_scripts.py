"""The gain from adding text in the other Manipuri script.

The seeds and the test words come from the first set only.
"""

import wahei
from benchmarks.common.conditions import get_model_path
from benchmarks.common.sets import create_parser, read_set_lines, read_set_pairs, write_lines
from benchmarks.common.tables import print_header, print_row
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.significance import compute_paired_p_value


def main() -> None:
    """Print P@1 and P@5 with the first set's text and with all texts."""
    parser = create_parser(__doc__)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    first_set = arguments.sets[0]
    text_paths = [
        write_lines(
            arguments.work / "both" / side,
            (line for directory in arguments.sets for line in read_set_lines(directory, side)),
        )
        for side in ("source", "target")
    ]
    models = [
        wahei.load(get_model_path(first_set, arguments.work, "parallel")),  # saved by the `induce` benchmark
        wahei.induce(
            *text_paths, first_set / "train.tsv", source_lang="en", target_lang="mni", parallel=True
        ),
    ]
    single_ranks, combined_ranks = (
        evaluate_bli(model, read_set_pairs(first_set, arguments.part)).ranks for model in models
    )
    print_header("Score", "Alone", "Together", "p")
    for cutoff in (1, 5):
        hits = (single_ranks <= cutoff) * 100.0, (combined_ranks <= cutoff) * 100.0
        print_row(
            f"P@{cutoff}",
            *(system_hits.mean() for system_hits in hits),
            f"{compute_paired_p_value(*hits):.2f}",
        )


if __name__ == "__main__":
    main()
