import random

import numpy as np
import pytest

from wahei.corpus.corpus import Corpus
from wahei.evaluation.bli import evaluate_bli
from wahei.models.shared_space import SharedSpace
from wahei.text.manipuri import compute_script_key, detect_script, to_script
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors

MANIPURI = TextSettings("mni")
REVERSIBLE_SPELLINGS = [
    ("মতম", "ꯃꯇꯝ"), ("অমা", "ꯑꯃ"), ("মতমদা", "ꯃꯇꯝꯗ"), ("তৌবা", "ꯇꯧꯕ"), ("চৎপা", "ꯆꯠꯄ"), ("য়াম্না", "ꯌꯥꯝꯅ"),
    ("খ্বাইদগী", "ꯈ꯭ꯋꯥꯏꯗꯒꯤ"), ("মহাক্কী", "ꯃꯍꯥꯛꯀꯤ"), ("অঙাংশিং", "ꯑꯉꯥꯡꯁꯤꯡ"), ("চাওবা", "ꯆꯥꯎꯕ"), ("খংবা", "ꯈꯪꯕ"),
    ("ওইনা", "ꯑꯣꯏꯅ"), ("১৯", "꯱꯹"),
]  # fmt: skip


@pytest.mark.parametrize(("bengali", "meitei"), REVERSIBLE_SPELLINGS)
def test_to_script_transliterates_in_both_directions(bengali, meitei):
    assert (detect_script(bengali), detect_script(meitei)) == ("Beng", "Mtei")
    assert (to_script(bengali, "Mtei"), to_script(meitei, "Beng")) == (meitei, bengali)
    assert (to_script(bengali, "Beng"), to_script(meitei, "Mtei")) == (bengali, meitei)


def test_to_script_ignores_other_scripts_and_rejects_unknown_codes():
    assert detect_script("हिन्दी") is None
    assert to_script("covid-19", "Mtei") == compute_script_key("covid-19") == "covid-19"
    with pytest.raises(WaheiError, match="Beng"):
        to_script("মতম", "Latn")


@pytest.mark.parametrize(
    "spellings",
    [
        "মীশিং মীশীং মিসিং ꯃꯤꯁꯤꯡ",
        "হায়বা হাইবা ꯍꯥꯏꯕ ꯍꯥꯌꯕꯥ ꯍꯥꯢꯕ",
        "খংবা খঙবা ꯈꯪꯕ ꯈꯡꯕꯥ",
        "নত্ত্রগা নৎত্রগা নত্রগা ꯅꯠꯇ꯭ꯔꯒꯥ",
        "বেঙ্ক ꯕꯦꯡꯛ ꯕꯦꯡꯀ",
        "\u09dfাই \u09af\u09bcাই ꯌꯥꯏ",
    ],
)
def test_script_key_is_equal_for_spellings_of_one_word(spellings):
    assert len(set(map(compute_script_key, spellings.split()))) == 1


def test_script_key_distinguishes_words():
    words = "মঙা মং লুপা লুপ কাবা কবা খাবা তৌবা তোবা মায়া মাই লাইন লাইনা নুপা নুপী"
    assert len(set(map(compute_script_key, words.split()))) == len(words.split())


def test_script_key_is_invariant_to_transliteration_and_batching():
    choose = random.Random(0).choice
    onsets = [*"কখগঙচজতথদনপফবমরলৱশসহ", "য়", "ক্র", "খ্ব"]
    vowels, codas = ["", *"ািীুেৈোৌ", "াই", "াও", "োয়"], ["", "", *"কলমপনৎং"]
    words = [
        "".join(choose(onsets) + choose(vowels) + choose(codas) for _ in range(choose((1, 2, 3))))
        for _ in range(2000)
    ]
    keys = [compute_script_key(word) for word in words]
    assert Vocabulary(words, MANIPURI).keys == keys == [compute_script_key(key) for key in keys]
    meitei = [to_script(word, "Mtei") for word in words]
    assert [compute_script_key(word) for word in meitei] == keys
    assert [compute_script_key(to_script(word, "Beng")) for word in meitei] == keys


