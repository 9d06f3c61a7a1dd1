"""The inputs of the ranker for one translation direction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scipy import sparse

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.induction.embedding_similarity import EmbeddingSimilarity
from wahei.induction.external_models import ExternalPredictions
from wahei.induction.link_counts import LinkCounts
from wahei.transliteration.model import TransliterationModel


@dataclass(frozen=True)
class Evidence:
    """The corpora, labels, link counts and similarity models from which candidates are ranked."""

    source: CorpusIndex
    target: CorpusIndex
    accepted: PairArray
    rejected: PairArray
    links: LinkCounts
    transliteration_model: TransliterationModel
    transliteration_candidates: PairArray
    space: EmbeddingSimilarity | None  # None for parallel text, where it adds nothing
    external_predictions: Sequence[ExternalPredictions] = ()
    unmatched_seed_words: Sequence[int] = ()  # source words whose seed translations the target text lacks
    is_reversed: bool = False

    def reversed(self, transliteration_candidates: PairArray) -> Evidence:
        """Return the evidence for the opposite direction, with that direction's `transliteration_candidates`.

        `space` and `external_predictions` are directional, and are omitted.
        """
        labeled_pairs = self.accepted.reversed(), self.rejected.reversed()
        return Evidence(
            self.target,
            self.source,
            *labeled_pairs,
            self.links.reversed(),
            self.transliteration_model.reversed(),
            transliteration_candidates,
            None,
            is_reversed=True,
        )

    @cached_property
    def seed_matrix(self) -> sparse.csr_array:
        """A source-by-target matrix with a 1 at each accepted pair."""
        return self.accepted.to_csr_matrix((len(self.source), len(self.target)))
