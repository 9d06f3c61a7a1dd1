"""The vocabularies and dictionary splits of a study, selected from a language pair's data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wahei.corpus.readers.dispatch import SentencePair
from wahei.dictionary.pairs import decode_pairs, match_pairs
from wahei.dictionary.seed_selection import select_one_to_one
from wahei.studies.context import PairData
from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Positive, Settings
from wahei.vectors.vectors import Vectors


class DataSettings(Settings, frozen=True):
    """The `data` group of a study. A value of None keeps that part of the pair's data."""

    max_words: Positive | None = None  # per language
    train_pairs: Positive | None = None  # the most frequent one-to-one pairs
    test_words: Positive | None = None  # a random sample of source words
    test_per_band: Positive | None = None  # splits the dictionary again, as in §4.5.1
    band_size: Positive = 300
    bands: Positive = 14
    max_sentence_words: Positive | None = None  # per side of a held-out sentence pair

    def __post_init__(self) -> None:
        if self.test_per_band and self.test_per_band >= self.band_size:
            raise WaheiError(
                f"`test_per_band` ({self.test_per_band}) must be less than `band_size` ({self.band_size})"
            )


def select_data(pair: PairData, settings: DataSettings) -> PairData:
    """Return `pair` reduced by `settings`, with only the dictionary pairs whose words have vectors.

    All systems of a study can then answer every test word. Samples do not depend on the training seed.
    """
    source, target = (
        Vectors(side.vocabulary.truncate(settings.max_words), side.matrix[: settings.max_words])
        if settings.max_words and settings.max_words < len(side)
        else side
        for side in pair.vectors
    )
    vocabularies, rng = (source.vocabulary, target.vocabulary), np.random.default_rng(0)
    train, dev, test = (match_pairs(pairs, *vocabularies).ids for pairs in (pair.train, pair.dev, pair.test))
    if settings.test_per_band:
        pool = _rank_one_to_one(np.vstack([train, test]))
        is_test = _sample_bands(len(pool), settings, settings.test_per_band, rng)
        train, test = pool[~is_test], pool[is_test]
    if settings.train_pairs:
        train = _rank_one_to_one(train)[: settings.train_pairs]
    if settings.test_words:
        test = test[np.isin(test[:, 0], rng.permutation(np.unique(test[:, 0]))[: settings.test_words])]
    return replace(
        pair,
        vectors=(source, target),
        train=decode_pairs(train, *vocabularies),
        dev=decode_pairs(dev, *vocabularies),
        test=decode_pairs(test, *vocabularies),
        sentences=_select_short_sentences(pair.sentences, settings.max_sentence_words),
        dev_sentences=_select_short_sentences(pair.dev_sentences, settings.max_sentence_words),
    )


def _select_short_sentences(pairs: Sequence[SentencePair], max_words: int | None) -> list[SentencePair]:
    return [pair for pair in pairs if not max_words or all(len(side.split()) <= max_words for side in pair)]


def _rank_one_to_one(ids: Ints) -> Ints:
    return select_one_to_one(np.unique(ids, axis=0))  # a lower ID is a more frequent word


def _sample_bands(
    pair_count: int, settings: DataSettings, test_per_band: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the mask of the test pairs among `pair_count` ranked pairs. A partial band has fewer."""
    is_test = np.zeros(pair_count, bool)
    for start in range(0, min(pair_count, settings.bands * settings.band_size), settings.band_size):
        band = is_test[start : start + settings.band_size]
        band[rng.permutation(len(band))[: len(band) * test_per_band // settings.band_size]] = True
    if not is_test.any():
        raise WaheiError(
            f"{pair_count} one-to-one pairs are too few for `test_per_band` ({test_per_band}) "
            f"of each `band_size` ({settings.band_size})"
        )
    return is_test
