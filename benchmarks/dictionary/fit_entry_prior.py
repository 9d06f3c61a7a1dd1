"""Fit the weights of wahei.entries.prior on seed and development entries, and print them.

Each input is MODEL:DEV, an induced model and a dictionary of further headwords. The models of `--inflected`
supply only their inflected seed words, which dictionaries of headwords lack.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wahei
from benchmarks.dictionary.entries import read_rows
from wahei.entries.decisions import encode_pairs
from wahei.entries.evidence import extract_evidence
from wahei.entries.features import INFLECTED, PHRASE
from wahei.entries.inducer import MAX_PHRASE_COUNTS, Decisions, RankingTask, build_lemma_pair, prepare_task
from wahei.entries.ranker import TrainingSet, TrainingSettings, train_corrections
from wahei.entries.ranking import build_training_set, compute_query_features
from wahei.morphology.affix_rules import AffixRules

# Queries of one model's seeds or development entries, so that no large dictionary dominates.
_MAX_WORD_COUNT, _MAX_PHRASE_COUNT, _MAX_INFLECTED_COUNT = 450, 250, 250
_SETTINGS = TrainingSettings(
    shared_penalty=10.0,
    class_penalty=30.0,
    inflected_factors=(1, 1),
    min_scale=0.3,
    constant_scale=0.2,
    max_iterations=150,
)


def load_task(model_path: Path) -> RankingTask:
    """Return the source-to-target ranking task of the model at `model_path`."""
    model = wahei.load(model_path)
    bitexts = model.bitext, model.bitext.reversed()
    forward, backward = map(extract_evidence, bitexts, MAX_PHRASE_COUNTS, strict=True)
    return prepare_task(forward, *build_lemma_pair(forward, backward, model.seeds), Decisions(model.seeds))


def sample_queries(examples: TrainingSet, mask: np.ndarray, max_count: int) -> TrainingSet:
    """Return the candidates of at most `max_count` random queries among the `examples` in `mask`."""
    query_ids = np.random.default_rng(0).permutation(np.unique(examples.query_ids[mask]))
    return examples.select(np.isin(examples.query_ids, query_ids[:max_count]))


def generate_examples(model_path: Path, dev_path: Path) -> Iterator[tuple[list[str], TrainingSet]]:
    """Yield the feature names with samples of the seeds of `model_path` and of the entries at `dev_path`."""
    task = load_task(model_path)
    seed_examples, rules = build_training_set(*task)
    dev = encode_pairs([(row[0], row[1]) for row in read_rows(dev_path)], task.direction)
    features = compute_query_features(task.direction, np.unique(dev.ids), rules)
    for examples in (seed_examples, TrainingSet.from_features(features, True, dev, task.rejected)):
        is_phrase = examples.classes == PHRASE
        yield features.names, sample_queries(examples, examples.has_accepted & ~is_phrase, _MAX_WORD_COUNT)
        yield features.names, sample_queries(examples, examples.has_accepted & is_phrase, _MAX_PHRASE_COUNT)
    # A user may have no seeds, and so no citation rules.
    features = compute_query_features(task.direction, np.unique(dev.ids), AffixRules.from_examples([]))
    examples = TrainingSet.from_features(features, True, dev, task.rejected)
    yield features.names, sample_queries(examples, examples.has_accepted, _MAX_WORD_COUNT)


def fit_weights(parts: list[TrainingSet]) -> np.ndarray:
    """Return the maximum a posteriori weights of `parts`, with a row for each class of query."""
    parts = [part._replace(query_ids=part.query_ids * len(parts) + index) for index, part in enumerate(parts)]
    examples = TrainingSet.concatenate(parts)
    examples = examples._replace(indicators=examples.indicators[:0], prior_scores=0 * examples.prior_scores)
    return train_corrections(examples, _SETTINGS).weights


def main() -> None:
    """Print each feature's weights as a row of `PRIOR_WEIGHTS`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", metavar="MODEL:DEV")
    parser.add_argument("--inflected", type=Path, nargs="*", default=[], metavar="MODEL")
    options = parser.parse_args()
    samples = [item for text in options.inputs for item in generate_examples(*map(Path, text.rsplit(":", 1)))]
    parts = [part for _, part in samples]
    for model_path in options.inflected:
        examples = build_training_set(*load_task(model_path))[0]
        parts.append(sample_queries(examples, examples.classes == INFLECTED, _MAX_INFLECTED_COUNT))
    weights = fit_weights([part for part in parts if len(part.query_ids)])
    for name, row in zip(samples[0][0], weights.T.tolist(), strict=True):
        print(f'    "{name}": {tuple(round(weight, 2) + 0 for weight in row)},')


if __name__ == "__main__":
    main()
