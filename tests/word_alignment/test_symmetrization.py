import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.word_alignment.links import Links
from wahei.word_alignment.symmetrization import select_directional_links, symmetrize_links

link_sets = st.sets(st.tuples(st.integers(0, 2), st.integers(0, 5), st.integers(0, 5)), max_size=25)


def create_links(rows):
    columns = list(zip(*rows, strict=True)) or [()] * 5
    return Links._make(
        np.array(values, like.dtype) for values, like in zip(columns, Links.allocate(0), strict=True)
    )


def symmetrize(forward, reverse, method):
    union = sorted(forward | reverse)
    masks = (np.array([link in side for link in union], bool) for side in (forward, reverse))
    mask = symmetrize_links(create_links([(*link, 1, 1) for link in union]), *masks, method)
    return {link for link, is_selected in zip(union, mask, strict=True) if is_selected}


def parse_links(text):
    return {(0, *map(int, link.split("-"))) for link in text.split()}


def grow_with_sets(forward, reverse, max_aligned_count):
    selected = forward & reverse

    def count_aligned(link):
        return sum(
            any((other[0], other[side]) == (link[0], link[side]) for other in selected) for side in (1, 2)
        )

    def has_neighbor(pair, source, target):
        return any(
            (pair, source + row, target + column) in selected for row in (-1, 0, 1) for column in (-1, 0, 1)
        )

    for _ in forward | reverse:
        for link in sorted(forward | reverse):
            if count_aligned(link) < 2 and has_neighbor(*link):
                selected.add(link)
    for link in sorted(forward) + sorted(reverse):
        if count_aligned(link) <= max_aligned_count:
            selected.add(link)
    return selected


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("forward", "0-0 1-1 1-2 0-5 6-7"),
        ("reverse", "0-0 1-1 2-3 4-0"),
        ("intersection", "0-0 1-1"),
        ("union", "0-0 1-1 1-2 2-3 0-5 4-0 6-7"),
        ("grow-diag", "0-0 1-1 1-2 2-3"),  # 2-3 is adjacent only to 1-2
        ("grow-diag-final-and", "0-0 1-1 1-2 2-3 6-7"),
        ("grow-diag-final", "0-0 1-1 1-2 2-3 0-5 4-0 6-7"),
    ],
)
def test_symmetrize_links_matches_hand_computation(method, expected):
    forward, reverse = parse_links("0-0 1-1 1-2 0-5 6-7"), parse_links("0-0 1-1 2-3 4-0")
    assert symmetrize(forward, reverse, method) == parse_links(expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(link_sets, link_sets, link_sets)
def test_symmetrize_links_matches_set_implementation(shared, forward, reverse):
    forward, reverse = forward | set(sorted(shared)[::4]), reverse | set(sorted(shared)[::4])
    for method, limit in (("grow-diag", -1), ("grow-diag-final-and", 0), ("grow-diag-final", 1)):
        assert symmetrize(forward, reverse, method) == grow_with_sets(forward, reverse, limit)


def test_select_directional_links_keeps_each_tokens_likely_link():
    links = create_links([(0, 0, 0, 0.9, 0.2), (0, 0, 1, 0.8, 0.7), (0, 1, 1, 0.2, 0.6), (1, 0, 0, 0.4, 0.4)])
    is_forward, is_reverse = select_directional_links(links)
    assert is_forward.tolist() == [True, True, False, False]
    assert is_reverse.tolist() == [False, True, True, False]
