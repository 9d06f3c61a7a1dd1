"""The word-level stage of induction: word alignment, and the ranked candidates of every word."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.dictionary.pairs import Dictionary, decode_pairs, look_up_pair_ids
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.translator import Translator
from wahei.induction.collection import collect_evidence
from wahei.induction.external_models import ExternalPredictions
from wahei.induction.link_counts import TokenLinks
from wahei.induction.ranker import Ranking, rank_candidates
from wahei.induction.transliterations import mine_transliterations
from wahei.phrases.links import Links
from wahei.sentence_alignment.tokenized_text import TokenizedText
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import log
from wahei.utils.memory import map_with_bounded_memory

_MAX_CANDIDATE_COUNT = 10  # of each word
_EVALUATED_WORD_COUNT, _MIN_MEAN_CONFIDENCE = 1000, 0.25


class WordLevelResult(NamedTuple):
    """The rankings of both directions, and the by-products that a model stores."""

    forward: Ranking
    backward: Ranking
    accepted: PairArray
    links: Links
    sentence_pairs: Ints
    example_lines: Ints
    vectors: tuple[Floats, Floats] | None  # None for a parallel text
    transliterations: Dictionary


def rank_words(
    source: TokenizedText,
    target: TokenizedText,
    paired_count: int,
    decisions: ReviewDecisions,
    translators: Sequence[Translator],
    random_seed: int,
) -> WordLevelResult:
    """Return the word rankings of both directions, with the links and vectors that entry induction needs.

    `source`, `target`, `paired_count`, `decisions`, `translators` and `random_seed` are as in
    `induce_dictionary`. The evidence is not returned, so that its memory is released.
    """
    vocabularies = source.corpus.vocabulary, target.corpus.vocabulary
    accepted, rejected = (
        PairArray.from_arrays([tuple(look_up_pair_ids(pairs, *vocabularies).T)])
        for pairs in (decisions.accepted, decisions.rejected)
    )
    corpora = CorpusIndex(source.corpus), CorpusIndex(target.corpus)
    predictions = [ExternalPredictions.from_translator(translator, *corpora) for translator in translators]
    backward_predictions = [
        ExternalPredictions.from_translator(translator.reversed(), *corpora[::-1])
        for translator in translators
    ]
    for prediction in predictions:
        if decisions.accepted and not np.isin(accepted.source, prediction.pairs.source).any():
            log.warning(
                "A model in `evidence` has no prediction for a seed outside its training data, so it is "
                "used without validation. Hold out some seeds from it, or omit it unless it is accurate."
            )
    collected = collect_evidence(*corpora, paired_count, accepted, rejected, random_seed)
    unmatched_seed_words = find_unmatched_seed_words(decisions.accepted, accepted, vocabularies[0])
    evidence = (
        replace(
            collected.forward, external_predictions=predictions, unmatched_seed_words=unmatched_seed_words
        ),
        replace(collected.backward, external_predictions=backward_predictions),
    )
    forward, backward = map_with_bounded_memory(
        lambda side: _select_top_candidates(rank_candidates(side, random_seed)),
        evidence,
        len(source.corpus.tokens),
    )
    _warn_about_low_confidence(forward, accepted)
    links = collected.forward.links.tokens
    assert links is not None
    return WordLevelResult(
        forward,
        backward,
        accepted,
        _to_links(links),
        links.lines,
        collected.example_lines,
        collected.vectors,
        decode_pairs(np.column_stack(mine_transliterations(collected.forward, forward).pairs), *vocabularies),
    )


def find_unmatched_seed_words(seeds: Dictionary, matched: PairArray, source_words: Vocabulary) -> list[int]:
    """Return the ids in `source_words` that have a one-word translation in `seeds` but none in `matched`."""
    word_ids = {source_words.find(word) for word, translation in seeds if len(translation.split()) == 1}
    return sorted({word_id for word_id in word_ids if word_id is not None} - set(matched.source.tolist()))


def _warn_about_low_confidence(best: Ranking, accepted: PairArray) -> None:
    first_rows = best.pool.starts[~np.isin(best.pool.source[best.pool.starts], accepted.source)]
    confidence = best.confidence[first_rows[:_EVALUATED_WORD_COUNT]]
    if len(confidence) and confidence.mean() < _MIN_MEAN_CONFIDENCE:
        log.warning(
            f"The texts give too little evidence for a dictionary: of the {len(confidence):,} most frequent "
            f"words, only about {confidence.mean():.0%} are expected to have a correct first candidate. "
            "Add text, preferably translations of the same content, or more seed pairs."
        )


def _select_top_candidates(ranking: Ranking) -> Ranking:
    order = ranking.pool.argsort_by_source(ranking.confidence)
    ranks = np.arange(len(order)) - np.repeat(ranking.pool.starts, ranking.pool.sizes)
    top_rows = order[(ranks < _MAX_CANDIDATE_COUNT) & (ranking.confidence[order] > 0)]
    return Ranking(ranking.pool[top_rows], ranking.confidence[top_rows])


def _to_links(links: TokenLinks) -> Links:
    """Return `links` sorted by source token, with float16 posteriors.

    A saved model has the same precision, so retraining reproduces the entries.
    """
    order = slice(None) if (np.diff(links.source) >= 0).all() else np.argsort(links.source, kind="stable")
    posteriors = (column[order].astype(np.float16) for column in (links.forward, links.backward))
    return Links(links.source[order], links.target[order], *posteriors)
