"""CSLS matching of mapped vectors, which yields the pairs of the next self-learning iteration."""

from dataclasses import dataclass

import numpy as np

from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.csls import find_csls_shortlists
from wahei.search.dense import Neighbors
from wahei.utils.arrays import Floats, Ints

_MAX_SHORTLIST_LENGTH = 32


@dataclass(frozen=True)
class Matching:
    """The candidates of each word in both directions, ordered by CSLS."""

    forward: Neighbors
    backward: Neighbors

    @classmethod
    def from_vectors(
        cls, source: Floats, target: Floats, device: str, keep_probability: float = 1
    ) -> Matching:
        """Return the matching of the mapped vectors `source` and `target`, searched on `device`.

        The shortlists are long enough for about 95% of the samples at `keep_probability`.
        """
        return cls(
            *find_csls_shortlists(
                source, target, min(round(3 / keep_probability), _MAX_SHORTLIST_LENGTH), device
            )
        )

    def compute_similarity(self) -> float:
        """Return the self-learning objective: the mean of each word's highest similarity."""
        return float(self.forward.scores.max(axis=1).mean() + self.backward.scores.max(axis=1).mean()) / 2

    def compute_forward_similarity(self, word_count: int) -> float:
        """Return MUSE's criterion: the mean best-match similarity of the first `word_count` source words."""
        return float(self.forward.scores[:word_count, 0].mean())

    def get_forward_pairs(self) -> WeightedPairs:
        """Return each source word with its best candidate."""
        return WeightedPairs.from_ids(np.arange(len(self.forward.ids)), self.forward.ids[:, 0])

    def get_mutual_pairs(self) -> WeightedPairs:
        """Return the pairs whose words are each other's best candidate."""
        best_ids = self.forward.ids[:, 0]
        mutual_ids = np.flatnonzero(self.backward.ids[best_ids, 0] == np.arange(len(best_ids)))
        return WeightedPairs.from_ids(mutual_ids, best_ids[mutual_ids])

    def get_best_pairs(self) -> WeightedPairs:
        """Return each word of both sides with its best candidate."""
        return _merge_directions(self.forward.ids[:, 0], self.backward.ids[:, 0])

    def sample_pairs(self, keep_probability: float, rng: np.random.Generator) -> WeightedPairs:
        """Return each word with its best candidate after dropout with `keep_probability`, drawn from `rng`.

        The rank of the first kept candidate is geometric, so it is sampled directly, without a dropout mask.
        """

        def sample_ids(ids: Ints) -> Ints:
            return ids[np.arange(len(ids)), (rng.geometric(keep_probability, len(ids)) - 1) % ids.shape[1]]

        return _merge_directions(sample_ids(self.forward.ids), sample_ids(self.backward.ids))


def _merge_directions(target_ids: Ints, source_ids: Ints) -> WeightedPairs:
    return WeightedPairs.from_ids(np.arange(len(target_ids)), target_ids) + WeightedPairs.from_ids(
        source_ids, np.arange(len(source_ids))
    )
