"""Reading and writing .xlsx workbooks with openpyxl."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from wahei.io.office import MAX_SHEET_ROWS, open_workbook, read_worksheet
from wahei.io.text_files import FilePath
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

MAX_CELL_LENGTH = 32_767  # in UTF-16 code units

_COLUMN_WIDTH, _EXAMPLE_COLUMN_WIDTH = 20, 60
_NON_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def replace_non_xml_characters(text: str) -> str:
    """Return `text` with U+FFFD for each character that XML 1.0 forbids."""
    return _NON_XML_CHARACTER.sub("\ufffd", text)


def read_sheets(path: FilePath) -> dict[str, list[list[str]]]:
    """Return the non-empty rows of each sheet of `path` by its title, with stripped cells."""
    with open_workbook(path, read_only=True, data_only=True) as (workbook, _):
        return {sheet.title: list(filter(any, _read_stripped_rows(sheet))) for sheet in workbook.worksheets}


def _read_stripped_rows(sheet: Any) -> Iterator[list[str]]:
    return ([cell.strip() for cell in row] for row in read_worksheet(sheet))


class CellWriter:
    """Sets cell values without creating formulas or invalid XML."""

    def __init__(self) -> None:
        self._truncated_count = 0

    def convert_value(self, value: str | float) -> str | float | None:
        """Return `value` rounded, or sanitized and truncated to `MAX_CELL_LENGTH`; None if it is empty."""
        if not isinstance(value, str):
            return round(value, 4)
        text = replace_non_xml_characters(value)
        if 2 * len(text) > MAX_CELL_LENGTH and len(encoded := text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            self._truncated_count += 1
            text = encoded[: 2 * (MAX_CELL_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"
        return text or None

    def set_value(self, cell: Any, value: str | float) -> None:
        """Store `value` in `cell`. A string is stored as text, never as a formula."""
        cell.value = self.convert_value(value)
        if isinstance(cell.value, str):
            cell.data_type = "s"  # openpyxl takes `=...` for a formula and `#N/A` for an error

    def log_truncation(self, path: Path) -> None:
        """Log a warning if any cell written to `path` was truncated."""
        if self._truncated_count:
            log.warning(
                f"{path.name}: {self._truncated_count:,} cells exceed Excel's limit of {MAX_CELL_LENGTH:,} "
                "characters, and end in … there. A .tsv or .csv file does not truncate them."
            )


def check_row_count(row_count: int, path: Path) -> None:
    """Raise a `WaheiError` if a sheet of `path` cannot hold `row_count` rows."""
    if row_count > MAX_SHEET_ROWS:
        raise WaheiError(
            f"cannot write {path.name}: a sheet is limited to {MAX_SHEET_ROWS:,} rows, got {row_count:,}. "
            "Use .tsv."
        )


def write_workbook(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]], hidden_column: str | None = None
) -> None:
    """Write `header` and `rows` to `path` as one sheet, in which the column headed `hidden_column` is hidden.

    The sheet has a filter, and a column headed "verdict" has a drop-down list.
    """
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.worksheet.datavalidation import DataValidation

    def create_cell(value: str | float) -> object:
        if not (isinstance(value, str) and value.startswith(("=", "#"))):
            return cell_writer.convert_value(value)
        cell_writer.set_value(cell := WriteOnlyCell(sheet), value)
        return cell

    all_rows = list(chain([header], rows))
    check_row_count(len(all_rows), path)
    workbook, cell_writer = Workbook(write_only=True), CellWriter()
    sheet: Any = workbook.create_sheet("lexicon")
    sheet.freeze_panes = "A2"
    for column, name in enumerate(header, 1):
        dimensions = sheet.column_dimensions[get_column_letter(column)]
        dimensions.width = _EXAMPLE_COLUMN_WIDTH if name.endswith("example") else _COLUMN_WIDTH
        dimensions.hidden = name == hidden_column
        if name == "verdict":
            cells = f"{dimensions.index}2:{dimensions.index}{MAX_SHEET_ROWS}"
            sheet.data_validations.append(DataValidation("list", '"yes,no"', allow_blank=True, sqref=cells))
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(all_rows)}"
    sheet._writer = WorksheetWriter(sheet, BytesIO())  # see `save_workbook`
    sheet._writer.write_top()
    for row in all_rows:
        sheet.append(list(map(create_cell, row)))
    save_workbook(workbook, path)
    cell_writer.log_truncation(path)


def save_workbook(workbook: Any, path: Path) -> None:
    """Serialize `workbook` in memory, and write it to `path`.

    `Workbook.save` streams through temporary files. On a full disk its generators stay open, and each prints
    a traceback when it is collected.
    """
    from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    class InMemoryExcelWriter(ExcelWriter):  # type: ignore[misc]
        def write_worksheet(self, ws: Any) -> None:
            ws._drawing = SpreadsheetDrawing()
            ws._drawing.charts, ws._drawing.images = ws._charts, ws._images
            if workbook.write_only:
                ws.close()
                writer = ws._writer
            else:
                writer = WorksheetWriter(ws, BytesIO())
                writer.write()
            ws._rels = writer._rels
            archive.writestr(ws.path[1:], writer.read())
            self.manifest.append(ws)

    archive = zipfile.ZipFile(content := BytesIO(), "w", zipfile.ZIP_DEFLATED)
    InMemoryExcelWriter(workbook, archive).save()
    path.write_bytes(content.getvalue())
