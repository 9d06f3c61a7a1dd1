"""Collects the evidence for both directions from two corpora and the seed pairs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.induction.embedding_similarity import EmbeddingSimilarity, project_to_shared_space
from wahei.induction.embeddings import train_context_vectors
from wahei.induction.evidence import Evidence
from wahei.induction.link_counts import LinkCounts, count_links
from wahei.induction.ranker import score_frequent_words
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.sentence_alignment.selection import SelectedPairs, select_sentence_pairs
from wahei.transliteration.candidates import find_transliteration_candidates
from wahei.transliteration.model import TransliterationModel
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import track_progress
from wahei.utils.memory import release_free_memory, run_concurrently
from wahei.utils.parallel import map_in_threads

_SELF_TRAINING_ROUND_COUNT = 2
_SELF_TRAINING_WORD_COUNT = 12_000
_MIN_PSEUDO_LABEL_PROBABILITY = 0.3
_MIN_PARALLEL_FRACTION = 0.5  # of the lines; above it, context vectors add nothing to the links


class CollectedEvidence(NamedTuple):
    """The ranker's inputs for both directions, and the by-products that a model stores."""

    forward: Evidence
    backward: Evidence
    vectors: tuple[Floats, Floats] | None  # the mapped context vectors of a text that is not parallel
    example_lines: Ints  # the line pairs that may serve as examples


def collect_evidence(
    source: CorpusIndex,
    target: CorpusIndex,
    paired_count: int,
    accepted: PairArray,
    rejected: PairArray,
    random_seed: int,
) -> CollectedEvidence:
    """Return the ranker's evidence for both directions between the corpora `source` and `target`.

    Their first `paired_count` lines are declared parallel. `accepted` and `rejected` are the labeled word
    pairs, and `random_seed` seeds the word vectors.
    """
    candidates = find_transliteration_candidates(source, target)
    transliteration_model = TransliterationModel.from_prior(source, target)
    transliteration_model = transliteration_model.fit_pairs(
        *PairArray.from_arrays(
            [accepted.pairs, transliteration_model.select_likely_pairs(candidates)[:2]]
        ).pairs
    )
    cognates = transliteration_model.select_likely_pairs(candidates)

    def align_texts() -> tuple[SelectedPairs, LinkCounts]:
        pairs = select_sentence_pairs(source, target, paired_count, accepted, cognates)
        release_free_memory()
        return pairs, count_links(source, target, pairs.lines)

    alignment, backward_candidates = run_concurrently(
        align_texts,
        lambda: find_transliteration_candidates(target, source, fast=paired_count == len(target.corpus)),
        len(source.corpus.tokens),
    )
    pairs, links = alignment
    release_free_memory()
    example_lines = pairs.lines[pairs.is_example_candidate]
    anchors = links.select_anchors()
    transliteration_model = transliteration_model.fit_pairs(
        *PairArray.from_arrays([accepted.pairs, anchors.pairs]).pairs
    )
    forward = Evidence(source, target, accepted, rejected, links, transliteration_model, candidates, None)
    backward = forward.reversed(backward_candidates)
    if len(pairs.lines) >= _MIN_PARALLEL_FRACTION * max(len(source.corpus), len(target.corpus)):
        return CollectedEvidence(forward, backward, None, example_lines)

    x, z = map_in_threads(lambda side: train_context_vectors(side, random_seed), (source, target))
    training_pairs = run_self_training(forward, x, z)
    forward = replace(forward, space=EmbeddingSimilarity.from_vectors(x, z, training_pairs))
    backward = replace(
        backward,
        space=EmbeddingSimilarity.from_vectors(
            z, x, WeightedPairs(training_pairs.target, training_pairs.source, training_pairs.weights)
        ),
    )
    return CollectedEvidence(forward, backward, project_to_shared_space(x, z, training_pairs), example_lines)


def run_self_training(evidence: Evidence, x: Floats, z: Floats) -> WeightedPairs:
    """Return the pairs to fit a map between the source vectors `x` and the target vectors `z`.

    They are the seeds of `evidence` and pseudo-labels, which each round selects with the previous round's
    map.
    """
    training_pairs = WeightedPairs.from_ids(*evidence.accepted.pairs)
    for round_index in track_progress(range(_SELF_TRAINING_ROUND_COUNT + 1), "mapping vectors", unit="round"):
        if round_index:
            evidence = replace(
                evidence,
                space=EmbeddingSimilarity.from_vectors(x, z, training_pairs, _SELF_TRAINING_WORD_COUNT),
            )
        pool, probabilities = score_frequent_words(evidence, _SELF_TRAINING_WORD_COUNT)
        is_confident = (
            (probabilities > _MIN_PSEUDO_LABEL_PROBABILITY)
            & ~np.isin(pool.source, evidence.accepted.source)
            & ~pool.is_in(evidence.rejected)
        )
        training_pairs = WeightedPairs.from_ids(*evidence.accepted.pairs) + WeightedPairs(
            *pool[is_confident].pairs, probabilities[is_confident]
        )
    return training_pairs
