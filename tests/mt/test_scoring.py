import math

import pytest

from wahei.mt.scoring import score_translations
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError


def compute_scores(systems, references, **language):
    return score_translations(systems, references, TextSettings(**language))["scores"]


def test_score_translations_matches_hand_computed_values():
    # The n-gram precisions are 4/5, 3/4, 2/3 and 1/2, and the length ratio is 5/6.
    bleu = compute_scores({"only": ["a b c d x"]}, ["a b c d e f"])["only"]["bleu"]["score"]
    assert bleu == pytest.approx(100 * math.exp(1 - 6 / 5) * (1 / 5) ** 0.25, abs=0.01)
    # For character n-grams up to n = 6, precision is 1 and recall is (7 - n) / (8 - n).
    recall = sum((7 - n) / (8 - n) for n in range(1, 7)) / 6
    chrf = compute_scores({"only": ["abcdef"]}, ["abcdefg"])["only"]["chrf"]["score"]
    assert chrf == pytest.approx(100 * 5 * recall / (4 + recall), abs=0.01)


def test_normalized_score_ignores_case_but_not_punctuation():
    systems = {"lower": ["ılık bir gün oldu।"], "bare": ["ılık bir gün oldu"]}
    actual = compute_scores(systems, ["Ilık bir gün oldu।"], language="tr")
    assert actual["lower"]["bleu"]["score"] == 100 > actual["lower"]["bleu"]["raw"]
    assert actual["bare"]["bleu"]["score"] == pytest.approx(100 * math.exp(1 - 5 / 4), abs=0.01)
    assert compute_scores(systems, ["Ilık bir gün oldu।"], keep_case=True)["lower"]["bleu"]["score"] < 100


def test_paired_bootstrap_detects_only_real_differences():
    references = [f"one two three four {number}" for number in range(40)]
    wrong = ["five six"] * 40
    systems = {
        "half": references[:20] + wrong[20:],
        "same": references[:20] + wrong[20:],
        "other half": wrong[:19] + references[19:],
        "none": wrong,
    }
    report = score_translations(systems, references, TextSettings())
    for metric in ("bleu", "chrf"):
        p_values = {name: actual[metric].get("p") for name, actual in report["scores"].items()}
        assert (p_values["half"], p_values["same"]) == (None, 1)
        assert p_values["none"] < 0.01 < 0.1 < p_values["other half"]
    assert "bs:1000|seed:12345|case:mixed|eff:no|tok:intl" in report["signatures"]["bleu"]
    assert "nc:6|nw:0" in report["signatures"]["chrf"]


def test_japanese_bleu_uses_character_tokenizer():
    assert (
        compute_scores({"only": ["猫 が 好き です"]}, ["猫が好きです"], language="ja")["only"]["bleu"][
            "score"
        ]
        == 100
    )


def test_score_translations_rejects_length_mismatch():
    with pytest.raises(WaheiError, match="short has 1 translations for 2 references"):
        compute_scores({"short": ["a"]}, ["a", "b"])
