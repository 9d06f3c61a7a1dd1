"""Per-word P@5 of several models on the benchmark sets, for tables with paired tests."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.pairs import swap_pairs
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.metrics import compute_item_scores
from wahei.models.shared_space import SharedSpace


def compute_hits_by_direction(
    set_directory: Path, models: dict[str, SharedSpace]
) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """Yield each direction's label, and the per-word P@5 of `models` on the test words of `set_directory`."""
    test_pairs = read_dictionary(set_directory / "test.tsv")
    for arrow in "→←":
        tasks = {
            name: (model, test_pairs) if arrow == "→" else (model.reversed(), swap_pairs(test_pairs))
            for name, model in models.items()
        }
        hits = {
            name: compute_item_scores(evaluate_bli(*task).ranks)["p_at_5"] for name, task in tasks.items()
        }
        yield set_directory.name.replace("-", f" {arrow} ", 1), hits


def compute_hits_by_row(
    set_directories: Sequence[Path], build_models: Callable[[Path], dict[str, SharedSpace]]
) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """Yield the label and per-word P@5 of each direction of `set_directories`, and then of all words.

    `build_models` returns the models of one set, by name.
    """
    rows = []
    for set_directory in set_directories:
        for label, hits in compute_hits_by_direction(set_directory, build_models(set_directory)):
            rows.append(hits)
            yield label, hits
    yield "All words", {name: np.concatenate([hits[name] for hits in rows]) for name in rows[0]}
