"""Rank the training pairs by each measure. A map uses the first `seeds` pairs of a ranking."""

from typing import get_args

from wahei.corpus.word_scores import Measure, WordScores
from wahei.dictionary.formats.dispatch import read_dictionary, write_dictionary
from wahei.dictionary.seed_selection import rank_seeds

from .common import CENTRALITY, DICTIONARY, SEEDS, SIDES, run_stage


def select_seeds() -> None:
    """Write one ranking of the training pairs per measure."""
    train = read_dictionary(DICTIONARY / "train.tsv")
    source, target = (WordScores.load(CENTRALITY / side) for side in SIDES)
    for measure in get_args(Measure):
        write_dictionary(rank_seeds(train, (source, target), measure), SEEDS / f"{measure}.tsv")


if __name__ == "__main__":
    run_stage(select_seeds)
