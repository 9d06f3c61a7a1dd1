"""The order in which entries are offered for review."""

import numpy as np

from wahei.models.entry_dictionary import EntryDictionary
from wahei.utils.arrays import Ints

# Priority saturates at this relative frequency, so that function words do not dominate the queue.
_SATURATION_FREQUENCY = 3e-4
_MIN_SATURATION_COUNT = 50
# Below this confidence the suggestions are mostly wrong, so an entry costs more time and trains less.
_MIN_USEFUL_CONFIDENCE, _MIN_USEFULNESS = 0.3, 0.5


def order_entries(model: EntryDictionary) -> Ints:
    """Return the headword IDs of `model`, frequent words with a plausible but uncertain translation first."""
    terms, ids = model.source_terms, model.headword_ids
    starts, _, confidences, _ = terms.table.translations
    best_confidences = np.where(starts[ids] < starts[ids + 1], np.append(confidences, 0)[starts[ids]], 0)
    max_count = max(_SATURATION_FREQUENCY * model.token_count, _MIN_SATURATION_COUNT)
    priorities = np.log1p(np.minimum(terms.lexeme_counts[ids], max_count)) * (1 - best_confidences)
    priorities *= np.clip(best_confidences / _MIN_USEFUL_CONFIDENCE, _MIN_USEFULNESS, 1)
    return ids[np.argsort(-priorities, kind="stable")]
