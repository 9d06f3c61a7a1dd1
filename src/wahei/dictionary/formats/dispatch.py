"""Reading and writing dictionary files: tables, reviewed lexicons, LIFT and Toolbox."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, product

from wahei.corpus.languages import Languages
from wahei.corpus.readers.inline_markup import remove_markup
from wahei.dictionary.formats.lift import read_lift
from wahei.dictionary.formats.tables import find_columns
from wahei.dictionary.formats.toolbox import is_toolbox, parse_toolbox
from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.review_decisions import ReviewDecisions, read_decisions
from wahei.io.archives import open_files, open_single_file
from wahei.io.limits import MAX_BUFFERED_LINES
from wahei.io.table_writer import unescape_formula, write_table
from wahei.io.tables import OTHER_SPREADSHEETS, SPREADSHEETS, Row, get_cell, parse_rows, read_rows
from wahei.io.text_files import DEFAULT_ENCODING, FilePath, get_uncompressed_name, read_all_lines
from wahei.io.workbooks import read_sheets
from wahei.text.language_codes import UNKNOWN
from wahei.utils.errors import WaheiError

_LINE_BREAK = re.compile(r"\n|<br ?/?>")
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]")
# A line break, a sense number, or a separator between letters. "1,000" and "km/h" are not split.
_ALTERNATIVES = re.compile(
    r"\n|(?<!\S)\d+[.)]\s|(?<=[^\d\s,;/])(?:\s*[,;]\s*| / |(?<=\S{3})/(?=\S{3}))(?=[^\d\s,;/])"
)


def read_dictionary(
    path: FilePath, encoding: str = DEFAULT_ENCODING, languages: Languages = (UNKNOWN, UNKNOWN)
) -> Dictionary:
    """Return the distinct accepted pairs of `path`, in order. An incomplete row has an empty side.

    `languages` select the columns that a header names, and the direction and glosses of LIFT or Toolbox. A
    text file is decoded with `encoding`.
    """
    if not (accepted := read_review_decisions(path, encoding, languages).accepted):
        raise WaheiError(f"{path} holds no accepted pairs")
    return accepted


def read_review_decisions(path: FilePath, encoding: str, languages: Languages) -> ReviewDecisions:
    """Return the accepted and rejected pairs of `path`. All pairs of an unreviewed file are accepted.

    `encoding` and `languages` are as in `read_dictionary`.
    """
    with _open_dictionary_file(path) as file:
        decisions = _read_file(file, encoding, languages)
    if not any(map(all, [*decisions.accepted, *decisions.rejected])):
        raise WaheiError(
            f"{path} holds no word pairs. Expected two columns, split by a tab, comma, semicolon or space; "
            "a list with phrases needs one of the first three."
        )
    return decisions


def write_dictionary(dictionary: Dictionary, path: FilePath) -> None:
    """Write `dictionary` to `path` with a header row, so that the first pair is not parsed as a header."""
    write_table(path, ("source", "target"), dictionary)


@contextmanager
def _open_dictionary_file(path: FilePath) -> Iterator[FilePath]:
    """Yield `path`, its only member, or the LIFT file in a FieldWorks export directory or archive."""
    with open_files(path) as files:
        lift_files = [file for file in files if get_uncompressed_name(file).suffix == ".lift"]
        if len(lift_files) == 1:
            yield lift_files[0]
            return
    with open_single_file(path) as file:
        yield file


def _read_file(path: FilePath, encoding: str, languages: Languages) -> ReviewDecisions:
    suffix = get_uncompressed_name(path).suffix
    if suffix in {".lift", ".xml"}:
        return ReviewDecisions(_deduplicate_pairs(read_lift(path, languages), path))
    if suffix in SPREADSHEETS:
        sheets = list(read_sheets(path).values())
    elif suffix in OTHER_SPREADSHEETS:
        sheets = [read_rows(path)]
    elif is_toolbox(lines := read_all_lines(path, encoding)):
        return ReviewDecisions(_deduplicate_pairs(parse_toolbox(lines, languages, path), path))
    else:
        sheets = [parse_rows(lines)]
    if (decisions := read_decisions(sheets, path, languages)) is None:
        longest_sheet = max(sheets, key=len, default=[])  # shorter sheets are usually notes
        decisions = ReviewDecisions(_extract_cell_pairs(*find_columns(longest_sheet, languages)))
    accepted, rejected = (_split_cells(pairs, decisions.exported_verdicts, path) for pairs in decisions[:2])
    return decisions._replace(accepted=accepted, rejected=rejected)


def _split_cells(
    cell_pairs: Dictionary, exported_pairs: Container[tuple[str, str]], path: FilePath
) -> Dictionary:
    """Return the distinct word pairs of `cell_pairs`, whose cells may list several alternatives.

    `exported_pairs` are returned verbatim.
    """
    pairs = (
        pair
        for cells in cell_pairs
        for pair in ([cells] if cells in exported_pairs else product(*map(_split_alternatives, cells)))
    )
    return _deduplicate_pairs(((source, target) for source, target in pairs), path)


def _deduplicate_pairs(pairs: Iterable[tuple[str, str]], path: FilePath) -> Dictionary:
    pair_iterator = iter(pairs)
    distinct_pairs = dict.fromkeys(islice(pair_iterator, MAX_BUFFERED_LINES))
    if next(pair_iterator, None):
        raise WaheiError(f"{path} holds over {MAX_BUFFERED_LINES:,} pairs, the maximum for a dictionary")
    return [pair for pair in distinct_pairs if any(pair)]


def _extract_cell_pairs(rows: list[Row], columns: list[int]) -> list[tuple[str, str]]:
    """Return each row's source cell and its target `columns`, joined by line breaks."""
    pairs = [
        (get_cell(row, columns[0]), "\n".join(get_cell(row, column) for column in columns[1:]))
        for row in rows
    ]
    typical_shape = dict(
        Counter(tuple(map(_get_word_shape, pair)) for pair in pairs if all(pair)).most_common(1)
    )
    for index, row in enumerate(rows):
        # A single cell is a pair with another delimiter, a section heading, or an untranslated phrase.
        if (
            len(row) == 1
            and tuple(map(_get_word_shape, words := re.split(r"[\s,;|=]+", row[0]))) in typical_shape
        ):
            pairs[index] = words[0], words[1]
    return pairs


def _split_alternatives(cell: str) -> list[str]:
    cell = "\n".join(map(remove_markup, _LINE_BREAK.split(unescape_formula(cell)))).replace("\t", " ")
    parts = (part.strip() for part in _ALTERNATIVES.split(_REMARK.sub("", cell).strip() or cell))
    return [part.rstrip(",;।꯫") or part for part in parts if part] or [""]


def _get_word_shape(word: str) -> tuple[str, bool]:
    """Return the script of the first character of `word`, and whether it is upper case."""
    return unicodedata.name(word[:1] or " ", "").partition(" ")[0], word[:1].isupper()
