"""Synthetic languages and vector spaces with known translations."""

import numpy as np
from hypothesis import strategies as st

from wahei.corpus.corpus import Corpus
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.vectors.vectors import Vectors

_SPECIAL_BYTES = st.sampled_from([b'"', b"\t", b"\n", b"\\", b"<", b" ", b"(", b"9"])
EDITS = st.lists(
    st.tuples(st.integers(0, 10**4), st.integers(0, 3), st.binary(max_size=3) | _SPECIAL_BYTES),
    min_size=1,
    max_size=3,
)


def apply_edits(content, edits):
    """Return `content` with each of `edits` applied: a position, a deleted length and inserted bytes."""
    content = bytearray(content)
    for position, length, replacement in edits:
        start = position % max(len(content), 1)
        content[start : start + length] = replacement
    return bytes(content)


def build_vocabulary(words, language="und"):
    """Return a vocabulary of `words`, a sequence or a space-separated string, in `language`."""
    return Vocabulary(words.split() if isinstance(words, str) else list(words), TextSettings(language))


def build_vectors(words, rows):
    """Return the vectors of `words`, one for each of `rows`."""
    return Vectors(build_vocabulary(words), np.array(rows, np.float32))


def build_corpus(*lines, language="und"):
    """Return the corpus of `lines` in `language`."""
    return Corpus.from_lines(lines, TextSettings(language))


def generate_rotation(dimensions, rng):
    """Return an orthogonal matrix of `dimensions`, drawn from `rng`."""
    return np.linalg.qr(rng.standard_normal((dimensions, dimensions)))[0]


def generate_word_vectors(words, dimensions, rng):
    """Return a `words` by `dimensions` matrix from `rng`, skewed and with a decaying spectrum."""
    return rng.gamma(1, size=(words, dimensions)) * np.arange(1, dimensions + 1) ** -0.5


def generate_rotated_pair(words=600, dimensions=24, noise=0.02, shared=(), seed=0):
    """Return a space, a noisy rotation of it in a slightly different word order, and their dictionary."""
    rng = np.random.default_rng(seed)
    x = generate_word_vectors(words, dimensions, rng)
    z = (x + noise * rng.standard_normal(x.shape)) @ generate_rotation(dimensions, rng)
    pairs = [(f"s{index}", f"t{index}") for index in range(words - len(shared))] + list(shared)
    order = np.argsort(np.arange(words) + rng.uniform(0, 30, words))
    return (
        build_vectors([pair[0] for pair in pairs], x),
        build_vectors([pairs[row][1] for row in order], z[order]),
        pairs,
    )


def generate_parallel_text(lines=1500, words=120, seed=0):
    """Return sentences from a sparse Markov chain, their reversed translations, and the dictionary."""
    rng = np.random.default_rng(seed)
    successors = rng.integers(words, size=(words, 5))
    sentences = []
    for word in rng.integers(words, size=lines):
        sentences.append([word := rng.choice(successors[word]) for _ in range(rng.integers(5, 10))])
    return (
        [" ".join(f"s{word}" for word in sentence) + "." for sentence in sentences],
        [" ".join(f"t{word}" for word in reversed(sentence)) + "।" for sentence in sentences],
        [(f"s{word}", f"t{word}") for word in range(words)],
    )


def format_tsv(pairs):
    """Return `pairs` as tab-separated lines."""
    return "".join(f"{source}\t{target}\n" for source, target in pairs)
