import pytest

from wahei.morphology.lemmatizer import lemmatize_vocabulary, load_lemmatizer
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary


def lemmatize_words(words, language, counts=None, capitalized=None):
    vocabulary = Vocabulary.from_normalized(words, TextSettings(language))
    return lemmatize_vocabulary(
        load_lemmatizer(language), vocabulary, counts or [1] * len(words), capitalized or {}
    )


def test_unknown_word_has_no_lemma():
    assert lemmatize_words(["children", "xqzt"], "eng_Latn") == ["child", None]


def test_language_may_have_no_lemmatizer():
    assert load_lemmatizer("mni") is None


def test_lemmatizer_works_if_the_cache_directory_cannot_be_created(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert lemmatize_words(["लड़कों"], "hi") == lemmatize_words(["लड़के"], "hi") != [None]


def test_case_distinguishes_noun_from_verb_form():
    assert lemmatize_words(["reise", "frage"], "de", capitalized={0: "Reise"}) == ["reise", "fragen"]


@pytest.mark.parametrize(("counts", "expected"), [([158, 50], "daten"), ([60, 50], "datum")])
def test_capitalized_form_stays_a_lemma_if_it_outnumbers_the_listed_one(counts, expected):
    assert lemmatize_words(["daten", "datum"], "de", counts, {0: "Daten", 1: "Datum"}) == [expected, "datum"]


def test_compound_is_decomposed_if_capitalized():
    lemmas = lemmatize_words(["programmversion"], "de", capitalized={0: "Programmversion"})
    assert lemmas == ["programmversion"]


def test_name_is_its_own_lemma_unless_the_lexeme_has_lowercase_forms():
    words, capitalized = ["damasco", "elimina", "eliminano"], {0: "Damasco", 1: "Elimina"}
    assert lemmatize_words(words, "it") == ["damascare", "eliminare", "eliminare"]
    assert lemmatize_words(words, "it", capitalized=capitalized) == ["damasco", "eliminare", "eliminare"]


@pytest.mark.parametrize(
    ("words", "counts", "expected"),
    [
        (["martello", "libri"], [6, 1], "martello"),
        (["martello", "libri"], [2, 1], "martellare"),
        (["martello", "libri", "martellare"], [6, 1, 1], "martellare"),
        (["martello", "libri", "martellava"], [6, 1, 7], "martellare"),
        (["reputo", "libri"], [6, 1], "reputare"),  # no noun has the plural "reputi"
    ],
)
def test_homograph_is_a_lemma_if_it_dominates_and_has_forms(words, counts, expected):
    assert lemmatize_words(words, "it", counts)[0] == expected
