"""Per-language settings for normalization and tokenization."""

from functools import cache
from typing import Literal

import msgspec

from wahei.text.language_codes import normalize_language_code
from wahei.utils.settings import Settings

# Version 1 recognized only these three-letter codes.
_VERSION_1_CODES = {
    "aze": "az", "cat": "ca", "eng": "en", "fra": "fr", "ita": "it", "jpn": "ja", "oci": "oc", "tur": "tr",
}  # fmt: skip


class TextSettings(Settings, frozen=True):
    """Normalization and tokenization settings of one language.

    They are stored with a model, so that queries are normalized by the same rules as its corpus.
    """

    language: str = "und"
    keep_case: bool = False
    letters: str = ""  # additional word characters, such as "-" or ":"
    tokenised: bool = False  # split on whitespace only
    stem: bool = False  # merge each stem class into its most frequent word
    # Apostrophe characters that are letters at the start or end of a word. `Corpus` adds those it detects.
    initial_apostrophes: str = ""
    final_apostrophes: str = ""
    version: Literal[1, 2] = 2  # of the normalization and tokenization rules

    @property
    def rules(self) -> str:
        """The code that selects language-specific rules: "tr" for "tur_Latn"."""
        return _get_rules_code(self.language, self.version)

    @property
    def two_scripts(self) -> bool:
        """Whether the language is Manipuri, which is written in Bengali script and in Meitei Mayek."""
        return self.rules == "mni"


class StoredTextSettings(TextSettings, frozen=True):
    """Schema for decoding saved settings. Releases up to 0.2.0 wrote no `version`."""

    version: Literal[1, 2] = 1

    @classmethod
    def from_settings(cls, settings: TextSettings) -> StoredTextSettings:
        """Return a copy of `settings` with this schema."""
        return cls(**msgspec.structs.asdict(settings))

    def to_settings(self) -> TextSettings:
        """Return these values as `TextSettings`."""
        return TextSettings(**msgspec.structs.asdict(self))


def decode_text_settings(data: bytes) -> TextSettings:
    """Return the settings in `data`, the contents of a saved `text.json`."""
    return msgspec.json.decode(data, type=StoredTextSettings).to_settings()


@cache  # called for each distinct chunk of a corpus
def _get_rules_code(language: str, version: int) -> str:
    code = language.lower().replace("_", "-").partition("-")[0]
    if version == 1:
        return _VERSION_1_CODES.get(code, code)
    return code if len(code) == 2 else normalize_language_code(language)
