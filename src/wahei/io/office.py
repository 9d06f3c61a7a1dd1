"""Word and Excel files, which are zip archives of XML."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from itertools import islice
from typing import Any

from wahei.io.archives import ARCHIVE_ERRORS, Member, list_zip_members
from wahei.io.limits import MAX_COLUMNS, MAX_OFFICE_FILE_BYTES
from wahei.io.text_files import FilePath, read_all_bytes
from wahei.io.xml import check_prolog
from wahei.utils.errors import WaheiError

MAX_SHEET_ROWS = 1_048_576  # Excel's limit; openpyxl would fill the gap up to any invalid row number
_PARSE_ERRORS = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)
_ESCAPED_CONTROL = re.compile(r"_x00[01][0-9A-Fa-f]_")  # openpyxl does not decode _x000D_


@contextmanager
def open_office_parts(path: FilePath, kind: str) -> Iterator[tuple[BytesIO, list[Member]]]:
    """Yield the bytes of `path` and its zip members. `kind` names the expected format in errors."""
    content = read_all_bytes(path, MAX_OFFICE_FILE_BYTES)
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_OFFICE_FILE_BYTES:
                raise WaheiError(
                    f"{path} exceeds the limit of {MAX_OFFICE_FILE_BYTES:,} bytes when decompressed. "
                    "Save it as text."
                )
            yield content, list_zip_members(archive, path)
    except (OSError, *_PARSE_ERRORS, *ARCHIVE_ERRORS) as error:
        raise WaheiError(f"cannot read {path} as {kind}: {error}") from error


@contextmanager
def open_workbook(path: FilePath, **options: bool) -> Iterator[tuple[Any, list[Member]]]:
    """Yield the workbook at `path`, loaded with openpyxl's `options`, and its zip members."""
    import openpyxl

    with open_office_parts(path, "a spreadsheet") as (content, members):
        for member in members:
            if member.path.name.endswith((".xml", ".rels", ".vml")):
                check_prolog(member)
        with closing(openpyxl.load_workbook(content, **options)) as workbook:
            yield workbook, members


def read_worksheet(sheet: Any) -> Iterator[list[str]]:
    """Yield every row of a `sheet` that was opened with `read_only`, with its cells as text."""
    sheet.reset_dimensions()  # some programs record a wrong size
    for row in islice(sheet.values, MAX_SHEET_ROWS):
        yield ["" if cell is None else _ESCAPED_CONTROL.sub(" ", str(cell)) for cell in row[:MAX_COLUMNS]]


def read_sheet_rows(path: FilePath) -> Iterator[list[str]]:
    """Yield the rows of the sheet of `path` that has the most non-empty rows."""
    with open_workbook(path, read_only=True, data_only=True) as (workbook, _):
        sheets = workbook.worksheets
        if len(sheets) > 1:
            sheets.sort(key=lambda sheet: -sum(map(any, read_worksheet(sheet))))
        yield from read_worksheet(sheets[0])
