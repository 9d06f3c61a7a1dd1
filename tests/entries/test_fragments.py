"""English against Italian, whose lemmatizer turns parts of a plural phrase into plausible words."""

import numpy as np
import pytest

import wahei
from wahei.entries.fragments import promote_wholes

NOUNS = {
    "dog": "cane", "cat": "gatto", "tree": "albero", "river": "fiume", "house": "casa", "book": "libro",
    "table": "tavolo", "garden": "giardino", "bread": "pane", "water": "acqua", "sun": "sole", "sea": "mare",
    "right": "diritto", "rights": "diritti", "human": "umano", "man": "uomo",
}  # fmt: skip
FILLER_COUNT = 70  # more frequent than the phrase's words, which are therefore content words


@pytest.fixture(scope="module")
def model():
    rng, lines = np.random.default_rng(0), []
    fillers = ["".join(rng.choice(list("bcdfgklmnp"), 6)) for _ in range(2 * FILLER_COUNT)]
    fillers = list(zip(fillers[::2], fillers[1::2], strict=True))
    for index in range(1500):
        pairs = [fillers[filler] for filler in rng.choice(FILLER_COUNT, 7, replace=False)]
        if index % 25:
            pairs.insert(rng.integers(8), list(NOUNS.items())[rng.integers(len(NOUNS))] if index % 3 else ())
        else:
            translation = "diritti umani" if rng.random() < 0.55 else "diritti civili"
            pairs.insert(rng.integers(8), ("human rights", translation))
        lines.append([" ".join(side) for side in zip(*filter(None, pairs), strict=True)])
    return wahei.induce(*zip(*lines, strict=True), source_lang="en", target_lang="it", parallel=True)


def test_phrase_outranks_the_lemma_of_its_fragment(model):
    words = [candidate.word for candidate in model.translate(["human rights"], 10)[0]]
    assert set(words[:2]) == {"diritti umani", "diritti civili"}


def test_inflected_phrase_gets_no_phrase_that_the_text_lacks(model):
    phrases = {
        candidate.word for candidate in model.translate(["human rights"], 10)[0] if " " in candidate.word
    }
    assert phrases == {"diritti umani", "diritti civili"}


def test_promote_wholes_orders_a_chain_of_fragments():
    scores = promote_wholes(np.array([3.0, 1.0, 0.0, 2.0]), np.array([0, 1]), np.array([1, 2]))
    assert scores.tolist() == [-1, 0, 3, 2]
