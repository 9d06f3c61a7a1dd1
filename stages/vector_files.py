"""Reading of the vector files that the `embed` and `encode` stages write."""

import sys

from wahei.text.vocabulary import Vocabulary
from wahei.vectors.formats.dispatch import read_vectors
from wahei.vectors.vectors import Vectors

from .common import VECTORS


def read_corpus_vectors(name: str, side: str, corpus_vocabulary: Vocabulary) -> Vectors:
    """Return one `side` of the vectors `name`, with the settings and stem variants of `corpus_vocabulary`."""
    vectors = read_vectors(VECTORS / name / f"{side}.vec", corpus_vocabulary.settings, sys.maxsize)
    return vectors.with_variants(corpus_vocabulary)
