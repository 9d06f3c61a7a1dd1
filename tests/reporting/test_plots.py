import csv
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wahei.reporting import plots
from wahei.reporting.axes import Axis
from wahei.reporting.plot_files import write_plot_files
from wahei.reporting.scores import DirectionResult, score_directions


def get_coordinates(points):
    return [(point.x, point.y) for point in points]


def test_precision_curve_counts_unknown_words_and_excludes_seeds(report_model, test_pairs):
    forward, _ = score_directions(report_model, test_pairs)
    assert get_coordinates(plots.compute_precision_curve(forward)) == [
        (1, 40),
        (2, 60),
        *((k, 80) for k in range(3, 11)),
    ]
    assert get_coordinates(plots.compute_frequency_curve(forward)) == [(3.5, 50)]  # ranks 1, 3, 4 and 5


def test_curves_bin_by_frequency_and_score():
    # The 10 most frequent words are wrong with score 0.2, and the other 10 are correct with score 0.9.
    scores, ranks = np.repeat([0.2, 0.9], 10), np.repeat([2.0, 1.0], 10)
    result = DirectionResult("", {}, [], ranks, np.arange(1.0, 21), scores)
    assert get_coordinates(plots.compute_frequency_curve(result)) == [(5.5, 0), (15.5, 100)]
    assert get_coordinates(plots.compute_calibration_curve(result)) == [(20, 0), (90, 100)]
    precision_by_coverage = dict(get_coordinates(plots.compute_selective_precision_curve(result)))
    assert (
        min(precision_by_coverage),
        precision_by_coverage[50],
        precision_by_coverage[80],
        precision_by_coverage[100],
    ) == (50, 100, 62.5, 50)


def test_write_plot_files_stores_logarithms_for_log_axes(report_model, tmp_path):
    counts = np.array([1000, *[10] * 9])
    write_plot_files(
        tmp_path / "plots", plots.build_plots(replace(report_model, counts=(counts, counts)), []), []
    )
    rows = list(csv.DictReader((tmp_path / "plots/zipf.csv").read_text().splitlines()))
    assert [(row["series"], row["x"], row["y"]) for row in (rows[0], rows[-1])] == [
        ("English", "0.0", "3.0"),
        ("Manipuri", "1.0", "1.0"),
    ]


@given(st.lists(st.floats(1, 1e9), min_size=1), st.booleans())
def test_axis_covers_all_values_with_few_ticks(values, is_log):
    axis = Axis.from_values(values, 10, 200, is_log)
    assert all(10 <= axis.get_position(value) <= 200 for value in values)
    assert 2 <= len(axis.ticks) <= (10 if is_log else 6)
