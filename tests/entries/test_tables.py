from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wahei.entries.term_table import TermTable
from wahei.entries.word_table import WordTable
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary

ROWS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(-1, 1), st.integers(-1, 0)))


def split_rows(rows):
    array = np.array(rows, np.int32).reshape(-1, 4)
    return array[:, 0], array[:, 1:]


@given(ROWS, ROWS)
def test_term_table_sums_equal_rows_like_a_counter(rows, queries):
    table, counts = TermTable.from_rows([(*split_rows(rows), np.ones((len(rows), 1)))]), Counter(rows)
    assert table.ids.tolist() == sorted(row[0] for row in counts)
    assert table.get(*split_rows(queries))[0].tolist() == [counts[query] for query in queries]


def test_word_table_gives_one_id_to_the_spellings_of_a_key():
    words = ["file", "o'clock"]
    table = WordTable(Vocabulary.from_normalized(words, TextSettings("en")), words)
    assert table.add(["ﬂag", "ﬁle", "o'clock", "flag", "ﬂag", "new"]).tolist() == [2, 0, 1, 2, 2, 3]
    assert table.add(["new", "flag", "old"]).tolist() == [3, 2, 4]
    assert table.words == ["file", "o'clock", "ﬂag", "new", "old"]
    assert table.hashes.lengths.tolist() == [4, 7, 3, 3, 3]
