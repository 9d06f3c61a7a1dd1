"""The scoring that Wahei and its peers share."""

from collections import Counter

from benchmarks.common.matching import EXACT, FOLDED, get_matching_keys, normalize_exact, score_predictions
from benchmarks.peers.eflomal import count_links, rank_translations

WATER, WATER_VARIANT = "ঈশিং", "ইশিং"


def test_score_predictions_counts_missing_words_as_errors():
    gold_pairs = [("dog", "cane"), ("cat", "gatto"), ("cat", "micio"), ("sun", "sole"), ("sea", "mare")]
    predictions = {"dog": ["Cane"], "cat": ["topo", "micio"], "sun": [*"abcde", "sole"]}
    assert score_predictions(predictions, gold_pairs, normalize_exact) == (25, 50)


def test_only_folded_matching_accepts_manipuri_spelling_variant():
    scores = {
        matching: score_predictions({"water": [WATER_VARIANT]}, [("water", WATER)], key)
        for matching, key in get_matching_keys("mni").items()
    }
    assert scores == {EXACT: (0, 0), FOLDED: (100, 100)}
    assert list(get_matching_keys("it")) == [EXACT]


def test_rank_translations_pools_variants_under_folded_matching():
    link_counts, keys = Counter({"মৈ": 4, WATER: 3, WATER_VARIANT: 2}), get_matching_keys("mni")
    assert rank_translations(link_counts, keys[EXACT]) == ["মৈ", WATER, WATER_VARIANT]
    assert rank_translations(link_counts, keys[FOLDED]) == [WATER, "মৈ"]


def test_count_links_sums_or_intersects_directions(tmp_path):
    paths = [tmp_path / name for name in ("source", "target", "forward", "reverse")]
    for path, line in zip(paths, ("a b", "x y", "0-0 0-1", "0-1 1-0"), strict=True):
        path.write_text(f"{line}\n")
    assert count_links(paths[:2], paths[2:], {"a"}, "sum") == {"a": {"x": 1, "y": 2}}
    assert count_links(paths[:2], paths[2:], {"a"}, "intersection") == {"a": {"y": 1}}
