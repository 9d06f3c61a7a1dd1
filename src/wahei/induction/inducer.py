"""Inducing a dictionary from two texts."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.translator import Translator
from wahei.entries.bitext import Bitext, WordRanking
from wahei.entries.concordance import Lines
from wahei.entries.inducer import Decisions, EntryInducer
from wahei.entries.lookup import TermIndex
from wahei.entries.text_index import TextIndex
from wahei.induction.embeddings import train_sentence_id_vectors
from wahei.induction.ranker import Ranking, is_label_masked
from wahei.induction.word_level import WordLevelResult, rank_words
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.induced_dictionary import CandidateTable, ExamplePairs
from wahei.models.shared_space import SharedSpace
from wahei.sentence_alignment.tokenized_text import TokenizedText
from wahei.text.manipuri import detect_script
from wahei.text.normalization import normalize_text
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints
from wahei.utils.logging import log
from wahei.utils.memory import run_concurrently
from wahei.vectors.vectors import Vectors


def induce_dictionary(
    source: TokenizedText,
    target: TokenizedText,
    paired_count: int,
    decisions: ReviewDecisions,
    translators: Sequence[Translator] = (),
    random_seed: int = 0,
    headwords: tuple[Mapping[str, str], Mapping[str, str]] = ({}, {}),
) -> EntryDictionary:
    """Return the dictionary induced from the texts `source` and `target`.

    Their first `paired_count` lines are declared parallel. `decisions` are the accepted and rejected seed
    pairs. `translators` provide additional ranking features. `headwords` maps word forms of each side to
    corrected headwords. `random_seed` seeds all sampling.
    """
    vocabularies = source.corpus.vocabulary, target.corpus.vocabulary
    decisions = decisions.orient_pairs(*vocabularies)
    _check_seeds(decisions.accepted, *vocabularies)
    # Indexing holds the GIL, whereas word alignment does not.
    with ThreadPoolExecutor(1) as executor:
        indexing = executor.submit(_index_texts, source, target)
        words = rank_words(source, target, paired_count, decisions, translators, random_seed)
    source_index, target_index = indexing.result()
    bitext = Bitext(
        source_index,
        target_index,
        words.sentence_pairs,
        words.links,
        _to_word_ranking(words.forward, words.accepted.source),
        _to_word_ranking(words.backward, words.accepted.target),
        words.vectors is None,
    )
    seeds, rejected = (
        _respell_pairs(pairs, *vocabularies) for pairs in (decisions.accepted, decisions.rejected)
    )
    tables, space = run_concurrently(
        partial(EntryInducer(bitext).induce, Decisions(seeds, rejected, *headwords)),
        partial(_build_space, source.corpus, target.corpus, words, random_seed),
        len(source.corpus.tokens),
    )
    return EntryDictionary(
        *vocabularies,
        _to_candidate_table(words.forward, len(vocabularies[0])),
        _to_candidate_table(words.backward, len(vocabularies[1])),
        ExamplePairs([], np.empty((0, 3), np.int32)),
        space,
        seeds,
        rejected,
        words.transliterations,
        {"method": "induce", "sentence_pairs": len(words.sentence_pairs), "random_seed": random_seed},
        source_terms=TermIndex(tables[0], vocabularies[0]),
        target_terms=TermIndex(tables[1], vocabularies[1]),
        bitext=bitext,
        lines=(
            Lines.from_strings(source.lines, words.example_lines[:, 0]),
            Lines.from_strings(target.lines, words.example_lines[:, 1]),
        ),
    )


def _check_seeds(seeds: Dictionary, source: Vocabulary, target: Vocabulary) -> None:
    """Log how many `seeds` match the vocabularies. Raises `WaheiError` on no match or swapped columns."""
    word_pairs = [pair for pair in seeds if all(len(side.split()) < 2 for side in pair)]
    phrase_count = len(seeds) - len(word_pairs)
    summaries = [match_pairs(word_pairs, source, target).summarize()] if word_pairs else []
    if summaries := summaries + [f"{phrase_count} pairs with a phrase"] * bool(phrase_count):
        log.info(f"Dictionary: {'; '.join(summaries)}.")


def _index_texts(*texts: TokenizedText) -> list[TextIndex]:
    return [TextIndex.from_lines(text.corpus, text.lines) for text in texts]


def _build_space(source: Corpus, target: Corpus, words: WordLevelResult, random_seed: int) -> SharedSpace:
    """Return the space of the vectors of `words`, or else of vectors trained on its sentence pairs."""
    matrices = words.vectors or train_sentence_id_vectors(source, target, words.sentence_pairs, random_seed)
    source_vectors, target_vectors = (
        Vectors(corpus.vocabulary.truncate(len(matrix)), matrix)
        for corpus, matrix in zip((source, target), matrices, strict=True)
    )
    space = SharedSpace.from_aligned(source_vectors, target_vectors)
    for side in (space.source, space.target):
        _ = side.hubness.lower_bound  # cached for saving and for queries
    return space


def _to_candidate_table(best: Ranking, word_count: int) -> CandidateTable:
    starts = np.searchsorted(best.pool.source, np.arange(word_count + 1)).astype(np.int64)
    return CandidateTable(starts, best.pool.target.astype(np.int32), best.confidence.astype(np.float32))


def _to_word_ranking(ranking: Ranking, seed_ids: Ints) -> WordRanking:
    seed_ids = np.unique(seed_ids)
    return WordRanking(
        *ranking.pool.pairs, ranking.confidence.astype(np.float32), seed_ids[is_label_masked(seed_ids)]
    )


def _respell_pairs(pairs: Dictionary, source: Vocabulary, target: Vocabulary) -> Dictionary:
    """Return the distinct, complete `pairs`, converted to the case and script of the vocabularies.

    Out-of-vocabulary words keep their spelling.
    """

    def respell_word(text: str, vocabulary: Vocabulary) -> str:
        text = " ".join(text.split())
        if (word_id := vocabulary.find(text)) is None:
            return text
        # If the scripts match, keep the dictionary's orthography, which entry induction is trained on.
        word = normalize_text(text, vocabulary.settings)
        has_same_script = detect_script(word) == detect_script(vocabulary[word_id])
        return (
            word
            if has_same_script and vocabulary.get_key(word) == vocabulary.keys[word_id]
            else vocabulary[word_id]
        )

    respelled = (
        (respell_word(word, source), respell_word(translation, target)) for word, translation in pairs
    )
    return [pair for pair in dict.fromkeys(respelled) if all(pair)]
