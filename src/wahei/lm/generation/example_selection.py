"""Selection of few-shot examples: the seed pairs nearest to the query, excluding the query."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from wahei.dictionary.pairs import Dictionary
from wahei.search.dense import find_neighbors
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import normalize_rows
from wahei.vectors.vectors import Vectors


class ExampleSelector:
    """Selects from `seeds` by cosine in `vectors`, or by string similarity for words without a vector.

    Each seed word of `source` is paired with its first translation.
    """

    def __init__(self, seeds: Dictionary, source: Vocabulary, vectors: Vectors | None) -> None:
        self._source = source
        self._vectors = vectors
        pairs_by_key: dict[int | str, tuple[str, str]] = {}
        for pair in seeds:
            pairs_by_key.setdefault(self._get_word_key(pair[0]), pair)
        self._word_keys, self._pairs = list(pairs_by_key), list(pairs_by_key.values())

    def __len__(self) -> int:
        return len(self._pairs)

    def select_examples(self, words: Sequence[str], count: int) -> list[Dictionary]:
        """Return `count` examples for each of `words`, with the nearest last, adjacent to the query."""
        if not count:
            return [[] for _ in words]
        nearest_seeds = self._find_nearest_seeds(words, count + 1)
        spellings = [self._source.get_key(word) for word, _ in self._pairs]
        examples: list[Dictionary] = []
        for word in words:
            seed_indices = nearest_seeds.get(word, [])
            if len(seed_indices) <= count:
                matches = process.extract(
                    self._source.get_key(word), spellings, scorer=fuzz.ratio, limit=count + 1
                )
                seed_indices = list(dict.fromkeys([*seed_indices, *(seed for _, _, seed in matches)]))
            query_key = self._get_word_key(word)
            examples.append(
                [self._pairs[seed] for seed in seed_indices if self._word_keys[seed] != query_key][:count][
                    ::-1
                ]
            )
        return examples

    def _get_word_key(self, word: str) -> int | str:
        """Return the canonical key of `word`, which its spelling variants share even if their IDs differ."""
        return self._source.get_canonical_key(self._source.get_key(word))

    def _find_nearest_seeds(self, words: Sequence[str], count: int) -> dict[str, list[int]]:
        if self._vectors is None:
            return {}
        find_word_id, matrix = self._vectors.vocabulary.find, self._vectors.matrix
        seeds = {
            seed: row for seed, (word, _) in enumerate(self._pairs) if (row := find_word_id(word)) is not None
        }
        queries = {word: row for word in words if (row := find_word_id(word)) is not None}
        if not seeds or not queries:
            return {}
        neighbors = find_neighbors(
            normalize_rows(matrix[list(queries.values())]),
            normalize_rows(matrix[list(seeds.values())]),
            count,
        )
        seed_indices = list(seeds)
        return {
            word: [seed_indices[index] for index in row]
            for word, row in zip(queries, neighbors.ids, strict=True)
        }
