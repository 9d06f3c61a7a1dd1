import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.dictionary.formats.glosses import parse_gloss, parse_headword


@pytest.mark.parametrize(
    "text",
    [
        "NMLZ-dwell", "$3s.poss", "$dist", "3SG", "1PL.EX.all", "he+PST", "cry APPL", "3min.poss",
        "clf.group",
        "2augᵢᵢ", "3S+1", "7", "?", "*", "[interjection]", "(Nea?)", "-ness", "third person singular", "DEM3",
    ],
)  # fmt: skip
def test_parse_gloss_omits_notation(text):
    assert parse_gloss(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wild.dog", ["wild dog"]),
        ("wild_dog", ["wild dog"]),
        ("filet.d'eau", ["filet d'eau"]),
        ("il.y.a", ["il y a"]),
        ("wake s.o. up", ["wake s.o. up"]),
        ("3SG; he/she", ["he", "she"]),
        ("km/h", ["km/h"]),
        ("amigo/a", ["amigo"]),
        ("TV", ["TV"]),
        ("I", ["I"]),
        ("Monday", ["Monday"]),
        ("mother-in-law", ["mother-in-law"]),
        ("what?", ["what"]),
        ("and4", ["and"]),
        ("to eat", ["eat"]),
        ("to the sea", ["to the sea"]),
        ("rise, to", ["rise"]),
        ("fish, k.o.", ["kind of fish"]),
        ("(of food) raw (not (yet) cooked), unripe", ["raw", "unripe"]),
        ("jar (used for rice, water", ["jar"]),
        ("unlucky, lit. bad weather", ["unlucky"]),
        ("leftovers, e.g. head, skin", ["leftovers"]),
        ("tool used for cutting wood, rope; axe", ["tool used for cutting wood", "axe"]),
        ("1. house 2. home", ["house", "home"]),
        ("家，房子", ["家", "房子"]),
    ],
)
def test_parse_gloss_returns_translations(text, expected):
    assert parse_gloss(text, is_english=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lwa [Venge dialect]", ["lwa"]),
        ("daes <Eng", ["daes"]),
        ("taʼ, 'ala", ["taʼ", "'ala"]),
        ("pakati_na_kati", ["pakati na kati"]),
        ("(...)", []),
    ],
)
def test_parse_headword_returns_spellings(text, expected):
    assert parse_headword(text) == expected


@given(st.text("aB3 .,;/()[]$-_?<", max_size=20))
def test_parse_gloss_returns_stripped_text_without_remarks(text):
    for translation in parse_gloss(text):
        assert translation == translation.strip()
        assert any(map(str.isalpha, translation))
        assert not set(translation) & set("([$_;")
