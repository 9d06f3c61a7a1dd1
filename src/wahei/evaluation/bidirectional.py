"""Evaluation of a model in both translation directions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.dictionary.translator import Model, Translator
from wahei.evaluation.bli import BliResult, evaluate_bli
from wahei.evaluation.metrics import compute_mean_scores, compute_scores_with_intervals
from wahei.evaluation.model_selection import sample_words
from wahei.evaluation.sentence_retrieval import compute_retrieval_ranks
from wahei.utils.logging import log

Direction = Literal["forward", "reverse"]
DIRECTIONS: tuple[Direction, ...] = ("forward", "reverse")


def orient_model[T: Translator](model: T, direction: Direction) -> T:
    """Return `model`, reversed if `direction` is "reverse"."""
    return model if direction == "forward" else model.reversed()


def orient_pairs(pairs: Sequence[tuple[str, str]], direction: Direction) -> Dictionary:
    """Return `pairs`, swapped if `direction` is "reverse"."""
    return pairs if direction == "forward" else swap_pairs(pairs)


def evaluate_direction[T: Translator](
    model: T,
    test: Dictionary,
    direction: Direction,
    *,
    max_words: int | None = None,
    excluded: Dictionary = (),
) -> tuple[T, BliResult]:
    """Return `model` oriented in `direction`, and its lexicon induction result on `test`.

    `test` and `excluded` are in the forward order. The query words of `excluded` are not scored, and
    `max_words` limits the remaining words to a fixed sample.
    """
    model = orient_model(model, direction)
    get_key = model.source_words.get_key
    excluded_keys = {get_key(word) for word, _ in orient_pairs(excluded, direction)}
    pairs = [pair for pair in orient_pairs(test, direction) if get_key(pair[0]) not in excluded_keys]
    return model, evaluate_bli(model, sample_words(model, pairs, max_words))


def score_both_directions(model: Model, test: Dictionary, max_words: int | None) -> dict[str, Any]:
    """Return, by direction, the scores of `model` on `max_words` words of `test`, and its `training`."""
    scores: dict[str, Any] = {}
    for direction in DIRECTIONS:
        oriented_model, result = evaluate_direction(model, test, direction, max_words=max_words)
        scores[direction] = result.summarize() | {"training": oriented_model.training}
    return scores


def score_model(
    model: Model, dev: Dictionary, test: Dictionary, sentences: Sequence[tuple[str, str]]
) -> dict[str, Any]:
    """Return the pipeline's metrics of `model`, for each direction and retrieval method.

    Lexicon induction is scored on `dev` and `test`, and sentence retrieval on the pairs in `sentences`.
    """
    if not sentences:
        log.warning("Sentence retrieval is skipped: this language pair has no held-out parallel text.")
    induction: dict[str, dict[str, Any]] = defaultdict(dict)
    sentence_retrieval: dict[str, dict[str, Any]] = defaultdict(dict)
    for direction in DIRECTIONS:
        for retrieval in model.retrievals:
            _, result = evaluate_direction(model.with_retrieval(retrieval), test, direction)
            induction[direction][retrieval] = result.summarize()
        if sentences and model.space:
            space, pairs = orient_model(model.space, direction), orient_pairs(sentences, direction)
            all_ranks = compute_retrieval_ranks(space.source.vectors, space.target.vectors, pairs)
            for retrieval, ranks in all_ranks.items():
                sentence_retrieval[direction][retrieval] = compute_scores_with_intervals(ranks) | {
                    "sentences": len(ranks)
                }
    return {
        "training": model.training,
        "dev": compute_mean_scores(evaluate_bli(model, dev).ranks),
        "induction": induction,
        "sentence_retrieval": sentence_retrieval or None,
    }
