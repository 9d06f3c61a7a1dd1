"""Editors that change cells and rows of a user's table and preserve all other content."""

import codecs
import re
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from wahei.io.archives import Member
from wahei.io.limits import MAX_BUFFERED_BYTES, MAX_COLUMNS
from wahei.io.office import MAX_SHEET_ROWS, open_workbook
from wahei.io.table_writer import format_cell
from wahei.io.tables import Row, detect_delimiter, unquote_cell
from wahei.io.text_files import read_all_bytes
from wahei.io.workbooks import CellWriter, check_row_count, save_workbook
from wahei.utils.errors import WaheiError

# Workbook content that openpyxl drops or degrades: the member's path, and a pattern in it if any.
_UNSUPPORTED_CONTENT = {
    "images, charts or shapes": (r"drawings/drawing[^/]*\.xml$", rb"Anchor\b"),
    "threaded comments": (r"threadedComments/", rb""),
    "slicers, controls or embedded objects": (r"/(slicers|ctrlProps|activeX|embeddings|richData)/", rb""),
    "extended formatting or validation rules": (
        r"worksheets/[^/]*\.xml$",
        rb"<\w+:(conditionalFormatting|dataValidation|sparklineGroup)\b[^>]*>\s*<(x14|xm):",
    ),
    "check boxes": (r"featurePropertyBag", rb""),
}


class TableEditor(Protocol):
    """An editable table. Indices start at 0 and refer to `rows`, which `reorder_rows` invalidates."""

    rows: list[Row]  # the stripped text of each cell, as it was read

    @property
    def can_move_rows(self) -> bool:
        """Whether rows can be moved without breaking references to them."""

    def is_formatted(self, row_index: int) -> bool:
        """Return whether the row at `row_index` has a style, comment or link."""

    def set_cell(self, row_index: int, column: int, value: str | float) -> None:
        """Set the cell at `row_index` and `column` to `value`. An index past the last row appends rows."""

    def swap_cells(self, row_index: int, first_column: int, second_column: int) -> None:
        """Exchange the cells at `first_column` and `second_column` of the row at `row_index`."""

    def hide_column(self, column: int) -> None:
        """Hide `column`, if the format supports it."""

    def reorder_rows(self, row_indices: Sequence[int]) -> None:
        """Keep only the rows at `row_indices`, in that order."""

    def save(self, path: Path) -> None:
        """Write the edited table to `path`."""


class TextTableEditor:
    """A delimited text file. Cells that are not set keep their bytes, quoting included."""

    can_move_rows = True

    def __init__(self, path: Path) -> None:
        content = read_all_bytes(path, MAX_BUFFERED_BYTES).getvalue()
        self._encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(
            content[:2], "utf-8"
        )
        try:
            text = content.decode(self._encoding)
        except UnicodeDecodeError as error:
            raise WaheiError("it is not UTF-8 or UTF-16 text") from error
        self._byte_order_mark = "\ufeff" * text.startswith("\ufeff")
        self._delimiter = delimiter = detect_delimiter(text.splitlines(), (r"\t", "[;,]"), default="\t")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._raw_rows: list[list[str]] = [[]]
        field = rf'("(?:[^"]|"")*+"(?=[{delimiter}\r\n]|\Z)|[^{delimiter}\r\n]*)({delimiter}|\r\n?|\n|\Z)'
        for raw_cell, separator in re.findall(field, text.removeprefix("\ufeff")):
            self._raw_rows[-1].append(raw_cell)
            if separator != delimiter:
                self._raw_rows.append([])
        while self._raw_rows and self._raw_rows[-1] in ([], [""]):
            self._raw_rows.pop()
        self.rows = [[unquote_cell(cell).strip() for cell in row] for row in self._raw_rows]
        self._has_decimal_comma = any(re.fullmatch(r"0,\d+", cell) for cell in chain(*self.rows[:100]))

    def is_formatted(self, row_index: int) -> bool:
        """Return False for every `row_index`, because text has no formatting."""
        return False

    def set_cell(self, row_index: int, column: int, value: str | float) -> None:
        """Set the cell at `row_index` and `column` to `value`, with the file's decimal separator."""
        if isinstance(value, float) and self._has_decimal_comma:
            value = format_cell(value).replace(".", ",")
        self._get_padded_row(row_index, column)[column] = format_cell(value, self._delimiter)

    def swap_cells(self, row_index: int, first_column: int, second_column: int) -> None:
        """Exchange the cells at `first_column` and `second_column` of the row at `row_index`."""
        row = self._get_padded_row(row_index, max(first_column, second_column))
        row[first_column], row[second_column] = row[second_column], row[first_column]

    def hide_column(self, column: int) -> None:
        """Ignore `column`, because delimited text has no hidden columns."""

    def reorder_rows(self, row_indices: Sequence[int]) -> None:
        """Keep only the rows at `row_indices`, in that order."""
        self._raw_rows = [self._raw_rows[index] for index in row_indices]

    def save(self, path: Path) -> None:
        """Write the table to `path` with its original encoding, byte-order mark and line terminator."""
        text = "".join(self._delimiter.join(row) + self._newline for row in self._raw_rows)
        path.write_bytes((self._byte_order_mark + text).encode(self._encoding))

    def _get_padded_row(self, row_index: int, column: int) -> list[str]:
        self._raw_rows += [[] for _ in range(row_index + 1 - len(self._raw_rows))]
        row = self._raw_rows[row_index]
        row += [""] * (column + 1 - len(row))
        return row


