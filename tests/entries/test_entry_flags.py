"""Names, redundant translations, learned lemmas and core vocabulary, on small constructed texts."""

from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest

import wahei
from helpers.synthetic_languages import generate_language_pair
from wahei.entries.lookup import TermIndex
from wahei.lexicon.entry_selection import select_entries
from wahei.models.entry_dictionary import Entry, EntryDictionary, Translation
from wahei.morphology.substrings import SubstringHashes

PAIR = generate_language_pair(500, 60)


def induce_with_terms(terms):
    """Return a model of `PAIR` in which line n also has the pair `terms[n]` as its second word."""
    sides = [[line.capitalize() for line in lines] for lines in (PAIR.source, PAIR.target)]
    for index, pair in enumerate(terms):
        for lines, term in zip(sides, pair, strict=True):
            first_word, remainder = lines[index].split(" ", 1)
            lines[index] = f"{first_word} {term} {remainder}"
    return wahei.induce(*sides, source_lang="xx", target_lang="yy", parallel=True)


@pytest.fixture(scope="module")
def model():
    titles = [("President", "Президент")] * 60 + [("president", "президент")] * 4
    return induce_with_terms(titles + [("Marta", "Марта")] * 60 + [("ATM", "банкомат")] * 20)


def test_capitalized_word_is_no_name_if_it_recurs_in_lower_case(model):
    assert model.find_entry("Marta").kind == "name"
    assert model.find_entry("President").kind == "loanword"


def test_acronym_is_a_name_unless_the_whole_text_is_uppercase(model):
    assert model.find_entry("ATM").kind == "name"
    source = [line.upper() for line in PAIR.source]
    uppercase = wahei.induce(source, PAIR.target, source_lang="xx", target_lang="yy", parallel=True)
    assert next(uppercase.iter_entries()).kind == "word"


def test_lemmas_follow_the_case_within_sentences():
    lines = ["Die Reise beginnt.", "Frage den Lehrer!", "Rechnung bezahlt."] * 3
    lines += [line.capitalize() for line in PAIR.source[len(lines) :]]
    german = wahei.induce(lines, PAIR.target, source_lang="de", target_lang="yy", parallel=True)
    text = german.bitext.source
    assert [text.lemmas[text.corpus.vocabulary.find(word)] for word in ("reise", "frage")] == [
        "reise",
        "fragen",
    ]
    assert german.find_entry("rechnung").headword == "Rechnung"


def replace_confidences(terms, function):
    translations = terms.table.translations
    translations = translations._replace(confidences=function(translations.confidences))
    return TermIndex(replace(terms.table, translations=translations), terms.vocabulary)


@pytest.mark.parametrize(("reverse_confidence", "is_selected"), [(0.25, True), (0, False)])
def test_default_selection_discounts_a_translation_that_does_not_lead_back(
    model, reverse_confidence, is_selected
):
    # With no reverse confidence, 0.4 is discounted to 0.4 * (0.02 / 0.25) ** 0.25 = 0.21, below 0.3.
    model = replace(
        model,
        source_terms=replace_confidences(model.source_terms, lambda values: np.full_like(values, 0.4)),
        target_terms=replace_confidences(
            model.target_terms, lambda values: np.full_like(values, reverse_confidence)
        ),
    )
    headword = next(entry.headword for entry in model.iter_entries() if entry.count < 50)
    assert (headword in {entry.headword for entry in select_entries(model, 1)}) == is_selected
    assert headword in {entry.headword for entry in select_entries(model, 1, min_confidence=0.3)}


@pytest.mark.parametrize(("confidence", "expected"), [(0.6, ["day"]), (0.4, [])])
def test_only_a_confident_translation_is_selected_below_a_copy(model, monkeypatch, confidence, expected):
    entry = Entry(
        "Tag", "word", 9, [], [Translation("tag", 0.9, is_copy=True), Translation("day", confidence)]
    )
    monkeypatch.setattr(EntryDictionary, "get_entry", lambda *_: entry)
    assert [
        item.word for entry in islice(select_entries(model, 3, 0.2), 1) for item in entry.translations
    ] == expected


def test_most_frequent_headwords_are_selected_at_any_confidence(model):
    terms = replace_confidences(model.source_terms, lambda values: values / 1000)
    expected = {entry.headword for entry in model.iter_entries() if entry.count >= 50} - {"Marta"}
    assert expected
    assert {entry.headword for entry in select_entries(replace(model, source_terms=terms), 3)} == expected


def test_short_words_with_colliding_hashes_keep_separate_lemmas():
    words = ["ба", *map("".join, product("вгджзклмнпрстфхцчш", "еиоуыэюя", "вгджз"))]
    similarities = SubstringHashes.from_words(words).compute_similarity(
        np.zeros(1, int), np.arange(len(words))
    )
    colliding_word = words[np.flatnonzero(similarities == 1)[1]]
    backward = induce_with_terms([("zebra", "ба")] * 60 + [("zebra", colliding_word)] * 20).reversed()
    assert backward.find_headword(colliding_word) is None
