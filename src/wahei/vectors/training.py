"""Training of word vectors on a corpus."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from wahei.corpus.corpus import Corpus
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.utils.parallel import map_in_threads
from wahei.utils.settings import NonNegative, Positive, Settings
from wahei.vectors.vectors import Vectors

_MIN_WORDS = 2
# Window and minimum count. The values for CBOW and fastText are from the thesis.
_DEFAULTS = {"ppmi": (15, 5), "cbow": (5, 10), "fasttext": (5, 5)}


class EmbedSettings(Settings, frozen=True):
    """The vector model and its hyperparameters."""

    model: Literal["ppmi", "cbow", "fasttext"] = "ppmi"
    dimensions: Positive = 300
    window: Positive | None = None
    min_count: Positive | None = None
    epochs: Positive | None = None  # by default, scaled to the corpus
    random_seed: NonNegative = 0


def train_vector_pair(corpora: Sequence[Corpus], settings: EmbedSettings) -> list[Vectors]:
    """Return the vectors of each of `corpora`, trained with `settings`.

    gensim is deterministic only on one thread, so its models are trained in parallel, one per corpus.
    """
    train = partial(train_vectors, settings=settings)
    return list(map(train, corpora)) if settings.model == "ppmi" else map_in_threads(train, corpora)


def train_vectors(corpus: Corpus, settings: EmbedSettings) -> Vectors:
    """Return the vectors of the frequent words of `corpus`, trained with `settings`."""
    default_window, default_min_count = _DEFAULTS[settings.model]
    window, min_count = settings.window or default_window, settings.min_count or default_min_count
    word_count = corpus.count_frequent_words(min_count)
    if word_count < _MIN_WORDS:
        raise WaheiError(
            f"only {word_count} of the text's {len(corpus.counts)} distinct words occur "
            f"{min_count} times or more. Use more text, or lower `min_count`."
        )
    if settings.model == "ppmi":
        from wahei.vectors.ppmi import train_ppmi_vectors

        matrix = train_ppmi_vectors(corpus, word_count, settings.dimensions, window, settings.random_seed)
        if not matrix.any():
            raise WaheiError("no words occur together on a line. The text needs sentences, not a word list.")
        if matrix.shape[1] < settings.dimensions:
            log.warning(
                f"The text has few words ({word_count}), so its vectors have {matrix.shape[1]} dimensions "
                f"instead of {settings.dimensions}."
            )
    else:
        from wahei.vectors.word2vec import get_default_epochs, train_gensim_vectors

        epochs = settings.epochs or get_default_epochs(len(corpus.tokens))
        matrix = train_gensim_vectors(
            corpus, word_count, settings.model, settings.dimensions, window, epochs, settings.random_seed
        )
    return Vectors(corpus.vocabulary.truncate(word_count), matrix)
