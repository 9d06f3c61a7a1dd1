"""The alignment weight of the forms that are spelled like a candidate."""

import numba
import numpy as np

from wahei.entries.candidates import Candidates, Direction
from wahei.entries.term_table import TermTable
from wahei.phrases.ngrams import PADDING
from wahei.utils.arrays import Floats, Hashes, Ints
from wahei.utils.bits import count_bits

_COMPARED_FORM_COUNT = 6


def compute_stem_weights(direction: Direction, candidates: Candidates, heads: Ints) -> Floats:
    """Return four rows of sums over the best one-word forms of each lexeme of `candidates` in `direction`.

    They are the weight of the forms that resemble the candidate's word in `heads`, of those that contain it
    and of those that it contains, and the text count of the similar forms.
    """
    hashes, forms = direction.target_lemmas.table.hashes, candidates.forms
    forms = forms[forms.terms[:, 1] == PADDING]
    weights = forms.values[:, 0] / (direction.lexemes.pooled_counts[forms.ids] + 1) + 0.1 * forms.values[:, 1]
    forms = TermTable(forms.ids, forms.terms, weights).select_top(weights, _COMPARED_FORM_COUNT)
    form_ids = forms.terms[:, 0]
    return _sum_form_weights(
        np.searchsorted(forms.ids, candidates.headword_ids, "left"),
        np.searchsorted(forms.ids, candidates.headword_ids, "right"),
        hashes.signatures.take(heads, axis=1),
        hashes.signatures.take(form_ids, axis=1),
        forms.values.astype(np.float32),
        direction.evidence.target.corpus.counts[form_ids].astype(np.float32),
    )


@numba.njit(cache=True, nogil=True)
def _sum_form_weights(
    starts: Ints, ends: Ints, heads: Hashes, forms: Hashes, weights: Floats, counts: Floats
) -> Floats:
    """Return the sums of `compute_stem_weights`, for the trigram signatures of `heads` and `forms`."""
    sums = np.zeros((4, len(starts)), np.float32)
    for row in range(len(starts)):
        low, high = heads[0, row], heads[1, row]
        head_size = count_bits(low) + count_bits(high)
        for form in range(starts[row], ends[row]):
            shared = count_bits(forms[0, form] & low) + count_bits(forms[1, form] & high)
            if shared:
                form_size = count_bits(forms[0, form]) + count_bits(forms[1, form])
                relatedness = min(max(6 * shared / (head_size + form_size) - 0.75, 0), 1)
                sums[0, row] += weights[form] * relatedness
                sums[1, row] += weights[form] * ((shared == head_size) & (shared < form_size))
                sums[2, row] += weights[form] * ((shared == form_size) & (shared < head_size))
                sums[3, row] += counts[form] * relatedness
    return sums
