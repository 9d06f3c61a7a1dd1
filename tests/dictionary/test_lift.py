import zipfile

import pytest

from wahei import WaheiError
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.pairs import swap_pairs

PAIRS = [("ishi", "water"), ("yum", "house"), ("hui", "dog")]


def format_entry(headwords, glosses, extra=""):
    forms = "".join(f'<form lang="{label}"><text>{text}</text></form>' for label, text in headwords.items())
    sense = "".join(f'<gloss lang="{label}"><text>{text}</text></gloss>' for label, text in glosses.items())
    return f"<entry><lexical-unit>{forms}</lexical-unit>{extra}<sense>{sense}</sense></entry>"


def format_lift(*entries):
    return f'<lift version="0.13">{"".join(entries)}</lift>'


@pytest.fixture
def read_pairs(write_file):
    def read(entries, source, target):
        return [
            *filter(
                all, read_dictionary(write_file("a.lift", format_lift(*entries)), languages=(source, target))
            )
        ]

    return read


@pytest.mark.parametrize("label", ["mni", "qaa-x-abc"])
@pytest.mark.parametrize("stray_index", [0, 3])
def test_read_dictionary_ignores_stray_entry(read_pairs, label, stray_index):
    entries = [format_entry({label: headword}, {"en": gloss}) for headword, gloss in PAIRS]
    entries.insert(stray_index, format_entry({"en": "todo"}, {label: "khara"}))
    assert read_pairs(entries, "mni", "en") == read_pairs(entries, "und", "und") == PAIRS
    assert read_pairs(entries, "en", "mni") == swap_pairs(PAIRS)


def test_read_dictionary_reads_both_halves_of_bidirectional_dictionary(read_pairs):
    pairs = [(f"yum{letter}", f"house{letter}") for letter in "abcdefghijklmnopqrstu"]
    entries = [format_entry({"mni": headword}, {"en": gloss}) for headword, gloss in pairs[:11]]
    entries += [format_entry({"en": gloss}, {"mni": headword}) for headword, gloss in pairs[11:]]
    assert read_pairs(entries, "mni", "en") == pairs


def test_read_dictionary_omits_transcriptions_affixes_and_notation(read_pairs):
    entries = [
        format_entry({"qaa-x-abc-ipa": "jum", "qaa-x-abc": "yum [Kakching]"}, {"en": "long.house"}),
        format_entry({"qaa-x-abc": "da"}, {"en": "at"}, '<trait name="morph-type" value="suffix"/>'),
        format_entry({"qaa-x-abc": "ei"}, {"en": "1SG"}),
    ]
    assert read_pairs(entries, "mni", "en") == [("yum", "long house")]


def test_read_dictionary_never_takes_private_use_tag_for_analysis_language(read_pairs):
    entries = [format_entry({"qaa-x-abc": "yum"}, {"en": "house", "fr": "maison", "qaa-x-abc": "typo"})]
    assert read_pairs(entries, "fr", "mni") == [("maison", "yum")]
    assert read_pairs(entries, "fr", "en") == [("maison", "house")]
    with pytest.raises(WaheiError, match="headwords are in qaa-x-abc, and its glosses in en, fr"):
        read_pairs(entries, "mni", "es")


def test_read_dictionary_finds_lift_file_in_fieldworks_export(write_file, tmp_path):
    write_file("export/a.lift", format_lift(format_entry({"mni": "yum"}, {"en": "house"})))
    write_file("export/a.lift-ranges", "<lift-ranges/>")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path in (tmp_path / "export").iterdir():
            archive.write(path, f"export/{path.name}")
    assert (
        read_dictionary(tmp_path / "export") == read_dictionary(tmp_path / "export.zip") == [("yum", "house")]
    )
