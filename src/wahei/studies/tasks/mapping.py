"""The task that fits a mapping."""

from wahei.corpus.word_scores import WordScores
from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.seed_selection import rank_seeds
from wahei.mapping.settings import AlignSettings
from wahei.mapping.space_training import fit_space
from wahei.models.shared_space import SharedSpace
from wahei.vectors.vectors import Vectors


def fit_map(
    vectors: tuple[Vectors, Vectors],
    train: Dictionary,
    scores: tuple[WordScores, WordScores] | None,
    settings: AlignSettings,
) -> SharedSpace:
    """Return the space fitted with `settings` on `vectors` and `train`, ranked by `scores` if given."""
    pairs = rank_seeds(train, scores, settings.select) if scores else train
    return fit_space(*vectors, pairs, settings, scores)
