"""Parsing of a reviewed table: column detection, and detection of the edits in each row."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from wahei.corpus.languages import Languages
from wahei.dictionary.formats.tables import find_columns
from wahei.io.limits import MAX_COLUMNS
from wahei.io.table_writer import unescape_formula
from wahei.io.tables import Row, find_header, get_cell, has_letters
from wahei.io.text_files import FilePath
from wahei.io.workbooks import MAX_CELL_LENGTH, replace_non_xml_characters
from wahei.text.language_codes import UNKNOWN, is_language_name
from wahei.utils.errors import WaheiError

Pair = tuple[str, str]

ACCEPTED, REJECTED = "yes", "no"
# `ORIGIN` holds the pair as exported and a checksum of its row, so the file itself shows what was edited.
ORIGIN = "exported as"
EXAMPLE_COLUMNS = ("source example", "target example")
ENTRY_COLUMNS = ("entry kind", "count in text", "forms in text")
COLUMNS = ("source", "target", "confidence", "verdict", *EXAMPLE_COLUMNS, ORIGIN, *ENTRY_COLUMNS)

# The last line of each has the Boolean values that spreadsheets write in other locales.
_ACCEPTING = """
    yes y yep ok okay accept accepted approve approved correct right good valid true t keep
    sí sì si oui ja sim evet да نعم हाँ हां হ্যাঁ হোয় ꯍꯣꯏ 是 はい
    vero wahr vrai verdadero verdadeiro waar истина
"""
_REJECTING = """
    no n nope reject rejected wrong incorrect bad invalid false f delete remove
    non nein nee nej não hayır нет لا नहीं না নত্তে ꯅꯠꯇꯦ 否 いいえ
    falso falsch faux onwaar ложь
"""
_VERDICTS = {
    **dict.fromkeys([*_ACCEPTING.split(), *"1+✓✔✅☑👍"], ACCEPTED),
    **dict.fromkeys([*_REJECTING.split(), "not ok", *"0-✗✘✖❌👎"], REJECTED),
    **dict.fromkeys(["", "?", "??", "maybe", "unsure", "not sure", "☐"], ""),
}
# These also occur as word classes, genders, counts and placeholders.
_AMBIGUOUS_VERDICTS = {"n", "t", "f", "0", "1", "+", "-"}
# A mark that some reviewers use for yes and others for no, or a verdict with a comment.
_CROSSES = ("x", "\u00d7", "☒")
_UNCLEAR_VERDICT = re.compile(rf"{'|'.join(_CROSSES)}|o|(?:yes|no|ok|wrong) ?[-,;:(].*")
_MAX_DISTINCT_VERDICTS = 3
_VERDICT_HEADING = re.compile(r"verdicts?\s*([(:?].*)?", re.IGNORECASE)
_CONFIDENCE = re.compile(r"[01]([.,]\d+)?")
_ORIGIN = re.compile(r"\[([0-9a-f]{8}|edited)\] (.*?) => (.*)", re.DOTALL)
_MIN_MATCH_FRACTION = 0.8
_SAMPLE_ROW_COUNT = 2000
_MAX_TITLE_ROWS = 100


@dataclass(frozen=True)
class ReviewRow:
    """The text of a row's cells. `index` is its position in the table."""

    index: int
    pair: Pair
    confidence: float | None
    verdict: str
    examples: Pair
    exported_pair: Pair | None  # None in a row that the reviewer added, or that release 0.2.0 wrote
    is_unedited: bool
    has_notes: bool  # in any other column

    @property
    def exported_verdict(self) -> str:
        """The verdict that the export wrote. In an edited row, it follows from the confidence."""
        if self.is_unedited:
            return self.verdict
        return ACCEPTED if self.confidence == 1 else REJECTED if self.confidence == 0 else ""

    @property
    def replaced_pair(self) -> Pair | None:
        """The exported pair, if the reviewer changed one of its two words."""
        if not self.exported_pair:
            return None
        changes = list(map(_is_word_edited, self.exported_pair, self.pair, strict=True))
        return self.exported_pair if sum(changes) == 1 else None


@dataclass(frozen=True)
class ReviewTable:
    """A table with a column of verdicts. `columns` maps names of `COLUMNS` to indices."""

    columns: dict[str, int]
    header_index: int | None
    rows: list[ReviewRow]
    has_standard_header: bool

    @property
    def is_lexicon(self) -> bool:
        """Whether the table is an exported lexicon, as opposed to a word list with a verdict column."""
        return self.has_standard_header or ORIGIN in self.columns or "confidence" in self.columns

    @property
    def is_edited(self) -> bool:
        """Whether any row has a change or a verdict that no export wrote."""
        return any(
            not row.is_unedited if row.exported_pair else row.verdict not in ("", row.exported_verdict)
            for row in self.rows
        )


def parse_verdict(cell: str) -> str | None:
    """Return `ACCEPTED`, `REJECTED`, "" if undecided, or None if `cell` is not a recognized verdict."""
    return _VERDICTS.get(_normalize_verdict(cell))


