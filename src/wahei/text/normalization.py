"""Text normalization that preserves spelling. Equivalent spellings are matched in `folding`."""

import re
import unicodedata

from wahei.text.settings import TextSettings

JOINERS = "\u200c\u200d"  # ZWNJ and ZWJ
TATWEEL = "\u0640"

# Soft hyphen, direction marks, word joiner and byte-order mark.
_FORMAT_CHARACTERS = "\u00ad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
_DIRECTION_ISOLATES = "\u061c\u2066\u2067\u2068\u2069"
# By `TextSettings.version`. U+200B separates words, and U+2010 and U+2011 are hyphens.
_REPLACEMENTS = {
    1: str.maketrans("’‘ʼ\u200b\u2010\u2011", "''' --", _FORMAT_CHARACTERS + JOINERS),
    2: str.maketrans("\u200b\u2010\u2011", " --", _FORMAT_CHARACTERS + _DIRECTION_ISOLATES),
}
_REPLACED = {version: re.compile(f"[{''.join(map(chr, table))}]") for version, table in _REPLACEMENTS.items()}
_DOTLESS_I_LANGUAGES = {"az", "tr"}
# Canonical reordering is quadratic in the length of a run of combining marks, so longer runs are truncated.
_MAX_MARK_RUN_LENGTH = 1000
_LONG_MARK_RUN = re.compile(rf"([^\w\s](?<![^\w\s].)[^\w\s]{{{_MAX_MARK_RUN_LENGTH}}})[^\w\s]+")


def normalize_text(text: str, settings: TextSettings) -> str:
    """Return `text` in NFC without format characters, lower-cased unless `settings.keep_case` is set."""
    language = settings.rules
    if not text.isascii():
        if len(text) > _MAX_MARK_RUN_LENGTH:
            text = _LONG_MARK_RUN.sub(r"\1", text)
        if _REPLACED[settings.version].search(text):
            text = text.translate(_REPLACEMENTS[settings.version])
        # MeCab's dictionary needs full- and half-width forms folded, which only NFKC does.
        text = unicodedata.normalize("NFKC" if language == "ja" else "NFC", text)
    if settings.keep_case:
        return text
    if language in _DOTLESS_I_LANGUAGES:
        text = text.replace("I", "ı")
    lowered = text.replace("İ", "i").lower()
    return text if lowered == text else unicodedata.normalize("NFC", lowered)


def normalize_numeral(word: str) -> str | None:
    """Return `word` in ASCII digits if it consists of decimal digits of any script, or else None."""
    return "".join(str(unicodedata.decimal(digit)) for digit in word) if word.isdecimal() else None
