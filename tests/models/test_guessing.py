import pickle

import numpy as np
import pytest

import wahei
from wahei.dictionary.translator import Candidate, Guess
from wahei.models.induced_dictionary import CandidateTable, ExamplePairs, InducedDictionary
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary

# -s never changes the translation, and -less always does.
TRANSLATIONS = {
    "moon": "luna",
    "water": "acqua",
    "waterloo": "waterloo",
    "home": "casa",
    "hope": "speranza",
    "homes": "casa",
    "hopes": "speranza",
    "homeless": "senzatetto",
    "hopeless": "disperato",
    "1990": "1990",
    "12": "12",
}


def build_model(translations):
    """Each word has one candidate, with a confidence of 1."""
    source_words, target_words = list(translations), list(dict.fromkeys(translations.values()))
    target_ids = np.array([target_words.index(word) for word in translations.values()])
    forward = CandidateTable(np.arange(len(source_words) + 1), target_ids, np.ones(len(source_words)))
    vocabularies = Vocabulary(source_words, TextSettings("en")), Vocabulary(target_words, TextSettings("it"))
    return InducedDictionary(*vocabularies, forward, None, ExamplePairs([], np.empty((0, 3), int)), None)


@pytest.mark.parametrize(
    ("query", "word", "form", "success_count"),
    [
        ("moons", "luna", "moon", 2),
        ("moonless", "luna", "moon", 0),
        ("waterless", "acqua", "water", 0),
        ("1891", "1891", "1891", 2),
    ],
)
def test_guess_has_its_form_and_the_success_rate_of_two_known_forms(query, word, form, success_count):
    [[guess]] = build_model(TRANSLATIONS).translate([query])
    assert (guess.word, guess.guessed_from) == (word, form)
    assert guess.score == pytest.approx((success_count + 0.5 * 0.05) / (2 + 0.5))


def test_guess_confidence_follows_the_known_forms():
    [[guess]] = build_model(TRANSLATIONS | {"homes": "case"}).translate(["moons"])
    assert guess.score == pytest.approx(1.025 / 2.5)


def test_unattested_ending_gives_no_guess():
    assert build_model(TRANSLATIONS).translate(["moonxyz"]) == [[]]


def test_known_word_is_no_guess():
    [candidate] = wahei.translate(build_model(TRANSLATIONS), "homes")["homes"]
    assert (candidate, candidate.guessed_from) == (Candidate("casa", 1.0), None)


def test_guess_is_a_pair_that_keeps_its_form_when_copied():
    guess = Guess("luna", 0.25, "moon")
    word, score = guess
    assert (word, score) == ("luna", 0.25)
    assert pickle.loads(pickle.dumps(guess)).guessed_from == "moon"
    assert repr(guess._replace(word="sole")) == "Guess(word='sole', score=0.25, guessed_from='moon')"
