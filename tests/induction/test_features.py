import pytest

from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.dictionary.pair_array import PairArray
from wahei.induction.candidates import generate_candidates
from wahei.induction.collection import collect_evidence
from wahei.induction.features import (
    FEATURE_GROUPS,
    PRIOR_WEIGHTS,
    extract_additional_features,
    extract_core_features,
)


@pytest.fixture(scope="module")
def extract_names():
    pair, empty = generate_language_pair(200, 40), PairArray.create_empty()
    evidence = collect_evidence(
        build_corpus_index(*pair.source), build_corpus_index(*pair.target), 200, empty, empty, 0
    ).forward
    pool = generate_candidates(evidence, 40)
    return lambda groups: [
        *extract_core_features(evidence, pool, groups),
        *extract_additional_features(evidence, pool, groups),
    ]


def test_feature_names_are_unique_and_match_prior_weights(extract_names):
    names = extract_names(FEATURE_GROUPS)
    assert len(names) == len(set(names))
    assert PRIOR_WEIGHTS.keys() - names == {"vectors: csls", "external"}  # neither exists for this input


@pytest.mark.parametrize("group", ["links", "stems", "spelling", "frequency", "forms", "endings", "seeds"])
def test_omitted_group_removes_exactly_its_features(extract_names, group):
    names = extract_names(FEATURE_GROUPS)
    expected = [name for name in names if not name.startswith(f"{group}:")]
    assert extract_names(FEATURE_GROUPS - {group}) == expected != names
