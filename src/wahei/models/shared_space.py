"""The shared space model: two vocabularies in one vector space, translated by nearest neighbor search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, cast, get_args

import numpy as np

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.dictionary.translator import Candidate, Guess, check_queries
from wahei.search.csls import Hubness, find_csls_neighbors
from wahei.search.dense import find_neighbors
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats, normalize_rows
from wahei.utils.errors import WaheiError
from wahei.vectors.transform import VectorTransform
from wahei.vectors.vectors import Vectors

Retrieval = Literal["csls", "nn"]


@dataclass(frozen=True)
class SpaceSide:
    """One language of a shared space: its vectors, their CSLS hubness and the map that produced them."""

    vectors: Vectors  # in the shared space, with unit length
    hubness: Hubness
    map: VectorTransform | None = None  # None if another tool aligned the vectors

    @classmethod
    def from_vectors(
        cls,
        vectors: Vectors,
        opposite_vectors: Vectors,
        map: VectorTransform | None = None,
        lower_bound: Floats | None = None,
        device: str = "cpu",
    ) -> SpaceSide:
        """Return the side of `vectors`, with hubness measured against `opposite_vectors` on `device`.

        `map` is the transform that produced `vectors`, and `lower_bound` a precomputed lower bound of the
        hubness.
        """
        return cls(vectors, Hubness(vectors.matrix, opposite_vectors.matrix, lower_bound, device), map)


@dataclass(frozen=True)
class SharedSpace:
    """Cross-lingual word vectors. Implements `Model`."""

    source: SpaceSide
    target: SpaceSide
    seeds: Dictionary = ()
    training: dict[str, Any] = field(default_factory=dict)  # the method's settings and statistics
    retrieval: Retrieval = "csls"
    device: str = "cpu"

    is_calibrated = False
    rejected = ()
    retrievals = get_args(Retrieval)

    @classmethod
    def from_aligned(cls, source: Vectors, target: Vectors, device: str = "cpu") -> SharedSpace:
        """Return the space of already aligned `source` and `target` vectors, searched on `device`."""
        if source.dimensions != target.dimensions:
            raise WaheiError(
                f"`source` and `target` must have equal dimensions to share a space, got {source.dimensions} "
                f"and {target.dimensions}. Align them first."
            )
        source, target = (replace(side, matrix=normalize_rows(side.matrix)) for side in (source, target))
        return cls(
            SpaceSide.from_vectors(source, target, device=device),
            SpaceSide.from_vectors(target, source, device=device),
            device=device,
        )

    @property
    def source_words(self) -> Vocabulary:
        """The source vocabulary."""
        return self.source.vectors.vocabulary

    @property
    def target_words(self) -> Vocabulary:
        """The target vocabulary."""
        return self.target.vectors.vocabulary

    @property
    def space(self) -> Self:
        """This model itself."""
        return self

    def example(self, word: str, translation: str) -> None:
        """Return None: a shared space stores no sentence pair for `word` and `translation`."""

    def with_retrieval(self, retrieval: str) -> Self:
        """Return a copy that ranks by `retrieval`: "csls", or "nn" for cosine similarity."""
        if retrieval not in self.retrievals:
            raise WaheiError(f"`retrieval` must be csls or nn, got {retrieval!r}")
        return replace(self, retrieval=cast(Retrieval, retrieval))

    def with_device(self, device: str) -> Self:
        """Return a copy that searches on `device`."""
        return replace(self, device=device)

    def reversed(self) -> Self:
        """Return the space with source and target swapped."""
        return replace(self, source=self.target, target=self.source, seeds=swap_pairs(self.seeds))

    def translate(self, words: Sequence[str], k: int = 5) -> list[list[Candidate]]:
        """Return up to `k` candidates for each of `words`, best first.

        An out-of-vocabulary word gets the candidates of its base word (`acqua` for `dell'acqua`) as guesses,
        or an empty list if it has no base word.
        """
        check_queries(words, k)
        ids = [self.source_words.find(word) for word in words]
        unknown_indices = [index for index, word_id in enumerate(ids) if word_id is None]
        for index in unknown_indices:
            ids[index] = self.source_words.find_base_word(words[index])
        query_ids = [word_id for word_id in dict.fromkeys(ids) if word_id is not None]
        if self.retrieval == "csls":
            neighbors = find_csls_neighbors(
                np.array(query_ids, int), self.source.hubness, self.target.hubness, k, self.device
            )
        else:
            neighbors = find_neighbors(
                self.source.vectors.matrix[query_ids], self.target.vectors.matrix, k, device=self.device
            )
        get_word = self.target_words.words.__getitem__
        candidates: dict[int | None, list[Candidate]] = {
            word_id: list(
                map(
                    Candidate,
                    map(get_word, neighbors.ids[row].tolist()),
                    neighbors.scores[row].tolist(),
                    strict=True,
                )
            )
            for row, word_id in enumerate(query_ids)
        }
        results = [candidates.get(word_id, []) for word_id in ids]
        for index in unknown_indices:
            if (base_id := ids[index]) is not None:
                results[index] = [
                    Guess(*candidate, self.source_words[base_id]) for candidate in results[index]
                ]
        return results
