"""Where each token is in its raw line, how it is capitalized, and what separates it from the next token."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.text.apostrophes import APOSTROPHES
from wahei.text.normalization import JOINERS, normalize_text
from wahei.text.tokenizer import Tokenizer
from wahei.utils.arrays import Ints, to_code_points

_LINES_PER_BATCH = 20_000
_LETTER, _INVISIBLE, _SPACE, _HYPHEN, _APOSTROPHE, _UPPERCASE = (1 << bit for bit in range(6))


class Separator(IntEnum):
    """The kind of text between two tokens."""

    SPACE = 0
    HYPHEN = 1
    APOSTROPHE = 2
    EMPTY = 3  # in a script without spaces
    BOUNDARY = 4  # other punctuation, or the end of the line


SEPARATOR_TEXTS = (" ", "-", "'", "", " ")


class TokenSpans(NamedTuple):
    """Each array has an item for each token. A token that cannot be located has an empty span."""

    starts: Ints  # in characters from the start of the line
    ends: Ints
    separators: Ints  # the `Separator` after the token
    is_capitalized: np.ndarray


class TokenLocator:
    """Locates the tokens of `corpus` in its raw lines without tokenizing them again."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._tokenizer = Tokenizer(corpus.vocabulary.settings)
        self._classes = np.full(0x110000, -1, np.int8)
        is_letter = (self._classify_characters("\n".join(corpus.vocabulary.words) + "\n") & _LETTER) > 0
        word_ends = np.cumsum([len(word) + 1 for word in corpus.vocabulary.words])
        self._letter_counts = np.diff(np.cumsum(is_letter)[word_ends - 1], prepend=0)

    def locate_all(self, lines: Sequence[str]) -> TokenSpans:
        """Return the spans of all tokens. `lines` are the raw lines of the corpus."""
        batches = [
            self._locate_batch(lines[start : start + _LINES_PER_BATCH], start)
            for start in range(0, len(lines), _LINES_PER_BATCH)
        ]
        return TokenSpans(*map(np.concatenate, zip(*batches, strict=True)))

    def _locate_batch(self, lines: Sequence[str], first_line: int) -> TokenSpans:
        """Return the spans of the tokens of `lines`, which are the corpus's lines from `first_line` on."""
        line_starts = self._corpus.line_starts[first_line : first_line + len(lines) + 1]
        tokens = self._corpus.tokens[line_starts[0] : line_starts[-1]]
        line_starts = line_starts - line_starts[0]
        token_lines = np.repeat(np.arange(len(lines)), np.diff(line_starts))
        offsets = np.cumsum([0, *(len(line) + 1 for line in lines)])
        classes = self._classify_characters("\n".join(lines) + "\n\n")
        is_letter = (classes & _LETTER) > 0
        is_inside = is_letter.copy()
        is_inside[1:] |= is_letter[:-1] & ((classes[1:] & _INVISIBLE) > 0)

        # Usually a line has one token for each run of letters.
        edges = np.flatnonzero(np.diff(is_inside, prepend=False)).reshape(-1, 2)
        first_runs = np.searchsorted(edges[:, 0], offsets)
        is_located = (np.diff(first_runs) == np.diff(line_starts))[token_lines]
        runs = (np.arange(len(tokens)) + (first_runs - line_starts)[token_lines])[is_located]
        starts, ends = offsets[token_lines], offsets[token_lines]
        starts[is_located], ends[is_located] = edges[runs].T

        # Where runs were split or joined, the tokens consume the line's letters by their lengths.
        lengths = self._letter_counts[tokens]
        token_offsets = np.append(0, np.cumsum(lengths))
        letters = np.flatnonzero(is_letter)
        shifts = np.searchsorted(letters, offsets) - token_offsets[line_starts]
        rows = np.flatnonzero(~is_located & (lengths > 0) & (np.diff(shifts) == 0)[token_lines])
        first_letters = token_offsets[rows] + shifts[token_lines[rows]]
        starts[rows], ends[rows] = letters[first_letters], letters[first_letters + lengths[rows] - 1] + 1
        is_located[rows] = True

        # In the remaining lines, normalization has changed the number of letters.
        for line in np.unique(token_lines[~is_located]).tolist():
            spans = [span[1:] for span in self._tokenizer.find_word_spans(lines[line])]
            if len(spans) == line_starts[line + 1] - line_starts[line]:
                line_rows = slice(line_starts[line], line_starts[line + 1])
                starts[line_rows], ends[line_rows] = np.array(spans).T + offsets[line]
                is_located[line_rows] = True

        gaps = np.diff(starts, append=0) - (ends - starts)
        following = classes[ends]
        separators = np.full(len(tokens), Separator.BOUNDARY, np.uint8)
        separators[(gaps <= 2) & ((following & classes[ends + gaps.clip(1, 2) - 1] & _SPACE) > 0)] = (
            Separator.SPACE
        )
        separators[(gaps == 1) & ((following & _HYPHEN) > 0)] = Separator.HYPHEN
        separators[(gaps == 1) & ((following & _APOSTROPHE) > 0)] = Separator.APOSTROPHE
        separators[gaps == 0] = Separator.EMPTY
        separators[~is_located] = Separator.BOUNDARY
        separators[line_starts[1:][np.diff(line_starts) > 0] - 1] = Separator.BOUNDARY
        return TokenSpans(
            (starts - offsets[token_lines]).astype(np.int32),
            (ends - offsets[token_lines]).astype(np.int32),
            separators,
            is_located & ((classes[starts] & _UPPERCASE) > 0),
        )

    def _classify_characters(self, text: str) -> Ints:
        """Return the class bit flags of each character of `text`."""
        code_points = to_code_points(text)
        classes = self._classes[code_points]
        if len(unseen := code_points[classes < 0]):
            for code_point in np.flatnonzero(np.bincount(unseen)).tolist():
                self._classes[code_point] = self._classify_character(chr(code_point))
            classes = self._classes[code_points]
        return classes

    def _classify_character(self, character: str) -> int:
        """Return the class bit flags of `character`.

        The tokenizer is probed, so that its rules are not duplicated here.
        """
        if character.isspace():
            return _SPACE
        normalized = normalize_text(character, self._corpus.vocabulary.settings)
        if not normalized or character in JOINERS:
            return _INVISIBLE
        if self._tokenizer.split_words("b" + character) != ["b"]:
            return _LETTER | _UPPERCASE * character.isupper()
        if character in APOSTROPHES:
            return _APOSTROPHE
        return {"-": _HYPHEN, " ": _SPACE}.get(normalized, 0)


def sample_spellings(
    corpus: Corpus, lines: Sequence[str], spans: TokenSpans, is_selected: np.ndarray, sample_size: int
) -> dict[int, Counter[str]]:
    """Return for each word ID the raw spellings of up to `sample_size` of its tokens with `is_selected`.

    `spans` locates each token of `corpus` in the raw `lines`.
    """
    positions = np.flatnonzero(is_selected & (spans.ends > spans.starts))
    keys = np.sort(corpus.tokens[positions].astype(np.int64) << 32 | positions)
    _, firsts, counts = np.unique(keys >> 32, return_index=True, return_counts=True)
    offsets = counts[:, None] * np.arange(1, 2 * sample_size, 2) // (2 * sample_size)
    positions = keys[np.unique(firsts[:, None] + offsets)] & 0xFFFFFFFF
    line_indices = np.searchsorted(corpus.line_starts, positions, "right") - 1
    columns = corpus.tokens[positions], line_indices, spans.starts[positions], spans.ends[positions]
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    for word_id, line, start, end in zip(*(column.tolist() for column in columns), strict=True):
        spellings[word_id][lines[line][start:end]] += 1
    return spellings
