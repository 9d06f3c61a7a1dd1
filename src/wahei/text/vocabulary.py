"""A language's word list, with lookup by spelling or by matching key."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from wahei.io.atomic import read_written_lines, write_json, write_lines
from wahei.text.apostrophes import is_clitic
from wahei.text.folding import ZWNJ, fold_spelling
from wahei.text.manipuri import (
    Script,
    check_script,
    compute_script_key,
    detect_script,
    generate_variant_keys,
    to_script,
)
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings, decode_text_settings

_VARIANTS_FILE = "variants.tsv"


class Vocabulary:
    """Distinct words in descending order of frequency. A word's ID is its index.

    `variants` maps each other form that the corpus merged into a word (another spelling, or another form of
    its stem) to that word, in descending order of frequency.
    """

    def __init__(
        self, words: Sequence[str], settings: TextSettings, variants: Mapping[str, str] | None = None
    ) -> None:
        self.words = words
        self.settings = settings
        self.variants = variants or {}

    @classmethod
    def from_normalized(cls, words: Sequence[str], settings: TextSettings) -> Vocabulary:
        """Return a vocabulary of `words`, which must already be normalized according to `settings`."""
        vocabulary = cls(words, settings)
        vocabulary.keys = vocabulary.fold("\n".join(words)).split("\n") if words else []
        return vocabulary

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, word_id: int) -> str:
        return self.words[word_id]

    def truncate(self, size: int) -> Vocabulary:
        """Return a vocabulary of the `size` most frequent words, with their variants."""
        return Vocabulary(self.words[:size], self.settings).with_variants(self.variants)

    def select_words(self, word_ids: Sequence[int], variants: Mapping[str, str]) -> Vocabulary:
        """Return a vocabulary of the words at `word_ids`, in that order, with `variants`."""
        vocabulary = Vocabulary([self.words[word_id] for word_id in word_ids], self.settings, variants)
        vocabulary.keys = list(map(self.keys.__getitem__, word_ids))
        return vocabulary

    def with_variants(self, variants: Mapping[str, str]) -> Vocabulary:
        """Return a copy with those entries of `variants` whose word is in this vocabulary."""
        known_variants = {form: word for form, word in variants.items() if word in self._ids_by_spelling}
        return Vocabulary(self.words, self.settings, known_variants)

    def find(self, word: str) -> int | None:
        """Return the ID of the spelling `word`, or else of the most frequent word with its key, or None.

        A Manipuri word also matches a word in the other script that differs by one spelling variant rule.
        """
        if word in self._ids_by_spelling:
            return self._ids_by_spelling[word]
        normalized = normalize_text(word, self.settings).strip()
        folded = fold_spelling(normalized, self.settings)
        if not folded:  # an empty cell must not match a token that consists of a joiner
            return None
        for spelling in (normalized, folded):
            if spelling in self._ids_by_spelling:
                return self._ids_by_spelling[spelling]
        key = self.fold(normalized)
        word_id = self._ids_by_key.get(key, self._ids_by_key.get(key.replace(ZWNJ, "")))
        if word_id is not None or not self.settings.two_scripts:
            return word_id
        variant_ids = (
            self._ids_by_key[variant_key]
            for variant_key in generate_variant_keys(key)
            if variant_key in self._ids_by_key
        )
        script = detect_script(normalized)
        return min(
            (variant_id for variant_id in variant_ids if detect_script(self[variant_id]) != script),
            default=None,
        )

    def find_base_word(self, query: str) -> int | None:
        """Return the ID of `query` without its clitics or hyphens, or None.

        `dell'acqua` finds `acqua`, `Ankara'da` finds `ankara`, and `co-operate` finds `cooperate`. The result
        may be a different word (`re-sign`), so it is a fallback for `find` and never matches a seed.
        """
        from wahei.text.tokenizer import Tokenizer

        if self.settings.version == 1 or len(query.split()) != 1:
            return None
        words = Tokenizer(self.settings).split_words(query.replace("-", ""))
        hosts = [word for word in words if not is_clitic(word, self.settings)]
        return (
            self.find(hosts[0]) if len(hosts) == 1 and (len(words) > 1 or "-" in query.strip("-")) else None
        )

    def get_canonical_key(self, word: str) -> int | str:
        """Return the ID of `word`, or its key if it is out of vocabulary."""
        return self.get_key(word) if (word_id := self.find(word)) is None else word_id

    def get_key(self, word: str) -> str:
        """Return the matching key of the raw string `word`, which is equal for equivalent spellings."""
        return self.fold(normalize_text(word, self.settings).strip())

    def fold(self, word: str) -> str:
        """Return the matching key of the normalized `word`. For Manipuri it is the same in both scripts."""
        key = fold_spelling(word, self.settings)
        return compute_script_key(key) if self.settings.two_scripts else key

    @cached_property
    def keys(self) -> list[str]:
        """The matching key of each word, indexed by ID."""
        return self._compute_keys(self.words)

    def spelling(self, word: str, script: Script | None) -> str:
        """Return the most frequent attested spelling of a Manipuri `word` in `script`, or its
        transliteration.

        `word` is returned unchanged if `script` is None or the language is not Manipuri.
        """
        if script is None:
            return word
        check_script(script)
        if not self.settings.two_scripts or detect_script(word) in (script, None):
            return word
        attested = self._attested_spellings.get((self.get_key(word), script))
        return attested or to_script(fold_spelling(word, self.settings), script)

    def save(self, directory: Path) -> None:
        """Write the settings, words and variants to `directory`."""
        write_json(directory / "text.json", msgspec.to_builtins(self.settings))
        write_lines(directory / "words.txt", self.words)
        write_variants(directory / _VARIANTS_FILE, self.variants)

    @classmethod
    def load(cls, directory: Path) -> Vocabulary:
        """Return the vocabulary that `save` wrote to `directory`."""
        settings = decode_text_settings((directory / "text.json").read_bytes())
        words = read_written_lines(directory / "words.txt")
        return cls(words, settings, read_variants(directory / _VARIANTS_FILE))

    def _compute_keys(self, words: Sequence[str]) -> list[str]:
        # One call on the joined words is many times faster than one call per word.
        return self.fold(normalize_text("\n".join(words), self.settings)).split("\n") if words else []

    @cached_property
    def _ids_by_spelling(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _ids_by_key(self) -> dict[str, int]:
        variant_ids = map(self._ids_by_spelling.__getitem__, self.variants.values())
        ids = dict(zip(self._compute_keys(list(self.variants)), variant_ids, strict=True))
        ids.update(zip(reversed(self.keys), reversed(range(len(self))), strict=True))
        # A key that retains ZWNJ also matches without it, unless that is the key of another word.
        for key in [key for key in ids if ZWNJ in key]:
            ids.setdefault(key.replace(ZWNJ, ""), ids[key])
        return ids

    @cached_property
    def _attested_spellings(self) -> dict[tuple[str, Script | None], str]:
        forms = [*self.words, *self.variants][::-1]
        keys = self._compute_keys(forms)
        return {(key, detect_script(form)): form for key, form in zip(keys, forms, strict=True)}


def write_variants(path: Path, variants: Mapping[str, str]) -> None:
    """Write `variants` to `path` as tab-separated form and word lines, or remove `path` if there are none."""
    if variants:
        write_lines(path, map("\t".join, variants.items()))
    else:
        path.unlink(missing_ok=True)


def read_variants(path: Path) -> dict[str, str]:
    """Return the mapping that `write_variants` wrote to `path`."""
    return dict(line.split("\t") for line in read_written_lines(path)) if path.exists() else {}
