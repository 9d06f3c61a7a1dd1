"""Rows of cells from spreadsheets and delimited text, and the detection of delimiters and headers."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, tee

from wahei.io.office import read_sheet_rows
from wahei.io.text_files import DEFAULT_ENCODING, FilePath, get_uncompressed_name, read_all_lines
from wahei.utils.errors import WaheiError

Row = list[str]

SPREADSHEETS = {".xlsx", ".xlsm"}
OTHER_SPREADSHEETS = {".xls", ".ods", ".numbers"}
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
MAX_HEADER_ROWS = 8

_MAX_LINES_PER_ROW = 100
# A cell of a tab-separated file may contain punctuation, but the reverse is rare.
_WORD_LIST_DELIMITERS = (r"\t", r"[;,|=]|:(?= )| [-\u2013\u2014] ", r"\s")
# Words separated by a comma and a space form one cell.
_SPACED_CELL = re.compile(r'"[^"]+"(?!\S)|(?:\S+[,;] )*\S+')
# Comments, Excel's delimiter hint, and Markdown's code fences and table rules.
_NON_ROW = re.compile(r"#+( |$)|sep=.$|```|[|: ]*---[-|: ]*$")


@dataclass(frozen=True)
class Header[Columns]:
    """A table's header row, and the columns that were matched in it."""

    row_index: int
    cells: Row
    columns: Columns

    def select_data_rows(self, rows: Iterable[Row]) -> list[Row]:
        """Return the `rows` below the header, except repetitions of it."""
        return [row for row in islice(rows, self.row_index + 1, None) if row != self.cells]


def find_header[Columns](
    rows: Sequence[Row],
    match_row: Callable[[int], Columns | None],
    *,
    prefer_last: bool = False,
    max_row_count: int = MAX_HEADER_ROWS,
) -> Header[Columns] | None:
    """Return the first header in the top `max_row_count` of `rows`, or None.

    A row is a header if `match_row` returns columns for its index. With `prefer_last`, the last header is
    returned, because a title row can also match.
    """
    indices = range(min(len(rows), max_row_count))
    for index in reversed(indices) if prefer_last else indices:
        if columns := match_row(index):
            return Header(index, rows[index], columns)
    return None


def has_letters(cell: str) -> bool:
    """Return whether `cell` contains an alphabetic character."""
    return any(map(str.isalpha, cell))


def find_text_columns(
    rows: Sequence[Row], is_text: Callable[[str], bool] = has_letters, min_fraction: float = 0.5
) -> list[int]:
    """Return the indices of the columns in which over `min_fraction` of `rows` satisfy `is_text`."""
    counts = Counter(column for row in rows for column, cell in enumerate(row) if is_text(cell))
    return sorted(column for column, count in counts.items() if count > min_fraction * len(rows))


def detect_delimiter(lines: Iterable[str], patterns: Sequence[str], default: str) -> str:
    """Return the delimiter of most `lines`, or `default` if none has a majority. A tab wins a tie.

    The delimiter of a line is the first match, outside quotation marks, of the first of `patterns` that
    matches, because later matches may be inside a cell.
    """
    searches = [re.compile(pattern).search for pattern in patterns]
    votes: Counter[str] = Counter()
    for line in lines:
        unquoted_line = QUOTED.sub("_", line.strip())
        if match := next(filter(None, (search(unquoted_line) for search in searches)), None):
            votes[" " if match[0].isspace() and match[0] != "\t" else match[0]] += 1
    if votes["\t"] and 2 * votes["\t"] >= votes.total():
        return "\t"
    return next((delimiter for delimiter, count in votes.items() if 2 * count > votes.total()), default)


def split_lines(lines: Iterable[str], delimiter: str, column_count: int) -> Iterator[Row]:
    """Yield the stripped cells of each row of `lines`, split at `delimiter`.

    Unbalanced quotation marks are tolerated. A quoted cell may contain either delimiters or line breaks, if
    its row then has `column_count` cells. An empty row follows for each continuation line, which preserves
    the line numbers.
    """
    [remaining] = tee(lines, 1)
    for line in remaining:
        row = [cell.strip() for cell in line.split(delimiter)]
        if '"' not in line:
            yield row
            continue
        line_count = 1
        has_open_quote = any(cell.startswith('"') and not QUOTED.fullmatch(cell) for cell in row)
        row = [unquote_cell(cell) for cell in row]
        if has_open_quote and len(delimiter) == 1:
            [lookahead] = tee(remaining, 1)
            row_lines = (f"{text}\n" for text in chain([line], islice(lookahead, _MAX_LINES_PER_ROW)))
            reader = csv.reader(row_lines, delimiter=delimiter, strict=True)
            with suppress(csv.Error):
                cells = next(reader)
                if len(cells) == column_count and not any(
                    "\n" in cell and delimiter in cell for cell in cells
                ):
                    row, line_count = [" ".join(cell.split()) for cell in cells], reader.line_num
            del lookahead, row_lines, reader  # a live copy would buffer the rest of the file
        yield row
        yield from ([] for _ in islice(remaining, line_count - 1))


