"""An induced dictionary, as a translator."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.dictionary.translator import Candidate, Guess, ModelDefaults, check_queries
from wahei.models.guessing import Guesser
from wahei.models.shared_space import SharedSpace
from wahei.morphology.oov import RelatedFormIndex
from wahei.text.normalization import normalize_text
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Floats, Ints


class CandidateTable(NamedTuple):
    """Word i's candidates are those from starts[i] up to starts[i + 1], best first."""

    starts: Ints
    candidates: Ints
    confidence: Floats


class ExamplePairs(NamedTuple):
    """One example of each word pair. An `EntryDictionary` has a concordance instead."""

    sentences: Dictionary
    words: Ints  # a source word, a target word and their sentence pair in each row


@dataclass(frozen=True)
class InducedDictionary(ModelDefaults):
    """Ranked translations of word forms in both directions, as model format 2 stores them."""

    is_calibrated = True

    source_words: Vocabulary
    target_words: Vocabulary
    forward: CandidateTable
    backward: CandidateTable
    examples: ExamplePairs
    space: SharedSpace  # of the most frequent words
    seeds: Dictionary = ()
    rejected: Dictionary = ()
    transliterations: Dictionary = ()
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.seeds:
            object.__setattr__(self, "space", replace(self.space, seeds=self.seeds))

    def reversed(self) -> Self:
        """Return the dictionary of the opposite direction."""
        return replace(
            self,
            source_words=self.target_words,
            target_words=self.source_words,
            forward=self.backward,
            backward=self.forward,
            examples=ExamplePairs(swap_pairs(self.examples.sentences), self.examples.words[:, [1, 0, 2]]),
            space=self.space.reversed(),
            seeds=swap_pairs(self.seeds),
            rejected=swap_pairs(self.rejected),
            transliterations=swap_pairs(self.transliterations),
        )

    def translate(self, words: Sequence[str], k: int = 5) -> list[list[Candidate]]:
        """Return up to `k` candidates for each of `words`. Seeds come first, with confidence 1."""
        check_queries(words, k)
        return [self._translate_query(word)[:k] for word in words]

    def example(self, word: str, translation: str) -> tuple[str, str] | None:
        """Return a sentence pair of the texts in which `translation` translates `word`, or None."""
        row = self._example_rows.get((self.source_words.find(word), self.target_words.find(translation)))
        return None if row is None else self.examples.sentences[row]

    def _translate_query(self, word: str) -> list[Candidate]:
        key = self.source_words.get_canonical_key(word)
        decisions = self._word_decisions.get(key, {})
        ranked = self._guess_candidates(word) if isinstance(key, str) else self._get_candidates(key)
        return [
            *(Candidate(translation, 1.0) for translation, is_accepted in decisions.items() if is_accepted),
            *(candidate for candidate in ranked if candidate.word not in decisions),
        ]

    def _get_candidates(self, word_id: int) -> list[Candidate]:
        rows = slice(*self.forward.starts[word_id : word_id + 2])
        words = map(self.target_words.__getitem__, self.forward.candidates[rows].tolist())
        return list(map(Candidate, words, self.forward.confidence[rows].tolist(), strict=True))

    def _guess_candidates(self, query: str) -> list[Candidate]:
        """Return guesses for the out-of-vocabulary `query`, best first.

        They are a related form's translations, and a copy of `query` if it is a name, a number or a target
        word.
        """
        guesses: dict[str, Candidate] = {}
        if relative := self._guesser.find_relative(query):
            form = self.source_words[relative.word_id]
            for translation, confidence in self._translate_query(form):
                guesses[translation] = Guess(translation, relative.success_rate * confidence, form)
        copy = normalize_text(query, self.target_words.settings).strip()
        is_name = query.strip()[:1].isupper() and RelatedFormIndex(self.target_words).can_spell(copy)
        if len(copy.split()) == 1 and (
            is_name or copy.isdecimal() or self.target_words.find(copy) is not None
        ):
            guesses[copy] = Guess(copy, self._guesser.measure_copying(copy, self.target_words), query)
        return sorted(guesses.values(), key=lambda guess: -guess.score)

    @cached_property
    def _word_decisions(self) -> dict[int | str, dict[str, bool]]:
        decisions: dict[int | str, dict[str, bool]] = defaultdict(dict)
        for pairs, is_accepted in ((self.seeds, True), (self.rejected, False)):
            for word, translation in pairs:
                decisions[self.source_words.get_canonical_key(word)].setdefault(translation, is_accepted)
        return decisions

    @cached_property
    def _example_rows(self) -> dict[tuple[int | None, int | None], int]:
        return {(word, translation): row for word, translation, row in self.examples.words.tolist()}

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.source_words, self._get_candidates)
