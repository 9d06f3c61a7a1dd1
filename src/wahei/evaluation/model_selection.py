"""Model selection by mean reciprocal rank (MRR) on development words."""

from collections.abc import Callable, Sequence

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Translator
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.metrics import compute_mean_scores
from wahei.utils.logging import log, track_progress

INTERPOLATION_WEIGHTS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)


def select_on_dev[Choice](
    description: str,
    choices: Sequence[Choice],
    build_translator: Callable[[Choice], Translator],
    dev: Dictionary,
    max_words: int | None = None,
) -> tuple[Choice, dict[str, float]]:
    """Return the first of `choices` with the highest MRR on `dev`, and the MRR of each choice.

    `build_translator` is called once per choice. At most `max_words` source words are scored. `description`
    names the choice in the log.
    """
    scores = {}
    for choice in track_progress(choices, f"selecting the {description}"):
        translator = build_translator(choice)
        ranks = evaluate_bli(translator, sample_words(translator, dev, max_words)).ranks
        scores[choice] = compute_mean_scores(ranks)["mrr"]
    best = max(scores, key=scores.__getitem__)
    log.info(f"The {description} is {best}, with an MRR of {scores[best]} on the development words.")
    return best, {str(choice): score for choice, score in scores.items()}


def sample_words(translator: Translator, pairs: Dictionary, max_words: int | None) -> Dictionary:
    """Return the `pairs` of a fixed sample of `max_words` source words that are not seeds of `translator`.

    All pairs are returned if `max_words` is None or there are no more words than that.
    """
    get_key = translator.source_words.get_key
    words = sorted({get_key(word) for word, _ in pairs} - {get_key(word) for word, _ in translator.seeds})
    if max_words is None or len(words) <= max_words:
        return pairs
    sampled_keys = {words[index] for index in np.random.default_rng(0).permutation(len(words))[:max_words]}
    return [pair for pair in pairs if get_key(pair[0]) in sampled_keys]
