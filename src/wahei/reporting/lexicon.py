"""The data format of the report's searchable dictionary, which templates/dictionary.js reads."""

import base64
import gzip
from collections import defaultdict
from dataclasses import dataclass, field

import msgspec

from wahei.text.manipuri import SCRIPTS, Script
from wahei.text.vocabulary import Vocabulary

Spans = list[tuple[int, int]]  # start and end offsets, in code points


class Sense(msgspec.Struct, array_like=True):
    """One candidate translation."""

    word: int  # an index into the opposite side's `words`
    score: float
    mark: str  # "seed" or "test" if that dictionary has the pair
    example: int | None = None  # an index into `Lexicon.examples`
    highlights: tuple[Spans, Spans] | None = None  # of the headword and the translation, if they are aligned


class Entry(msgspec.Struct, array_like=True):
    """One headword. Only a model with entries sets `kind`, `count` and `forms`."""

    word: int
    senses: list[Sense]
    is_seed: bool
    expected: list[int]  # the test dictionary's translations
    kind: str = ""
    count: int = 0
    forms: list[tuple[int, int]] = []  # an index into `words`, and the form's count


class Side(msgspec.Struct):
    """The strings and entries of one language."""

    language: str
    words: list[str]
    entries: list[Entry]
    spellings: dict[Script, list[str]]  # of `words`, for a language with two scripts
    variants: dict[int, list[str]]  # additional search keys of a word


class Lexicon(msgspec.Struct):
    """Both directions of the dictionary, and the example sentence pairs that they share."""

    sides: list[Side]
    examples: list[tuple[str, str]]
    is_calibrated: bool

    def to_base64(self) -> str:
        """Return the lexicon as gzipped JSON in base64, which needs no escaping inside a script element."""
        return base64.b64encode(gzip.compress(msgspec.json.encode(self), 6, mtime=0)).decode()


@dataclass
class StringTable:
    """The words and phrases of one language that the page uses, each stored once."""

    vocabulary: Vocabulary
    indices: dict[str, int] = field(default_factory=dict)

    def add_word(self, word: str) -> int:
        """Return the index of `word`, adding it if it is new."""
        return self.indices.setdefault(word, len(self.indices))

    def build_side(self, entries: list[Entry]) -> Side:
        """Return the side with `entries`, this table's strings, and their spellings and variants."""
        variants = defaultdict(list)
        for form, word in self.vocabulary.variants.items():
            if word in self.indices:
                variants[self.indices[word]].append(form)
        scripts = SCRIPTS if self.vocabulary.settings.two_scripts else ()
        spellings = {
            script: [self._convert_script(text, script) for text in self.indices] for script in scripts
        }
        return Side(self.vocabulary.settings.rules, list(self.indices), entries, spellings, dict(variants))

    def _convert_script(self, text: str, script: Script) -> str:
        return " ".join(self.vocabulary.spelling(word, script) for word in text.split(" "))
