from hypothesis import given
from hypothesis import strategies as st

from wahei.utils.code_points import PackedWords, hash_words

WORDS = st.lists(st.text("ab7ক৭𝒜", max_size=5))


def find_first_equal_indices(values):
    return [values.index(value) for value in values]


@given(WORDS, st.integers(1, 4), st.booleans())
def test_affixes_match_string_slices(words, length, from_end):
    affixes, packed = (
        [word[:: -1 if from_end else 1][:length] for word in words],
        PackedWords.from_words(words),
    )
    rows = packed.get_affixes(length, from_end).tolist()
    assert ["".join(map(chr, row)) for row in rows] == [affix.ljust(length, "\0") for affix in affixes]
    hashes = packed.hash_affixes(length, from_end).tolist()
    assert find_first_equal_indices(hashes) == find_first_equal_indices(affixes)


@given(WORDS)
def test_hashes_are_equal_only_for_equal_words(words):
    assert find_first_equal_indices(hash_words(words).tolist()) == find_first_equal_indices(words)


@given(WORDS)
def test_contains_matches_a_test_of_each_character(words):
    expected = [any(map(str.isdigit, word)) for word in words]
    assert PackedWords.from_words(words).contains(str.isdigit).tolist() == expected
