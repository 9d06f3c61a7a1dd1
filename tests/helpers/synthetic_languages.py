"""Two synthetic languages with a known dictionary, which differ in words, script, word order and suffixes."""

from typing import NamedTuple

import numpy as np

from helpers.synthetic_data import build_corpus
from wahei.corpus.index import CorpusIndex

_CYRILLIC = str.maketrans("bdgklmnprstvaeiou", "бдгклмнпрстваеиоу")
_SUFFIXES = ("", "", "", "да", "ми")


class LanguagePair(NamedTuple):
    source: list[str]
    target: list[str]
    words: list[tuple[str, str]]  # most frequent first
    names: list[tuple[str, str]]


def build_corpus_index(*lines):
    """Return the `CorpusIndex` of `lines`."""
    return CorpusIndex(build_corpus(*lines))


def generate_language_pair(line_count=1500, word_count=240, text_seed=0):
    """Return `line_count` parallel lines over `word_count` words. `text_seed` changes only the sentences."""
    rng = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
    syllables += [syllable + coda for syllable in syllables[::3] for coda in "lnrsia"]
    samples = ("".join(rng.choice(syllables, rng.integers(3, 5))) for _ in range(3 * word_count))
    spellings = list(dict.fromkeys(samples))
    source = spellings[:word_count]
    target = [word.translate(_CYRILLIC) for word in spellings[word_count : 2 * word_count]]
    name_ids = range(5, word_count, 10)
    for name_id in name_ids:
        target[name_id] = source[name_id].translate(_CYRILLIC)
    frequencies = 1 / (np.arange(word_count) + 20)
    successors = rng.choice(word_count, (word_count, 8), p=frequencies / frequencies.sum())
    successors[:, 0] = rng.permutation(word_count)

    rng = np.random.default_rng(text_seed + 1)
    sentences = []
    for word in rng.integers(word_count, size=line_count):
        sentences.append([word := rng.choice(successors[word]) for _ in range(rng.integers(5, 12))])
    return LanguagePair(
        [" ".join(source[word] for word in sentence) for sentence in sentences],
        [" ".join(target[word] + rng.choice(_SUFFIXES) for word in sentence[::-1]) for sentence in sentences],
        [(source[word], target[word]) for word in range(word_count) if word not in name_ids],
        [(source[name_id], target[name_id]) for name_id in name_ids],
    )
