"""The data of the plots as CSV files, for `dvc plots`."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from wahei.io.atomic import replace_directory_atomically
from wahei.io.table_writer import write_csv
from wahei.reporting.plots import Plot, Point
from wahei.reporting.run import Method

_COLUMNS = ("series", *Point._fields)


def write_plot_files(output_directory: Path, plots: Mapping[str, Plot], methods: Sequence[Method]) -> None:
    """Write one CSV file for each of `plots`, and the scores of `methods`, to `output_directory`.

    Values on a logarithmic axis are stored as log10, so that one DVC template draws every curve.
    """
    with replace_directory_atomically(output_directory) as temp_directory:
        for name, plot in plots.items():
            points = ((series, point) for series, line in plot.series.items() for point in line)
            rows = ((series, *_to_axis_coordinates(point, plot)) for series, point in points)
            write_csv(temp_directory / f"{name}.csv", _COLUMNS, rows)
        scores = (
            (method.name, k, method.forward[f"p_at_{k}"], *method.forward["intervals"][f"p_at_{k}"])
            for method in methods
            for k in (1, 5)
        )
        write_csv(temp_directory / "methods.csv", _COLUMNS, scores)


def _to_axis_coordinates(point: Point, plot: Plot) -> list[float]:
    is_log_by_column = plot.is_x_log, plot.is_y_log, plot.is_y_log, plot.is_y_log
    return [
        round(math.log10(value), 3) if is_log else value
        for value, is_log in zip(point, is_log_by_column, strict=True)
    ]
