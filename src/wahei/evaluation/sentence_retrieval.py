"""Cross-lingual sentence retrieval by averaged word vectors (thesis §4.5.2)."""

from collections.abc import Sequence

import numpy as np

from wahei.evaluation.metrics import MAX_RANK
from wahei.search.csls import Hubness, find_csls_neighbors
from wahei.search.dense import Neighbors, find_neighbors
from wahei.text.tokenizer import Tokenizer
from wahei.utils.arrays import Floats, normalize_rows
from wahei.vectors.vectors import Vectors

_MAX_QUERIES, _MAX_SENTENCES = 1000, 10_000


def compute_retrieval_ranks(
    source: Vectors, target: Vectors, pairs: Sequence[tuple[str, str]]
) -> dict[str, Floats]:
    """Return the rank of each query's translation, by retrieval method: "csls" and "nn".

    The queries are the first source sentences of `pairs`, embedded with the `source` and `target` vectors.
    """
    sentences, translations = zip(*pairs[:_MAX_SENTENCES], strict=True)
    translation_ids = {translation: index for index, translation in enumerate(dict.fromkeys(translations))}
    source_embeddings, keys = (
        embed_sentences(source, sentences),
        embed_sentences(target, list(translation_ids)),
    )
    queries = source_embeddings[:_MAX_QUERIES]
    expected_ids = np.array([translation_ids[translation] for translation in translations[:_MAX_QUERIES]])
    # A sentence without known words has a zero vector, and counts as a miss.
    has_embeddings = queries.any(axis=1) & keys[expected_ids].any(axis=1)

    def compute_ranks(neighbors: Neighbors) -> Floats:
        hits = neighbors.ids == expected_ids[:, None]
        return np.where(has_embeddings & hits.any(axis=1), hits.argmax(axis=1) + 1, np.inf)

    hubness = Hubness(source_embeddings, keys), Hubness(keys, source_embeddings)
    return {
        "csls": compute_ranks(find_csls_neighbors(np.arange(len(queries)), *hubness, MAX_RANK)),
        "nn": compute_ranks(find_neighbors(queries, keys, MAX_RANK)),
    }


def embed_sentences(vectors: Vectors, sentences: Sequence[str]) -> Floats:
    """Return the mean of the word `vectors` of each of `sentences`, with unit length."""
    tokenizer = Tokenizer(vectors.vocabulary.settings)
    sums = np.zeros((len(sentences), vectors.dimensions), np.float32)
    for row, sentence in enumerate(sentences):
        ids = map(vectors.vocabulary.find, tokenizer.split_words(sentence))
        sums[row] = vectors.matrix[[word_id for word_id in ids if word_id is not None]].sum(axis=0)
    return normalize_rows(sums)
