"""Reranking of another translator's candidates with the probabilities of a prompted model."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, final

import numpy as np

from wahei.dictionary.translator import Candidate, ModelDefaults, check_queries
from wahei.evaluation.model_selection import INTERPOLATION_WEIGHTS, select_on_dev
from wahei.lm.generation.translator import PromptedTranslator
from wahei.lm.llm_settings import RescoreSettings
from wahei.utils.arrays import Floats


@final
class RescoredTranslator(ModelDefaults):
    """Reranks the candidates of `prompted.base` by interpolating its z-scores with those of `prompted`."""

    space = None

    def __init__(self, prompted: PromptedTranslator, settings: RescoreSettings) -> None:
        self.prompted, self.settings = prompted, settings
        self.source_words, self.target_words = prompted.source_words, prompted.target_words
        self.seeds = prompted.seeds
        self._score_cache: dict[str, tuple[list[str], Floats]] = {}  # the candidates, and both sets of scores
        self._dev_scores: dict[str, float] = {}

    @cached_property
    def weight(self) -> float:
        """The weight of the language model: from the settings, or else selected on development words."""
        if self.settings.weight is not None:
            return self.settings.weight
        best, self._dev_scores = select_on_dev(
            "language model's weight",
            INTERPOLATION_WEIGHTS,
            self._copy_with_weight,
            self.prompted.dev,
            self.prompted.settings.dev_words,
        )
        return best

    @property
    def training(self) -> dict[str, Any]:
        """The settings and the selected weight, as JSON-compatible values."""
        selection = {"weight": self.weight, "dev_mrr_by_weight": self._dev_scores or None}
        return self.prompted.training | {"method": "rescored", "depth": self.settings.depth} | selection

    def reversed(self) -> RescoredTranslator:
        """Return the translator for the opposite direction."""
        return RescoredTranslator(self.prompted.reversed(), self.settings)

    def translate(self, words: Sequence[str], k: int = 5) -> list[list[Candidate]]:
        """Return up to `min(k, settings.depth)` reranked candidates for each of `words`."""
        check_queries(words, k)
        weights = np.array([1 - self.weight, self.weight])
        self._cache_scores([word for word in dict.fromkeys(words) if word not in self._score_cache])
        rows = []
        for candidates, scores in map(self._score_cache.__getitem__, words):
            interpolated = weights @ scores
            order = np.argsort(-interpolated, kind="stable")[:k]
            rows.append([Candidate(candidates[index], float(interpolated[index])) for index in order])
        return rows

    def _copy_with_weight(self, weight: float) -> RescoredTranslator:
        translator = copy.copy(self)  # shares the score cache
        translator.weight = weight
        return translator

    def _cache_scores(self, words: list[str]) -> None:
        base_candidates = dict(
            zip(words, self.prompted.base.translate(words, self.settings.depth), strict=True)
        )
        candidate_words = {
            word: [candidate.word for candidate in row] for word, row in base_candidates.items()
        }
        model_scores = self.prompted.compute_log_probabilities(candidate_words)
        for word, candidates in candidate_words.items():
            base_scores = {candidate.word: candidate.score for candidate in base_candidates[word]}
            standardized = [
                _standardize_scores(scores, candidates)
                for scores in (base_scores, model_scores.get(word, {}))
            ]
            self._score_cache[word] = candidates, np.array(standardized)


def _standardize_scores(scores: dict[str, float], candidates: list[str]) -> list[float]:
    """Return the z-scores of `candidates`. A candidate that is not in `scores` gets 0."""
    if not scores:
        return [0.0] * len(candidates)
    values = np.array(list(scores.values()))
    mean, deviation = values.mean(), values.std() or 1.0
    return [(scores.get(candidate, mean) - mean) / deviation for candidate in candidates]
