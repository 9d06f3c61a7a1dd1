"""The sentence pairs in which a term occurs, with the aligned words of both sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wahei.entries.bitext import Bitext
from wahei.entries.lookup import TermIndex
from wahei.morphology.rewrites import find_rewrite
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, concatenate_ranges
from wahei.text.tokenizer import Tokenizer
from wahei.utils.arrays import Floats, Ints

_MAX_OCCURRENCE_COUNT = 3000
_MIN_POSTERIOR = 0.3
_IDEAL_TOKEN_COUNT = 14  # in both sentences together
_LENGTH_PENALTY, _SAME_FORM_BONUS = 0.25, 0.15


class Lines(NamedTuple):
    """Lines of UTF-8 text that are decoded on demand. A line that may not serve as an example is empty."""

    data: np.ndarray
    starts: Ints

    @classmethod
    def from_strings(cls, lines: Sequence[str], line_indices: Ints) -> Lines:
        """Return the members of `lines` at `line_indices`."""
        encoded = [b"\n"] * len(lines)
        for index in line_indices.tolist():
            encoded[index] = lines[index].replace("\n", " ").encode(errors="replace") + b"\n"
        starts = np.append(0, np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded))))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), starts)

    def decode(self, index: int) -> str:
        """Return the line at `index`, with its white space collapsed."""
        line = self.data[self.starts[index] : self.starts[index + 1]].tobytes().decode(errors="replace")
        return " ".join(line.split())


@dataclass(frozen=True)
class Sentence:
    """One side of an example."""

    text: str
    token_indices: Sequence[int]  # of the aligned words
    tokenizer: Tokenizer

    @property
    def highlights(self) -> list[tuple[int, int]]:
        """The start and end in `text` of each aligned word."""
        spans = self.tokenizer.find_word_spans(self.text)
        return [(spans[index].start, spans[index].end) for index in self.token_indices if index < len(spans)]


class Example(NamedTuple):
    """A sentence pair in which a term occurs."""

    source: Sentence
    target: Sentence


class _Matches(NamedTuple):
    """Each array has an item for each link from an occurrence of the source term."""

    source: Ints  # the first token of the occurrence
    target: Ints
    scores: Floats

    def select(self, rows: np.ndarray) -> _Matches:
        return _Matches(*(array[rows] for array in self))


class Concordance:
    """Finds examples in the direction of `bitext`."""

    def __init__(
        self, bitext: Bitext, lines: tuple[Lines, Lines], source: TermIndex, target: TermIndex
    ) -> None:
        self._links, self._lines = bitext.links, lines
        self._corpora = bitext.source.corpus, bitext.target.corpus
        self._source, self._target = source, target
        self._tokenizers = [Tokenizer(corpus.vocabulary.settings) for corpus in self._corpora]

    def find_examples(self, term_id: int, translation: Sequence[int] | None, limit: int) -> list[Example]:
        """Return up to `limit` examples of the forms of `term_id`, ranked by link posterior and length.

        If the word IDs of a `translation` are given, the term must be aligned to some form of it.
        """
        length = int((self._source.table.terms.terms[term_id] != PADDING).sum())
        matches = all_matches = self._find_links(term_id, length)
        if translation is not None:
            matches = self._match_translation(matches, translation)
        line_indices, token_counts = [], np.zeros(len(matches.source))
        for corpus, positions in zip(self._corpora, matches, strict=False):
            line_indices.append(indices := np.searchsorted(corpus.line_starts, positions, "right") - 1)
            token_counts += corpus.line_starts[indices + 1] - corpus.line_starts[indices]
        scores = matches.scores - _LENGTH_PENALTY * np.abs(np.log(token_counts / _IDEAL_TOKEN_COUNT))
        examples: dict[str, Example] = {}
        for row in np.argsort(-scores, kind="stable").tolist():
            if len(examples) == limit:
                break
            texts = [
                lines.decode(indices[row]) for lines, indices in zip(self._lines, line_indices, strict=True)
            ]
            if all(texts) and texts[0] not in examples:
                if translation is None:
                    aligned = np.unique(all_matches.target[all_matches.source == matches.source[row]])
                else:
                    aligned = matches.target[row] + np.arange(len(translation))
                sentences = []
                for side, tokens in enumerate((matches.source[row] + np.arange(length), aligned)):
                    indices = tokens - self._corpora[side].line_starts[line_indices[side][row]]
                    sentences.append(
                        Sentence(texts[side], indices[indices >= 0].tolist(), self._tokenizers[side])
                    )
                examples[texts[0]] = Example(*sentences)
        return list(examples.values())

    def _find_links(self, term_id: int, length: int) -> _Matches:
        """Return the scored links from a sample of the occurrences of `term_id`, which has `length` words."""
        arrays, tokens, links = self._source.table.terms, self._corpora[0].tokens, self._links
        form_ids = self._source.get_forms(term_id) if arrays.headword_ids[term_id] == term_id else [term_id]
        forms = arrays.terms[form_ids, :length]
        forms = forms[(forms < len(self._source.vocabulary)).all(axis=1)]
        # Word IDs descend in frequency, so a phrase is searched at the occurrences of its rarest word.
        order, starts = self._positions
        word_ids, offsets = forms.max(axis=1), forms.argmax(axis=1)
        rows = np.repeat(np.arange(len(forms)), starts[word_ids + 1] - starts[word_ids])
        positions = order[concatenate_ranges(starts[word_ids], starts[word_ids + 1])] - offsets[rows]
        for offset in range(length if length > 1 else 0):
            is_equal = tokens.take(positions + offset, mode="clip") == forms[rows, offset]
            positions, rows = positions[is_equal], rows[is_equal]
        step = len(positions) // _MAX_OCCURRENCE_COUNT + 1
        positions, rows = positions[::step].astype(links.source.dtype), rows[::step]
        firsts, ends = (
            np.searchsorted(links.source, positions),
            np.searchsorted(links.source, positions + length),
        )
        link_ids = concatenate_ranges(firsts, ends)
        posteriors = (links.forward[link_ids].astype(np.float32) + links.backward[link_ids]) / 2
        is_same_form = (forms == arrays.terms[term_id, :length]).all(axis=1)[rows]
        scores = posteriors + _SAME_FORM_BONUS * np.repeat(is_same_form, ends - firsts)
        matches = _Matches(np.repeat(positions, ends - firsts), links.target[link_ids], scores)
        return matches.select(posteriors > _MIN_POSTERIOR)

    def _match_translation(self, matches: _Matches, translation: Sequence[int]) -> _Matches:
        """Return the matches whose link ends in a form of `translation`, with `target` at its first token."""
        tokens, words, lemma_ids = self._corpora[1].tokens, self._target.table.words, self._target.lemma_ids
        offsets = np.arange(min(len(translation), MAX_PHRASE_LENGTH))
        matches = matches.select(np.repeat(np.arange(len(matches.source)), len(offsets)))
        matches = matches._replace(target=matches.target - np.resize(offsets, len(matches.target)))
        matches = matches.select(matches.target >= 0)
        for offset, word_id in enumerate(translation):
            matched_ids = tokens.take(matches.target + offset, mode="clip")
            is_form = lemma_ids[matched_ids] == lemma_ids[word_id]
            if not is_form.any():  # a rule-generated citation form, which is not a lemma
                related = [
                    matched_id
                    for matched_id in np.unique(matched_ids).tolist()
                    if _has_same_stem(words[matched_id], words[word_id])
                ]
                is_form = np.isin(matched_ids, related)
            matches = matches._replace(
                scores=matches.scores + _SAME_FORM_BONUS * (matched_ids == word_id)
            ).select(is_form)
        return matches

    @cached_property
    def _positions(self) -> tuple[Ints, Ints]:
        """The source token positions by word ID: word i is at `order[starts[i]:starts[i + 1]]`."""
        corpus = self._corpora[0]
        keys = np.sort(corpus.tokens.astype(np.int64) << 32 | np.arange(len(corpus.tokens)))
        return (keys & 0xFFFFFFFF).astype(np.int32), np.append(0, np.cumsum(corpus.counts))


def _has_same_stem(form: str, citation: str) -> bool:
    rewrite = find_rewrite(form, citation)
    return rewrite is not None and rewrite.stem_length >= max(3, min(len(form), len(citation)) / 2)
