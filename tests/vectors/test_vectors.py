import numpy as np

from helpers.synthetic_data import build_vectors, build_vocabulary


def test_with_variants_restores_forms_of_words_with_vectors():
    corpus_vocabulary = build_vocabulary("cat dog").with_variants({"cats": "cat", "dogs": "dog"})
    restored = build_vectors("cat", np.eye(1)).with_variants(corpus_vocabulary)
    assert [restored.vocabulary.find(word) for word in ("cats", "dogs")] == [0, None]
