"""The report's view of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wahei.dictionary.translator import Translator, to_model
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.shared_space import SharedSpace
from wahei.text.language_codes import UNKNOWN, get_english_name
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints

ExampleFinder = Callable[[str, str], tuple[str, str] | None]


@dataclass(frozen=True)
class ReportModel:
    """A translator, and the optional data that the report shows about it."""

    translator: Translator
    training: dict[str, Any]
    space: SharedSpace | None = None  # may cover only the most frequent words
    is_calibrated: bool = False
    example: ExampleFinder | None = None  # None omits all example sentences
    counts: tuple[Ints, Ints] | None = None  # each side's word frequencies, in descending order

    @classmethod
    def from_translator(cls, translator: Translator) -> ReportModel:
        """Return the report model of `translator`, which may be any implementation of `Translator`."""
        model = to_model(translator)
        return cls(model, model.training, model.space, model.is_calibrated, model.example)

    @property
    def entry_dictionary(self) -> EntryDictionary | None:
        """The translator, if it has entries with headwords, forms and phrases."""
        return self.translator if isinstance(self.translator, EntryDictionary) else None

    @property
    def vocabularies(self) -> tuple[Vocabulary, Vocabulary]:
        """The source and target vocabularies."""
        return self.translator.source_words, self.translator.target_words

    @property
    def languages(self) -> tuple[str, str]:
        """Distinct display names of the source and target languages."""
        codes = (vocabulary.settings.rules for vocabulary in self.vocabularies)
        source, target = ("" if code == UNKNOWN else get_english_name(code) or code for code in codes)
        if source == target:
            return "Source", "Target"
        return source or "Source", target or "Target"

    @property
    def directions(self) -> tuple[str, str]:
        """The labels of the forward and reverse directions."""
        source, target = self.languages
        return f"{source} → {target}", f"{target} → {source}"
