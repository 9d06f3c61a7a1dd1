"""Selection of the entries, translations and examples of the report's searchable dictionary."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.dictionary.translator import Translator
from wahei.models.entry_dictionary import EntryDictionary
from wahei.reporting.lexicon import Entry, Lexicon, Sense, Side, Spans, StringTable
from wahei.reporting.view_model import ExampleFinder, ReportModel

CANDIDATE_COUNT = 5

_MAX_WORDS = 20_000
_MAX_PROMPTED_WORDS = 100  # a language model may take a second per word
_MAX_SEARCHED_PAIRS = 400_000_000  # listed words times vocabulary size, in a shared space
_MIN_CONFIDENCE = 0.02  # of a candidate that is neither first nor known to be correct
_MAX_EXAMPLE_BYTES = 6_000_000
_MAX_EXAMPLE_LENGTH = 600  # characters of either sentence
_MAX_CONCORDANCE_SEARCHES = 20_000

_Example = tuple[tuple[str, str], tuple[Spans, Spans] | None]  # in the forward order, and its highlights


def get_default_size(model: ReportModel) -> int:
    """Return the number of headwords per direction for `model`, which is lower if translation is slow."""
    if model.is_calibrated:
        return _MAX_WORDS
    if model.space is None:
        return _MAX_PROMPTED_WORDS
    return max(min(_MAX_WORDS, _MAX_SEARCHED_PAIRS // max(map(len, model.vocabularies))), 1)


def build_lexicon(model: ReportModel, test: Dictionary, size: int) -> Lexicon:
    """Return the `size` most frequent headwords of each direction of `model`, and the words of `test`."""
    source, target = map(StringTable, model.vocabularies)
    min_score = _MIN_CONFIDENCE if model.is_calibrated else -math.inf
    forward = _EntryBuilder(source, target, test, size, min_score)
    reverse = _EntryBuilder(target, source, swap_pairs(test), size, min_score)
    if dictionary := model.entry_dictionary:
        dictionaries = dictionary, dictionary.reversed()
        entries = forward.build_headword_entries(dictionary), reverse.build_headword_entries(dictionaries[1])
    else:
        entries = (
            forward.build_word_entries(model.translator),
            reverse.build_word_entries(model.translator.reversed()),
        )
    sides = [source.build_side(entries[0]), target.build_side(entries[1])]
    if model.example is None:
        examples = []
    elif dictionary:
        examples = _add_examples(_search_concordance(sides, dictionaries))
    else:
        examples = _add_examples(_look_up_examples(sides, model.example))
    return Lexicon(sides, examples, model.is_calibrated)


def has_letters(word: str) -> bool:
    """Return whether `word` contains a letter."""
    return any(map(str.isalpha, word))


@dataclass(frozen=True)
class _EntryBuilder:
    """Builds the entries of one direction."""

    source: StringTable
    target: StringTable
    test: Dictionary
    size: int
    min_score: float

    def build_word_entries(self, translator: Translator) -> list[Entry]:
        """Return one entry per selected source word of `translator`."""
        vocabulary = translator.source_words
        seeds = _group_translations(translator.seeds, vocabulary.find)
        expected = _group_translations(self.test, vocabulary.find)
        frequent_ids = (word_id for word_id, word in enumerate(vocabulary.words) if has_letters(word))
        ids = sorted({*islice(frequent_ids, self.size), *(expected.keys() - seeds.keys())})
        words, get_key = [vocabulary[word_id] for word_id in ids], translator.target_words.get_canonical_key
        rows = zip(ids, words, translator.translate(words, CANDIDATE_COUNT), strict=True)
        return [
            self._build_entry(word, candidates, seeds.get(word_id), expected.get(word_id), get_key)
            for word_id, word, candidates in rows
            if candidates
        ]

    def build_headword_entries(self, dictionary: EntryDictionary) -> list[Entry]:
        """Return one entry per selected headword of `dictionary`, with its kind, count and forms."""
        terms = dictionary.source_terms

        def find_headword_id(word: str) -> int | None:
            term_id = terms.find(word)
            return None if term_id is None else int(terms.table.terms.headword_ids[term_id])

        seeds = _group_translations(dictionary.seeds, terms.find)
        expected = _group_translations(self.test, find_headword_id)
        all_ids = dictionary.headword_ids.tolist()
        frequent_ids = (term_id for term_id in all_ids if has_letters(terms.table.format_term(term_id)))
        ids = {*islice(frequent_ids, self.size), *(expected.keys() - seeds.keys())}
        entries = []
        for term_id in sorted(ids, key=lambda term_id: (-terms.lexeme_counts[term_id], term_id)):
            headword = dictionary.get_entry(term_id)
            candidates = [sense[:2] for sense in headword.translations if not sense.is_redundant]
            if not candidates:
                continue
            entry = self._build_entry(
                headword.headword,
                candidates[:CANDIDATE_COUNT],
                seeds.get(term_id),
                expected.get(term_id),
                dictionary.target_terms.identify,
            )
            entry.kind, entry.count = headword.kind, headword.count
            entry.forms = [(self.source.add_word(form), count) for form, count in headword.forms]
            entries.append(entry)
        return entries

    def _build_entry(
        self,
        word: str,
        candidates: Sequence[tuple[str, float]],
        seeds: list[str] | None,
        expected: list[str] | None,
        get_key: Callable[[str], int | str],
    ) -> Entry:
        # Seed words are excluded from the test words, as in `evaluate_bli`.
        mark, known_translations = ("seed", seeds) if seeds else ("test", expected or [])
        known_keys = set(map(get_key, known_translations))
        senses: list[Sense] = []
        for translation, score in candidates:
            is_known = bool(known_keys) and get_key(translation) in known_keys
            if is_known or score >= self.min_score or not senses:
                senses.append(
                    Sense(self.target.add_word(translation), round(score, 3), mark if is_known else "")
                )
        expected_indices = [] if seeds else list(map(self.target.add_word, known_translations))
        return Entry(self.source.add_word(word), senses, bool(seeds), expected_indices)


def _group_translations(pairs: Dictionary, find_id: Callable[[str], int | None]) -> dict[int, list[str]]:
    translations = defaultdict(list)
    for word, translation in dict.fromkeys(map(tuple, pairs)):
        if (word_id := find_id(word)) is not None and translation:
            translations[word_id].append(translation)
    return dict(translations)


def _list_senses(sides: Sequence[Side]) -> list[tuple[int, str, str, Sense]]:
    """Return a (side index, headword, translation, sense) tuple for each sense of `sides`.

    Top-ranked senses come first, and each group is sorted by descending score.
    """
    rows = [
        (rank, (side_index, side.words[entry.word], sides[1 - side_index].words[sense.word], sense))
        for side_index, side in enumerate(sides)
        for entry in side.entries
        for rank, sense in enumerate(entry.senses)
    ]
    return [row for _, row in sorted(rows, key=lambda item: (item[0] > 0, -item[1][3].score))]


def _look_up_examples(sides: Sequence[Side], find_example: ExampleFinder) -> Iterable[tuple[Sense, _Example]]:
    for side_index, word, translation, sense in _list_senses(sides):
        if sentences := find_example(translation, word) if side_index else find_example(word, translation):
            yield sense, (sentences, None)


def _search_concordance(
    sides: Sequence[Side], dictionaries: Sequence[EntryDictionary]
) -> Iterable[tuple[Sense, _Example]]:
    rows = sorted(_list_senses(sides), key=lambda row: -row[3].score)[:_MAX_CONCORDANCE_SEARCHES]
    for side_index, word, translation, sense in rows:
        for example in dictionaries[side_index].find_examples(word, translation, 1):
            source, target = example.source, example.target
            sentences = (target.text, source.text) if side_index else (source.text, target.text)
            yield sense, (sentences, (list(source.highlights), list(target.highlights)))


def _add_examples(examples: Iterable[tuple[Sense, _Example]]) -> list[tuple[str, str]]:
    """Link each sense of `examples` to its sentence pair, and return the distinct pairs, up to
    `_MAX_EXAMPLE_BYTES`.
    """
    indices: dict[tuple[str, str], int] = {}
    remaining_bytes = _MAX_EXAMPLE_BYTES
    for sense, (sentences, highlights) in examples:
        if max(map(len, sentences)) > _MAX_EXAMPLE_LENGTH:
            continue
        if sentences not in indices:
            remaining_bytes -= len("".join(sentences).encode())
            if remaining_bytes < 0:
                break
        sense.example, sense.highlights = indices.setdefault(sentences, len(indices)), highlights
    return list(indices)
