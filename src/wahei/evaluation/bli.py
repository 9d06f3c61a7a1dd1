"""Scoring a translator against a dictionary, per distinct source word."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wahei.dictionary.pairs import INCOMPLETE, PHRASE, Dictionary, match_pairs
from wahei.dictionary.translator import Translator
from wahei.evaluation.entries import evaluate_entries
from wahei.evaluation.metrics import MAX_RANK, compute_mean_scores, compute_scores_with_intervals
from wahei.evaluation.significance import to_percent
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.shared_space import SharedSpace
from wahei.search.csls_ranks import compute_csls_ranks
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError


@dataclass(frozen=True)
class BliResult:
    """Results per word, so that two systems can be compared by a paired test."""

    words: list[str]
    ranks: Floats  # of the first gold translation; infinite if missed
    covered: np.ndarray  # the word and a gold translation are both in the vocabulary
    copied: np.ndarray  # the word is its own gold translation
    seed_words: int  # left out because they are among the seeds
    pairs_not_scored: dict[str, int]
    entry_scores: dict[str, Any] = field(default_factory=dict)  # see `evaluate_entries`

    def summarize(self) -> dict[str, Any]:
        """Return the scores in percent, over all the words and over the covered ones."""
        return {
            **compute_scores_with_intervals(self.ranks),
            "coverage": to_percent(self.covered.mean()),
            "covered": compute_mean_scores(self.ranks[self.covered]),
            "copy_baseline": to_percent(self.copied.mean()),
            "words": len(self.words),
            "seed_words_left_out": self.seed_words,
            "pairs_not_scored": self.pairs_not_scored,
            **self.entry_scores,
        }


def evaluate_bli(translator: Translator, dictionary: Dictionary) -> BliResult:
    """Return the rank that `translator` gives the translation of each non-seed word in `dictionary`.

    Pairs with a phrase or an empty side are not scored.
    """
    source, target = translator.source_words, translator.target_words
    matched = match_pairs(dictionary, source, target)
    unscored = {pair for pair, reason in matched.unused.items() if reason in (INCOMPLETE, PHRASE)}
    gold: dict[str, set[str]] = defaultdict(set)
    for word, translation in dictionary:
        if (source.get_key(word), target.get_key(translation)) not in unscored:
            gold[_get_spelling(source, word)].add(_get_spelling(target, translation))

    seed_keys = {source.get_canonical_key(word) for word, _ in translator.seeds}
    words = [word for word in gold if source.get_canonical_key(word) not in seed_keys]
    covered = {source[source_id] for source_id in matched.ids[:, 0]}
    if covered.isdisjoint(words):
        raise WaheiError(
            f"all {len(covered)} test words in the vocabulary are among the model's seeds, so none is unseen"
        )
    return BliResult(
        words,
        _compute_ranks(translator, words, gold),
        covered=np.array([word in covered for word in words]),
        copied=np.array([_get_spelling(target, word) in gold[word] for word in words]),
        seed_words=len(gold) - len(words),
        pairs_not_scored={
            reason: count
            for reason, count in matched.count_reasons().items()
            if reason in (INCOMPLETE, PHRASE)
        },
        entry_scores=evaluate_entries(translator, dictionary)
        if isinstance(translator, EntryDictionary)
        else {},
    )


def _compute_ranks(translator: Translator, words: list[str], gold: dict[str, set[str]]) -> Floats:
    """Return the rank of the first `gold` translation of each of `words`, or infinity if it is missed."""
    # External vectors may contain a Manipuri word in several spellings, and each is correct.
    # An induced dictionary also returns words in the case of its text.
    vocabulary = translator.target_words
    fold = vocabulary.get_key if isinstance(translator, EntryDictionary) else vocabulary.fold
    gold_keys = [set(map(fold, gold[word])) for word in words]
    if isinstance(translator, SharedSpace) and translator.retrieval == "csls":
        return _compute_space_ranks(translator, words, gold_keys)
    ranks = []
    for keys, candidates in zip(gold_keys, translator.translate(words, MAX_RANK), strict=True):
        hits = (rank for rank, candidate in enumerate(candidates, 1) if fold(candidate.word) in keys)
        ranks.append(next(hits, np.inf))
    return np.array(ranks, np.float64)


def _compute_space_ranks(space: SharedSpace, words: list[str], gold_keys: list[set[str]]) -> Floats:
    """Return the ranks of `gold_keys` in `space.translate(words, MAX_RANK)`, with fewer CSLS searches."""
    ids_by_key: dict[str, list[int]] = {key: [] for keys in gold_keys for key in keys}
    for word_id, key in enumerate(space.target_words.fold("\n".join(space.target_words.words)).split("\n")):
        if key in ids_by_key:
            ids_by_key[key].append(word_id)
    source = space.source_words
    query_ids = [source.find_base_word(word) if (i := source.find(word)) is None else i for word in words]
    rows = [row for row, query_id in enumerate(query_ids) if query_id is not None]
    ranks = np.full(len(words), np.inf)
    ranks[rows] = compute_csls_ranks(
        space.source.vectors.matrix[np.array([query_ids[row] for row in rows], int)],
        [[word_id for key in gold_keys[row] for word_id in ids_by_key[key]] for row in rows],
        space.target.hubness,
        MAX_RANK,
        space.device,
    )
    return ranks


def _get_spelling(vocabulary: Vocabulary, word: str) -> str:
    word_id = vocabulary.find(word)
    return vocabulary.get_key(word) if word_id is None else vocabulary[word_id]
