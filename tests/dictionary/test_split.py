import pytest

from helpers.synthetic_data import build_corpus, build_vocabulary
from wahei import WaheiError
from wahei.dictionary.split import SplitSettings, check_splits, split_dictionary


def test_split_dictionary_is_disjoint_and_omits_rare_and_identical_pairs():
    words = range(20)
    source = build_corpus(*[" ".join(f"s{word}" for word in words) + " taxi"] * 5, "rare")
    target = build_corpus(*[" ".join(f"t{word} u{word}" for word in words) + " taxi"] * 5)
    pairs = [(f"s{word}", f"{letter}{word}") for word in words for letter in "tu"]
    splits = split_dictionary([*pairs, ("taxi", "taxi"), ("rare", "t1")], source, target, SplitSettings(), 0)
    assert {name: len(dict(split)) for name, split in splits.items()} == {"train": 11, "dev": 3, "test": 6}
    assert sorted(pair for split in splits.values() for pair in split) == sorted(pairs)
    assert splits == split_dictionary(pairs[::-1], source, target, SplitSettings(), 0)


def test_check_splits_rejects_shared_source_words():
    with pytest.raises(WaheiError, match="train and test dictionaries share 1 source words, such as 'a'"):
        check_splits(
            {"train": [("a", "x")], "test": [("A", "y")]}, build_vocabulary("a"), build_vocabulary("x y")
        )