@pytest.mark.parametrize("language", ["mni", "mni-Mtei", "mni_Beng", "MNI"])
def test_corpus_merges_both_scripts_into_most_frequent_spelling(language, tmp_path):
    lines = ["মতম মতম মতম মতম। মীশিং মীশীং", "", "মীশীং ꯃꯤꯁꯤꯡ꯫ মিসিং ꯂꯝ"]
    Corpus.from_lines(lines, TextSettings(language)).save(tmp_path / "corpus")
    corpus = Corpus.load(tmp_path / "corpus")
    assert corpus.vocabulary.words == ["মীশীং", "মতম", "ꯂꯝ"]
    assert corpus.counts.tolist() == [5, 4, 1]
    assert [corpus.get_line(index).tolist() for index in range(3)] == [[1, 1, 1, 1, 0, 0], [], [0, 0, 0, 2]]
    assert [corpus.vocabulary.find(word) for word in ("ꯃꯤꯁꯤꯡ", "ꯃꯇꯝ", "লম")] == [0, 1, 2]
    assert corpus.vocabulary.find("ꯂꯃꯥ") is None


def test_vocabulary_does_not_apply_manipuri_rules_to_bengali():
    vocabulary = Corpus.from_lines(["শিং সিং"], TextSettings("bn")).vocabulary
    assert (len(vocabulary), vocabulary.find("ꯁꯤꯡ"), vocabulary.spelling("শিং", "Mtei")) == (2, None, "শিং")


def test_spelling_prefers_most_frequent_attested_form():
    vocabulary = Corpus.from_lines(["ꯏꯁꯤꯡ ꯏꯁꯤꯡ ꯏꯁꯤꯡ ইশীং ঈশিং ঈশিং ꯃꯇꯝ ꯃꯇꯝ ꯂꯝ লম"], MANIPURI).vocabulary
    assert to_script("ꯏꯁꯤꯡ", "Beng") == "ইশিং"
    most_frequent = vocabulary.truncate(2)
    assert most_frequent.variants == {"ঈশিং": "ꯏꯁꯤꯡ", "ইশীং": "ꯏꯁꯤꯡ"}
    assert [most_frequent.spelling(word, "Beng") for word in most_frequent.words] == ["ঈশিং", "মতম"]
    assert most_frequent.spelling("ꯏꯁꯤꯡ", "Mtei") == most_frequent.spelling("ꯏꯁꯤꯡ", None) == "ꯏꯁꯤꯡ"


def test_find_applies_variant_rules_only_across_scripts_and_outside_short_roots():
    vocabulary = Vocabulary(["লৈবাকশিং", "লাক্লবা"], MANIPURI)
    assert [vocabulary.find(word) for word in ("ꯂꯩꯕꯛꯁꯤꯡ", "লৈবকশিং", "ꯂꯣꯛꯂꯕ")] == [0, None, None]


def test_evaluate_bli_accepts_each_spelling_in_vectors():
    target = Vocabulary(["মীশিং", "মীশীং", "মতম"], MANIPURI)
    assert [target.find(word) for word in ("মীশীং", "মী\u200cশীং", "ꯃꯤꯁꯤꯡ")] == [1, 1, 0]
    axes = np.eye(3, dtype=np.float32)
    source = Vocabulary(["people", "time"], TextSettings("en"))
    space = SharedSpace.from_aligned(Vectors(source, axes[1:]), Vectors(target, axes), "cpu")
    assert evaluate_bli(space, [("people", "ꯃꯤꯁꯤꯡ"), ("time", "ꯃꯇꯝ")]).ranks.tolist() == [1, 1]
    assert evaluate_bli(space, [("time", "ꯃꯤꯁꯤꯡ")]).ranks[0] > 1
