"""The dynamic program against an enumeration of every alignment, and the band around it."""

from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import t as student_t

from wahei.sentence_alignment.band import MAX_DRIFT, build_bands, find_longest_chain
from wahei.sentence_alignment.lattice import MAX_LINK_SIZE, LinkModel, SideScores, WordScores, decode_lattice
from wahei.sentence_alignment.scoring import LengthModel

NO_ANCHORS = np.empty((0, 2), int)


def make_side(rng, size):
    lengths = np.append(0, np.cumsum(rng.uniform(40, 80, size)))
    scores = rng.normal(size=(size, MAX_LINK_SIZE)), rng.normal(size=size)
    return SideScores(np.zeros(size, np.int32), lengths, *scores, rng.integers(2, size=size))


def score_link(source, target, words, model, i, j, stop_i, stop_j):
    height, width, offsets = stop_i - i, stop_j - j, words.cells.offsets
    left = source.cumulative_lengths[stop_i] - source.cumulative_lengths[i]
    right = target.cumulative_lengths[stop_j] - target.cumulative_lengths[j]
    spread = model.lengths.scale * np.sqrt(0.25 + 150 / (left + right + 20))
    return (
        sum(words.forward[offsets[stop_i - 1] + column, height - 1] for column in range(j, stop_j))
        + sum(words.backward[offsets[row] + stop_j - 1, width - 1] for row in range(i, stop_i))
        + student_t.logpdf(np.log(right / left), 4, scale=spread)
        + model.size_scores[height - 1, width - 1]
        + model.ending_scores[source.endings[stop_i - 1], target.endings[stop_j - 1]]
        + source.group_scores[stop_i - 1, height - 1]
        + target.group_scores[stop_j - 1, width - 1]
    )


@pytest.mark.parametrize("seed", range(3))
def test_decode_lattice_matches_enumeration(seed):
    rng, rows, columns = np.random.default_rng(seed), 3, 4
    source, target = make_side(rng, rows), make_side(rng, columns)
    nodes, cells = build_bands(np.array([[0, 0], [rows, columns]]), NO_ANCHORS)
    words = WordScores(cells, *rng.normal(size=(2, rows * columns, MAX_LINK_SIZE)).astype(np.float32))
    transitions = np.log(rng.dirichlet([9, 1, 1], 3))
    model = LinkModel(rng.normal(size=(4, 4)), transitions, rng.normal(size=(2, 2)), LengthModel(0.0, 0.2))
    link_scores = {
        (i, stop_i, j, stop_j): score_link(source, target, words, model, i, j, stop_i, stop_j)
        for (i, stop_i), (j, stop_j) in product(
            combinations(range(rows + 1), 2), combinations(range(columns + 1), 2)
        )
    }

    def enumerate_paths(i, j, state, score, links):
        if (i, j) == (rows, columns):
            yield np.exp(score), links
        if i < rows:
            yield from enumerate_paths(
                i + 1, j, 1, score + transitions[state, 1] + source.gap_scores[i], links
            )
        if j < columns:
            yield from enumerate_paths(
                i, j + 1, 2, score + transitions[state, 2] + target.gap_scores[j], links
            )
        for link, link_score in link_scores.items():
            if link[::2] == (i, j):
                yield from enumerate_paths(
                    *link[1::2], 0, score + transitions[state, 0] + link_score, [*links, link]
                )

    paths, expected = list(enumerate_paths(0, 0, 0, 0.0, [])), Counter()
    total = sum(weight for weight, _ in paths)
    for weight, links in paths:
        expected.update(dict.fromkeys(links, weight / total))
    best_links = max(
        (links for _, links in paths), key=lambda links: sum(expected[link] - 0.1 for link in links)
    )

    ranges, posteriors, _ = decode_lattice(nodes, source, target, words, model, 0.1)
    assert list(map(tuple, ranges.tolist())) == best_links != []
    assert posteriors == pytest.approx([expected[link] for link in best_links], abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=7))
def test_find_longest_chain_matches_brute_force(points):
    def is_chain(subset):
        return all(left[0] < right[0] and left[1] < right[1] for left, right in pairwise(subset))

    subsets = (subset for size in range(len(points) + 1) for subset in combinations(sorted(points), size))
    chain = find_longest_chain(np.array(points, int).reshape(-1, 2)).tolist()
    assert is_chain(chain)
    assert len(chain) == max(map(len, filter(is_chain, subsets)))


@given(
    st.lists(st.tuples(st.integers(1, 900), st.integers(1, 900)), min_size=1, max_size=4), st.integers(0, 9)
)
def test_build_bands_is_connected_and_linear_in_size(sizes, anchor_count):
    corners, rng = np.cumsum([(0, 0), *sizes], axis=0), np.random.default_rng(0)
    anchors = find_longest_chain(rng.integers(corners[-2], corners[-1], (anchor_count, 2)))
    nodes, _ = build_bands(corners, anchors)
    for row, column in [*corners, *anchors]:
        assert nodes.first[row] <= column < nodes.stop[row]
    assert (nodes.first[1:] < nodes.stop[:-1]).all()
    assert (np.diff(nodes.first) >= 0).all()
    assert (np.diff(nodes.stop) >= 0).all()
    assert (nodes.stop - nodes.first).sum() < 3 * MAX_DRIFT * corners[-1].sum()
