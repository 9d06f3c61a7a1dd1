"""Accepted and rejected translations as rows of IDs."""

import numpy as np

from wahei.dictionary.pairs import Dictionary
from wahei.entries.candidates import Direction
from wahei.entries.term_table import TermTable
from wahei.entries.terms import split_term
from wahei.entries.word_table import WordTable
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, Terms, hash_terms
from wahei.text.manipuri import detect_script
from wahei.text.vocabulary import Vocabulary
from wahei.utils.key_index import KeyIndex


def encode_pairs(pairs: Dictionary, direction: Direction) -> TermTable:
    """Return `pairs` as a table by query ID, with the count of each pair as the one column.

    Pairs whose source is not a query of `direction`, or whose target is empty or too long, are dropped.
    """
    sources = encode_terms([pair[0] for pair in pairs], direction.source_lemmas.table)
    targets = encode_terms([pair[1] for pair in pairs], direction.target_lemmas.table)
    indices = KeyIndex.from_keys(hash_terms(direction.lexemes.queries)).find_indices(hash_terms(sources))
    is_known = (indices >= 0) & (targets[:, 0] != PADDING)
    ones = np.ones((is_known.sum(), 1), np.float32)
    return TermTable.from_rows([(indices[is_known], targets[is_known], ones)])


def encode_terms(texts: list[str], table: WordTable) -> Terms:
    """Return each of `texts` as a term of `table`, which is all padding if the text is empty or too long."""
    terms = np.full((len(texts), MAX_PHRASE_LENGTH), PADDING, np.int32)
    split_texts = _split_texts(texts, table.vocabulary)
    word_ids = iter(table.add([word for words in split_texts for word in words]).tolist())
    for term, words in zip(terms, split_texts, strict=True):
        ids = [next(word_ids) for _ in words]
        if len(ids) <= MAX_PHRASE_LENGTH:
            term[: len(ids)] = ids
    return terms


def _split_texts(texts: list[str], vocabulary: Vocabulary) -> list[list[str]]:
    """Return the words of each text, in the vocabulary's spelling or else in its script."""
    scripts = [detect_script(word) for word in vocabulary.words[:100]]
    script = max(scripts, key=scripts.count)
    return [
        [
            vocabulary.spelling(word, script) if vocabulary.find(word) is None else word
            for word in split_term(text, vocabulary)
        ]
        for text in texts
    ]
