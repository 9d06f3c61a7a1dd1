"""The current state of a review, computed from its changes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self

from wahei.corpus.languages import Languages
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.review_table import ACCEPTED, REJECTED
from wahei.io.text_files import FilePath
from wahei.lexicon.store import Change, DecisionStore, Field
from wahei.models.induced_dictionary import InducedDictionary

type Key = int | str
type Headwords = tuple[dict[str, str], dict[str, str]]


@dataclass
class WordDecisions:
    """The latest change of each property of one word. Cleared ones are included."""

    word: str
    verdicts: dict[Key, Change] = field(default_factory=dict)  # by the key of the translation
    examples: dict[tuple[Key, str], Change] = field(default_factory=dict)  # by that key and the sentence
    fields: dict[Field, Change] = field(default_factory=dict)

    def get_value(self, name: Field) -> str:
        """Return the value of the field `name`, or an empty string."""
        return self.fields[name].value if name in self.fields else ""

    def list_changes(self) -> list[Change]:
        """Return the changes with a non-empty value, excluding the `headword` field."""
        changes = (*self.verdicts.values(), *self.examples.values(), *self.fields.values())
        return [change for change in changes if change.value and change.field != "headword"]

    def list_examples(self, translation_key: Key) -> list[tuple[str, str]]:
        """Return the selected sentence pairs of the translation with `translation_key`."""
        return [
            (sentence, change.value)
            for (key, sentence), change in self.examples.items()
            if key == translation_key and change.value
        ]

    @property
    def accepted(self) -> list[str]:
        """The accepted translations, in the order of their acceptance."""
        return [change.translation for change in self.verdicts.values() if change.value == ACCEPTED]

    @property
    def is_reviewed(self) -> bool:
        """Whether the word has an accepted translation or is excluded."""
        return bool(self.accepted or self.get_value("excluded"))

    @property
    def is_skipped(self) -> bool:
        """Whether the word was skipped and has not been reviewed since."""
        return bool(self.get_value("skipped")) and not self.is_reviewed


class DecisionIndex:
    """The decisions on the words of both sides. A verdict is listed under both words of its pair.

    `key_functions` map all spellings of a word, on each side, to one key.
    """

    def __init__(self, key_functions: tuple[Callable[[str], Key], Callable[[str], Key]] = (str, str)) -> None:
        self.key_functions = key_functions
        self.words: tuple[dict[Key, WordDecisions], dict[Key, WordDecisions]] = {}, {}
        self.reviewed_words: tuple[dict[Key, str], dict[Key, str]] = {}, {}
        # By the key of a headword, the words that are assigned to it.
        self.assigned_forms: tuple[dict[Key, dict[Key, str]], dict[Key, dict[Key, str]]] = {}, {}
        self.revision = 0

    @classmethod
    def from_model(cls, model: InducedDictionary) -> Self:
        """Return an empty index that matches spellings as `model` does."""
        return cls((model.source_words.get_canonical_key, model.target_words.get_canonical_key))

    def read_store(self, store: DecisionStore) -> Self:
        """Apply the changes in `store` that are newer than `revision`, and return this index."""
        changes, self.revision = store.read_changes(self.revision)
        self.apply(changes)
        return self

    def apply(self, changes: Iterable[Change]) -> None:
        """Apply `changes` in order. A verdict is recorded under both words of its pair."""
        for change in changes:
            self._apply_change(change)
            if change.field == "verdict":
                self._apply_change(
                    change._replace(side=1 - change.side, word=change.translation, translation=change.word)
                )

    def get(self, side: int, word: str) -> WordDecisions:
        """Return the decisions on `word` in the language of `side`, or empty decisions if it has none."""
        return self.words[side].get(self.key_functions[side](word)) or WordDecisions(word)

    def get_headword(self, side: int, word: str) -> str:
        """Return the headword that the decisions give `word`, a word of `side`, or an empty string.

        A reviewed word is its own headword, even if it was assigned to another one before its review.
        """
        decisions, get_key = self.get(side, word), self.key_functions[side]
        assigned = decisions.get_value("headword")
        return decisions.word if decisions.is_reviewed and get_key(assigned) != get_key(word) else assigned

    def list_examples(self, side: int, word: str, translation: str) -> list[tuple[str, str]]:
        """Return the sentence pairs selected in either direction for `word`, of `side`, and `translation`."""
        forward = self.get(side, word).list_examples(self.key_functions[1 - side](translation))
        backward = self.get(1 - side, translation).list_examples(self.key_functions[side](word))
        return list(dict.fromkeys([*forward, *((source, target) for target, source in backward)]))

    def get_property_key(self, change: Change) -> tuple[Key, ...]:
        """Return a key that is equal for all changes of one side that set the same property as `change`."""
        get_key, get_translation_key = self.key_functions[change.side], self.key_functions[1 - change.side]
        word_keys = get_key(change.word), get_translation_key(change.translation)
        return change.side, change.field, *word_keys, change.sentence

    def find_current(self, change: Change) -> Change | None:
        """Return the latest change of the property that `change` sets, or None if it was never set."""
        decisions = self.get(change.side, change.word)
        translation_key = self.key_functions[1 - change.side](change.translation)
        if change.field == "verdict":
            return decisions.verdicts.get(translation_key)
        if change.field == "example":
            return decisions.examples.get((translation_key, change.sentence))
        return decisions.fields.get(change.field)

    def to_review_decisions(self) -> ReviewDecisions:
        """Return the accepted and the rejected pairs, source first."""
        verdicts = [change for decisions in self.words[0].values() for change in decisions.verdicts.values()]
        accepted, rejected = (
            [(change.word, change.translation) for change in verdicts if change.value == verdict]
            for verdict in (ACCEPTED, REJECTED)
        )
        return ReviewDecisions(accepted, rejected, reviewed=True)

    def to_headwords(self) -> Headwords:
        """Return, for each side, the headword that the reviewer assigned to each word."""
        source, target = (
            {item.word: headword for item in words.values() if (headword := item.get_value("headword"))}
            for words in self.words
        )
        return source, target

    def _apply_change(self, change: Change) -> None:
        key = self.key_functions[change.side](change.word)
        decisions = self.words[change.side].setdefault(key, WordDecisions(change.word))
        if change.value:
            decisions.word = change.word
        if change.field == "verdict":
            translation_key = self.key_functions[1 - change.side](change.translation)
            decisions.verdicts.pop(translation_key, None)
            decisions.verdicts[translation_key] = change
        elif change.field == "example":
            translation_key = self.key_functions[1 - change.side](change.translation)
            decisions.examples[translation_key, change.sentence] = change
        else:
            if change.field == "headword":
                get_key, forms = self.key_functions[change.side], self.assigned_forms[change.side]
                forms.get(get_key(decisions.get_value("headword")), {}).pop(key, None)
                if change.value:
                    forms.setdefault(get_key(change.value), {})[key] = change.word
            decisions.fields[change.field] = change
        if decisions.is_reviewed:
            self.reviewed_words[change.side][key] = decisions.word
        else:
            self.reviewed_words[change.side].pop(key, None)


def to_changes(decisions: ReviewDecisions) -> list[Change]:
    """Return a verdict `Change` for each pair in `decisions` whose two words are non-empty."""
    return [
        Change(0, "verdict", word, verdict, translation)
        for pairs, verdict in ((decisions.rejected, REJECTED), (decisions.accepted, ACCEPTED))
        for word, translation in pairs
        if word and translation
    ]


def get_languages(model: InducedDictionary) -> Languages:
    """Return the source and the target language of `model`."""
    return model.source_words.settings.language, model.target_words.settings.language


def read_stored_decisions(path: FilePath, languages: Languages) -> tuple[ReviewDecisions, Headwords]:
    """Return the verdicts and the headwords in the store `path`, in the direction of `languages`."""
    index = DecisionIndex().read_store(DecisionStore(path, languages))
    return index.to_review_decisions(), index.to_headwords()
