"""Matching keys: strings that are equal for spellings that a writing system treats as one word.

No rule crosses a line break, so a whole vocabulary can be folded in one call, with one word per line.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache

from wahei.text.apostrophes import APOSTROPHES, ELISION_LANGUAGES, has_clitic_apostrophes
from wahei.text.settings import TextSettings

type _Rule = tuple[str, str | Callable[[re.Match[str]], str]]

ZWNJ, ZWJ = "\u200c", "\u200d"

# Ligatures, presentation forms, width variants, Latin digraphs, and Thai and Lao AM. NFKC is not applied
# elsewhere, because it would merge superscript letters and tone numbers with their plain forms.
_COMPATIBILITY_FORMS = "[\ufb00-\ufdff\ufe70-\ufefc\uff01-\uffdc\u0133\u01c4-\u01cc\u0e33\u0eb3\u0edc\u0edd]+"
_ARABIC_VOWELS = "[\u0610-\u061a\u064b-\u0652\u0656-\u0658\u0670\u06d6-\u06ed\u08f0-\u08f2]"
_HEBREW_POINTS = "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"
_IGNORABLE = f"[{ZWJ}\u034f\u0640\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # with CGJ, tatweel, selectors

# Malayalam chillus were encoded as consonant + virama + ZWJ before Unicode 5.1.
_CHILLUS = {f"{base}്{ZWJ}": chillu for base, chillu in zip("ണനരലളകമയഴ", "ൺൻർൽൾൿൔൕൖ", strict=True)}
# Sequences that render like one letter, with the encoding that the Unicode Standard prescribes.
_DISCOURAGED_SEQUENCES = {
    "अा": "आ", "अो": "ओ", "अौ": "औ", "अॉ": "ऑ", "अॅ": "ॲ", "आे": "ओ", "आै": "औ", "आॅ": "ऑ", "एे": "ऐ",
    "एॅ": "ऍ", "ाे": "ो", "ाै": "ौ", "ाॅ": "ॉ", "अाे": "ओ", "अाै": "औ", "अाॅ": "ऑ", "অা": "আ",
    "ਅਾ": "ਆ", "ਅੈ": "ਐ", "ਅੌ": "ਔ", "ੲਿ": "ਇ", "ੲੀ": "ਈ", "ੲੇ": "ਏ", "ੳੁ": "ਉ", "ੳੂ": "ਊ", "ੳੋ": "ਓ",
    "અા": "આ", "અે": "એ", "અૈ": "ઐ", "અો": "ઓ", "અૌ": "ઔ", "ଅା": "ଆ", "ஶ்ரீ": "ஸ்ரீ",
    "ഇൗ": "ഈ", "ഉൗ": "ഊ", "എെ": "ഐ", "ഒാ": "ഓ", "ഒൗ": "ഔ", "ൌ": "ൗ", "ൻ്റ": "ന്റ", "ൻറ": "ന്റ",
    "අා": "ආ", "අැ": "ඇ", "අෑ": "ඈ", "එ්": "ඒ", "ඔ්": "ඕ", "เเ": "แ", "ເເ": "ແ",
}  # fmt: skip
_LETTER_VARIANTS = {
    **dict.fromkeys(APOSTROPHES[1:] + "ʻꞌ׳", "'"),  # with okina, saltillo and geresh
    **dict.fromkeys("״”“", '"'),  # gershayim
    "װ": "וו", "ױ": "וי", "ײ": "יי", "ٱ": "ا", "ك": "ک", "ي": "ی", "ۀ": "هٔ", "ऱ्": "र्",
}  # fmt: skip

# Variants that are distinct letters in these languages.
_DISTINCT_LETTERS = {"ps": ["ي"], "sd": ["ك"], "mr": ["ऱ्"], "kok": ["ऱ्"]}
_OBLIGATORY_VOWEL_LANGUAGES = {"ks", "yi"}
_LANGUAGE_VARIANTS: dict[str, dict[str, str]] = {
    **{language: {"ى": "ی"} for language in ("fa", "ur", "azb", "bal", "lah")},
    **{language: {"ى": "ی", f"ه{ZWNJ}": "ە"} for language in ("ckb", "ku")},
    **{language: {f"र्{ZWJ}": "ऱ्"} for language in ("mr", "kok")},  # eyelash ra
    **{language: {"\u0301": ""} for language in ("be", "ru", "uk")},  # stress mark
    "ro": {"ş": "ș", "ţ": "ț", "Ş": "Ș", "Ţ": "Ț"},
}


def fold_spelling(text: str, settings: TextSettings) -> str:
    """Return the matching key of the normalized `text` under `settings`. A key is never displayed."""
    if settings.version == 1:
        return text
    if not text.isascii() or "`" in text:
        text = _apply_rules(text, settings.rules)
    if "'" in text and settings.rules in ELISION_LANGUAGES and has_clitic_apostrophes(settings):
        text = re.sub(r"(?m)'(?<=\w')$", "", text)  # `l'` is also typed as `l '` or `l' `
    return text


def _apply_rules(text: str, language: str) -> str:
    folded = text
    for pattern, replacement in _compile_rules(language):
        folded = pattern.sub(replacement, folded)
    if folded == text:
        return text
    # Removing a character can allow composition. NFC is slow on Indic scripts, so unchanged lines skip it.
    line_pairs = zip(text.split("\n"), folded.split("\n"), strict=True)
    return "\n".join([old if old == new else unicodedata.normalize("NFC", new) for old, new in line_pairs])


@cache
def _compile_rules(language: str) -> list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]:
    distinct = _DISTINCT_LETTERS.get(language, [])
    variants = {variant: letter for variant, letter in _LETTER_VARIANTS.items() if variant not in distinct}
    rules: list[_Rule] = [
        (_COMPATIBILITY_FORMS, lambda match: unicodedata.normalize("NFKC", match[0]).replace(" ", "")),
        *([] if language in _OBLIGATORY_VOWEL_LANGUAGES else [(f"{_ARABIC_VOWELS}|{_HEBREW_POINTS}", "")]),
        _build_replacement_rule(_CHILLUS | _LANGUAGE_VARIANTS.get(language, {})),
        # ZWNJ is optional, except that it distinguishes Persian نامه‌ای (a letter) from نامهای (names).
        (f"{ZWNJ}(?!(?<=ه.)ا)", ""),
        # Khanda ta was ta + virama + ZWJ before Unicode 4.1. Where no conjunct exists, ZWJ is redundant.
        (f"ত্(?:{ZWJ}|(?![তথনবমযরৰৱ]))", "ৎ"),
        (_IGNORABLE, ""),
        _build_replacement_rule(_DISCOURAGED_SEQUENCES | variants),
        ("''(?<=[א-ת]'')(?=[א-ת])", '"'),
    ]
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def _build_replacement_rule(replacements: Mapping[str, str]) -> _Rule:
    longest_first = sorted(replacements, key=len, reverse=True)
    return "|".join(map(re.escape, longest_first)), lambda match: replacements[match[0]]
