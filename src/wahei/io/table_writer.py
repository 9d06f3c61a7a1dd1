"""Table output for spreadsheet programs, with formulas escaped."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from wahei.io.atomic import replace_file_atomically
from wahei.io.text_files import FilePath
from wahei.io.workbooks import write_workbook
from wahei.utils.errors import WaheiError

Cells = Sequence[str | float]

_TABLE_SUFFIXES = (".tsv", ".txt", ".csv", ".xlsx")
_FORMULA_ESCAPE = re.compile(r"^'(?=[=+@-])")


def write_table(path: FilePath, header: Sequence[str], rows: Iterable[Cells]) -> None:
    """Replace `path` atomically with `header` and `rows`, in the format of `write_table_file`."""
    check_table_suffix(path)
    with replace_file_atomically(path) as temp_path:
        write_table_file(temp_path, header, rows)


def check_table_suffix(path: FilePath) -> None:
    """Raise a `WaheiError` if the suffix of `path` names no format that `write_table_file` writes."""
    if Path(path).suffix.lower() not in {"", *_TABLE_SUFFIXES}:
        raise WaheiError(
            f"cannot write {path}: a table's name must end in one of {', '.join(_TABLE_SUFFIXES)}"
        )


def write_table_file(
    path: Path, header: Sequence[str], rows: Iterable[Cells], hidden_column: str | None = None
) -> None:
    """Write `header` and `rows` to `path`, as .xlsx or .csv according to its suffix, or otherwise as TSV.

    In a workbook, the column with the heading `hidden_column` is hidden.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook(path, header, rows, hidden_column)
        return
    # Without a byte-order mark, Excel opens a .csv file in the system's legacy encoding.
    delimiter, encoding = (",", "utf-8-sig") if suffix == ".csv" else ("\t", "utf-8")
    with path.open("w", encoding=encoding, newline="\n") as stream:
        for row in chain([header], rows):
            stream.write(delimiter.join(format_cell(cell, delimiter) for cell in row) + "\n")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write `header` and `rows` to `path` as CSV, with unrounded numbers. The write is not atomic."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(
            map(_escape_formula, row) for row in (header, *rows)
        )


def format_tsv_line(cells: Cells) -> str:
    """Return `cells` as one tab-separated line without a terminator."""
    return "\t".join(map(format_cell, cells))


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that escapes a leading formula character."""
    return _FORMULA_ESCAPE.sub("", cell)


def _escape_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def format_cell(cell: str | float, delimiter: str = "\t") -> str:
    """Return `cell` as a field with formulas escaped, quoted if needed for `delimiter`."""
    if not isinstance(cell, str):
        return f"{cell:.4f}" if isinstance(cell, float) else str(cell)
    text = _escape_formula(cell)
    has_quote = text.startswith('"') if delimiter == "\t" else '"' in text
    needs_quotes = has_quote or delimiter in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text
