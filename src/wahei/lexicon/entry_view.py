"""One direction of a model with a reviewer's decisions applied: its entries, queue, search and coverage."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from wahei.dictionary.review_table import REJECTED
from wahei.entries.concordance import Sentence
from wahei.entries.table import TermFlag
from wahei.lexicon.decision_index import DecisionIndex
from wahei.lexicon.review_order import order_entries
from wahei.models.entry_dictionary import EntryDictionary, Form
from wahei.phrases.ngrams import PADDING
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints

type Status = Literal["open", "skipped", "reviewed", "noted", "all"]
type Kind = Literal["all", "word", "phrase", "name"]

_MAX_SUGGESTION_COUNT, _MIN_SUGGESTION_COUNT, _MIN_CONFIDENCE = 6, 3, 0.03
_EXAMPLE_COUNT = 5
_MAX_PREFIX_MATCH_COUNT = 1000  # the most frequent forms
_CACHE_SIZE = 1 << 18


class Filter(NamedTuple):
    status: Status = "open"
    kind: Kind = "all"


class TranslationView(msgspec.Struct):
    word: str
    confidence: float | None  # None if the model does not suggest it
    verdict: str


class EntryDetail(msgspec.Struct):
    side: int
    headword: str
    kind: str
    count: int
    forms: list[Form]
    translations: list[TranslationView]
    part_of_speech: str
    note: str
    is_excluded: bool
    is_open: bool  # neither reviewed nor skipped


class EntrySummary(msgspec.Struct):
    side: int
    headword: str
    translation: str
    is_reviewed: bool


class ExampleView(msgspec.Struct):
    """A sentence pair. Each sentence is a list of segments, with the aligned words at the odd indices."""

    source: list[str]
    target: list[str]
    is_selected: bool


class EntryView:
    """Lists, searches and returns the entries of `model`, with the decisions in `index` applied.

    `model` translates from the language of `side`. It must have no seeds, because `index` holds the verdicts.
    """

    def __init__(self, model: EntryDictionary, side: int, index: DecisionIndex) -> None:
        self.model, self.side, self._index = model, side, index
        self._terms = model.source_terms
        self._get_key = index.key_functions[side]
        self._get_translation_key = index.key_functions[1 - side]
        self._find_term = lru_cache(_CACHE_SIZE)(self._terms.find)

    def build_concordance(self) -> None:
        """Build the concordance indexes by querying the examples of the first entry in review order."""
        for term_id in self._order[:1].tolist():
            self.list_examples(self._terms.table.format_term(term_id), "")

    def build_indexes(self) -> None:
        """Build the concordance, term and prefix indexes in advance, to reduce the latency of the first
        requests.
        """
        self.build_concordance()
        for word in list(self._index.reviewed_words[self.side].values()):
            self._find_term(word)
        for term_id in self._order[:1].tolist():
            word = self.model.get_entry(term_id).headword
            self._terms.find(f"{word} {word}")
            self._find_matches(word * 3)

    def resolve_headword(self, word: str) -> str:
        """Return the headword of `word` according to the decisions, or else according to the model."""
        if headword := self._index.get_headword(self.side, word):
            return headword
        if (term_id := self._find_term(word)) is None:
            return word
        headword = self._terms.table.format_term(self._terms.table.terms.headword_ids[term_id])
        return self._index.get_headword(self.side, headword) or headword

    def get_entry(self, word: str) -> EntryDetail:
        """Return the entry of which `word` is a form, or an empty entry if `word` is unknown.

        Its accepted translations come first, in the order in which they are published.
        """
        headword = self.resolve_headword(word)
        key, decisions = self._get_key(headword), self._index.get(self.side, headword)
        term_ids = self._find_member_ids(headword)
        lexeme_ids = dict.fromkeys(self._terms.table.terms.headword_ids[term_ids].tolist())
        forms = [
            form
            for lexeme_id in lexeme_ids
            for form in self.model.get_entry(lexeme_id).forms
            if self._get_key(self.resolve_headword(form.word)) == key
        ]
        entry = self.model.get_entry(term_ids[0]) if term_ids else None
        suggestions = entry.translations if entry else []
        translations = {
            self._get_translation_key(word): TranslationView(word, None, "") for word in decisions.accepted
        }
        for rank, item in enumerate(suggestions[:_MAX_SUGGESTION_COUNT]):
            if item.confidence >= _MIN_CONFIDENCE or (rank < _MIN_SUGGESTION_COUNT and not item.is_redundant):
                view = TranslationView(item.word, None, "")
                view = translations.setdefault(self._get_translation_key(item.word), view)
                view.confidence = view.confidence or round(item.confidence, 3)
        for translation_key, change in decisions.verdicts.items():
            if change.value:
                view = translations.setdefault(translation_key, TranslationView("", None, ""))
                view.word, view.verdict = change.translation, change.value
        return EntryDetail(
            self.side,
            headword,
            entry.kind if entry else "word",
            sum(form.occurrence_count for form in forms),
            sorted(forms, key=lambda form: -form.occurrence_count),
            list(translations.values()),
            decisions.get_value("part_of_speech"),
            decisions.get_value("note"),
            bool(decisions.get_value("excluded")),
            not (decisions.is_reviewed or decisions.is_skipped),
        )

    def list_examples(self, headword: str, translation: str) -> tuple[list[ExampleView], bool]:
        """Return the examples of `headword`, and whether they are aligned to `translation`."""
        words = list(map(self._terms.table.format_term, self._find_member_ids(headword)[:1]))
        examples = [
            item for word in words for item in self.model.find_examples(word, translation, _EXAMPLE_COUNT)
        ]
        is_aligned = bool(examples)
        if not examples:
            examples = [
                item for word in words for item in self.model.find_examples(word, None, _EXAMPLE_COUNT)
            ]
        selected = dict(self._index.list_examples(self.side, headword, translation))
        views = [
            ExampleView(_split_sentence(source), _split_sentence(target), bool(selected.pop(source.text, "")))
            for source, target in examples
        ]
        return views + [
            ExampleView([source], [target], True) for source, target in selected.items()
        ], is_aligned

    def list_entries(self, entry_filter: Filter, limit: int) -> list[EntrySummary]:
        """Return the first `limit` entries of the review order that pass `entry_filter`."""
        if entry_filter.status in ("skipped", "reviewed", "noted"):
            words = (item.word for item in reversed(self._index.words[self.side].values()))
            return self._summarize_entries(words, entry_filter, limit)
        ids = self._order[self._has_kind(self._order, entry_filter.kind)]
        if entry_filter.status == "open":
            ids = ids[~np.isin(ids, self._find_reviewed_ids())]
        return self._summarize_entries(map(self._terms.table.format_term, ids), entry_filter, limit)

    def search_entries(self, query: str, entry_filter: Filter, limit: int) -> list[EntrySummary]:
        """Return up to `limit` entries that pass `entry_filter` and match `query`.

        An exact match comes first, followed by the entries with a form that has the prefix `query`.
        """
        return self._summarize_entries(self._find_matches(query), entry_filter, limit)

    def compute_progress(self) -> tuple[int, float]:
        """Return the number of reviewed entries, and the fraction of the text's tokens that they cover."""
        arrays, word_count = self._terms.table.terms, len(self.model.source_words)
        is_reviewed = np.zeros(len(arrays.counts), bool)
        is_reviewed[self._find_reviewed_ids()] = True
        is_covered = is_reviewed[:word_count] | is_reviewed[arrays.headword_ids[:word_count]]
        covered_count = int(arrays.counts[:word_count] @ is_covered)
        return len(self._index.reviewed_words[self.side]), covered_count / self.model.token_count

    def _find_reviewed_ids(self) -> Ints:
        words, assigned = self._index.reviewed_words[self.side], self._index.assigned_forms[self.side]
        forms = [form for key in words.keys() & assigned.keys() for form in assigned[key].values()]
        term_ids = map(self._find_term, {*words.values(), *forms})
        return np.array([term_id for term_id in term_ids if term_id is not None], np.intp)

    def _find_member_ids(self, headword: str) -> list[int]:
        """Return the term IDs of `headword` and of its assigned forms, by descending lexeme count."""
        assigned = self._index.assigned_forms[self.side].get(self._get_key(headword), {})
        term_ids = dict.fromkeys(map(self._find_term, [headword, *assigned.values()]))
        return sorted(
            (item for item in term_ids if item is not None), key=lambda item: -self._terms.lexeme_counts[item]
        )

    def _find_matches(self, query: str) -> Iterator[str]:
        """Return an iterator over the exact or guessed match of `query`, then the words with that prefix."""
        vocabulary = self.model.source_words
        is_known = self._find_term(query) is not None or self._index.get(self.side, query).list_changes()
        prefix = vocabulary.get_key(query)
        keys, word_ids = _sort_keys(vocabulary)
        matched_ids = np.sort(word_ids[bisect_left(keys, prefix) : bisect_left(keys, f"{prefix}\U0010ffff")])
        if is_known:
            best_matches = [query]
        elif len(matched_ids):
            best_matches = []
        else:
            origins = (candidate.guessed_from for candidate in self.model.translate([query], 1)[0])
            best_matches = [origin for origin in origins if origin and origin != query]
        decided_words = (
            item.word
            for key, item in list(self._index.words[self.side].items())
            if (key if isinstance(key, str) else vocabulary.keys[key]).startswith(prefix)
            and item.list_changes()
        )
        return chain(
            best_matches, map(vocabulary.__getitem__, matched_ids[:_MAX_PREFIX_MATCH_COUNT]), decided_words
        )

    def _summarize_entries(
        self, words: Iterator[str], entry_filter: Filter, limit: int
    ) -> list[EntrySummary]:
        """Return summaries of the first `limit` distinct entries of `words` that pass `entry_filter`."""
        summaries: dict[str, EntrySummary] = {}
        for headword in map(self.resolve_headword, words):
            if len(summaries) == limit:
                break
            decisions, term_id = self._index.get(self.side, headword), self._find_term(headword)
            has_status = {
                "open": not (decisions.is_reviewed or decisions.is_skipped),
                "skipped": decisions.is_skipped,
                "reviewed": decisions.is_reviewed,
                "noted": bool(decisions.get_value("note")),
                "all": True,
            }[entry_filter.status]
            has_kind = entry_filter.kind == "all" or (
                term_id is not None and self._has_kind(term_id, entry_filter.kind)
            )
            if has_status and has_kind and headword not in summaries:
                translation = ", ".join(decisions.accepted) or self._get_suggestion(headword, term_id)
                summaries[headword] = EntrySummary(self.side, headword, translation, decisions.is_reviewed)
        return list(summaries.values())

    def _get_suggestion(self, headword: str, term_id: int | None) -> str:
        """Return the top translation of `term_id` that is not rejected for `headword`, or an empty string."""
        verdicts = self._index.get(self.side, headword).verdicts
        for translation in () if term_id is None else self.model.get_entry(term_id).translations:
            verdict = verdicts.get(self._get_translation_key(translation.word))
            if not verdict or verdict.value != REJECTED:
                return translation.word
        return ""

    def _has_kind(self, term_ids: Ints | int, kind: Kind) -> np.ndarray:
        """Return a Boolean mask of the `term_ids` that are of `kind`. Numbers count as names."""
        arrays = self._terms.table.terms
        is_name = arrays.flags[term_ids] & (TermFlag.NAME | TermFlag.NUMBER).value > 0
        if kind in ("all", "name"):
            return is_name | (kind == "all")
        return ~is_name & ((arrays.terms[term_ids, 1] != PADDING) == (kind == "phrase"))

    @cached_property
    def _order(self) -> Ints:
        return order_entries(self.model)


@lru_cache(2)  # retraining keeps the two vocabularies
def _sort_keys(vocabulary: Vocabulary) -> tuple[list[str], Ints]:
    """Return the keys of `vocabulary` in sorted order, and the word ID of each."""
    word_ids = sorted(range(len(vocabulary)), key=vocabulary.keys.__getitem__)
    return [vocabulary.keys[word_id] for word_id in word_ids], np.array(word_ids)


def _split_sentence(sentence: Sentence) -> list[str]:
    """Return the text of `sentence` in segments, with the highlighted spans at the odd indices."""
    bounds = [0, *(bound for span in sorted(set(sentence.highlights)) for bound in span), len(sentence.text)]
    return [sentence.text[start:end] for start, end in pairwise(accumulate(bounds, max))]
