import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_vocabulary
from wahei.text.normalization import normalize_numeral, normalize_text
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import SENTENCE_END, Tokenizer

END = SENTENCE_END


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("mni", "মণিপুরী ꯃꯤꯇꯩ", ["মণিপুরী", "ꯃꯤꯇꯩ"]),
        ("hi", "हिन्दी", ["हिन्दी"]),
        ("mni", "\u09df \u09af\u09bc", ["\u09af\u09bc"] * 2),
        ("hi", "क्\u200dष क्\u200cष क्ष", ["क्\u200dष", "क्\u200cष", "क्ष"]),
        ("tr", "İstanbul IRMAK I\u0307zmir", ["istanbul", "ırmak", "izmir"]),
        ("tur_Latn", "IRMAK", ["ırmak"]),
        ("en", "IRMAK İstanbul", ["irmak", "istanbul"]),
        ("sw", "ng'ombe ng’ombe 'quoted'", ["ng'ombe", "ng’ombe", "quoted"]),
        ("it", "l'uomo l’uomo", ["l'", "uomo", "l’", "uomo"]),
        ("mni", "চৎলি। ꯆꯠꯂꯤ꯫", ["চৎলি", END, "ꯆꯠꯂꯤ", END]),
        ("en", "Pi is 3.14. Yes?", ["pi", "is", "3", "14", END, "yes", END]),
        ("ja", "私は京都に行く。", ["私", "は", "京都", "に", "行く", END]),
        ("xyz", "Well-known, naïve ❤️", ["well", "known", "naïve"]),
    ],
)
def test_tokenizer_returns_words_and_sentence_ends(language, text, tokens):
    assert Tokenizer(TextSettings(language)).tokenize(text) == tokens


@pytest.mark.parametrize(
    ("options", "tokens"),
    [
        ({"letters": "-:"}, ["ka-a:", "b", END]),
        ({"keep_case": True}, ["Ka", "a", "b", END]),
        ({"tokenised": True}, ["ka-a:", "b,", END]),
    ],
)
def test_tokenizer_applies_settings(options, tokens):
    assert Tokenizer(TextSettings(**options)).tokenize("Ka-a: b, .") == tokens


def test_tokenizer_keeps_all_words_of_long_japanese_line():
    assert Tokenizer(TextSettings("ja")).split_words("京都に行く。" * 5000) == ["京都", "に", "行く"] * 5000


def test_normalize_numeral_converts_digits_of_any_script():
    assert [normalize_numeral(word) for word in ("১১", "꯱꯱", "11", "11th", "²")] == [
        "11",
        "11",
        "11",
        None,
        None,
    ]


@given(st.text(), st.sampled_from(["en", "tr", "mni"]))
def test_normalization_is_idempotent_and_invariant_to_decomposition(text, language):
    settings = TextSettings(language)
    normalized = normalize_text(text, settings)
    assert normalize_text(normalized, settings) == normalized
    assert normalize_text(unicodedata.normalize("NFD", text), settings) == normalized


def test_find_prefers_exact_spelling_to_normalized_spelling():
    words = build_vocabulary("Paris paris NASA café")
    word_ids = [words.find(word) for word in ("Paris", "paris", "PARIS", "nasa", "cafe\u0301", "rome")]
    assert word_ids == [0, 1, 1, 2, 3, None]
    assert build_vocabulary(["\u200c"]).find("") is None
