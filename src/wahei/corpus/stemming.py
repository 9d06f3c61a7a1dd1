"""Stemming a corpus with GRAS."""

from wahei.corpus.corpus import Corpus
from wahei.morphology.gras import StemSettings

__all__ = ["StemSettings", "stem"]


def stem(corpus: Corpus, settings: StemSettings = StemSettings()) -> Corpus:  # noqa: B008  (immutable)
    """Return `corpus` with each stem class under `settings` merged into its most frequent word.

    `Vocabulary.find` still resolves every form.
    """
    return corpus.merge_stem_classes(settings)
