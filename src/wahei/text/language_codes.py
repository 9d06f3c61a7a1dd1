"""Language labels: ISO 639 codes, BCP 47 tags, locale names and English names.

Codes are resolved with `langcodes` and names with `pycountry`. Both are imported on first use.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

UNKNOWN = "und"

# Common names that differ from the reference names of ISO 639-3.
_NAME_ALIASES = {
    "bangla": "bn", "farsi": "fa", "greek": "el", "mandarin": "zh", "meetei": "mni", "meeteilon": "mni",
    "meitei": "mni", "meiteilon": "mni", "pashto": "ps", "punjabi": "pa",
}  # fmt: skip
# Files labeled Norwegian are written in Bokmål, but CLDR has no alias between the two codes.
_EQUIVALENT_CODES = {"nb": "no"}
_SUBTAG_SEPARATOR = re.compile(r"[-_@]| ?\(")
_LANGUAGE_SUBTAG = re.compile(r"[a-z]{2,3}")
_PRIVATE_USE_LABEL = re.compile(r"q[a-t][a-z](?:-\w+)*?-x-(\w+)")


@lru_cache(maxsize=1024)
def normalize_language_code(label: str) -> str:
    """Return the canonical code of the language that `label` names: "tr" for "tur_Latn" or "Turkish".

    Deprecated codes are replaced ("iw" is "he"), and the dominant member of a macrolanguage has the
    macrolanguage's code ("zsm" is "ms"). An unrecognized label yields its lower-cased first subtag.
    """
    from langcodes import standardize_tag

    code = _resolve_language_subtag(label)
    if _LANGUAGE_SUBTAG.fullmatch(code):
        code = standardize_tag(code, macro=True).partition("-")[0]
    return _EQUIVALENT_CODES.get(code, code)


def is_same_language(label: str, language: str) -> bool:
    """Return whether `label` and `language` name one language. `UNKNOWN` matches nothing.

    Private-use tags with different names, such as "qaa-x-kal" and "qaa-x-teo", are different languages.
    """
    if language == UNKNOWN or normalize_language_code(label) != normalize_language_code(language):
        return False
    matches = (_PRIVATE_USE_LABEL.match("-".join(_split_subtags(tag))) for tag in (label, language))
    return len({match[1] for match in matches if match}) < 2


def select_best_label(labels: Sequence[str], language: str) -> str | None:
    """Return the member of `labels` that best matches `language`, or None if none names that language.

    An identical tag is preferred, then an equivalent tag, then the same script, then the first label.
    """
    return min(
        (label for label in labels if is_same_language(label, language)),
        key=lambda label: (
            _split_subtags(label) != _split_subtags(language),
            format_language_tag(label) != format_language_tag(language),
            get_likely_script(label) != get_likely_script(language),
        ),
        default=None,
    )


def format_language_tag(label: str, script: str | None = None) -> str:
    """Return the shortest BCP 47 tag for `label`: "en" for "eng_Latn".

    `script` is an ISO 15924 code that replaces the label's own: "mni-Mtei" for "mni_Beng" and "Mtei".
    A label that is not a well-formed tag is returned with hyphens for its underscores.
    """
    from langcodes import Language, standardize_tag
    from langcodes.tag_parser import LanguageTagError

    subtags = [_resolve_language_subtag(label)]
    if not re.search("[@(]", label):  # a locale modifier or a parenthesized remark is not a subtag
        subtags += _split_subtags(label)[1:]
    try:
        language = Language.get("-".join(subtags))
    except LanguageTagError:
        return label.strip().replace("_", "-")
    script = script or language.script
    if script == "Latn" == get_likely_script(language.language or UNKNOWN):
        script = None
    return standardize_tag(language.update_dict({"script": script}), macro=True)


def get_likely_script(label: str) -> str | None:
    """Return the ISO 15924 code in `label`, or else CLDR's likely script; None if `label` is malformed."""
    from langcodes import Language
    from langcodes.tag_parser import LanguageTagError

    try:
        tag = "-".join([_resolve_language_subtag(label), *_split_subtags(label)[1:]])
        return Language.get(tag).maximize().script
    except LanguageTagError:
        return None


def get_english_name(label: str) -> str | None:
    """Return the ISO 639-3 reference name of the language of `label`, or None if it has none."""
    import pycountry

    for code in (_resolve_language_subtag(label), normalize_language_code(label)):
        record = pycountry.languages.get(alpha_2=code) or pycountry.languages.get(alpha_3=code)
        if record and code != UNKNOWN:
            return record.name.partition(" (")[0]
    return None


def is_language_code(text: str) -> bool:
    """Return whether `text` is a registered two- or three-letter ISO 639 code, in any case."""
    from langcodes import tag_is_valid

    code = text.lower()
    is_private_use = len(code) == 3 and "qaa" <= code <= "qtz"
    return bool(_LANGUAGE_SUBTAG.fullmatch(code)) and not is_private_use and tag_is_valid(code)


def is_language_name(text: str) -> bool:
    """Return whether `text` is a language's English name, in any case."""
    return _find_code_by_name(text.lower()) is not None


def _split_subtags(label: str) -> list[str]:
    return _SUBTAG_SEPARATOR.split(label.strip().lower())


def _resolve_language_subtag(label: str) -> str:
    """Return the first subtag of `label`, or its ISO 639 code if it is a name."""
    subtag = _split_subtags(label)[0]
    if _LANGUAGE_SUBTAG.fullmatch(subtag):
        return subtag
    return _find_code_by_name(subtag) or subtag


def _find_code_by_name(name: str) -> str | None:
    if name in _NAME_ALIASES:
        return _NAME_ALIASES[name]
    import pycountry

    record = pycountry.languages.get(name=name) or pycountry.languages.get(name=f"{name} (macrolanguage)")
    return record.alpha_3 if record else None
