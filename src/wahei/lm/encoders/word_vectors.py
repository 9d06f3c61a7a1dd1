"""Encoder vectors for the vocabulary of a corpus, as input to the mapping methods (thesis §4.6.3)."""

from collections.abc import Sequence

import numpy as np
import torch

from wahei.corpus.corpus import Corpus
from wahei.lm.encoders.word_encoder import WordEncoder
from wahei.lm.settings import EncodeSettings
from wahei.lm.tokenization import Tokens, batch_by_length, tokenize_vocabulary
from wahei.utils.arrays import Floats, Ints
from wahei.utils.errors import WaheiError
from wahei.utils.logging import track_progress
from wahei.vectors.vectors import Vectors


def encode_vocabulary(encoder: WordEncoder, corpus: Corpus, settings: EncodeSettings) -> Vectors:
    """Return the vectors of `encoder` for the words of `corpus` that reach `settings.min_count`."""
    word_count = corpus.count_frequent_words(settings.min_count)
    if not word_count:
        raise WaheiError(f"no word occurs {settings.min_count} times or more. Lower `min_count`.")
    vocabulary = corpus.vocabulary.truncate(word_count)
    if not settings.contexts:
        return Vectors(vocabulary, encoder.encode_words(tokenize_vocabulary(encoder.model, vocabulary).words))
    if encoder.pooling != "mean":
        raise WaheiError("`contexts` needs mean `pooling`, got 'cls': [CLS] represents a whole line")
    subword_ids = tokenize_vocabulary(encoder.model, corpus.vocabulary).words
    lines = [corpus.get_line(line) for line in _select_context_lines(corpus, word_count, settings.contexts)]
    return Vectors(vocabulary, _average_context_states(encoder, subword_ids, lines, word_count))


def _select_context_lines(corpus: Corpus, word_count: int, contexts: int) -> Ints:
    """Return the indices of the lines with the first `contexts` occurrences of each ID below `word_count`."""
    positions = np.argsort(corpus.tokens, kind="stable")
    counts = corpus.counts[:word_count]
    rank = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.unique(
        np.searchsorted(corpus.line_starts, positions[: len(rank)][rank < contexts], "right") - 1
    )


def _average_context_states(
    encoder: WordEncoder, subword_ids: Sequence[Tokens], lines: Sequence[Ints], word_count: int
) -> Floats:
    """Return each word's mean hidden state over its tokens in `lines`. Long lines are split."""
    texts: list[Tokens] = []
    token_word_ids: list[list[int]] = []  # infrequent words share the ID `word_count`
    for line in map(np.ndarray.tolist, lines):
        tokens = tuple(subword_id for word in line for subword_id in subword_ids[word])
        words = [min(word, word_count) for word in line for _ in subword_ids[word]]
        for start in range(0, len(tokens), encoder.max_length):
            texts.append(tokens[start : start + encoder.max_length])
            token_word_ids.append(words[start : start + encoder.max_length])
    sums = torch.zeros(word_count + 1, encoder.model.network.config.hidden_size)
    with torch.no_grad(), encoder.model.autocast():
        for batch in track_progress(list(batch_by_length(texts, encoder.batch_tokens)), "encoding lines"):
            states = encoder.compute_text_states([texts[index] for index in batch]).flatten(0, 1).cpu()
            sums.index_add_(0, torch.tensor([token_word_ids[index] for index in batch]).ravel(), states)
    counts = np.bincount(np.concatenate(token_word_ids))[:word_count, None]
    return (sums[:word_count].numpy() / counts).astype(np.float32)
