from itertools import product

import pytest

from wahei import WaheiError
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.pairs import swap_pairs

ENGLISH = [
    "water", "house", "dog", "fire", "tree", "stone", "river", "child", "mother", "father", "bird", "fish",
    "moon", "rice", "road", "hand", "village", "mountain", "rain", "wind", "cloud", "night", "morning",
    "evening", "brother", "sister", "friend", "enemy", "knife", "spoon", "basket", "rope", "boat", "leaf",
    "root", "flower", "fruit", "seed", "egg", "milk", "blood", "bone", "skin", "hair", "tooth", "tongue",
    "nose", "mouth", "ear", "eye", "foot", "knee", "heart", "liver",
]  # fmt: skip
SPANISH = [
    "agua", "casa", "perro", "fuego", "árbol", "piedra", "río", "niño", "madre", "padre", "pájaro", "pez",
    "luna", "arroz", "camino", "mano", "pueblo", "montaña", "lluvia", "viento", "nube", "noche", "mañana",
    "tarde", "hermano", "hermana", "amigo", "enemigo", "cuchillo", "cuchara", "cesta", "cuerda", "barco",
    "hoja", "raíz", "flor", "fruta", "semilla", "huevo", "leche", "sangre", "hueso", "piel", "pelo",
    "diente", "lengua", "nariz", "boca", "oreja", "ojo", "pie", "rodilla", "corazón", "hígado",
]  # fmt: skip
HEADWORDS = ["".join(syllables) for syllables in product(["kxa", "tzo", "qwi", "mbu"], repeat=3)][
    : len(ENGLISH)
]


@pytest.fixture
def read_pairs(write_file):
    def read(content, source, target):
        return [
            *filter(all, read_dictionary(write_file("dictionary.db", content), languages=(source, target)))
        ]

    return read


def format_records(template, *columns):
    return "".join(template.format(*row) for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("marker", "language"),
    [
        ("g_Eng", "en"), ("d_Eng", "en"), ("re_Eng", "en"), ("ge_Eng", "en"), ("g_en", "eng_Latn"),
        ("gl", "en"), ("gs", "es"), ("gn", "bi"),
        ("g_Fre", "fr"), ("g_Mal", "ms"), ("g_Dut", "nl"), ("gf", "fr"), ("gvf", "fr"),
    ],
)  # fmt: skip
def test_read_dictionary_reads_marker_dialects_in_both_directions(read_pairs, marker, language):
    content = f"\\lx ishi\n\\{marker} aa\n\\dt 01/Jan/2020\n\n\\lx yum\n\\{marker} bb\n"
    expected = [("ishi", "aa"), ("yum", "bb")]
    assert read_pairs(content, "mni", language) == expected
    assert read_pairs(content, language, "mni") == swap_pairs(expected)


def test_read_dictionary_reads_fieldworks_export(read_pairs):
    content = (
        "\\lx ca-\n\\hm 1\n\\lx_Man ca-\n\\lc_Man caba\n\\sn 1\n\\ps_Eng Verb\n\\g_Eng eat\n\\g_Mal makan\n"
        "\\x_Eng I eat.\n\\sd_Eng Food\n\\se cafam\n\\cet der.\n\n\\lx =ko\n\\lx_Man =ko\n\\g_Eng at\n"
    )
    assert read_pairs(content, "mni", "en") == [("caba", "eat")]
    assert read_pairs(content, "ms", "mni") == [("makan", "caba")]
    assert read_pairs(content, "en", "ms")[0] == ("eat", "makan")


def test_read_dictionary_reads_records_with_labeled_headwords_only(read_pairs):
    content = "\\lx_Man yum\n\\lx_IPA jum\n\\g_Eng house\n\\lx_Man mei\n\\g_Eng fire\n"
    assert read_pairs(content, "mni", "en") == [("yum", "house"), ("mei", "fire")]


def test_read_dictionary_omits_gloss_notation(read_pairs):
    content = (
        "\\lx yum\n\\ge NMLZ-dwell\n\\ps n\n\\de house\n\\lx hui\n\\ge wild.dog\n\\lx mei\n\\ge $3s.poss\n"
        "\\lx upal\n\\lc (a)-upal\n\\ge tree\n"
        "\\lx ising pi\n\\mr ising pi\n\\ge water give\n\\ps v\n\\de irrigate\n"
    )
    expected = [("yum", "house"), ("hui", "wild dog"), ("upal", "tree"), ("ising pi", "irrigate")]
    assert read_pairs(content, "mni", "en") == expected


def test_read_dictionary_keeps_glosses_of_upper_case_word_list(read_pairs):
    glosses = [word.upper() for word in ENGLISH]
    content = format_records("\\lx {}\n\\ge {}\n", HEADWORDS, glosses)
    assert read_pairs(content, "mni", "en") == list(zip(HEADWORDS, glosses, strict=True))


def test_read_dictionary_strips_homonym_numbers_but_not_tone_numbers(read_pairs):
    for headwords, expected in [
        (["ma1", *HEADWORDS[1:]], "ma"),
        ([f"{word}3" for word in HEADWORDS], "kxakxakxa3"),
    ]:
        assert (
            read_pairs(format_records("\\lx {}\n\\ge {}\n", headwords, ENGLISH), "mni", "en")[0][0]
            == expected
        )


def test_read_dictionary_checks_language_of_conventional_markers(read_pairs):
    content = format_records("\\lx {}\n\\de {}\n", HEADWORDS, SPANISH)
    assert read_pairs(content, "es", "tzh") == list(zip(SPANISH, HEADWORDS, strict=True))
    for languages in [("en", "tzh"), ("tzh", "en")]:
        with pytest.raises(WaheiError, match=r"Its markers: \\lx, \\de"):
            read_pairs(content, *languages)


def test_read_dictionary_detects_english_headwords(read_pairs):
    content = format_records("\\lx {}\n\\gn {}\n", ENGLISH, HEADWORDS)
    assert read_pairs(content, "en", "mni") == list(zip(ENGLISH, HEADWORDS, strict=True))


@pytest.mark.parametrize("content", ["\\lx yum\n\\meaning house\n", "\\head yum\n\\meaning house\n"])
def test_read_dictionary_lists_unrecognized_markers(read_pairs, content):
    with pytest.raises(WaheiError, match=r"Its markers: \\\w+, \\meaning"):
        read_pairs(content, "en", "mni")


def test_read_dictionary_does_not_take_vernacular_for_analysis_language(read_pairs):
    content = "\\lx yum\n\\g_Eng house\n\\g_Ind rumah\n\\d_Man leipham\n"
    assert read_pairs(content, "en", "mni") == [("house", "yum")]
    assert read_pairs(content, "id", "eno") == [("rumah", "yum")]  # Enggano
