"""How often a Manipuri word matches its spelling in the other script, or another word."""

import argparse
import zlib
from collections import defaultdict
from pathlib import Path

from wahei.corpus.readers.dispatch import read_corpus
from wahei.io.text_files import read_lines
from wahei.text.manipuri import SCRIPTS, Script, to_script
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary

MANIPURI = TextSettings("mni")
HALVES = ("development", "held-out")


def measure_match_rates(
    pairs: list[tuple[str, str]], script: Script, corpus_words: list[str]
) -> dict[str, float]:
    """Return the percentage of `pairs` with each outcome.

    Each pair is a query and its equivalent in `script`. `corpus_words` are the distractors for false matches.
    """
    get_key = Vocabulary([], MANIPURI).get_key
    equivalent_keys = defaultdict(set)
    for query, equivalent in pairs:
        equivalent_keys[query].add(get_key(equivalent))
    equivalents_vocabulary = Vocabulary(list(dict.fromkeys(equivalent for _, equivalent in pairs)), MANIPURI)

    def find_key(vocabulary: Vocabulary, query: str) -> str | None:
        return None if (word_id := vocabulary.find(query)) is None else vocabulary.keys[word_id]

    # The hardest case for false matches: a real vocabulary that lacks the correct word.
    correct_keys = set(equivalents_vocabulary.keys)
    distractors = Vocabulary([word for word in corpus_words if get_key(word) not in correct_keys], MANIPURI)
    counts = {
        "same key": sum(get_key(query) == get_key(equivalent) for query, equivalent in pairs),
        "match": sum(
            find_key(Vocabulary([equivalent], MANIPURI), query) is not None for query, equivalent in pairs
        ),
        "partner found among all": sum(
            find_key(equivalents_vocabulary, query) == get_key(equivalent) for query, equivalent in pairs
        ),
        "another word found": sum(
            find_key(equivalents_vocabulary, query) not in {None, *equivalent_keys[query]}
            for query, _ in pairs
        ),
        "another word found, by a variant rule": sum(
            find_key(equivalents_vocabulary, query) not in {None, get_key(query), *equivalent_keys[query]}
            for query, _ in pairs
        ),
        "found in a corpus without the partner": sum(
            distractors.find(query) is not None for query, _ in pairs
        ),
        "respelled exactly by rule": sum(
            to_script(query, script) == equivalent for query, equivalent in pairs
        ),
    }
    return {name: 100 * count / len(pairs) for name, count in counts.items()}


def main() -> None:
    """Print the match rates into each script."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", type=Path, help="a word in Bengali script, a tab, the word in Meitei Mayek")
    parser.add_argument("corpora", type=Path, nargs=2, help="text in Bengali script; text in Meitei Mayek")
    parser.add_argument("--half", choices=HALVES, default=HALVES[0])
    arguments = parser.parse_args()
    rows = [line.split("\t") for line in read_lines(arguments.words)]
    selected_pairs = [
        (normalize_text(bengali, MANIPURI), normalize_text(meitei, MANIPURI))
        for bengali, meitei in rows
        if HALVES[zlib.crc32(bengali.encode()) % 2] == arguments.half
    ]
    for script, corpus_path in zip(SCRIPTS, arguments.corpora, strict=True):
        corpus = read_corpus(corpus_path, MANIPURI)
        words = corpus.vocabulary.words
        print(f"{script}: {len(words) + len(corpus.vocabulary.variants)} spellings are {len(words)} words")
        pairs = (
            selected_pairs if script == "Mtei" else [(meitei, bengali) for bengali, meitei in selected_pairs]
        )
        for name, percentage in measure_match_rates(
            pairs, script, list(words[: corpus.count_frequent_words(5)])
        ).items():
            print(f"  {percentage:5.1f}% of {len(pairs)}: {name}")


if __name__ == "__main__":
    main()
