"""Selection of the entries and translations of an exported dictionary."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wahei.entries.text_index import get_by_word
from wahei.models.entry_dictionary import Entry, EntryDictionary
from wahei.models.induced_dictionary import InducedDictionary
from wahei.text.manipuri import Script

# By default an entry needs a confident best translation. Lower ranks have a lower threshold.
_MIN_BEST_CONFIDENCE, _MIN_FURTHER_CONFIDENCE = 0.3, 0.2
# A word that the language's lemmatizer does not know is often an identifier or a misspelling.
_MIN_UNKNOWN_WORD_CONFIDENCE = 0.85
# A frequent word has many senses, which share its confidence. By default it keeps its best translation.
_MIN_FREQUENT_COUNT, _MIN_FREQUENT_CONFIDENCE = 50, 0.2
_MIN_CORE_COUNT, _MIN_CORE_CONFIDENCE = 300, 0.05
_ALWAYS_SELECTED_COUNT = 100  # the most frequent headwords, such as "make"
_MIN_CONFIDENCE_BELOW_COPY = 0.5  # German "Tag" is a copy of "tag", but also means "day"
# By default a confidence is discounted if the translation's own entry does not list the headword.
_FULL_REVERSE_CONFIDENCE, _REVERSE_SMOOTHING, _REVERSE_EXPONENT = 0.25, 0.02, 0.25
_MISSING_REVERSE_CONFIDENCE = 0.1  # of a translation that has no translations itself
_MAX_LISTED_FORM_COUNT = 12


def select_entries(
    model: EntryDictionary, k: int, min_confidence: float | None = None, include_all: bool = False
) -> Iterator[Entry]:
    """Yield the entries of `model`, each with its top `k` translations that reach `min_confidence`.

    If `min_confidence` is None, the module's default thresholds apply. Names, numbers and untranslated copies
    are omitted unless they were accepted or `include_all` is set.
    """
    threshold = _MIN_FURTHER_CONFIDENCE if min_confidence is None else min_confidence
    terms, ids = model.source_terms, model.headword_ids
    starts, _, confidences, _ = terms.table.translations
    best_confidences = np.where(starts[ids] < starts[ids + 1], np.append(confidences, 0)[starts[ids]], 0)
    thresholds = np.full(len(ids), threshold)
    if min_confidence is None:
        is_frequent = terms.lexeme_counts[ids] >= _MIN_FREQUENT_COUNT
        thresholds = np.where(is_frequent, _MIN_FREQUENT_CONFIDENCE, _MIN_BEST_CONFIDENCE)
        thresholds[terms.lexeme_counts[ids] >= _MIN_CORE_COUNT] = _MIN_CORE_CONFIDENCE
        thresholds[is_frequent & (np.arange(len(ids)) < _ALWAYS_SELECTED_COUNT)] = 0
        if not include_all:
            thresholds[get_by_word(model.source_text.is_unknown, ids)] = _MIN_UNKNOWN_WORD_CONFIDENCE
    seed_ids = [key for word, _ in model.seeds if isinstance(key := terms.identify(word), int)]
    is_selected = (best_confidences >= thresholds) | np.isin(ids, seed_ids)
    for headword_id, first_threshold in zip(
        ids[is_selected].tolist(), thresholds[is_selected].tolist(), strict=True
    ):
        entry = model.get_entry(headword_id)
        is_copied = any(best.is_copy for best in entry.translations[:1])
        translations = []
        for rank, translation in enumerate(entry.translations):
            is_accepted, min_score = translation.confidence == 1, threshold if rank else first_threshold
            score = translation.confidence
            is_discounted = (
                min_confidence is None and not is_accepted and (rank or entry.count < _MIN_CORE_COUNT)
            )
            if is_discounted and score >= min_score:
                score *= _compute_reverse_agreement(model, headword_id, translation.word)
            if score < min_score and not rank:
                break
            is_untranslated = translation.is_copy or (is_copied and score < _MIN_CONFIDENCE_BELOW_COPY)
            is_listed = (
                include_all or is_accepted or not (is_untranslated or entry.kind in ("name", "number"))
            )
            if score >= min_score and is_listed and not translation.is_redundant:
                translations.append(translation)
        if translations:
            yield replace(entry, translations=translations[:k])


def _compute_reverse_agreement(model: EntryDictionary, headword_id: int, translation: str) -> float:
    """Return a factor of at most 1 for how confidently `model` translates `translation` back.

    All forms of the source term `headword_id` count.
    """
    starts, source_ids, confidences, _ = model.target_terms.table.translations
    term_id, confidence = model.target_terms.find(translation), _MISSING_REVERSE_CONFIDENCE
    if term_id is not None and starts[term_id] < starts[term_id + 1]:
        rows = slice(starts[term_id], starts[term_id + 1])
        is_form = model.source_terms.table.terms.headword_ids[source_ids[rows]] == headword_id
        confidence = float(confidences[rows][is_form].sum())
    return float(min((confidence + _REVERSE_SMOOTHING) / _FULL_REVERSE_CONFIDENCE, 1) ** _REVERSE_EXPONENT)


def describe_entry(model: InducedDictionary, word: str, script: Script | None) -> tuple[str, str, str]:
    """Return the kind, the count and the most frequent forms of the entry of `word` in `model`.

    The forms are written in `script`. All three strings are empty if `word` has no entry.
    """
    if not isinstance(model, EntryDictionary) or not (entry := model.find_entry(word)):
        return "", "", ""
    forms = (
        f"{model.source_words.spelling(form, script)} ({count})"
        for form, count in entry.forms[:_MAX_LISTED_FORM_COUNT]
    )
    return entry.kind, str(entry.count), ", ".join(forms)
