"""Training on the decisions, and ranking the candidates of every query."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from wahei.entries import calibration
from wahei.entries.candidates import Direction, PooledSpans, build_candidates, pool_spans
from wahei.entries.citation import Citations, collect_rule_examples, propose_citations
from wahei.entries.evidence import WORD_CONFIDENCE
from wahei.entries.features import PHRASE, Features, compute_features
from wahei.entries.fragments import promote_wholes
from wahei.entries.ranker import (
    Corrections,
    TrainingSet,
    compute_excess_masses,
    compute_prior_scores,
    compute_probabilities,
    train_corrections,
)
from wahei.entries.term_table import TermTable
from wahei.morphology.affix_rules import AffixRules
from wahei.phrases.ngrams import Terms, has_any_word
from wahei.utils.arrays import Floats, Ints, sample_rows
from wahei.utils.grouping import rank_in_groups
from wahei.utils.parallel import map_in_threads

MAX_TRANSLATION_COUNT = 10
_MIN_COUNT_FOR_ALL_TRANSLATIONS = 3
_RULE_FOLD_COUNT, _CALIBRATION_FOLD_COUNT = 5, 3
_MAX_TRAINING_QUERY_COUNT, _MAX_RULE_QUERY_COUNT, _MAX_CALIBRATION_QUERY_COUNT = 2500, 1000, 600
_SPANS_PER_BATCH = 40_000  # larger batches exceed the CPU cache, and smaller ones contend for the GIL


class TrainedRanker(NamedTuple):
    """The parameters that are trained on the decisions for one direction."""

    rules: AffixRules
    corrections: Corrections
    calibration_weights: Floats


def build_training_set(
    direction: Direction, accepted: TermTable, rejected: TermTable
) -> tuple[TrainingSet, AffixRules]:
    """Return the candidates of the queries in `accepted` or `rejected`, and the learned citation rules.

    The queries are those of `direction`, and the rules are learned from `accepted`. A query's candidates come
    from out-of-fold rules, which prevents label leakage.
    """
    headword_ids = direction.lexemes.headword_ids
    query_ids = sample_rows(np.union1d(accepted.ids, rejected.ids), _MAX_TRAINING_QUERY_COUNT)
    forms = pool_spans(direction, _find_lexeme_queries(direction, query_ids)).forms
    by_headword = TermTable(headword_ids[accepted.ids], accepted.terms, accepted.values)
    forms = forms[np.isin(forms.ids, sample_rows(np.unique(by_headword.ids), _MAX_RULE_QUERY_COUNT))]
    examples = collect_rule_examples(forms, by_headword, direction.target_lemmas)
    query_ids = np.setdiff1d(query_ids, direction.evidence.masked_ids)
    rules = AffixRules.from_examples(example[1:] for example in examples)
    example_folds = np.array([example.headword_id for example in examples]) % _RULE_FOLD_COUNT
    parts = []
    for fold in range(_RULE_FOLD_COUNT):
        fold_ids = query_ids[headword_ids[query_ids] % _RULE_FOLD_COUNT == fold]
        features = compute_query_features(direction, fold_ids, rules.select_examples(example_folds != fold))
        part = TrainingSet.from_features(features, direction.evidence.is_parallel, accepted, rejected)
        parts.append(part.select(np.isin(part.query_ids, fold_ids)))
    return TrainingSet.concatenate(parts), rules


def compute_query_features(direction: Direction, query_ids: Ints, rules: AffixRules) -> Features:
    """Return the features of the candidates of all queries in the lexemes of `query_ids`.

    `direction` holds the queries, and `rules` propose citation forms.
    """
    spans = pool_spans(direction, _find_lexeme_queries(direction, query_ids))
    citations = propose_citations([spans.forms], rules, direction.target_lemmas)
    return compute_features(direction, build_candidates(direction, spans, citations))


def train_ranker(direction: Direction, accepted: TermTable, rejected: TermTable) -> TrainedRanker:
    """Return the citation rules, weights and calibration for `direction`.

    They are trained on the `accepted` and `rejected` translations, which are indexed by query.
    """
    examples, rules = build_training_set(direction, accepted, rejected)
    with ThreadPoolExecutor(1) as executor:
        calibration_weights = executor.submit(_fit_cross_validated_calibration, direction, examples)
        return TrainedRanker(rules, train_corrections(examples), calibration_weights.result())


def rank_candidates(direction: Direction, ranker: TrainedRanker) -> TermTable:
    """Return each query's best translations, best first, with their confidence as the one column.

    `ranker` scores the candidates of `direction`.
    """
    batches = map_in_threads(partial(pool_spans, direction), _split_into_batches(direction))
    citations = propose_citations([batch.forms for batch in batches], ranker.rules, direction.target_lemmas)
    parts = map_in_threads(partial(_rank_batch, direction, ranker, citations), batches)
    spans = direction.evidence.spans
    unranked = spans[~direction.is_ranked[spans.ids] & (spans.values[:, WORD_CONFIDENCE] > 0)]
    parts.append((unranked.ids, unranked.terms, unranked.values[:, [WORD_CONFIDENCE]]))
    table = TermTable(*map(np.concatenate, zip(*parts, strict=True))).sort_by_first_column()
    ranks = np.arange(len(table)) - np.repeat(table.starts, table.sizes)
    is_frequent = direction.lexemes.text_counts[table.ids] >= _MIN_COUNT_FOR_ALL_TRANSLATIONS
    is_word = ~direction.lexemes.is_phrase[table.ids]
    return table[ranks < np.where(is_frequent & is_word, MAX_TRANSLATION_COUNT, MAX_TRANSLATION_COUNT // 2)]


def _rank_batch(
    direction: Direction, ranker: TrainedRanker, citations: Citations, spans: PooledSpans
) -> tuple[Ints, Terms, Floats]:
    """Return the query IDs, terms and calibrated confidences of the candidates of `spans`."""
    is_parallel = direction.evidence.is_parallel
    features = compute_features(direction, build_candidates(direction, spans, citations))
    rows, counts = features.rows, direction.lexemes.pooled_text_counts[features.rows.ids]
    prior_scores = compute_prior_scores(features, is_parallel)
    scores = prior_scores + ranker.corrections.score(features)
    probabilities = compute_probabilities(rows.ids, promote_wholes(scores, *features.fragments))
    if not is_parallel:
        probabilities *= compute_excess_masses(rows.ids, prior_scores)
    inputs = calibration.build_inputs(probabilities, counts, features.classes == PHRASE)
    confidences = calibration.compute_confidences(inputs, ranker.calibration_weights, counts, is_parallel)
    if is_parallel:
        confidences *= calibration.compute_support_factors(features)
        confidences = calibration.restore_names(confidences, features, direction)
    # A form that is neither attested nor a lemma is not offered as an unlikely alternative.
    is_generated = has_any_word(rows.terms >= direction.target_lemmas.table_size)
    kept = np.flatnonzero(
        ~is_generated | (confidences >= np.minimum(rows.reduce(np.maximum, confidences), 0.1))
    )
    return rows.ids[kept], rows.terms.take(kept, axis=0), confidences[kept, None]


def _fit_cross_validated_calibration(direction: Direction, examples: TrainingSet) -> Floats:
    """Return calibration weights fitted to the out-of-fold probabilities of `examples`."""
    query_ids = sample_rows(
        np.unique(examples.query_ids[examples.has_accepted]), _MAX_CALIBRATION_QUERY_COUNT
    )
    evidence = direction.evidence
    prior_weights = calibration.get_prior_weights(
        evidence.is_parallel, evidence.target.lemmas is not None, len(query_ids)
    )
    examples = examples.select(np.isin(examples.query_ids, query_ids))
    scores, folds = examples.prior_scores.copy(), examples.query_ids % _CALIBRATION_FOLD_COUNT
    for fold in range(_CALIBRATION_FOLD_COUNT):
        scores[folds == fold] += train_corrections(examples.select(folds != fold)).score(
            examples.select(folds == fold)
        )
    probabilities = compute_probabilities(examples.query_ids, scores)
    if not evidence.is_parallel:
        probabilities *= compute_excess_masses(examples.query_ids, examples.prior_scores)
    counts = direction.lexemes.pooled_text_counts[examples.query_ids]
    inputs = calibration.build_inputs(probabilities, counts, examples.classes == PHRASE)
    ranks = rank_in_groups(examples.query_ids, probabilities)
    return calibration.fit_calibration(inputs, examples.is_admissible, ranks, prior_weights)


def _find_lexeme_queries(direction: Direction, query_ids: Ints) -> Ints:
    headword_ids = direction.lexemes.headword_ids
    return np.flatnonzero(np.isin(headword_ids, headword_ids[query_ids]))


def _split_into_batches(direction: Direction) -> list[Ints]:
    """Return ascending query IDs for each batch of whole lexemes."""
    headword_ids = direction.lexemes.headword_ids
    span_counts = np.bincount(headword_ids[direction.evidence.spans.ids], minlength=len(headword_ids))
    batch_ids = (np.cumsum(span_counts) // _SPANS_PER_BATCH)[headword_ids]
    return [np.flatnonzero(batch_ids == batch_id) for batch_id in np.unique(batch_ids)]