def read_rows(path: FilePath, encoding: str = DEFAULT_ENCODING) -> list[Row]:
    """Return the non-empty rows of the spreadsheet or word list at `path`, with their cells stripped.

    A text file is decoded with `encoding`.
    """
    suffix = get_uncompressed_name(path).suffix
    if suffix in OTHER_SPREADSHEETS:
        raise WaheiError(f"cannot read {path}: save it as .xlsx or .csv")
    return (
        _strip_rows(read_sheet_rows(path))
        if suffix in SPREADSHEETS
        else parse_rows(read_all_lines(path, encoding))
    )


def parse_rows(lines: Iterable[str], spaces_delimit: bool = True) -> list[Row]:
    """Return the rows of the word list `lines`.

    Without `spaces_delimit`, the delimiter defaults to a comma.
    """
    lines = [line for line in lines if line.strip() and not _NON_ROW.match(line)]
    delimiter = detect_delimiter(lines, _WORD_LIST_DELIMITERS, default=" ")
    return _strip_rows(_split_word_list(lines, delimiter if spaces_delimit or delimiter in "\t;|" else ","))


def read_first_column(path: FilePath, encoding: str = DEFAULT_ENCODING) -> list[str]:
    """Return the words of the plain list at `path`, or of its first text column if it is a table.

    A text file is decoded with `encoding`.
    """
    suffix = get_uncompressed_name(path).suffix
    if suffix in SPREADSHEETS | OTHER_SPREADSHEETS:
        rows = read_rows(path)
    elif suffix == ".csv":
        rows = parse_rows(read_all_lines(path, encoding), spaces_delimit=False)
    else:  # in a plain list, a comma, a quotation mark or a no-break space may be a word
        lines = (line for line in read_all_lines(path, encoding) if line.strip(" \t"))
        rows = [[cell.strip(" ") for cell in line.split("\t")] for line in lines]
    column = min(find_text_columns(rows), default=0)
    return [word for row in rows if (word := get_cell(row, column) or (row[0] if len(row) == 1 else ""))]


def get_cell(row: Row, column: int) -> str:
    """Return the cell of `row` at index `column`, or an empty string if the row is shorter."""
    return row[column] if column < len(row) else ""


def unquote_cell(cell: str) -> str:
    """Return `cell` without its CSV quoting."""
    match = cell.startswith('"') and QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _strip_rows(rows: Iterable[Row]) -> list[Row]:
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row)]


def _split_word_list(lines: list[str], delimiter: str) -> list[Row]:
    if delimiter == " ":
        return _split_lines_at_spaces(lines)
    if delimiter in "\t;,|":
        with suppress(csv.Error):
            rows = list(
                csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
            )
            # An unbalanced quotation mark merges the following rows into one cell.
            multiline_cells = (cell for row in rows for cell in row[:2] if "\n" in cell)
            if not any(delimiter in cell.replace(f"{delimiter}\n", "") for cell in multiline_cells):
                return rows
    return [[unquote_cell(cell.strip()) for cell in line.split(delimiter)] for line in lines]


def _split_lines_at_spaces(lines: list[str]) -> list[Row]:
    """Return `lines` split at whitespace. A row with an atypical cell count remains one cell."""
    rows = [_split_line_at_spaces(line.strip()) for line in lines]
    widths = Counter(map(len, rows))
    column_count = min((width for width in widths if width > 1 and 5 * widths[width] >= len(rows)), default=2)
    if len(rows) < 3 and any(sum(cell[:1].isalpha() for cell in row) > 2 for row in rows):
        column_count = 2  # too few rows to distinguish a third column from a phrase
    return [row if len(row) == column_count else [" ".join(row)] for row in rows]


def _split_line_at_spaces(line: str) -> Row:
    if len(aligned := re.split(r"\s*\t\s*|\s{2,}", line)) > 1:
        return [unquote_cell(cell) for cell in aligned]
    return [unquote_cell(cell) for cell in _SPACED_CELL.findall(line)]
