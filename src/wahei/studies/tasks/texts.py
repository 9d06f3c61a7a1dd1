"""Vectors of a modified target text (thesis §3.5.4 and §3.5.7). The source vectors are unchanged."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.corpus.stemming import StemSettings, stem
from wahei.dictionary.pairs import Dictionary
from wahei.vectors.training import EmbedSettings, train_vectors
from wahei.vectors.vectors import Vectors


def stem_target(corpora: tuple[Corpus, Corpus], settings: StemSettings) -> Corpus:
    """Return the target corpus of `corpora`, stemmed with `settings`."""
    return stem(corpora[1], settings)


def shuffle_target(corpora: tuple[Corpus, Corpus], random_seed: int) -> Corpus:
    """Return the target corpus of `corpora` with each sentence's words shuffled by `random_seed`."""
    corpus = corpora[1]
    sentence_ids = np.searchsorted(corpus.sentence_starts, np.arange(len(corpus.tokens)), side="right")
    order = np.lexsort((np.random.default_rng(random_seed).random(len(sentence_ids)), sentence_ids))
    return replace(corpus, tokens=corpus.tokens[order])


def retrain_target(
    vectors: tuple[Vectors, Vectors], target: Corpus, settings: EmbedSettings
) -> tuple[Vectors, Vectors]:
    """Return the source `vectors`, and target vectors trained on `target` with `settings`."""
    return vectors[0], train_vectors(target, settings)


def expand_gold_forms(dictionary: Dictionary, corpora: tuple[Corpus, Corpus], stems: Corpus) -> Dictionary:
    """Return `dictionary`, extended with each target word of `corpora` that shares a translation's stem.

    `stems` is the stemmed target corpus.
    """
    forms = defaultdict(list)
    for form in corpora[1].vocabulary.words:
        forms[stems.vocabulary.find(form)].append(form)
    return [
        (word, form)
        for word, translation in dictionary
        for form in [translation, *forms.get(stems.vocabulary.find(translation), ())]
    ]
