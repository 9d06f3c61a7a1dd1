"""A study's result table and curves, and their output files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from wahei.io.atomic import replace_directory_atomically, write_lines
from wahei.io.table_writer import write_csv

Row = dict[str, Any]

_PER_ITEM_COLUMNS = ("ranks", "cosines", "points", "sentence_chrf")  # too long for a spreadsheet
_CURVE_COLUMNS = ("x", "y", "series", "mark", "x_name", "y_name")


@dataclass(frozen=True)
class StudyResult:
    """The rows of a study's table, and the points of its curves by plot name."""

    rows: list[Row]
    curves: dict[str, list[Row]] = field(default_factory=dict)

    @property
    def failures(self) -> list[Row]:
        """The rows of the tasks that failed."""
        return [row for row in self.rows if "error" in row]


def filter_rows(rows: Iterable[Row], **values: Any) -> list[Row]:
    """Return the successful `rows` whose columns equal `values`."""
    return [row for row in rows if "error" not in row and values.items() <= row.items()]


def group_rows(rows: Iterable[Row], *columns: str) -> dict[tuple[Any, ...], list[Row]]:
    """Return the successful `rows`, grouped by their values in `columns`."""
    groups = defaultdict(list)
    for row in filter_rows(rows):
        groups[tuple(row.get(column) for column in columns)].append(row)
    return groups


def build_curve(rows: Iterable[Row], x: str, y: str, *series: str, mark: str = "line") -> list[Row]:
    """Return columns `x` and `y` of `rows` as points for studies/curves.json.

    The values of the `series` columns name a point's series, and `mark` is "line" or "point".
    """
    return [
        dict(zip(_CURVE_COLUMNS, (row[x], row[y], " ".join(map(str, name)), mark, x, y), strict=True))
        for name, series_rows in group_rows(rows, *series).items()
        for row in series_rows
    ]


def to_json(result: StudyResult, metadata: Row) -> str:
    """Return `metadata` and the rows of `result` as JSON, with one row per line for readable diffs."""
    rows = ",\n".join(msgspec.json.encode(row).decode() for row in result.rows)
    return f'{{"about":{msgspec.json.encode(metadata).decode()},\n"rows":[\n{rows}\n]}}'


def write_result(result: StudyResult, metadata: Row, table_directory: Path, plot_directory: Path) -> None:
    """Write `result` to `table_directory`, and each of its curves as CSV to `plot_directory`.

    results.json has `metadata` and every row. results.csv has the rows without their per-item columns.
    """
    with replace_directory_atomically(table_directory) as staging_directory:
        write_lines(staging_directory / "results.json", [to_json(result, metadata)])
        _write_rows(staging_directory / "results.csv", result.rows)
    with replace_directory_atomically(plot_directory) as staging_directory:
        for name, points in result.curves.items():
            if points:
                _write_rows(staging_directory / f"{name}.csv", points)


def _write_rows(path: Path, rows: Sequence[Row]) -> None:
    columns = [
        name for name in dict.fromkeys(name for row in rows for name in row) if name not in _PER_ITEM_COLUMNS
    ]
    write_csv(path, columns, (map(row.get, columns) for row in rows))
