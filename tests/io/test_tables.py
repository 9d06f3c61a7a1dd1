import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.io.tables import detect_delimiter, find_header, split_lines


def test_find_header_returns_first_or_last_match():
    rows = [["Title"], ["en", "it"], ["a", "b"], ["en", "it"], ["c", "d"]]

    def match_row(index):
        return [0, 1] if "en" in rows[index] else None

    header = find_header(rows, match_row)
    assert (header.row_index, header.columns) == (1, [0, 1])
    assert header.select_data_rows(rows) == [["a", "b"], ["c", "d"]]
    assert find_header(rows, match_row, prefer_last=True).row_index == 3
    assert find_header(rows[:1], match_row) is None


@pytest.mark.parametrize(
    ("lines", "expected"),
    [(["a,b\tc", "d,e"], "\t"), (['"a,b";c', "d;e,f"], ";"), (["a,b", "c;d"], "default")],
)
def test_detect_delimiter_takes_majority(lines, expected):
    assert detect_delimiter(lines, [r"\t", "[,;]"], "default") == expected


@pytest.mark.parametrize("lines", [['"a\tb', 'c"\td'], ['a\t"b', 'c\td"'], ['a\t"b', 'c"\td'], ['"a\tb"']])
def test_split_lines_does_not_join_at_stray_quotes(lines):
    assert list(split_lines(lines, "\t", 2)) == [line.split("\t") for line in lines]


CELL = st.text('a "\n', max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(CELL, CELL)))
def test_split_lines_reads_what_csv_writes(rows):
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    lines = text.getvalue().splitlines()
    actual = list(split_lines(lines, "\t", 2))
    assert len(actual) == len(lines)
    assert [[cell.split() for cell in row] for row in actual if row] == [
        [*map(str.split, row)] for row in rows
    ]
