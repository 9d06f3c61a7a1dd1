"""Time to find the same-root words of a seed dictionary's target words among 200,000 words."""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.common.tables import print_header, print_row
from wahei.corpus.readers.dispatch import read_corpus
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.mapping.contrastive.same_root import select_same_root_positives
from wahei.mapping.contrastive.settings import LossSettings
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary

WORD_COUNT = 200_000


def main() -> None:
    """Print the pair counts and the time for each maximum edit distance."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="the directory of a benchmark set")
    set_directory = parser.parse_args().set
    text_settings = TextSettings(set_directory.name.split("-")[1])
    words = Vocabulary(
        read_corpus(set_directory / "target.txt.xz", text_settings).vocabulary.words[:WORD_COUNT],
        text_settings,
    )
    word_ids = {words.find(word) for _, word in read_dictionary(set_directory / "train.tsv")}
    anchors = np.array(sorted(word_ids - {None}))
    print_header("Words", "Anchors", "Edits", "Pairs found", "Positives", "Seconds")
    for max_edits in (1, 2, 3):
        start_time = time.perf_counter()
        positives, same_root_pairs = select_same_root_positives(
            anchors, words, LossSettings(max_edits), 1, np.random.default_rng(0)
        )
        print_row(
            len(words),
            len(anchors),
            max_edits,
            len(same_root_pairs),
            len(positives),
            time.perf_counter() - start_time,
        )


if __name__ == "__main__":
    main()
