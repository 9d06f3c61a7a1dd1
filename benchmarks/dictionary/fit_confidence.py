"""Fit the weights of wahei.induction.calibration on training words, and print them.

Each text is specified as SET:CONDITION:LINES, such as sets/en-it:fifth:18000. It is ranked in both directions
with no seeds, with 25 and with three quarters of the training words; the remaining words are the examples.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common.conditions import sample_lines, sample_seeds
from benchmarks.common.sets import get_languages, read_set_pairs
from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.dictionary.pairs import look_up_pair_ids
from wahei.induction.calibration import build_calibration_inputs
from wahei.induction.collection import collect_evidence
from wahei.induction.ranker import count_supervised_words, score_candidates
from wahei.sentence_alignment.tokenized_text import TokenizedText
from wahei.text.settings import TextSettings
from wahei.utils.logistic import fit_bounded_logistic

_RANKING_WEIGHT, _MAX_ROW_WEIGHT = 600, 3
_PENALTY = 5.0


def generate_examples(set_directory: Path, condition: str, line_count: int) -> Iterator[tuple]:
    """Yield each ranking's feature names, and its feature table, labels, row weights and ceilings.

    The text is a sample of `line_count` lines of `set_directory` in `condition`.
    """
    texts = sample_lines(set_directory, condition, line_count)
    sides = [
        CorpusIndex(TokenizedText.from_lines(lines, [], TextSettings(language)).corpus)
        for lines, language in zip(texts, get_languages(set_directory), strict=True)
    ]
    vocabularies = [side.corpus.vocabulary for side in sides]
    pairs = read_set_pairs(set_directory, "train")
    gold = PairArray.from_arrays([tuple(look_up_pair_ids(pairs, *vocabularies).T)])
    for seed_count in (0, 25, len(dict(pairs)) * 3 // 4):
        seeds = PairArray.from_arrays(
            [tuple(look_up_pair_ids(sample_seeds(pairs, seed_count), *vocabularies).T)]
        )
        collected = collect_evidence(
            *sides, len(texts[0]) * (condition == "parallel"), seeds, PairArray.create_empty(), 0
        )
        for side, evidence in enumerate((collected.forward, collected.backward)):
            word_ids = {vocabularies[side].find(pair[side]) for pair in pairs} - {None}
            held_out_ids = np.setdiff1d(list(word_ids), evidence.accepted.source)
            candidates, scores = score_candidates(evidence, 0)
            rows = np.flatnonzero(
                (candidates.rank_by_source(scores) == 0) & np.isin(candidates.source, held_out_ids)
            )
            first_candidates = build_calibration_inputs(
                evidence, candidates[rows], scores[rows], count_supervised_words(evidence)
            )
            table = np.column_stack(list(first_candidates.features.values()))
            labels = first_candidates.pairs.is_in(gold.reversed() if side else gold)
            weights = ~first_candidates.is_copy * min(_MAX_ROW_WEIGHT, _RANKING_WEIGHT / max(len(rows), 1))
            yield (
                tuple(first_candidates.features),
                (table, labels, weights, first_candidates.compute_ceilings()),
            )


def main() -> None:
    """Print the fitted weights for parallel and for unpaired text."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", metavar="SET:CONDITION:LINES")
    examples = defaultdict(list)
    for text in parser.parse_args().texts:
        set_directory, condition, line_count = text.rsplit(":", 2)
        for names, arrays in generate_examples(Path(set_directory), condition, int(line_count)):
            examples[names].append(arrays)
    for names, parts in examples.items():
        arrays = map(np.concatenate, zip(*parts, strict=True))
        coefficients = fit_bounded_logistic(*arrays, np.full(len(names), _PENALTY))
        print("Unpaired text" if "csls" in names else "Parallel text")
        for name, coefficient in zip(names, coefficients, strict=True):
            print(f"  {name}: {coefficient:.2f}")


if __name__ == "__main__":
    main()
