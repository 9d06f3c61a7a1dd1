from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

from helpers.synthetic_data import build_vectors, build_vocabulary, generate_rotation, generate_word_vectors
from wahei import WaheiError
from wahei.corpus.word_scores import WordScores
from wahei.dictionary.translator import Candidate
from wahei.evaluation.analysis import tsne
from wahei.evaluation.analysis.analogies import find_expression_neighbors
from wahei.evaluation.analysis.error_analysis import classify_errors, has_common_root, summarize_errors
from wahei.evaluation.analysis.frequencies import (
    compute_pearson,
    compute_spearman,
    compute_zipf_slope,
    match_top_words,
)
from wahei.evaluation.analysis.hubness import compute_hub_scores
from wahei.evaluation.analysis.isomorphism import (
    compute_eigenvalue_distance,
    compute_eigenvector_similarities,
    measure_isomorphism,
)


@dataclass
class TableTranslator:
    answers: dict
    target_words: object
    seeds = ()

    @property
    def source_words(self):
        return build_vocabulary(self.answers)

    def translate(self, words, k):
        return [[Candidate(answer, 0) for answer in self.answers.get(word, "").split()[:k]] for word in words]


def create_unit_vectors(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def test_classify_errors_assigns_each_category():
    near, far = ["kedi", "köpek", *(f"pet{n}" for n in range(10))], [f"far{n}" for n in range(12)]
    words = [*near, *far, "ev", "kitap", "kitaplar", "ve"]
    target = build_vectors(
        words, create_unit_vectors([*np.linspace(0, 0.5, 12), *np.linspace(2, 2.5, 12), 4, 4, 4, 5])
    )
    answers = {"house": "ev", "book": "kitaplar kitap", "cat": "köpek", "a": "ve", "b": "ve", "c": "ve"}
    translator = TableTranslator(answers | {"odd": "far0", "rare": "ev", "mute": ""}, target.vocabulary)
    gold = {"house": "ev", "Book": "Kitap", "cat": "kedi", "a": "pet1", "b": "pet2", "c": "pet3"}
    gold |= {"odd": "pet4", "rare": "nadir", "unknown": "ev", "mute": "ev"}
    errors = classify_errors(translator, list(gold.items()), target)
    assert {error.word: error.kind for error in errors} == {
        "book": "wrong inflection",
        "cat": "related word",
        **dict.fromkeys("abc", "hub"),
        **dict.fromkeys(["odd", "mute"], "other"),
        **dict.fromkeys(["rare", "unknown"], "out of vocabulary"),
    }
    assert errors[0][2:] == (["kitaplar", "kitap"], ["Kitap"])
    hubs = summarize_errors(errors, example_count=2)[3]
    assert (hubs["kind"], hubs["words"], hubs["share"], len(hubs["examples"])) == ("hub", 3, 33.33, 2)
    assert classify_errors(translator, list(gold.items()))[1].kind == "other"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("মপান", "মপান্দগী", True),
        ("yhtiön", "yhtiössä", True),
        ("control", "concert", False),
        ("de", "del", False),
    ],
)
def test_has_common_root_compares_prefixes(first, second, expected):
    assert has_common_root(first, second) == has_common_root(second, first) == expected


def test_hub_scores_match_hand_calculation():
    translations = TableTranslator({"a": "x y", "b": "x z", "c": "x y", "d": "w x"}, None).translate(
        "abcd", 2
    )
    scores = compute_hub_scores(translations, 1, 6)
    assert (scores.mean, scores.deviation, scores.worst) == (2, 1, [("x", 3), ("w", 1)])
    assert scores.skewness == pytest.approx(
        (52 / 27) / (11 / 9) ** 1.5
    )  # central moments of 3, 1, 0, 0, 0, 0
    assert compute_hub_scores(translations, 2, 6).worst[:2] == [("x", 4), ("y", 2)]
    assert compute_hub_scores([[]], 1, 6).mean == 0


