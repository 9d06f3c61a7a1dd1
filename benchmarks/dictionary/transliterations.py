"""Precision of mined names and loanwords on test words, in the model that `induce` saved."""

import wahei
from benchmarks.common.conditions import CONDITIONS, get_model_path
from benchmarks.common.sets import create_parser, read_set_pairs
from benchmarks.common.tables import print_header, print_row


def main() -> None:
    """Print one row for each set."""
    parser = create_parser(__doc__)
    parser.add_argument("--condition", choices=CONDITIONS, default="parallel")
    arguments = parser.parse_args()
    print_header("Set", "Mined", "Of test words", "In the dictionary", "Precision")
    for set_directory in arguments.sets:
        model = wahei.load(get_model_path(set_directory, arguments.work, arguments.condition))
        gold = set(read_set_pairs(set_directory, "test"))
        words = {word for word, _ in gold}
        scored_pairs = [pair for pair in model.transliterations if pair[0] in words]
        correct_count = len(gold.intersection(scored_pairs))
        print_row(
            set_directory.name,
            len(model.transliterations),
            len(scored_pairs),
            correct_count,
            100 * correct_count / len(scored_pairs) if scored_pairs else "",
        )


if __name__ == "__main__":
    main()
