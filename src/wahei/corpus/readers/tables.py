"""Sentence pairs in a spreadsheet, or in text delimited by tabs, commas, semicolons or `|||`."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from statistics import multimode
from typing import NamedTuple

from wahei.corpus.languages import Languages
from wahei.io.office import read_sheet_rows
from wahei.io.table_writer import unescape_formula
from wahei.io.tables import (
    QUOTED,
    SPREADSHEETS,
    Header,
    Row,
    detect_delimiter,
    find_header,
    find_text_columns,
    get_cell,
    has_letters,
    split_lines,
)
from wahei.io.text_files import FilePath, get_uncompressed_name, read_lines
from wahei.text.language_codes import select_best_label
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

Columns = Sequence[int | str]  # 1-based numbers, or headings

TABLES = {".tsv", ".csv", *SPREADSHEETS}

_SAMPLE_ROW_COUNT = 200
_MIN_CSV_ROW_COUNT = 10  # to recognize CSV under another suffix
_CORPUS_DELIMITERS = (r"\|\|\|", r"\t")
_ROLE_HEADINGS = (
    {"source", "src", "source text", "source sentence", "src text", "original"},
    {"target", "tgt", "trg", "target text", "target sentence", "trg text", "tgt text", "translation"},
)
_URL_OR_IDENTIFIER = re.compile(r"https?://\S+|[^\s\d]*\d\S*")


class UnsplitRow(NamedTuple):
    """A row with the wrong number of cells. It counts as a pair with an empty translation."""

    text: str
    translation: str = ""


def read_table_pairs(
    path: FilePath, encoding: str, languages: Languages, columns: Columns = ()
) -> Iterator[tuple[str, str]]:
    """Yield a pair in `languages` for every row of the table at `path`, decoded with `encoding`.

    Titles and the header yield empty pairs, which preserves row numbers. `columns` selects the source and
    target columns; by default they are matched in the header, or else are the first two text columns.
    """
    sample, rows = _sample_rows(_read_rows(path, encoding))
    if any(isinstance(column, str) for column in columns):
        header: Header[list[int]] | None = _require_header(path, sample, columns)
    else:
        header = None if columns else find_header(sample, partial(_match_header, sample, languages))
    start = header.row_index + 1 if header else 0
    sample = [row for row in sample[start:] if any(row)]
    indices = (
        header.columns if header else [int(n) - 1 for n in columns] or _find_sentence_columns(sample)[:2]
    )
    if len(indices) < 2 or 2 * sum(len(row) > max(indices) for row in sample) < len(sample):
        raise WaheiError(
            f"{path} holds no sentence pairs. Expected two columns, in .xlsx or .csv, "
            "or with a tab or ||| between them."
        )
    # In text, an extra cell may come from a stray delimiter, which would shift the columns.
    column_count = len(header.cells) if header else Counter(map(len, sample)).most_common(1)[0][0]
    is_spreadsheet = get_uncompressed_name(path).suffix in SPREADSHEETS
    has_warned = False
    for row_index, row in enumerate(rows):
        if row_index < start or not any(row) or (header and row == header.cells):
            yield "", ""
        elif is_spreadsheet or (len(row) > max(indices) and not any(row[column_count:])):
            source, target = get_cell(row, indices[0]), get_cell(row, indices[1])
            yield (unescape_formula(source), unescape_formula(target)) if header else (source, target)
        else:
            if not has_warned:
                log.warning(
                    f"{path}, line {row_index + 1}: skipping rows that do not have {column_count} columns."
                )
                has_warned = True
            yield UnsplitRow(" ".join(row))


def read_table_lines(path: FilePath, encoding: str, language: str) -> Iterator[str]:
    """Yield the cells of the column whose heading names `language`, or else whole rows.

    The table is read from `path` and decoded with `encoding`.
    """
    sample, rows = _sample_rows(_read_rows(path, encoding))
    if header := find_header(sample, partial(_match_header, sample, [language])):
        return (get_cell(row, header.columns[0]) for row in islice(rows, header.row_index + 1, None))
    if len(_find_sentence_columns([row for row in sample if any(row)])) > 1:
        log.warning(f"Reading every column of {path}. To read one, head it with the language's code.")
    return map(" ".join, rows)


def _sample_rows[Item](rows: Iterator[Item]) -> tuple[list[Item], Iterator[Item]]:
    """Return the first rows, and an iterator over all rows."""
    sample = list(islice(rows, _SAMPLE_ROW_COUNT))
    return sample, chain(sample, rows)


def _read_rows(path: FilePath, encoding: str) -> Iterator[Row]:
    suffix = get_uncompressed_name(path).suffix
    if suffix in SPREADSHEETS:
        return ([" ".join(cell.split()) for cell in row] for row in read_sheet_rows(path))
    sample, lines = _sample_rows(read_lines(path, encoding))
    # Excel for Mac ends rows with a carriage return, and lines in a cell with a line feed.
    if sum(line.count("\r") for line in sample) >= len(sample):
        sample, lines = _sample_rows(part for line in lines for part in line.split("\r"))
    # Masking the joined lines also covers quoted cells that have line breaks.
    masked = [line for line in QUOTED.sub("_", "\n".join(sample)).split("\n") if line.strip()]
    if suffix == ".csv" or _is_csv(masked):
        # The delimiter is in every row, and unlike punctuation it is not followed by a space.
        marks = multimode(mark for mark in ";," for line in masked if mark in line)
        patterns = [*_CORPUS_DELIMITERS, *(f"{mark}(?! )" for mark in marks), *marks]
        delimiter = detect_delimiter(masked, patterns, default=",")
    else:
        # Unbalanced quotation marks in both sentences of a row hide its delimiter from the detection.
        has_bars = all("|||" in line for line in sample if line.strip())
        delimiter = detect_delimiter(sample, _CORPUS_DELIMITERS, default="|||" if has_bars else "\t")
    if delimiter in ";,":
        return _read_csv_rows(path, lines, delimiter)
    widths = [width for line in masked if (width := line.count(delimiter) + 1) > 1]
    return split_lines(lines, delimiter, Counter(widths or [2]).most_common(1)[0][0])


def _is_csv(lines: list[str]) -> bool:
    """Return whether all `lines` have the same nonzero count of commas or semicolons, none before a space."""
    return len(lines) >= _MIN_CSV_ROW_COUNT and any(
        delimiter in lines[0]
        and len({line.count(delimiter) for line in lines}) == 1
        and not any(f"{delimiter} " in line for line in lines)
        for delimiter in ";,"
    )


def _read_csv_rows(path: FilePath, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    terminated_lines = (line.replace("\r", " ") + "\n" for line in lines)
    reader = csv.reader(terminated_lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from ([cell.strip().replace("\n", " ") for cell in row] for row in reader)
    except csv.Error as error:
        raise WaheiError(
            f"{path}, line {reader.line_num}: {error}. Close its quotation marks, or save it with tabs."
        ) from error


def _match_header(rows: list[Row], languages: Languages, index: int) -> list[int] | None:
    """Return the column index of each of `languages` if `rows[index]` is a header, or else None."""
    if len(languages) == 1 and any(sum(map(bool, row)) > 1 for row in rows[:index]):
        return None  # below a data row, one language name is insufficient evidence
    row = rows[index]
    labels = [cell for cell in row if len(cell) > 3 or not cell.istitle()]  # "Hi" and "It" are words
    by_language = [
        row.index(label) for language in languages if (label := select_best_label(labels, language))
    ]
    headings = [cell.lower().replace("_", " ") for cell in row]
    by_role = [column for names in _ROLE_HEADINGS for column, name in enumerate(headings) if name in names]
    for columns in (by_language, by_role if len(languages) == 2 else []):
        if len(set(columns)) == len(languages):
            return columns[: len(languages)]
    # The other heading may be an endonym: "English, মণিপুরী".
    if index == 0 and len(by_language) == 1 and len(row[by_language[0]]) > 3:
        columns = _find_sentence_columns(rows[1:])
        if len(columns) == 2 and by_language[0] in columns:
            is_source_first = bool(select_best_label(labels, languages[0])) == (by_language[0] == columns[0])
            return columns if is_source_first else columns[::-1]
    return None


def _require_header(path: FilePath, rows: list[Row], columns: Columns) -> Header[list[int]]:
    headings = [column for column in columns if isinstance(column, str)]

    def match_row(index: int) -> list[int] | None:
        if not set(headings) <= set(rows[index]):
            return None
        return [rows[index].index(column) if isinstance(column, str) else column - 1 for column in columns]

    if header := find_header(rows, match_row):
        return header
    raise WaheiError(f"{path} has no header with the columns {' and '.join(headings)}")


def _find_sentence_columns(rows: list[Row]) -> list[int]:
    def is_sentence(cell: str) -> bool:
        return has_letters(cell) and not (cell.isascii() and _URL_OR_IDENTIFIER.fullmatch(cell))

    return find_text_columns(rows, is_sentence, min_fraction=1 / 3)
