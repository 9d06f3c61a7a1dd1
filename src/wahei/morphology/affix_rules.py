"""Rules that rewrite the prefix, infix and suffix of a word form to give its citation form.

Edits at the two ends of a word are modeled independently, each by an `EditModel`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numba
import numpy as np

from wahei.morphology.edit_model import (
    MAX_CONTEXT_LENGTH,
    MIN_PROBABILITY,
    NO_EDIT,
    EditModel,
    Predictions,
    insert_by_probability,
)
from wahei.morphology.rewrites import FIRST_LETTER, Edit, Rewrite
from wahei.utils.arrays import CodePoints, Floats, Ints
from wahei.utils.code_points import PackedWords

PROPOSAL_COUNT = 3  # citation forms of one word
_MIN_RATIO = 0.08  # of the probability of a more probable proposal
_INFIXED = 1  # the prefix model's edit ID for a form that has an infix edit instead
_RESERVED_EDITS = ("", ""), ("", FIRST_LETTER)  # of `NO_EDIT` and `_INFIXED`


class Proposals(NamedTuple):
    """Each field has an item for each proposed citation form."""

    form_indices: Ints
    ranks: Ints  # among the proposals for the same form, by descending probability
    citations: list[str]
    probabilities: Floats


@dataclass(frozen=True)
class AffixRules:
    """Proposes citation forms for word forms."""

    edits: list[Edit]
    models: tuple[EditModel, ...]  # of the prefix, the infix and the suffix
    weights: Floats  # of the examples

    @classmethod
    def from_examples(cls, examples: Iterable[tuple[str, Rewrite, float]]) -> AffixRules:
        """Return the rules of `examples`: a form, the rewrite that gives its citation form, and a weight."""
        ids = {edit: edit_id for edit_id, edit in enumerate(_RESERVED_EDITS)}
        forms, rows, weights = [], [], []
        for form, rewrite, weight in examples:
            head_id, suffix_id = (ids.setdefault(edit, len(ids)) for edit in rewrite[:2])
            is_infix = FIRST_LETTER in rewrite.prefix[0]
            rows.append((_INFIXED, head_id, suffix_id) if is_infix else (head_id, NO_EDIT, suffix_id))
            forms.append(form)
            weights.append(weight)
        removed_lengths = np.array([len(removed) for removed, _ in ids], np.int32)
        sides = zip(
            _extract_contexts(PackedWords.from_words(forms)),
            np.array(rows, np.int32).reshape(-1, 3).T,
            strict=True,
        )
        models = tuple(EditModel.from_examples(*side, removed_lengths) for side in sides)
        return cls(list(ids), models, np.array(weights, np.float64))

    def select_examples(self, mask: np.ndarray) -> AffixRules:
        """Return the rules of the examples in `mask`."""
        return replace(self, weights=self.weights * mask)

    def propose_citations(self, forms: Sequence[str]) -> Proposals:
        """Return up to `PROPOSAL_COUNT` likely citation forms of each of `forms`."""
        words, removed_lengths = PackedWords.from_words(forms), self.models[0].removed_lengths
        prefixes, infixes, suffixes = (
            model.predict(self.weights, contexts)
            for model, contexts in zip(self.models, _extract_contexts(words), strict=True)
        )
        codes, probabilities = _combine_edits(words.lengths, removed_lengths, prefixes, infixes, suffixes)
        indices, ranks = np.nonzero(probabilities)
        head_ids, suffix_ids = np.divmod(codes[indices, ranks], len(self.edits))
        added = np.array([letters for _, letters in self.edits], object)
        columns = (
            np.array(forms, object)[indices],
            added[head_ids],
            removed_lengths[head_ids],
            words.lengths[indices] - removed_lengths[suffix_ids],
            added[suffix_ids],
        )
        citations = [
            (head and head.replace(FIRST_LETTER, form[0])) + form[start:end] + suffix
            for form, head, start, end, suffix in zip(*(column.tolist() for column in columns), strict=True)
        ]
        return Proposals(indices, ranks, citations, probabilities[indices, ranks])


def _extract_contexts(words: PackedWords) -> tuple[CodePoints, CodePoints, CodePoints]:
    """Return the contexts of the prefix, infix and suffix models. An infix follows any first letter."""
    first_letters = words.get_affixes(MAX_CONTEXT_LENGTH)
    inner_letters = first_letters.copy()
    inner_letters[:, 0] = 1
    return first_letters, inner_letters, words.get_affixes(MAX_CONTEXT_LENGTH, from_end=True)


@numba.njit(cache=True, nogil=True)
def _combine_edits(
    lengths: Ints, removed_lengths: Ints, prefixes: Predictions, infixes: Predictions, suffixes: Predictions
) -> tuple[Ints, Floats]:
    """Return each word's best pairs of a prefix or infix edit and a suffix edit, and their probabilities.

    A pair is coded as its first ID times the number of edits, plus its second. It must leave two letters.
    """
    codes = np.zeros((len(lengths), PROPOSAL_COUNT), np.int64)
    probabilities = np.zeros((len(lengths), PROPOSAL_COUNT), np.float32)
    for row, length in enumerate(lengths):
        for suffix_rank in range(suffixes.edit_ids.shape[1]):
            suffix_id = suffixes.edit_ids[row, suffix_rank]
            for heads, skipped_id in ((prefixes, _INFIXED), (infixes, NO_EDIT)):
                for rank in range(heads.edit_ids.shape[1]):
                    head_id = heads.edit_ids[row, rank]
                    probability = heads.probabilities[row, rank] * suffixes.probabilities[row, suffix_rank]
                    if probability <= max(MIN_PROBABILITY, _MIN_RATIO * probabilities[row, 0]):
                        break
                    stem_length = length - removed_lengths[head_id] - removed_lengths[suffix_id]
                    if head_id != skipped_id and stem_length >= min(2, length):
                        code = head_id * len(removed_lengths) + suffix_id
                        insert_by_probability(codes, probabilities, row, code, probability)
        for rank in range(1, PROPOSAL_COUNT):
            probabilities[row, rank] *= probabilities[row, rank] > _MIN_RATIO * probabilities[row, 0]
    return codes, probabilities
