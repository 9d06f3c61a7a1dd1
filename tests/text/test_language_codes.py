import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.text.language_codes import (
    format_language_tag,
    get_english_name,
    get_likely_script,
    is_language_code,
    is_language_name,
    is_same_language,
    normalize_language_code,
    select_best_label,
)


@pytest.mark.parametrize(
    "labels",
    [
        "he iw heb Hebrew iw_IL", "no nb nob nor nb_NO Norwegian", "ms zsm msa may zsm_Latn Malay",
        "en eng_Latn EN-GB English en@quot", "mni meitei Manipuri mni_Mtei", "zh cmn zho_Hans zh-TW chi",
        "id in ind", "tl fil tgl", "de ger deu", "fa pes Farsi", "qaa qaa-x-kal", "klingonese Klingonese",
    ],
)  # fmt: skip
def test_is_same_language_matches_equivalent_labels(labels):
    first, *others = labels.split()
    assert all(is_same_language(first, other) and is_same_language(other, first) for other in others)


@pytest.mark.parametrize(
    "labels", ["nb nn", "ms id", "zh yue", "hr sr", "ar ary", "qaa qab", "qaa-x-kal qaa-x-teo", "und und"]
)
def test_is_same_language_distinguishes_languages(labels):
    assert not is_same_language(*labels.split())


@pytest.mark.parametrize(
    ("label", "script", "expected"),
    [
        ("eng_Latn", None, "en"), ("mni_Beng", "Mtei", "mni-Mtei"), ("mni", None, "mni"),
        ("mni_Beng", None, "mni-Beng"), ("tzh_Latn", None, "tzh"), ("hin_Deva", None, "hi"),
        ("srp_Latn", None, "sr-Latn"), ("pt_br", None, "pt-BR"), ("iw", None, "he"), ("nb", None, "nb"),
        ("English", None, "en"), ("meitei", "Mtei", "mni-Mtei"), ("qaa-x-kal", None, "qaa-x-kal"),
        ("und", None, "und"), ("my_language!", None, "my-language!"),
    ],
)  # fmt: skip
def test_format_language_tag_returns_shortest_tag(label, script, expected):
    assert format_language_tag(label, script) == expected


def test_select_best_label_prefers_tag_then_script():
    assert select_best_label(["en-GB", "en_us", "it"], "en-US") == "en_us"
    assert select_best_label(["mni-Beng", "mni-Mtei-IN"], "mni_Mtei") == "mni-Mtei-IN"
    assert select_best_label(["zh-CN", "zh-TW"], "zho_Hant") == "zh-TW"
    assert select_best_label(["en-fonipa", "en"], "eng") == "en"
    assert select_best_label(["it"], "en") is None


def test_get_english_name_resolves_codes():
    names = [get_english_name(code) for code in ("eng_Latn", "iw", "sw", "meitei", "qaa", "und")]
    assert names == ["English", "Hebrew", "Swahili", "Manipuri", None, None]


def test_code_and_name_predicates_reject_other_words():
    assert all(map(is_language_code, ["en", "MNI", "qu"]))
    assert not any(map(is_language_code, ["zz", "qaa", "word"]))
    assert is_language_name("Italian") and is_language_name("meitei") and not is_language_name("headword")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("aenx-_@( İ1", max_size=12))
def test_label_functions_accept_arbitrary_text(label):
    assert isinstance(normalize_language_code(label), str)
    assert isinstance(format_language_tag(label), str)
    assert len(get_likely_script(label) or "None") == 4
