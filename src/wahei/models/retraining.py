"""Ranking a stored dictionary's entries again after further decisions, without aligning its texts again."""

from dataclasses import replace

from wahei.entries.inducer import Decisions, EntryInducer
from wahei.entries.lookup import TermIndex
from wahei.models.entry_dictionary import EntryDictionary


class Retrainer:
    """Extracts the evidence of `model` once, so that each call of `retrain` only trains and ranks."""

    def __init__(self, model: EntryDictionary) -> None:
        self._model = model
        self._inducer = EntryInducer(model.get_aligned_text()[0])

    def retrain(self, decisions: Decisions) -> EntryDictionary:
        """Return the model retrained on `decisions`, which replace its seeds and rejected pairs."""
        source_table, target_table = self._inducer.induce(decisions)
        return replace(
            self._model,
            source_terms=TermIndex(source_table, self._model.source_words),
            target_terms=TermIndex(target_table, self._model.target_words),
            seeds=list(decisions.accepted),
            rejected=list(decisions.rejected),
        )
