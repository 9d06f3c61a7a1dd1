"""Fit the weights of the word aligner's link classifier on the development parts of gold sets.

Prints each set's alignment error rate under weights fitted on the other sets, then the weights for all sets.
"""

import argparse
from pathlib import Path

import numpy as np

from wahei.evaluation.alignment import parse_pharaoh
from wahei.text.settings import TextSettings
from wahei.word_alignment import classifier
from wahei.word_alignment.tokenized_text import TokenizedText
from wahei.word_alignment.trainer import train_aligner

_NEWTON_STEP_COUNT = 10


def load_examples(directory: Path) -> tuple[np.ndarray, np.ndarray, int]:
    """Return the features and labels of the candidate links in `directory`, and the gold link count."""
    sides = []
    for side in ("source", "target"):
        text = TokenizedText()
        for part in ("dev", "test", "train"):
            for line in (directory / f"{part}.{side}.txt").read_text().splitlines():
                text.append_line(line)
        sides.append(text.encode(TextSettings()))
    gold = [parse_pharaoh(line)[0] for line in (directory / "dev.gold.txt").read_text().splitlines()]
    model, links = train_aligner(*sides, min_posterior=classifier.MIN_INPUT_POSTERIOR)
    candidates, features = classifier.extract_features(
        links.select(links.pair_indices < len(gold)),
        *map(
            classifier.WordFeatures.from_sentences,
            sides,
            (model.source.profiles, model.target.profiles),
            strict=True,
        ),
    )
    labels = [
        (source, target) in gold[pair] for pair, source, target in np.column_stack(candidates[:3]).tolist()
    ]
    return features.astype(float), np.array(labels), sum(map(len, gold))


def fit_weights(examples: list[tuple[np.ndarray, np.ndarray, int]]) -> np.ndarray:
    """Return the weights of L2-regularized logistic regression on `examples`."""
    features, labels = (np.concatenate([example[column] for example in examples]) for column in (0, 1))
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEP_COUNT):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        hessian = (features.T * probabilities * (1 - probabilities)) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(hessian, features.T @ (probabilities - labels) + weights)
    return weights


def main() -> None:
    """Print the held-out error rates and the weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="at least two directories with dev.gold.txt")
    directories = parser.parse_args().sets
    examples = list(map(load_examples, directories))
    error_rates = []
    for index, (features, labels, gold_count) in enumerate(examples):
        logits = features @ fit_weights(examples[:index] + examples[index + 1 :])
        is_linked = 1 / (1 + np.exp(-logits)) > classifier.MIN_LINK_PROBABILITY
        error_rates.append(100 - 200 * (is_linked & labels).sum() / (is_linked.sum() + gold_count))
        print(f"{directories[index].name}: {error_rates[-1]:.1f}")
    print(f"Mean held-out AER: {np.mean(error_rates):.2f}")
    for name, weight in zip(classifier.FEATURE_WEIGHTS, fit_weights(examples), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
