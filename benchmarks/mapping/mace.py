"""Static MACE against supervised VecMap and its own ablations: P@5 with paired tests."""

from pathlib import Path

import numpy as np

import wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import prepare_vectors
from benchmarks.common.word_scores import compute_hits_by_row
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.evaluation.significance import compute_paired_p_value
from wahei.models.shared_space import SharedSpace
from wahei.vectors.formats.dispatch import read_vectors

SYSTEMS = {
    "VecMap": {"method": "vecmap-supervised"},
    "Start": {"method": "mace", "mace": {"epochs": 0, "beta1": 0}},
    "No same-root loss": {"method": "mace", "mace": {"beta1": 0}},
    "Single": {"method": "mace", "mace": {"positives": "single"}},
    "Multiple": {"method": "mace", "mace": {"positives": "multiple"}},
}
BASELINES = {
    "Start": "VecMap",
    "No same-root loss": "Start",
    "Single": "No same-root loss",
    "Multiple": "No same-root loss",
}


def build_models(set_directory: Path, work_directory: Path) -> dict[str, SharedSpace]:
    """Return the model of each of `SYSTEMS` for `set_directory`. Vectors are cached in `work_directory`."""
    sides = [read_vectors(path) for path in prepare_vectors(set_directory, work_directory, None)]
    seeds = read_dictionary(set_directory / "train.tsv")
    return {name: wahei.align(*sides, seeds, **settings) for name, settings in SYSTEMS.items()}


def print_scores(label: str, hits: dict[str, np.ndarray]) -> None:
    """Print the row `label`: each system's mean of `hits`, with the p-value against its baseline."""
    p_values = {
        name: f" ({compute_paired_p_value(hits[name], hits[baseline]):.3f})"
        for name, baseline in BASELINES.items()
    }
    overall_p_value = f"{compute_paired_p_value(hits['Multiple'], hits['VecMap']):.3f}"
    print_row(
        label,
        *(f"{100 * hits[name].mean():.1f}{p_values.get(name, '')}" for name in SYSTEMS),
        overall_p_value,
    )


def main() -> None:
    """Print one row for each set and direction, and one for all words."""
    arguments = create_parser(__doc__).parse_args()
    print_header("Direction", *SYSTEMS, "p, multiple against VecMap")
    for label, hits in compute_hits_by_row(arguments.sets, lambda path: build_models(path, arguments.work)):
        print_scores(label, hits)


if __name__ == "__main__":
    main()
