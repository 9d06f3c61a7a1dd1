"""Another translator's candidates, as features for the ranker."""

from dataclasses import dataclass

import numpy as np

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.dictionary.translator import Translator
from wahei.utils.arrays import Floats

_CANDIDATE_COUNT = 10
_MIN_WORD_FREQUENCY = 3


@dataclass(frozen=True)
class ExternalPredictions:
    """The word ID pairs that another translator proposes, with their ranks."""

    pairs: PairArray
    reciprocal_ranks: Floats  # used instead of scores, which are not comparable between translators

    @classmethod
    def from_translator(
        cls, translator: Translator, source: CorpusIndex, target: CorpusIndex
    ) -> ExternalPredictions:
        """Return the candidates of `translator` for the frequent words of `source` that occur in `target`.

        The training words of `translator` are skipped, since the ranker would overestimate its accuracy.
        """
        seed_ids = {source.corpus.vocabulary.find(word) for word, _ in translator.seeds}
        word_ids = [
            word
            for word in range(source.corpus.count_frequent_words(_MIN_WORD_FREQUENCY))
            if word not in seed_ids
        ]
        candidate_lists = translator.translate(
            [source.corpus.vocabulary[word] for word in word_ids], _CANDIDATE_COUNT
        )
        ranks: dict[tuple[int, int], int] = {}
        for word, candidates in zip(word_ids, candidate_lists, strict=True):
            for rank, candidate in enumerate(candidates, 1):
                if (target_id := target.corpus.vocabulary.find(candidate.word)) is not None:
                    ranks.setdefault((word, target_id), rank)
        rows = np.array(sorted((*pair, rank) for pair, rank in ranks.items()), np.int64).reshape(-1, 3)
        return cls(PairArray(rows[:, 0], rows[:, 1]), 1 / rows[:, 2])

    def get_reciprocal_ranks(self, pool: PairArray) -> Floats:
        """Return the reciprocal rank of each pair of `pool`, or 0 if the translator does not propose it."""
        return np.append(self.reciprocal_ranks, 0)[self.pairs.find_rows(pool)]