class SheetEditor:
    """One sheet of a workbook. Styles, comments and links move with their cells."""

    def __init__(self, sheet: Any) -> None:
        self._sheet = sheet
        self._cell_writer = CellWriter()
        self._cells = _get_cells(sheet)
        self.rows: list[Row] = []
        self.formula_columns: set[int] = set()
        self._formatted_rows = {
            number - 1 for number, row in sheet.row_dimensions.items() if row.has_style or row.hidden
        }
        for (row_number, column_number), cell in self._cells.items():
            if cell.has_style or cell.comment or cell.hyperlink or isinstance(cell.value, list):  # rich text
                self._formatted_rows.add(row_number - 1)
            if cell.data_type == "f":
                self.formula_columns.add(column_number - 1)
            if cell.value is not None or cell.comment:
                self.rows += [[] for _ in range(row_number - len(self.rows))]
                if column_number <= MAX_COLUMNS:
                    row = self.rows[row_number - 1]
                    row += [""] * (column_number - len(row))
                    row[column_number - 1] = "" if cell.value is None else str(cell.value).strip()

    @property
    def can_move_rows(self) -> bool:
        """Whether no formula, link or range refers to cell addresses, which openpyxl does not update."""
        sheet, workbook = self._sheet, self._sheet.parent
        has_references = any(
            cell.data_type == "f" or (cell.hyperlink and cell.hyperlink.location)
            for worksheet in workbook.worksheets
            for cell in _get_cells(worksheet).values()
        )
        has_names = workbook.defined_names or sheet.defined_names or sheet.print_area
        has_row_rules = not all(map(_is_column_drop_down, sheet.data_validations.dataValidation))
        has_ranges = sheet.conditional_formatting or has_row_rules or sheet.tables
        has_merged_data = any(
            cells.max_row > self._first_data_row_number for cells in sheet.merged_cells.ranges
        )
        return not (has_references or has_names or has_ranges or has_merged_data)

    @property
    def _first_data_row_number(self) -> int:
        """The number of the first row with over two cells. Titles above it never move."""
        return next((index + 1 for index, row in enumerate(self.rows) if sum(map(bool, row)) > 2), 0)

    def is_formatted(self, row_index: int) -> bool:
        """Return whether the row at `row_index` is hidden or has a style, comment, link or rich text."""
        return row_index in self._formatted_rows

    def set_cell(self, row_index: int, column: int, value: str | float) -> None:
        """Set the cell at `row_index` and `column` to `value`, unless it is a merged cell."""
        cell = self._sheet.cell(row_index + 1, column + 1)
        # Assigning an equal value would remove its rich text formatting.
        if type(cell).__name__ != "MergedCell" and str(cell.value or "") != str(value):
            self._cell_writer.set_value(cell, value)

    def swap_cells(self, row_index: int, first_column: int, second_column: int) -> None:
        """Exchange the cells at `first_column` and `second_column` of the row at `row_index`."""
        first, second = (
            self._sheet.cell(row_index + 1, column + 1) for column in (first_column, second_column)
        )
        self._move_cell(first, row_index + 1, second_column + 1)
        self._move_cell(second, row_index + 1, first_column + 1)

    def hide_column(self, column: int) -> None:
        """Hide `column`, unless it shares its format with a range of columns."""
        from openpyxl.utils import get_column_letter

        # A column inside a range of equally formatted columns has no entry of its own to hide.
        if all((dimensions.max or 0) <= column for dimensions in self._sheet.column_dimensions.values()):
            self._sheet.column_dimensions[get_column_letter(column + 1)].hidden = True

    def reorder_rows(self, row_indices: Sequence[int]) -> None:
        """Keep only the rows at `row_indices`, in that order, and extend ranges to the new last row."""
        sheet = self._sheet
        new_numbers = {index + 1: number for number, index in enumerate(row_indices, 1)}
        last_number = max(new_numbers, default=0)
        cells, row_dimensions = list(self._cells.values()), dict(sheet.row_dimensions)
        self._cells.clear()
        sheet.row_dimensions.clear()
        # Formatted empty rows below the table stay where they are.
        trailing_start = max(last_number, len(self.rows))
        for cell in cells:
            if number := new_numbers.get(cell.row, cell.row * (cell.row > trailing_start)):
                self._move_cell(cell, number, cell.column)
        for old_number, dimensions in row_dimensions.items():
            if number := new_numbers.get(old_number, old_number * (old_number > trailing_start)):
                dimensions.index = number
                sheet.row_dimensions[number] = dimensions
        self._extend_ranges(len(row_indices))

    def save(self, path: Path) -> None:
        """Write the whole workbook to `path`."""
        check_row_count(self._sheet.max_row, path)
        for sheet in self._sheet.parent.worksheets:
            _resize_comment_boxes(sheet)
        save_workbook(self._sheet.parent, path)
        self._cell_writer.log_truncation(path)

    def _move_cell(self, cell: Any, row_number: int, column_number: int) -> None:
        cell.row, cell.column = row_number, column_number
        self._cells[row_number, column_number] = cell
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate

    def _extend_ranges(self, row_count: int) -> None:
        """Extend the filter, table and validation ranges that include the last row to `row_count`."""
        from openpyxl.worksheet.cell_range import CellRange

        def extend_range(reference: str) -> str:
            cells = CellRange(reference)
            if cells.min_row < len(self.rows) <= cells.max_row < row_count:
                cells.max_row = row_count
            return str(cells.coord)

        sheet = self._sheet
        tables = list(sheet.tables.values())
        for owner in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
            if owner and owner.ref and re.fullmatch(r"[$A-Z]+\d+:[$A-Z]+\d+", owner.ref):
                owner.ref = extend_range(owner.ref)
        for validation in sheet.data_validations.dataValidation:
            validation.sqref = " ".join(extend_range(cells.coord) for cells in validation.sqref.ranges)


