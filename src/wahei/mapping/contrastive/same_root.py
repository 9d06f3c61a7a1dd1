"""Same-root word pairs, approximated by a small Levenshtein distance (thesis §5.3.1.2)."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from wahei.mapping.contrastive.settings import LossSettings
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints
from wahei.utils.parallel import get_cpu_count

_DISTANCES_PER_BLOCK = 1 << 26
_MAX_POSITIVES = 100  # per anchor; a short word can be within three edits of thousands


def select_same_root_positives(
    anchors: Ints, vocabulary: Vocabulary, settings: LossSettings, beta: float, rng: np.random.Generator
) -> tuple[WeightedPairs, WeightedPairs]:
    """Return the sampled positives of `anchors` in `vocabulary`, and all of their same-root pairs.

    `settings` gives the edit distance and the mode of sampling with `rng`. Both results are empty if the
    weight `beta` is 0.
    """
    if not beta:
        return WeightedPairs.create_empty(), WeightedPairs.create_empty()
    all_pairs = find_same_root_pairs(anchors, vocabulary.keys, settings.edit)
    if settings.positives == "single":
        return sample_one_per_anchor(all_pairs, rng), all_pairs
    return sample_per_anchor(all_pairs, _MAX_POSITIVES, rng), all_pairs


def find_same_root_pairs(anchors: Ints, words: Sequence[str], max_distance: int) -> WeightedPairs:
    """Return `anchors` paired with the `words` 1 to `max_distance` edits away, sorted by anchor."""
    anchors = np.unique(anchors)
    id_pairs = []
    for block in np.array_split(anchors, len(anchors) * len(words) // _DISTANCES_PER_BLOCK + 1):
        anchor_words = [words[anchor] for anchor in block]
        distances = cdist(
            anchor_words,
            words,
            scorer=Levenshtein.distance,
            score_cutoff=max_distance,
            dtype=np.uint8,
            workers=get_cpu_count(),
        )
        rows, word_ids = np.divmod(np.flatnonzero(distances <= max_distance), len(words))
        id_pairs.append(np.column_stack([block[rows], word_ids])[distances[rows, word_ids] > 0])
    return WeightedPairs.from_ids(*np.concatenate(id_pairs).T)


def sample_one_per_anchor(pairs: WeightedPairs, rng: np.random.Generator) -> WeightedPairs:
    """Return one of each anchor's `pairs`, drawn uniformly with `rng`."""
    _, starts, counts = np.unique(pairs.source, return_index=True, return_counts=True)
    return pairs[starts + rng.integers(counts)]


def sample_per_anchor(pairs: WeightedPairs, max_count: int, rng: np.random.Generator) -> WeightedPairs:
    """Return up to `max_count` of each anchor's `pairs`, drawn with `rng`, with unbiased weights."""
    _, starts, counts = np.unique(pairs.source, return_index=True, return_counts=True)
    is_selected = np.ones(len(pairs), bool)
    for start, count in zip(starts[counts > max_count], counts[counts > max_count], strict=True):
        is_selected[start : start + count] = rng.permutation(count) < max_count
    sizes = np.minimum(counts, max_count)
    return WeightedPairs(
        pairs.source[is_selected], pairs.target[is_selected], np.repeat(counts / sizes, sizes)
    )
