"""Per-word results of a model on a test dictionary."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Translator
from wahei.evaluation.bidirectional import evaluate_direction
from wahei.evaluation.bli import BliResult
from wahei.reporting.view_model import ReportModel
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log


@dataclass(frozen=True)
class DirectionResult:
    """The results of one direction. Each array has one value for each of `words`."""

    direction: str  # the display label
    summary: dict[str, Any]
    words: list[str]
    ranks: Floats  # of the first correct translation
    frequency_ranks: Floats  # 1 for the most frequent word, and NaN for an out-of-vocabulary word
    top_scores: Floats  # NaN for a word without candidates

    @classmethod
    def from_evaluation(cls, direction: str, translator: Translator, result: BliResult) -> DirectionResult:
        """Return the `result` of `translator` with frequency ranks and scores, labeled `direction`."""
        word_ids = map(translator.source_words.find, result.words)
        translations = translator.translate(result.words, 1)
        return cls(
            direction,
            result.summarize(),
            result.words,
            result.ranks,
            np.array([np.nan if word_id is None else word_id + 1 for word_id in word_ids]),
            np.array([candidates[0].score if candidates else np.nan for candidates in translations]),
        )


def score_directions(model: ReportModel, test: Dictionary) -> list[DirectionResult]:
    """Return the forward results of `model` on `test`, and the reverse results if they can be computed."""
    forward, reverse = model.directions
    results = [
        DirectionResult.from_evaluation(forward, *evaluate_direction(model.translator, test, "forward"))
    ]
    try:
        evaluation = evaluate_direction(model.translator, test, "reverse")
    except WaheiError as error:  # all target words may be seeds, even if the source words are not
        log.warning(f"{reverse} is not scored: {error}")
        return results
    return [*results, DirectionResult.from_evaluation(reverse, *evaluation)]