def test_measure_isomorphism_distinguishes_rotation_from_unrelated_space():
    rng = np.random.default_rng(0)
    x, unrelated = (
        side - side.mean(axis=0)
        for side in (generate_word_vectors(80, 8, rng), generate_word_vectors(80, 8, rng))
    )
    words = [f"w{n}" for n in range(80)]
    pairs = [*zip(words, words, strict=True), ("w0", "w1")]
    isomorphic = measure_isomorphism(
        build_vectors(words, x), build_vectors(words[::-1], (x @ generate_rotation(8, rng))[::-1]), pairs
    )
    assert isomorphic == pytest.approx((1, 1, 0))
    dissimilar = measure_isomorphism(build_vectors(words, x), build_vectors(words, unrelated), pairs)
    assert dissimilar.second < 0.5
    assert dissimilar.eigenvalue_distance > 0.5
    with pytest.raises(WaheiError, match="at least 3 word pairs"):
        measure_isomorphism(build_vectors(words, x), build_vectors(words, x), pairs[:2])


def test_eigenvector_similarity_equals_networkx_and_is_none_if_disconnected():
    path = create_unit_vectors([0, 1, 2, 3, 4])  # only neighbors have a cosine above 0.2
    order = [1, 0, 2, 3, 4]
    fiedler = nx.fiedler_vector(nx.path_graph(5), seed=0)
    assert compute_eigenvector_similarities(path, path[order])[0] == pytest.approx(
        abs(fiedler @ fiedler[order]), 1e-5
    )
    assert compute_eigenvector_similarities(path, create_unit_vectors([0, 0.5, 1, 3, 3.5]))[0] is None


def test_eigenvalue_distance_matches_hand_calculation():
    path, two_pairs = create_unit_vectors([0, 0.1, 0.3, 0.7]), create_unit_vectors([0, 0.1, 2, 2.1])
    # Their spectra are 2 + √2, 2, 2 - √2, 0 and 2, 2, 0, 0, and two values make up 90% of each.
    assert compute_eigenvalue_distance(path, two_pairs) == pytest.approx(2)


def test_find_expression_neighbors_solves_analogy():
    source = build_vectors("king man woman", [[1, 1, 0], [0, 1, 0], [0, 0, 1]])
    target = build_vectors("re regina donna", [[0.7, 0.7, 0], [0.7, 0, 0.7], [0, 0, 1]])
    assert find_expression_neighbors(source, target, ["King - man + woman", "woman"], 1) == [
        ["regina"],
        ["donna"],
    ]
    for expression, message in [
        ("king man", "expected words separated by"),
        ("", "cannot parse"),
        ("king + x", "'x'"),
    ]:
        with pytest.raises(WaheiError, match=message):
            find_expression_neighbors(source, target, [expression], 1)


def test_tsne_preserves_clusters_and_handles_few_points():
    groups = np.repeat(np.arange(6), 15)
    points = tsne.compute_tsne(
        8 * np.eye(10)[groups] + np.random.default_rng(0).standard_normal((90, 10)), 10
    )
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:6]
    assert (groups[nearest] == groups[:, None]).all()
    for rows in (np.ones((0, 3)), np.ones((1, 3)), np.ones((4, 3)), np.eye(2, 1)):
        assert np.isfinite(tsne.compute_tsne(rows)).all()
    with pytest.raises(WaheiError, match="at most 2,000"):
        tsne.compute_tsne(np.ones((2001, 2)))


def test_frequency_statistics_match_references():
    first, second = np.array([1.0, 2, 2, 50]), np.array([3.0, 1, 4, 5])
    assert compute_spearman(first, second) == pytest.approx(np.corrcoef([1, 2.5, 2.5, 4], [2, 1, 3, 4])[0, 1])
    assert compute_pearson(first, second) == pytest.approx(np.corrcoef(first, second)[0, 1])
    assert compute_spearman(first, np.ones(4)) is None
    assert compute_pearson(np.ones(4), first) is None
    scores = tuple(
        WordScores(build_vocabulary(words), {"degree": np.array([3, 1, 2])}) for words in ("a b c", "x y z")
    )
    assert match_top_words(scores, "degree", [("A", "z"), ("c", "y"), ("b", "x")], 2) == {
        "a": True,
        "c": False,
    }
    assert compute_zipf_slope(1e9 / np.arange(1, 500) ** 1.5) == pytest.approx(-1.5)
