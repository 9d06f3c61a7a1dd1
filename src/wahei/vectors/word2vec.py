"""CBOW and fastText vectors, trained by gensim."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.utils.arrays import Floats
from wahei.utils.logging import track_progress
from wahei.vectors.gensim_setup import import_gensim

_MAX_SENTENCE_LENGTH = 10_000  # gensim silently drops the rest
_TARGET_TRAINING_TOKENS = 25_000_000
_MIN_EPOCHS, _MAX_EPOCHS = 5, 30
_BUCKETS_PER_WORD, _MAX_BUCKETS = 20, 2_000_000


def get_default_epochs(token_count: int) -> int:
    """Return the number of epochs for `token_count` tokens, which is higher for a smaller corpus."""
    return int(np.clip(round(_TARGET_TRAINING_TOKENS / token_count), _MIN_EPOCHS, _MAX_EPOCHS))


def train_gensim_vectors(
    corpus: Corpus,
    word_count: int,
    model: Literal["cbow", "fasttext"],
    dimensions: int,
    window: int,
    epochs: int,
    random_seed: int,
) -> Floats:
    """Return `model` vectors of `dimensions` for the `word_count` most frequent words of `corpus`.

    `window`, `epochs` and `random_seed` are passed to gensim.
    """
    models = import_gensim("models")
    # More than one worker would make the result depend on thread timing.
    options = {"vector_size": dimensions, "window": window, "min_count": 1, "seed": random_seed, "workers": 1}
    if model == "cbow":
        trainer = models.Word2Vec(**options, sg=0)
    else:
        bucket_count = min(word_count * _BUCKETS_PER_WORD, _MAX_BUCKETS)
        trainer = models.FastText(**options, sg=1, min_n=3, max_n=6, bucket=bucket_count)
    words = corpus.vocabulary.words[:word_count]
    trainer.build_vocab_from_freq(dict(zip(words, corpus.counts[:word_count].tolist(), strict=True)))
    token_count = len(corpus.tokens)
    with track_progress(None, model, total=token_count * epochs, unit="word", unit_scale=True) as progress:
        trainer.train(_SentenceIterable(corpus, progress), total_words=token_count, epochs=epochs)
    return trainer.wv[words]


class _SentenceIterable:
    """The lines of a corpus as a restartable iterable of word lists, as gensim requires."""

    def __init__(self, corpus: Corpus, progress: Any) -> None:
        self.corpus = corpus
        self.progress = progress

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.corpus.vocabulary.words, dtype=object)
        for line in map(self.corpus.get_line, range(len(self.corpus))):
            for start in range(0, len(line), _MAX_SENTENCE_LENGTH):
                yield words[line[start : start + _MAX_SENTENCE_LENGTH]].tolist()
            self.progress.update(len(line))
