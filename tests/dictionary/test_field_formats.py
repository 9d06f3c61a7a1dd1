import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei import WaheiError
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.dictionary.formats.lift_writer import write_lift
from wahei.dictionary.pairs import swap_pairs

LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13">
<header><fields><field tag="x"><form lang="en"><text>about</text></form></field></fields></header>
<entry id="1">
  <lexical-unit>
    <form lang="mni-Beng"><text>য়ুম</text></form>
    <form lang="mni-Mtei"><text>ꯌꯨꯝ</text></form>
    <form lang="mni-fonipa"><text>jum</text></form>
  </lexical-unit>
  <sense>
    <gloss lang="en"><text>ho<span class="b">use</span></text></gloss>
    <gloss lang="hi"><text>घर</text></gloss>
    <definition><form lang="en"><text>a place to live</text></form></definition>
    <example><form lang="mni-Beng"><text>ঐগী য়ুম</text></form></example>
  </sense>
  <etymology><gloss lang="en"><text>older</text></gloss></etymology>
</entry>
<entry id="2">
  <lexical-unit><form lang="mni-Beng"><text>চা-</text></form></lexical-unit>
  <citation><form lang="mni-Beng"><text>চাবা</text></form></citation>
  <sense>
    <definition><form lang="en"><text>eat; dine</text></form></definition>
    <subsense><gloss lang="en"><text>consume</text></gloss></subsense>
  </sense>
</entry>
<entry id="3" dateDeleted="2020-01-01">
  <lexical-unit><form lang="mni-Beng"><text>মৈ</text></form></lexical-unit>
  <sense><gloss lang="en"><text>fire</text></gloss></sense>
</entry>
</lift>"""
LIFT_PAIRS = [("য়ুম", "house"), ("ꯌꯨꯝ", "house"), ("চাবা", "eat"), ("চাবা", "dine"), ("চাবা", "consume")]

TOOLBOX = r"""\_sh v3.0  400  MDF 4.0

\lx yum
\ps n
\sn 1
\ge house ; home
\gn ghar
\de a place to live
\xv eigi yum
\sn 2
\de family
  line
\se yumthek
\ge roof_top

\lx ca-
\lc caba
\ge
\re eat

\lx mei
\re *
"""
TOOLBOX_PAIRS = [
    ("yum", "house"),
    ("yum", "home"),
    ("yum", "family line"),
    ("yumthek", "roof top"),
    ("caba", "eat"),
    ("mei", ""),
]


@pytest.mark.parametrize(
    ("name", "content", "pairs"),
    [("a.lift", LIFT, LIFT_PAIRS), ("a.db", TOOLBOX, TOOLBOX_PAIRS)],
    ids=["LIFT", "Toolbox"],
)
def test_read_dictionary_orients_pairs_by_languages(write_file, tmp_path, name, content, pairs):
    path = write_file(name, content.replace("\n", "\r\n"))
    assert read_dictionary(path) == read_dictionary(path, languages=("mni", "en")) == pairs
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, name)
    assert read_dictionary(tmp_path / "a.zip", languages=("eng_Latn", "mni")) == swap_pairs(pairs)


def test_read_dictionary_selects_glosses_by_language(write_file):
    assert read_dictionary(write_file("a.lift", LIFT), languages=("hi", "mni"))[:2] == [
        ("घर", "য়ুম"),
        ("घर", "ꯌꯨꯝ"),
    ]
    assert [*filter(all, read_dictionary(write_file("a", TOOLBOX), languages=("mni", "hi")))] == [
        ("yum", "ghar")
    ]
    with pytest.raises(WaheiError, match=r"languages mni and ta\..* its glosses in en, hi"):
        read_dictionary(write_file("a.lift", LIFT), languages=("mni", "ta"))


def test_read_dictionary_matches_private_use_tag(write_file):
    path = write_file("a.lift", LIFT.replace("mni-Beng", "qaa-x-abc").replace("mni-", "qaa-fonipa-x-"))
    assert read_dictionary(path, languages=("en", "mni"))[:2] == [("house", "য়ুম"), ("eat", "চাবা")]


def test_read_dictionary_rejects_xml_entities(write_file):
    with pytest.raises(WaheiError, match="declares XML entities"):
        read_dictionary(write_file("a.lift", LIFT.replace("<lift", '<!DOCTYPE lift [<!ENTITY a "b">]><lift')))


WORD = st.text("abNO3.<>&\"'কি", min_size=1, max_size=4)


@given(st.dictionaries(WORD, st.lists(WORD, min_size=1, max_size=3, unique=True), min_size=1))
def test_read_dictionary_round_trips_exported_lift(tmp_path_factory, entries):
    directory = tmp_path_factory.mktemp("lexicon")
    pairs = [(word, gloss) for word, glosses in entries.items() for gloss in glosses]
    scored = ((word, [(gloss, 0.5) for gloss in glosses]) for word, glosses in entries.items())
    write_lift(scored, directory / "a.lift", "mni", "en")
    assert read_dictionary(directory / "a.lift") == pairs
