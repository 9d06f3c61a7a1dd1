import random
from collections import Counter
from itertools import combinations
from os.path import commonprefix

import networkx
import pytest

from wahei.corpus.corpus import Corpus
from wahei.corpus.stemming import StemSettings, stem
from wahei.morphology.gras import compute_stem_classes
from wahei.text.settings import TextSettings


def run_reference_gras(words, settings):
    """Return the pivots by the paper's algorithm, applied to every pair of `words`."""
    splits = {}
    for pair in combinations(range(len(words)), 2):
        prefix_length = len(commonprefix([words[index] for index in pair]))  # noqa: RUF071
        splits[pair] = prefix_length, frozenset(words[index][prefix_length:] for index in pair)
    counts = Counter(
        suffixes for prefix_length, suffixes in splits.values() if prefix_length >= settings.prefix
    )
    graph = networkx.empty_graph(len(words))
    for pair, (prefix_length, suffixes) in splits.items():
        if prefix_length >= settings.shortest_stem and counts[suffixes] >= settings.alpha:
            graph.add_edge(*pair, weight=counts[suffixes])
    pivots = {}
    while graph:
        pivot = max(graph, key=graph.degree)
        members = [pivot]
        for _, word in sorted((-edge["weight"], word) for word, edge in graph[pivot].items()):
            if (1 + len(networkx.common_neighbors(graph, pivot, word))) / graph.degree(
                word
            ) >= settings.delta:
                members.append(word)
            else:
                graph.remove_edge(pivot, word)
        graph.remove_nodes_from(members)
        pivots |= dict.fromkeys(members, pivot)
    return [pivots[index] for index in range(len(words))]


@pytest.mark.parametrize("seed", range(5))
def test_stem_classes_match_reference_implementation(seed):
    rng = random.Random(seed)
    words = list(dict.fromkeys("".join(rng.choices("abc", k=rng.randint(2, 6))) for _ in range(250)))
    settings = StemSettings(prefix=3, alpha=3, shortest_stem=2)
    classes = compute_stem_classes(words, settings)
    assert classes == run_reference_gras(words, settings)
    assert 1 < len(set(classes)) < len(words)


def test_stemmed_corpus_finds_every_form(tmp_path):
    roots = ["paint", "clean", "climb", "shout", "dog"]
    words = [root + suffix for root in roots for suffix in ("", "s", "ed")]
    text = Corpus.from_lines([" ".join(words), "paints painter 1000 1000s"], TextSettings("en"))
    stem(text, StemSettings(prefix=4)).save(tmp_path / "corpus")
    corpus = Corpus.load(tmp_path / "corpus")
    assert corpus.vocabulary.words == ["paints", *roots[1:], "painter", "1000", "1000s"]
    assert corpus.counts.tolist() == [4, 3, 3, 3, 3, 1, 1, 1]
    assert [corpus.vocabulary.find(word.upper()) for word in words] == corpus.get_line(0).tolist()


def test_stemmed_corpus_finds_forms_in_other_script():
    words = [
        root + suffix for root in ("নুপী", "মচু", "লাইরিকশিং", "চহি", "মতম", "লমবী") for suffix in ("", "গী")
    ]
    corpus = stem(Corpus.from_lines([" ".join(words), "নুপিগি"], TextSettings("mni")), StemSettings(prefix=3))
    assert len(corpus.vocabulary) == 6
    assert {corpus.vocabulary.find(word) for word in ("নুপী", "ꯅꯨꯄꯤ", "ꯅꯨꯄꯤꯒꯤ", "নুপিগি")} == {0}


def test_stem_accepts_empty_corpus():
    assert len(stem(Corpus.from_lines([], TextSettings("mni"))).vocabulary) == 0