def _normalize_verdict(cell: str) -> str:
    return unicodedata.normalize("NFC", unescape_formula(cell)).lower().rstrip(".!\ufe0f")


def format_origin(pair: Pair, checksum: str = "edited") -> str:
    """Return the `ORIGIN` cell of a row that was exported with `pair` and `checksum`."""
    return f"[{checksum}] {pair[0]} => {pair[1]}"


def compute_row_checksum(pair: Pair, confidence: float | None, verdict: str, examples: Iterable[str]) -> str:
    """Return the CRC-32 of a row's `pair`, `confidence`, `verdict` and `examples`, in hexadecimal.

    It is invariant to saving by a spreadsheet application, and to swapping source and target.
    """
    texts = sorted(" ".join(text[: MAX_CELL_LENGTH // 2 - 1].split()) for text in (*pair, *examples))
    content = "\t".join([*texts, verdict, "" if confidence is None else f"{confidence:.4f}"])
    return f"{zlib.crc32(replace_non_xml_characters(content).encode()):08x}"


def parse_review_table(
    rows: Sequence[Row], path: FilePath, languages: Languages = (UNKNOWN, UNKNOWN)
) -> ReviewTable | None:
    """Return `rows` as a `ReviewTable`, or None if they have no column of verdicts. A row may be empty.

    `path` names the file in errors. `languages` are the source and target languages.
    """
    width = min(max(map(len, rows), default=0), MAX_COLUMNS)
    if width < 3:
        return None
    header_index, columns = _find_standard_header(rows)
    has_standard_header = {"source", "target", "verdict"} <= columns.keys()
    start = 0 if header_index is None else header_index + 1
    data_rows = [row for row in rows[start:] if sum(map(bool, row)) > 1]
    columns |= _find_generated_columns(data_rows[:_SAMPLE_ROW_COUNT], width, columns)
    if (verdict_column := _find_verdict_column(data_rows, width, columns, path)) is None:
        return None
    columns["verdict"] = verdict_column
    if header_index is None:
        header_index = _find_custom_header(rows, columns)
    if not {"source", "target"} <= columns.keys():
        excluded = {column for name, column in columns.items() if name not in {"source", "target"}}
        sample = rows[header_index or 0 :][:_SAMPLE_ROW_COUNT]
        remaining = [
            ["" if column in excluded else cell for column, cell in enumerate(row)] for row in sample
        ]
        word_columns = find_columns([row for row in remaining if any(row)], languages)[1][:2]
        if excluded.intersection(word_columns):
            return None
        columns |= zip(("source", "target"), word_columns, strict=True)
    header = None if header_index is None else rows[header_index]
    review_rows = [
        _parse_row(index, rows[index], columns)
        for index in range(0 if header_index is None else header_index + 1, len(rows))
        if rows[index] != header
        and any(get_cell(rows[index], columns[name]) for name in ("source", "target"))
    ]
    return ReviewTable(columns, header_index, review_rows, has_standard_header)


def _find_standard_header(rows: Sequence[Row]) -> tuple[int | None, dict[str, int]]:
    """Return the index of the first row with two names of `COLUMNS`, or None, and its columns by name."""

    def match_row(index: int) -> dict[str, int] | None:
        columns: dict[str, int] = {}
        for column, cell in enumerate(rows[index]):
            if (name := "verdict" if _VERDICT_HEADING.fullmatch(cell) else cell.lower()) in COLUMNS:
                columns.setdefault(name, column)
        return columns if len(columns) > 1 else None

    header = find_header(rows, match_row, max_row_count=_MAX_TITLE_ROWS)
    return (header.row_index, header.columns) if header else (None, {})


def _find_generated_columns(rows: list[Row], width: int, named_columns: dict[str, int]) -> dict[str, int]:
    """Return `named_columns` plus the `ORIGIN` and confidence columns detected from the cell contents."""
    columns: dict[str, int] = {}
    for column in sorted(set(range(width)) - set(named_columns.values())):
        cells = [cell for row in rows if (cell := get_cell(row, column))]
        numbers = list(filter(_CONFIDENCE.fullmatch, cells))
        if any(map(_ORIGIN.fullmatch, cells)):
            columns.setdefault(ORIGIN, column)
        elif 2 * len(numbers) > len(rows) and any(len(number) > 1 for number in numbers):
            columns.setdefault("confidence", column)
    return columns | named_columns


def _find_verdict_column(rows: list[Row], width: int, columns: dict[str, int], path: FilePath) -> int | None:
    """Return the index of the verdict column, or None. Raises `WaheiError` if it is ambiguous."""
    named_column = columns.get("verdict")
    if named_column is not None and any(get_cell(row, named_column) for row in rows):
        return named_column
    unassigned_columns = sorted(set(range(width)) - set(columns.values()))
    default_column = columns["confidence"] + 1 if "confidence" in columns and named_column is None else None
    candidates = [
        column
        for column in unassigned_columns
        if _is_verdict_column([get_cell(row, column) for row in rows], column == default_column)
    ]
    is_export = ORIGIN in columns or ("confidence" in columns and EXAMPLE_COLUMNS[0] in columns)
    if default_column in candidates or (
        is_export and not candidates and default_column in unassigned_columns
    ):
        return default_column
    if len(candidates) > 1:
        numbers = " and ".join(str(column + 1) for column in candidates)
        raise WaheiError(f'{path}: columns {numbers} all look like verdicts. Name one of them "verdict".')
    for column in () if candidates else unassigned_columns:
        if _has_only_crosses([_normalize_verdict(get_cell(row, column)) for row in rows]):
            raise WaheiError(
                f"{path}: column {column + 1} marks some rows with x, which may mean accepted or rejected. "
                f"Write {ACCEPTED} or {REJECTED} in it, or delete the column if it holds no verdicts."
            )
    return candidates[0] if candidates else named_column


def _has_only_crosses(cells: list[str]) -> bool:
    """Return whether some of `cells` are crosses and the others are empty, apart from a heading."""
    if cells and cells[0] and cells[0] not in _CROSSES:
        cells = cells[1:]
    return "" in cells and any(cells) and set(cells) <= {"", *_CROSSES}


def _is_verdict_column(cells: list[str], follows_confidence: bool) -> bool:
    values = [_normalize_verdict(cell) for cell in cells if cell]
    if values and _VERDICT_HEADING.fullmatch(values[0]) and cells[0]:
        # In a column of words, "verdict" is the first entry.
        has_few_values = len(set(values[1:])) <= min(_MAX_DISTINCT_VERDICTS, (len(values) - 1) // 2)
        return has_few_values or parse_verdict(values[1]) is not None
    if values and parse_verdict(values[0]) is None:
        del values[0]  # a heading
    counts = Counter(values)
    verdicts = {value: verdict for value in counts if (verdict := parse_verdict(value)) is not None}
    match_count = sum(counts[value] for value in verdicts)
    decisions = {value: verdict for value, verdict in verdicts.items() if verdict}
    if decisions.keys() - _AMBIGUOUS_VERDICTS:
        unclear_count = sum(count for value, count in counts.items() if _UNCLEAR_VERDICT.fullmatch(value))
        return match_count + unclear_count >= _MIN_MATCH_FRACTION * len(values)
    has_undecided_rows = follows_confidence and "" in cells
    return match_count == len(values) and len(set(decisions.values())) > (0 if has_undecided_rows else 1)


def _find_custom_header(rows: Sequence[Row], columns: dict[str, int]) -> int | None:
    """Return the index of the last header row before the data rows, or None if there is no header."""

    def is_header(index: int) -> bool | None:
        """Return True if the row at `index` is a header, False if it is data, and None if it is unclear."""
        row = rows[index]
        if "confidence" in columns:
            cell = get_cell(row, columns["confidence"])
            return not _CONFIDENCE.fullmatch(cell) if cell else None
        if index == indices[0] and sum(map(is_language_name, row)) > 1:
            return True
        cell = _normalize_verdict(get_cell(row, columns["verdict"]))
        return not (cell in _VERDICTS or _UNCLEAR_VERDICT.fullmatch(cell)) if cell else None

    indices = [index for index, row in enumerate(rows[:_MAX_TITLE_ROWS]) if sum(map(bool, row)) > 1]
    top_rows = [rows[index] for index in takewhile(lambda index: is_header(index) is not False, indices)]
    header = find_header(top_rows, lambda rank: is_header(indices[rank]), prefer_last=True)
    return indices[header.row_index] if header else None


def _parse_row(index: int, row: Row, columns: dict[str, int]) -> ReviewRow:
    cells = dict.fromkeys(COLUMNS, "") | {
        name: unescape_formula(get_cell(row, column)) for name, column in columns.items()
    }
    pair, examples = (cells["source"], cells["target"]), (cells["source example"], cells["target example"])
    is_number = _CONFIDENCE.fullmatch(cells["confidence"])
    confidence = float(cells["confidence"].replace(",", ".")) if is_number else None
    exported_pair, is_unedited = None, False
    if origin := _ORIGIN.fullmatch(cells[ORIGIN]):
        # The reviewer, or an export in the other direction, may have swapped the two columns.
        exported_pair = max(
            [(origin[2], origin[3]), (origin[3], origin[2])],
            key=lambda words: (words[0] == pair[0]) + (words[1] == pair[1]),
        )
        texts = [*examples, *filter(None, map(cells.__getitem__, ENTRY_COLUMNS))]
        is_unedited = origin[1] == compute_row_checksum(pair, confidence, cells["verdict"], texts)
    has_notes = bool(cells[ORIGIN] and not origin) or any(
        cell for column, cell in enumerate(row) if column not in columns.values()
    )
    return ReviewRow(
        index, pair, confidence, cells["verdict"], examples, exported_pair, is_unedited, has_notes
    )


def _is_word_edited(exported: str, current: str) -> bool:
    """Return whether `current` differs from `exported`, ignoring a spreadsheet's automatic conversions."""
    is_converted = not has_letters(exported) or current.lower() in {"true", "false"} or current[:1] == "#"
    is_same = exported.split() == current.split() or (current.isupper() and exported.upper() == current)
    return not (is_converted or is_same)
