import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.morphology.affix_rules import AffixRules
from wahei.morphology.rewrites import find_rewrite
from wahei.morphology.spelling_rules import apply_spelling_rules, learn_spelling_rules, select_variants
from wahei.morphology.substrings import SubstringHashes

STEMS = ["sangpet", "taray", "ballasiw", "rugi", "darum", "gatang", "lukat", "kanta"]


def learn_rules(pairs):
    return AffixRules.from_examples((form, find_rewrite(form, citation), 1.0) for form, citation in pairs)


def propose_citations(rules, form):
    proposals = rules.propose_citations([form])
    return list(zip(proposals.citations, proposals.probabilities.tolist(), strict=True))


@pytest.mark.parametrize(
    ("inflect", "cite"),
    [
        (lambda stem: f"{stem}ssa", lambda stem: f"{stem}da"),
        (lambda stem: f"ya{stem}", lambda stem: f"oku{stem}"),
        (lambda stem: f"{stem[0]}imm{stem[1:]}", lambda stem: f"{stem[0]}um{stem[1:]}"),
        (lambda stem: f"{stem[0]}in{stem[1:]}", lambda stem: f"{stem}en"),
        (lambda stem: f"{stem[0]}in{stem[1:]}", lambda stem: f"me{stem}"),
        (lambda stem: stem, lambda stem: f"{stem[0]}um{stem[1:]}"),
    ],
    ids=["suffix", "prefix", "infix", "infix to suffix", "infix to prefix", "added infix"],
)
def test_affix_rules_generalize_to_an_unseen_stem(inflect, cite):
    rules = learn_rules((inflect(stem), cite(stem)) for stem in STEMS)
    assert propose_citations(rules, inflect("pilot"))[0][0] == cite("pilot")


def test_affix_rules_interpolate_each_context_with_the_next_shorter_one():
    # The one example removes "s". With the smoothing 1.5, the edit has 0 in the empty context, which cannot
    # contain "s", then 1 / 2.5 after "s", and (1 + 1.5 * 0.4) / 2.5 after "ts". No edit has 0.6 ** (n + 1).
    rules = learn_rules([("cats", "cat")])
    assert dict(propose_citations(rules, "dogs")) == pytest.approx({"dog": 0.4, "dogs": 0.6**2})
    assert dict(propose_citations(rules, "bits")) == pytest.approx({"bit": 0.64, "bits": 0.6**3})


def test_affix_rules_with_selected_examples_equal_rules_of_those_examples():
    pairs = [("cats", "cat"), ("cities", "city"), ("ladies", "lady"), ("ties", "tie"), ("unties", "tie")]
    selected = learn_rules(pairs).select_examples(np.array([True, False, True, False, False]))
    for form in ("parties", "unities", "hats"):
        expected = dict(propose_citations(learn_rules([pairs[0], pairs[2]]), form))
        assert dict(propose_citations(selected, form)) == pytest.approx(expected)


def test_affix_rules_without_examples_keep_the_form():
    assert propose_citations(learn_rules([]), "talossa") == [("talossa", 1.0)]


def test_find_rewrite_rejects_unrelated_words():
    assert find_rewrite("talossa", "koira") is None


@given(st.lists(st.tuples(*[st.text("abk", min_size=1, max_size=7)] * 2)), st.text("abk", min_size=1))
def test_affix_rules_propose_nonempty_words_with_at_most_unit_probability(pairs, form):
    proposals = propose_citations(learn_rules(pair for pair in pairs if find_rewrite(*pair)), form)
    assert all(citation and "\0" not in citation for citation, _ in proposals)
    assert sum(probability for _, probability in proposals) < 1.1


def test_spelling_rules_learn_the_context_of_a_change():
    pairs = [("maj", "mai"), ("toj", "toi"), ("kuj", "kui")]
    rules = learn_spelling_rules(pairs, ["mai", "toi", "kui", "jam", "jut"])
    assert apply_spelling_rules(["roj", "jaj"], rules) == ["roi", "jai"]


def test_spelling_rules_ignore_a_single_example():
    assert learn_spelling_rules([("maj", "mai")], ["mai"]) == []


def test_select_variants_follows_the_dictionary():
    variants = {"colour": ["color"], "honour": ["honor"], "grey": ["gray"], "centre": ["center"]}
    assert select_variants(variants, [("colour", "color"), ("grey", "grey")]) == {
        "colour": "color",
        "honour": "honor",
    }


def test_similarity_finds_a_stem_at_any_position():
    hashes = SubstringHashes.from_words(["genda", "okugenda", "gendako", "tambula"])
    prefixed, suffixed, unrelated = hashes.compute_similarity([0, 0, 0], [1, 2, 3])
    assert min(prefixed, suffixed) > 0.6
    assert unrelated < 0.3
