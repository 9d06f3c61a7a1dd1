"""Scoring a dictionary of entries against all of a gold dictionary, phrases included."""

from collections import defaultdict
from typing import Any

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.entries.terms import split_term
from wahei.evaluation.metrics import MAX_RANK, compute_mean_scores
from wahei.models.entry_dictionary import EntryDictionary


def evaluate_entries(model: EntryDictionary, dictionary: Dictionary) -> dict[str, Any]:
    """Return the scores of `model` on all non-seed headwords of `dictionary`, and on those with a phrase.

    A headword counts under "phrases" if it or all of its translations have several words. A key's value
    is None if it has no headwords.
    """
    source, target = model.source_terms, model.target_terms
    seed_keys = {source.identify(word) for word, _ in model.seeds}
    headwords: dict[int | str, str] = {}
    gold: dict[int | str, list[str]] = defaultdict(list)
    for word, translation in dictionary:
        if word.strip() and translation.strip() and (key := source.identify(word)) not in seed_keys:
            headwords.setdefault(key, word)
            gold[key].append(translation)
    ranks, is_phrase = [], []
    for (key, word), candidates in zip(
        headwords.items(), model.translate(list(headwords.values()), MAX_RANK), strict=True
    ):
        expected = set(map(target.identify, gold[key]))
        hits = (
            rank
            for rank, candidate in enumerate(candidates, 1)
            if target.identify(candidate.word) in expected
        )
        ranks.append(next(hits, np.inf))
        is_phrase.append(
            len(split_term(word, source.vocabulary)) > 1
            or all(len(split_term(translation, target.vocabulary)) > 1 for translation in gold[key])
        )
    all_ranks = np.array(ranks, np.float64)
    return {
        name: {**compute_mean_scores(selected), "headwords": len(selected)} if len(selected) else None
        for name, selected in (("entries", all_ranks), ("phrases", all_ranks[np.array(is_phrase, bool)]))
    }
