import numpy as np
import pytest

from helpers.synthetic_data import build_corpus
from wahei import WaheiError
from wahei.utils.arrays import normalize_rows
from wahei.vectors.training import EmbedSettings, train_vectors
from wahei.vectors.word2vec import get_default_epochs


@pytest.mark.parametrize("model", ["ppmi", "cbow", "fasttext"])
@pytest.mark.integration
def test_train_vectors_separates_topics_in_long_line_deterministically(model):
    rng = np.random.default_rng(0)
    topics = [[f"{letter * 3}{index}" for index in range(150)] for letter in "xab"]
    words = [*rng.choice(topics[0], 12_000)]
    words += [word for segment in range(120) for word in rng.choice(topics[1 + segment % 2], 100)]
    text, settings = build_corpus(" ".join(words)), EmbedSettings(model, dimensions=8, epochs=15)
    trained = train_vectors(text, settings)
    a, b = (
        normalize_rows(trained.matrix[[trained.vocabulary.find(word) for word in topic]])
        for topic in topics[1:]
    )
    assert (a @ a.T).mean() > (a @ b.T).mean() + 0.2
    assert np.array_equal(trained.matrix, train_vectors(text, settings).matrix)


def test_default_epochs_scale_with_corpus_size():
    assert [get_default_epochs(tokens) for tokens in (10**4, 10**6, 10**8)] == [30, 25, 5]


def test_train_vectors_reduces_dimensions_or_raises_for_small_corpus():
    trained = train_vectors(build_corpus(*["a b", "c d e"] * 5), EmbedSettings())
    assert trained.matrix.shape == (5, 5)
    assert np.isfinite(trained.matrix).all()
    with pytest.raises(WaheiError, match="lower `min_count`"):
        train_vectors(build_corpus("a b c"), EmbedSettings())
    with pytest.raises(WaheiError, match="not a word list"):
        train_vectors(build_corpus(*"abc" * 5), EmbedSettings())
