"""The rows that a model exports for review."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wahei.dictionary.review_table import (
    ACCEPTED,
    COLUMNS,
    ENTRY_COLUMNS,
    EXAMPLE_COLUMNS,
    REJECTED,
    Pair,
    compute_row_checksum,
    format_origin,
)
from wahei.dictionary.translator import Candidate, Model
from wahei.lexicon.entry_selection import describe_entry
from wahei.models.induced_dictionary import InducedDictionary
from wahei.text.manipuri import Script

type PairKey = tuple[int | str, int | str]


@dataclass(frozen=True)
class Suggestion:
    """A row as the model would export it."""

    pair: Pair
    confidence: float
    verdict: str
    examples: Pair
    details: tuple[str, str, str]  # the cells of `ENTRY_COLUMNS`

    def to_cells(self, names: Iterable[str] = COLUMNS) -> dict[str, str | float]:
        """Return a mapping from each column in `names` to this row's cell value."""
        names, confidence = list(names), round(self.confidence, 4)
        examples = [text * (name in names) for name, text in zip(EXAMPLE_COLUMNS, self.examples, strict=True)]
        details = [
            text for name, text in zip(ENTRY_COLUMNS, self.details, strict=True) if text and name in names
        ]
        checksum = compute_row_checksum(
            self.pair, confidence if "confidence" in names else None, self.verdict, examples + details
        )
        origin = format_origin(self.pair, checksum)
        values: list[str | float] = [*self.pair, confidence, self.verdict, *examples, origin, *self.details]
        return {name: value for name, value in zip(COLUMNS, values, strict=True) if name in names}


def build_suggestions(
    model: InducedDictionary, translations: Iterable[tuple[str, Sequence[Candidate]]], script: Script | None
) -> dict[PairKey, Suggestion]:
    """Return the rows of `translations`, and the seeds and rejected pairs of `model`, grouped by source word.

    Words are written in `script`.
    """
    entries = [(word, *candidate, "") for word, candidates in translations for candidate in candidates]
    entries += [(*pair, 0.0, REJECTED) for pair in model.rejected]
    entries += [(*pair, 1.0, ACCEPTED) for pair in model.seeds]
    groups: dict[int | str, dict[PairKey, Suggestion]] = defaultdict(dict)
    for word, translation, confidence, verdict in entries:
        pair = model.source_words.spelling(word, script), model.target_words.spelling(translation, script)
        key = get_pair_key(model, (word, translation))
        if duplicate := groups[key[0]].get(key):
            pair = duplicate.pair
        groups[key[0]][key] = Suggestion(
            pair,
            confidence,
            verdict,
            model.example(word, translation) or ("", ""),
            describe_entry(model, word, script),
        )
    return {key: suggestion for group in groups.values() for key, suggestion in group.items()}


def get_pair_key(model: Model, pair: Pair) -> PairKey:
    """Return a key that is equal for all spellings of `pair` in the vocabularies of `model`."""
    return model.source_words.get_canonical_key(pair[0]), model.target_words.get_canonical_key(pair[1])
