"""GRAS, the unsupervised graph-based stemmer of Paik et al. (2011) (thesis §3.5.4)."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from wahei.utils.settings import Fraction, Positive, Settings

# The pair count is quadratic in the size of a prefix group, so only its most frequent words are paired.
_MAX_PREFIX_GROUP_SIZE = 500

type _SuffixPairCounts = dict[str, dict[str, int]]
type _Graph = dict[int, dict[int, int]]


class StemSettings(Settings, frozen=True):
    """Parameters of GRAS."""

    prefix: Positive | None = None  # l: the common prefix length of paired words; default: mean word length
    alpha: Positive = 4  # minimum count of a suffix pair
    delta: Fraction = 0.8  # minimum cohesion of a word with its pivot
    shortest_stem: Positive = 3  # minimum stem length


def compute_stem_classes(words: Sequence[str], settings: StemSettings) -> list[int]:
    """Return, for each of `words`, the index of the pivot of its stem class under `settings`.

    `words` must be distinct and in descending order of frequency. A word with a digit is its own pivot.
    """
    words_by_id = {index: word for index, word in enumerate(words) if not any(map(str.isdigit, word))}
    prefix_length = settings.prefix or round(sum(map(len, words_by_id.values())) / max(len(words_by_id), 1))
    pair_counts = _count_suffix_pairs(list(words_by_id.values()), prefix_length, settings.alpha)
    pivots = _assign_pivots(_build_graph(words_by_id, pair_counts, settings.shortest_stem), settings.delta)
    return [pivots.get(index, index) for index in range(len(words))]


def _count_suffix_pairs(words: list[str], prefix_length: int, min_count: int) -> _SuffixPairCounts:
    """Return the symmetric counts of the suffix pairs that follow the longest common prefix of two words."""
    from rapidfuzz.distance import Prefix

    groups = defaultdict(list)
    for word in words:
        groups[word[:prefix_length]].append(word)
    counts: Counter[tuple[str, str]] = Counter()
    for group in groups.values():
        for first, second in combinations(sorted(group[:_MAX_PREFIX_GROUP_SIZE]), 2):
            common_length = Prefix.similarity(first, second)
            counts[first[common_length:], second[common_length:]] += 1
    pair_counts: _SuffixPairCounts = defaultdict(dict)
    for (first, second), count in counts.items():
        if count >= min_count:
            pair_counts[first][second] = pair_counts[second][first] = count
    return pair_counts


def _build_graph(words: dict[int, str], pair_counts: _SuffixPairCounts, min_stem_length: int) -> _Graph:
    """Return the graph that connects `words` that differ by a suffix pair, weighted by the pair's count."""
    max_suffix_length = max(map(len, pair_counts), default=0)
    forms_by_stem: dict[str, dict[str, int]] = defaultdict(dict)
    for index, word in words.items():
        for stem_length in range(max(min_stem_length, len(word) - max_suffix_length), len(word) + 1):
            if word[stem_length:] in pair_counts:
                forms_by_stem[word[:stem_length]][word[stem_length:]] = index
    graph: _Graph = defaultdict(dict)
    for forms in forms_by_stem.values():
        for suffix, index in forms.items():
            for paired_suffix in pair_counts[suffix].keys() & forms.keys():
                graph[index][forms[paired_suffix]] = pair_counts[suffix][paired_suffix]
    return graph


def _assign_pivots(graph: _Graph, min_cohesion: float) -> dict[int, int]:
    """Return the pivot of each node, and consume `graph`.

    Each step removes one class: the node of maximum degree, and its neighbors with at least `min_cohesion`.
    """
    pivots: dict[int, int] = {}
    queue = sorted((-len(edges), index) for index, edges in graph.items())
    while queue:
        negative_degree, pivot = heapq.heappop(queue)
        if pivot in pivots:
            continue
        edges = graph[pivot]
        if len(edges) < -negative_degree:  # stale queue entry
            heapq.heappush(queue, (-len(edges), pivot))
            continue
        for word in sorted(edges, key=lambda word: (-edges[word], word)):
            if (1 + len(edges.keys() & graph[word].keys())) / len(graph[word]) < min_cohesion:
                del edges[word], graph[word][pivot]
        for member in [pivot, *edges]:
            pivots[member] = pivot
            for neighbor in graph.pop(member):
                del graph[neighbor][member]
    return pivots
