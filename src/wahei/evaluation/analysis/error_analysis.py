"""Classification of a translator's P@1 errors by likely cause (thesis §3.5.4, §4.9, §5.10)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

from rapidfuzz.distance import Prefix

from wahei.dictionary.pairs import Dictionary
from wahei.dictionary.translator import Translator
from wahei.evaluation.analysis.hubness import count_k_occurrences
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.significance import to_percent
from wahei.search.dense import find_neighbors
from wahei.utils.arrays import normalize_rows
from wahei.vectors.vectors import Vectors

ErrorCategory = Literal["out of vocabulary", "wrong inflection", "related word", "hub", "other"]

_CANDIDATE_COUNT = 5
_MIN_ROOT_LENGTH = 3
_MIN_ROOT_FRACTION = 0.7  # of the shorter word
_RELATED_NEIGHBOR_COUNT = 10
_MIN_HUB_FRACTION, _MIN_HUB_COUNT = 0.005, 3  # of the queries that it ranks first for


class ErrorCase(NamedTuple):
    """A test word with a wrong first candidate. The field names are keys of the studies' results."""

    word: str
    kind: ErrorCategory
    candidates: list[str]
    gold: list[str]


def classify_errors(
    translator: Translator, dictionary: Dictionary, target_vectors: Vectors | None = None
) -> list[ErrorCase]:
    """Return the P@1 errors of `translator` on `dictionary`, each in the first category that applies.

    A related word is among a gold translation's ten nearest neighbors in `target_vectors`; without them, the
    category is empty.
    """
    source, target = translator.source_words, translator.target_words
    result = evaluate_bli(translator, dictionary)
    gold: dict[str, dict[str, str]] = defaultdict(dict)  # spellings by normalized key
    for word, translation in dictionary:
        gold[source.get_key(word)].setdefault(target.get_key(translation), translation)
    translations = translator.translate(result.words, _CANDIDATE_COUNT)
    top_1_counts = count_k_occurrences(translations, 1)
    hub_threshold = max(_MIN_HUB_COUNT, _MIN_HUB_FRACTION * len(result.words))
    all_gold = [answer for answers in gold.values() for answer in answers]
    related = _find_related_words(target_vectors, all_gold) if target_vectors else {}

    def classify_candidate(top_candidate: str, answers: list[str]) -> ErrorCategory:
        key = target.get_key(top_candidate)
        if any(has_common_root(key, answer) for answer in answers):
            return "wrong inflection"
        if any(key in related.get(answer, ()) for answer in answers):
            return "related word"
        return "hub" if top_1_counts[top_candidate] >= hub_threshold else "other"

    errors = []
    for word, rank, is_covered, word_candidates in zip(
        result.words, result.ranks, result.covered, translations, strict=True
    ):
        if rank > 1:
            candidates, answers = (
                [candidate.word for candidate in word_candidates],
                gold[source.get_key(word)],
            )
            category: ErrorCategory = "other" if is_covered else "out of vocabulary"
            if is_covered and candidates:
                category = classify_candidate(candidates[0], list(answers))
            errors.append(ErrorCase(word, category, candidates, list(answers.values())))
    return errors


def summarize_errors(errors: Sequence[ErrorCase], example_count: int = 5) -> list[dict[str, Any]]:
    """Return each category's count, percentage of `errors`, and first `example_count` cases."""
    rows = []
    for category in get_args(ErrorCategory):
        category_errors = [error for error in errors if error.kind == category]
        rows.append(
            {
                "kind": category,
                "words": len(category_errors),
                "share": to_percent(len(category_errors) / (len(errors) or 1)),
                "examples": [error._asdict() for error in category_errors[:example_count]],
            }
        )
    return rows


def has_common_root(first: str, second: str) -> bool:
    """Return whether `first` and `second` share a prefix that covers most of the shorter word."""
    prefix_length = Prefix.similarity(first, second)
    return prefix_length >= max(_MIN_ROOT_LENGTH, _MIN_ROOT_FRACTION * min(len(first), len(second)))


def _find_related_words(vectors: Vectors, words: Sequence[str]) -> dict[str, set[str]]:
    """Return, for each of `words` that is in `vectors`, the normalized keys of its nearest neighbors."""
    vocabulary, matrix = vectors.vocabulary, normalize_rows(vectors.matrix)
    ids = {word: word_id for word in words if (word_id := vocabulary.find(word)) is not None}
    neighbor_ids = find_neighbors(
        matrix[list(ids.values())], matrix, 1 + _RELATED_NEIGHBOR_COUNT
    ).ids  # includes the word itself
    return {
        word: {vocabulary.get_key(vocabulary[neighbor_id]) for neighbor_id in row}
        for word, row in zip(ids, neighbor_ids.tolist(), strict=True)
    }
