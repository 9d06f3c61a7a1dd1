"""Detection of the source and target columns of a word list, below any title and header rows."""

import re
from itertools import dropwhile

from wahei.corpus.languages import Languages
from wahei.io.limits import MAX_COLUMNS
from wahei.io.tables import Row, find_header, get_cell, has_letters
from wahei.text.language_codes import UNKNOWN, is_language_code, is_language_name, is_same_language

_SOURCE_LABELS = {"source", "src", "word", "headword", "lemma", "term", "entry", "lexeme", "l1"}
_TARGET_LABELS = {"target", "tgt", "trg", "translation", "gloss", "meaning", "equivalent", "l2"}
_OTHER_LABELS = {"note", "remark", "example", "sentence", "pos", "speech", "class", "type", "category", "ipa"}
_WORD_CLASSES = {"n", "v", "vt", "vi", "adj", "adv", "pron", "prep", "noun", "verb", "adjective", "adverb"}
_ENGLISH_LABELS = {"english", "en", "eng"}


def find_columns(rows: list[Row], languages: Languages = (UNKNOWN, UNKNOWN)) -> tuple[list[Row], list[int]]:
    """Return the data rows of `rows`, and the indices of the source column and then the target columns.

    If the header names both `languages`, they select the columns.
    """
    rows = list(dropwhile(_is_title, rows))
    columns = _find_word_columns(rows)
    if header := find_header(rows, lambda index: _match_header(rows, index, columns), prefer_last=True):
        language_columns = _select_language_columns(header.cells, columns, languages)
        return header.select_data_rows(rows), language_columns or header.columns
    return rows, columns[:2]


def _select_language_columns(header: Row, columns: list[int], languages: Languages) -> list[int]:
    """Return the source column and all target columns if `header` names both `languages`, or else []."""
    labels = {column: get_cell(header, column).rstrip("0123456789 ") for column in columns}
    source, target = (
        [column for column in columns if is_same_language(labels[column], language)] for language in languages
    )
    return [source[0], *target] if source and target and source != target else []


def _is_title(row: Row) -> bool:
    return sum(map(bool, row)) == 1 and not "".join(row).islower()


def _find_word_columns(rows: list[Row]) -> list[int]:
    """Return the columns that hold words, which excludes margins, row numbers and word classes."""
    columns: list[int] = []
    for column in range(min(max(map(len, rows), default=0), MAX_COLUMNS)):
        cells = [cell for row in rows if (cell := get_cell(row, column))]
        word_count = sum(
            has_letters(cell) and cell.lower().strip("().") not in _WORD_CLASSES for cell in cells
        )
        # The source column is filled in most rows, but the target column of an unfinished list is sparse.
        if 2 * word_count > len(cells if columns else rows):
            columns.append(column)
    return columns if len(columns) > 1 else [0, 1]


def _match_header(rows: list[Row], index: int, columns: list[int]) -> list[int] | None:
    """Return the source column and the target columns if `rows[index]` is a header, or else None."""
    row, data_rows = rows[index], rows[index + 1 :]
    words = {column: re.findall(r"[^\s_():/.-]+", get_cell(row, column).lower()) for column in columns}
    labels = {
        column: {*words[column], *(word.removesuffix("s") for word in words[column])} for column in columns
    }
    columns = [column for column in columns if words[column] and not labels[column] & _OTHER_LABELS]
    if len(columns) < 2:
        return None
    is_capitalized = row[columns[0]][0].isupper()
    capitalized_count = sum(get_cell(data_row, columns[0])[:1].isupper() for data_row in data_rows)
    has_distinct_case = is_capitalized and 2 * capitalized_count < len(data_rows)
    if any(_is_word_pair(previous_row, columns, has_distinct_case) for previous_row in rows[:index]):
        return None

    sources = [column for column in columns if labels[column] & _SOURCE_LABELS]
    targets = [column for column in columns if labels[column] & _TARGET_LABELS and column not in sources[:1]]
    has_english = any(_ENGLISH_LABELS.intersection(words[column]) for column in columns)
    # Thousands of short words are also language names or codes, so those require further evidence.
    if not (sources or targets or has_english or (index == 0 and is_capitalized)):
        return None
    allow_codes = has_english or has_distinct_case or "".join(row).isupper()
    language_columns = [column for column in columns if _has_language_label(words[column], allow_codes)]
    labeled_columns = sorted({*sources, *targets, *language_columns})
    if len(language_columns) > 1 and len(labeled_columns) == len(language_columns):
        first, second = language_columns[:2]
    elif sources and targets and labeled_columns[:2] != language_columns[:2]:
        first, second = sorted((sources[0], targets[0]))
    elif len(labeled_columns) > 1:
        first, second = labeled_columns[:2]
    elif index == 0 and has_distinct_case and (sources or targets or has_english):  # "English, মণিপুরী"
        first, second = columns[:2]
    else:
        return None
    if words[first] == words[second]:  # a word that is its own translation
        return None
    if words[first][0].startswith(tuple(_TARGET_LABELS)) and second in sources:
        first, second = second, first
    names = {column: [word for word in words[column] if not word.isdigit()] for column in columns}
    return [first, *(column for column in columns if column != first and names[column] == names[second])]


def _is_word_pair(row: Row, columns: list[int], header_has_distinct_case: bool) -> bool:
    """Return whether `row`, which precedes a candidate header, is data and not a title."""
    text = "".join(row)
    has_two_cells = sum(bool(get_cell(row, column)) for column in columns) > 1
    return has_two_cells and (text.islower() or not (header_has_distinct_case or " " in text))


def _has_language_label(words: list[str], allow_codes: bool) -> bool:
    return (allow_codes and is_language_code(words[0])) or any(map(is_language_name, words))