def open_sheet_editors(path: Path, on_unsupported: Callable[[str], None]) -> list[SheetEditor]:
    """Return an editor for each sheet of `path`.

    `on_unsupported` is called with the name of each kind of content that saving would lose.
    """
    with open_workbook(path, rich_text=True) as (workbook, members):
        for name, (path_pattern, content_pattern) in _UNSUPPORTED_CONTENT.items():
            if any(_is_matching_member(member, path_pattern, content_pattern) for member in members):
                on_unsupported(name)
        return [SheetEditor(sheet) for sheet in workbook.worksheets]


def _get_cells(sheet: Any) -> dict[tuple[int, int], Any]:
    """Return the existing cells of `sheet` by row and column number.

    openpyxl's public iterators create every cell of the bounding box, which one styled cell can make huge.
    """
    return sheet._cells


def _is_column_drop_down(validation: Any) -> bool:
    """Return whether `validation` is a literal list on whole columns, which no row order affects."""
    is_literal_list = validation.type == "list" and str(validation.formula1).startswith('"')
    return is_literal_list and all(
        cells.min_row <= 2 and cells.max_row == MAX_SHEET_ROWS for cells in validation.sqref.ranges
    )


def _is_matching_member(member: Member, path_pattern: str, content_pattern: bytes) -> bool:
    if not re.search(path_pattern, member.path.as_posix()):
        return False
    return re.search(content_pattern, read_all_bytes(member, MAX_BUFFERED_BYTES).getvalue()) is not None


def _resize_comment_boxes(sheet: Any) -> None:
    """Resize each comment box of `sheet` to fit its text, since openpyxl does not read the original size."""
    for cell in _get_cells(sheet).values():
        if cell.comment:
            line_count = sum(len(line) // 40 + 1 for line in cell.comment.text.splitlines())
            cell.comment.width, cell.comment.height = 300, 20 * (line_count + 2)
