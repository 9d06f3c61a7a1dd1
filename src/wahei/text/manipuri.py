"""Manipuri's two scripts: a script-independent matching key, and rule-based transliteration.

No rule crosses a word boundary, so a whole vocabulary can be processed in one call, with one word per line.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple, get_args

from wahei.utils.errors import WaheiError

Script = Literal["Beng", "Mtei"]
SCRIPTS: tuple[Script, ...] = get_args(Script)

_Rules = tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...]

_BENGALI = "\u0980-\u09ff"
_MEITEI = "\uabc0-\uabea\uabec-\uabff"  # without the full stop
_BENGALI_END = "(?![\u0980-\u09e5ৰৱ])"
_END = "(?![\uabc0-\uabea\uabed])"
_CONSONANT = "[ꯀ-ꯍꯐꯒ-ꯚ]"
_SIGNS = "ꯣꯤꯥꯦꯧꯨꯩ"
# Seven consonants have a second letter (lonsum), with no vowel, for the end of a syllable.
_OPEN, _CLOSING = "ꯀꯂꯃꯄꯅꯇꯉ", "ꯛꯜꯝꯞꯟꯠꯡ"
_CLOSE = dict(zip(_OPEN, _CLOSING, strict=True))

# Meitei Mayek spelling -> equivalent Bengali letters, the most common first.
_LETTERS = {
    "ꯀ": "ক", "ꯈ": "খ", "ꯒ": "গ", "ꯘ": "ঘ", "ꯉ": "ঙ", "ꯆ": "চ", "ꯖ": "জ", "ꯓ": "ঝ", "ꯇ": "তট", "ꯊ": "থঠ",
    "ꯗ": "দড", "ꯙ": "ধঢ", "ꯅ": "নণঞ", "ꯄ": "প", "ꯐ": "ফ", "ꯕ": "ব", "ꯚ": "ভ", "ꯃ": "ম", "ꯌ": "য", "ꯔ": "রৰ",
    "ꯂ": "ল", "ꯋ": "ৱ", "ꯁ": "সশষছ", "ꯍ": "হ", "ꯠ": "ৎ", "ꯡ": "ং", "꯭": "্", "꯫": "।",
    "ꯑ": "অ", "ꯑꯥ": "আ", "ꯏ": "ইঈ", "ꯎ": "উঊ", "ꯑꯦ": "এ", "ꯑꯩ": "ঐ", "ꯑꯣ": "ও", "ꯑꯧ": "ঔ", "ꯔꯤ": "ঋ",
    "ꯥ": "া", "ꯤ": "িী", "ꯨ": "ুূ", "ꯦ": "ে", "ꯩ": "ৈ", "ꯣ": "ো", "ꯧ": "ৌ", "꯭ꯔꯤ": "ৃ",
    **dict(zip("꯰꯱꯲꯳꯴꯵꯶꯷꯸꯹", "০১২৩৪৫৬৭৮৯", strict=True)),
}  # fmt: skip
_TO_MEITEI = str.maketrans({letter: meitei for meitei, letters in _LETTERS.items() for letter in letters})
_TO_BENGALI = str.maketrans(
    {meitei: letters[0] for meitei, letters in _LETTERS.items() if len(meitei) == 1}
    | dict(zip("ꯛꯜꯝꯞꯟꯢꯪ", "কলমপনইং", strict=True))
    | {"꯬": ""}
)

# Applied before the character mapping to Meitei Mayek.
_BENGALI_INPUT_RULES: _Rules = (
    ("[ডঢ]়", "র"),
    ("(?<=[\u0985-\u09f1])[়ঁঃ]+", ""),  # Meitei Mayek has no such marks
    ("াে", "ো"),
    ("্ব(?<![মরলনব]্ব)", "্ৱ"),  # খ্বাই is khwai
    # Bengali script writes a last "a" as া, so a bare last consonant closes its syllable.
    (
        f"[কলমপনণতটঙ](?<=[{_BENGALI}].)্?{_BENGALI_END}",
        lambda match: _CLOSE[match[0][0].translate(_TO_MEITEI)],
    ),
)
_MEITEI_OUTPUT_RULES: _Rules = (
    ("ꯥꯑꯣ", "ꯥꯎ"),
    (f"(?<=[ꯥꯣꯨ])ꯌ(?![{_SIGNS}꯭{_CLOSING}])", "ꯏ"),
    (f"(?<=[ꯀ-ꯚ{_SIGNS}])([{_OPEN}])꯭(?![ꯔꯋꯌ])", lambda match: _CLOSE[match[1]]),
    (f"(?<=ꯔ)꯭|꯭(?=[{_CLOSING}])", ""),
    # Bengali script does not show whether a consonant has the vowel "a". It mostly has none between a vowel
    # and a further syllable, except in অম- and in the ending -ন- after a diphthong.
    (
        f"(?<=[ꯀ-ꯐꯒ-ꯚ{_SIGNS}])(?!(?<=[ꯧꯩꯏꯎ])ꯅ)[{_OPEN}]"
        f"(?={_CONSONANT}(?![{_CLOSING}]))(?![{_OPEN}]{_CONSONANT})",
        lambda match: _CLOSE[match[0]],
    ),
    (f"(?<={_CONSONANT})ꯡ", "ꯪ"),
    (f"(?<=[{_MEITEI}][ꯕꯄꯗꯇꯅꯒꯀꯃ])ꯥ{_END}", ""),
)
_BENGALI_OUTPUT_RULES: _Rules = (
    (f"(?<=[{_OPEN}ꯕꯗꯒ]){_END}", "ꯥ"),
    ("ꯠ(?=[ꯇꯊ])", "ꯇ꯭"),
    ("ꯟꯠ", "ꯟ꯭ꯠ"),
    ("(ꯛ(?=[ꯀꯇꯅꯂ])|ꯜ(?=ꯂ)|ꯝ(?=[ꯕꯃꯅꯂ])|ꯞ(?=[ꯄꯇꯅꯂ])|ꯟ(?=[ꯅꯗꯊꯇ]))", r"\1꯭"),
    ("(?<=꯭)ꯠ", "ত"),
    ("(?<![ꯃꯔꯂꯅꯕ]꯭)(?<=꯭)ꯋ", "ব"),
    ("(?<!꯭)ꯌ", "য়"),
    ("(?<=ꯥ)ꯎ", "ও"),
    ("ꯁ(?=ꯤꯡ)", "শ"),
    ("(?<=[ꯒꯀ])ꯤ", "ী"),
    (f"ꯑ[{_SIGNS}]", lambda match: _LETTERS.get(match[0], "ই" if match[0] == "ꯑꯤ" else "উ")[0]),
)

_KEY_RULES: _Rules = (
    ("ꯑꯤ|ꯢ", "ꯏ"),
    ("ꯑꯨ", "ꯎ"),
    ("ꯪ", "ꯡ"),
    ("[꯭꯬]", ""),
    ("ꯥꯑꯣ", "ꯥꯎ"),
    (f"ꯌ(?<=[ꯥꯣꯨ].)(?![{_SIGNS}])", "ꯏ"),
    # Only at the end of a word do both scripts show that a consonant has no vowel.
    *((f"{closing}(?!{_END})", letter) for letter, closing in _CLOSE.items()),
    # Loanwords end either way: ꯕꯦꯡꯛ and ꯕꯦꯡꯀ, "bank".
    *((f"{_CLOSE[stop]}(?<={_CONSONANT}.)", stop) for stop in "ꯀꯇꯄ"),
    ("ꯇ(?<!ꯇꯇ)ꯇ+ꯔ", "ꯇꯔ"),
    (f"ꯥ(?<={_CONSONANT}.)(?<![ꯥꯣꯨ]ꯌ.){_END}", ""),
)


class _VariantRule(NamedTuple):
    """A spelling difference that is common between the two scripts, but can also distinguish words."""

    pattern: str
    spellings: Iterable[str]  # replacement templates for a match
    min_key_length: int = 5  # a neighbor of a shorter key is likely to be a different word


_MAX_VARIANT_KEY_LENGTH = 40  # bounds the number of neighbors
_NO_VOWEL_SIGN = f"(?=[^{_SIGNS}])"
_VARIANT_RULES = (
    *(_VariantRule(f"[{letter}{closing}]$", (letter, closing), 2) for letter, closing in _CLOSE.items()),
    # The unstressed vowels of English loans. The root vowel varies only in long words.
    _VariantRule(f"(?<=..{_CONSONANT})[ꯥꯦꯣ]?{_NO_VOWEL_SIGN}", ("", *"ꯥꯦꯣ")),
    _VariantRule(f"(?<={_CONSONANT})[ꯥꯦꯣꯤ]?{_NO_VOWEL_SIGN}", ("", *"ꯥꯦꯣꯤ"), 7),
    _VariantRule(f"(?<={_CONSONANT})ꯥ?(?=ꯔ{_CONSONANT})", ("", "ꯥ")),  # "term"
    _VariantRule(f"(?<={_CONSONANT})(ꯌ?ꯨꯎ?|ꯤꯌꯨ|ꯤꯎ)", ("ꯨ", "ꯌꯨ", "ꯤꯌꯨ", "ꯤꯎ"), 4),  # "value"
    _VariantRule("(?<=ꯤ)[ꯑꯌ]", "ꯑꯌ"),
    _VariantRule("(?<=[ꯁꯀ])ꯇ?(?=[ꯃꯁꯀꯇ])", ("", "ꯇ")),  # "investment"
    # Suffix voicing depends on the preceding sound, which is ambiguous in loanwords.
    *(_VariantRule(f"(?<=...)[{pair}](?=[ꯤꯨ]?$)", pair) for pair in ("ꯒꯀ", "ꯗꯇ", "ꯕꯄ")),
    _VariantRule("(?<=[ꯂꯔ])[ꯨꯣ]$", "ꯨꯣ"),  # the two imperative suffixes
    _VariantRule(f"(?<=..)({_CONSONANT})\\1?", (r"\1", r"\1\1")),
    # Syllable-final l and n are in free variation.
    _VariantRule(f"(?<=...)[ꯂꯅ](?={_CONSONANT})", "ꯂꯅ"),
    _VariantRule("[ꯜꯟ]$", "ꯜꯟ"),
)


def detect_script(word: str) -> Script | None:
    """Return the script of the first Bengali or Meitei Mayek character of `word`, or None."""
    match = re.search(f"([{_BENGALI}])|[{_MEITEI}]", word)
    return None if match is None else "Beng" if match[1] else "Mtei"


def to_script(word: str, script: Script) -> str:
    """Return `word` transliterated to `script`, or unchanged if it has no character of the other script."""
    check_script(script)
    if not re.search(f"[{_BENGALI if script == 'Mtei' else _MEITEI}]", word):
        return word
    if script == "Mtei":
        return _apply_rules(_map_to_meitei(word), _MEITEI_OUTPUT_RULES)
    return _apply_rules(word, _BENGALI_OUTPUT_RULES).translate(_TO_BENGALI)


def check_script(script: str) -> None:
    """Raise a `WaheiError` unless `script` is one of `SCRIPTS`."""
    if script not in SCRIPTS:
        raise WaheiError(f"unknown script {script!r}: use Beng (Bengali) or Mtei (Meitei Mayek)")


def compute_script_key(text: str) -> str:
    """Return the matching key of Manipuri `text`, which is equal in both scripts and is never displayed."""
    return text if text.isascii() else _apply_rules(_map_to_meitei(text), _KEY_RULES)


def to_suffixable_form(key: str) -> str:
    """Return `key` with its last letter in the form that precedes a suffix. The mapping is injective."""
    return _apply_rules(key, ((f"(?<=[{_OPEN}])$", "ꯥ"), *zip(_CLOSING, _OPEN, strict=True)))


def generate_variant_keys(key: str) -> set[str]:
    """Return the keys that differ from `key` by one variant rule, as a fallback for cross-script lookup."""
    return {
        key[: match.start()] + match.expand(spelling) + key[match.end() :]
        for rule in _VARIANT_RULES
        if rule.min_key_length <= len(key) <= _MAX_VARIANT_KEY_LENGTH
        for match in _compile_pattern(rule.pattern).finditer(key)
        for spelling in rule.spellings
    }


def _map_to_meitei(text: str) -> str:
    return _apply_rules(unicodedata.normalize("NFC", text), _BENGALI_INPUT_RULES).translate(_TO_MEITEI)


def _apply_rules(text: str, rules: _Rules) -> str:
    for pattern, replacement in rules:
        text = _compile_pattern(pattern).sub(replacement, text)
    return text


_compile_pattern = cache(re.compile)
