"""Parsers that separate words from lexicographic notation in headwords, glosses and definitions."""

import regex

MAX_DEFINITION_WORDS = 8  # a longer definition is an explanation, not a translation
_MAX_SYNONYM_WORDS = 3  # a comma after a longer phrase continues that phrase

_BRACKETED = regex.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_UNCLOSED_REMARK = regex.compile(r"[(\[].*|\s<.*")  # "<" introduces an etymology
_SENSE_SEPARATOR = regex.compile(r"[;；؛]|(?<!\S)\d[.)]\s")
_SYNONYM_SEPARATOR = regex.compile(r"(?<!\d),|,(?!\d)|[，،、]")
# Examples, literal translations, cross-references and further sentences.
_COMMENTARY = regex.compile(
    r"\b(?:e\.g\b|i\.e\b|lit\.|literally[: ]|such as |cf\.|esp\.|especially |etc\b).*|(?<=\w{4})[.:] .*"
)
_INVERTED_PHRASE = regex.compile(r"(.+), *(?:k\.o\.?|kind of|type of|sp\.)")
_SLASHED_WORDS = regex.compile(r"[^\s/]{2,}(?: ?/ ?[^\s/]{2,})+")
_GENDER_SUFFIX = regex.compile(r"(?<=\p{Ll}{3})/(?:[aoe]s?|s)\b")  # "amigo/a"
_EDGE_PUNCTUATION = " ?!¿¡*:।꯫。"
_QUOTATION_MARKS = regex.compile(r'[“”«»]|(?<!\w)"|"(?!\w)')  # not the gershayim inside a Hebrew word
_INITIALISM = regex.compile(r"(?:\p{L}{1,2}\.){2,}|\p{L}\.\p{L}|\p{Lu}\p{Ll}{1,2}\.")
_WORD_JOINER = regex.compile(r"_|(?<![\d.])\.(?!\.)|(?<=\d)\.(?![\d.])")
_HOMONYM_NUMBER = regex.compile(r"^([\p{Ll}\p{M}]{3,}+) ?\d$")
_INFINITIVE_MARKER = regex.compile(r"^to (?!(?:the|an?|my|your|his|her|its|our|their|him|them|me|us|you)\b)")

# The conventions of the Leipzig Glossing Rules, and their common lower-case variants.
_CATEGORY_LABEL = regex.compile(r"(?<![\p{L}\p{M}])[A-Z]{2,}(?![\p{Ll}\p{M}])")
_GRAMMATICAL_NOTATION = regex.compile(
    r"""[$=+<>#\\]
    | (?<![\w,])[123]{1,2}\.?(?i:sg?|pl?|du?|pc|min|aug|incl?|excl?|poss)(?![a-z])
    | \b[123][A-Z]
    | ^(?:1st|2nd|3rd|first|second|third)[ .]person[ .]
    | (?:^|(?<=[.-]))(?:clf|poss|nmlz|pst|fut|refl|recp|redup|caus|appl|loc|dem|pfv|ipfv|sg|pl)(?:[.-]\w|$)
    """,
    regex.VERBOSE,
)
_COMMON_ACRONYMS = frozenset(
    {"AIDS", "ATM", "CD", "DNA", "DVD", "HIV", "NGO", "OK", "SMS", "TV", "UK", "USA"}
)


def parse_gloss(text: str, *, has_category_labels: bool = True, is_english: bool = False) -> list[str]:
    """Return the translations in `text`, a gloss, reversal or definition: "wild dog" for "wild.dog".

    Remarks, noun class numbers and grammatical notation ("$3s.poss") are omitted. If `has_category_labels`
    is set, an upper-case word is notation too ("NMLZ-dwell"). If `is_english` is set, "to eat" yields "eat".
    """
    translations = []
    for alternative in _split_alternatives(text):
        alternative = _QUOTATION_MARKS.sub("", alternative).strip(_EDGE_PUNCTUATION)
        labels = set(_CATEGORY_LABEL.findall(alternative)) if has_category_labels else set()
        if labels - _COMMON_ACRONYMS or _GRAMMATICAL_NOTATION.search(alternative):
            continue
        phrase = " ".join(word for token in alternative.split() for word in _split_joined_words(token))
        phrase = _HOMONYM_NUMBER.sub(r"\1", phrase.strip(_EDGE_PUNCTUATION))
        if is_english:
            phrase = _INFINITIVE_MARKER.sub("", phrase).replace("k.o. ", "kind of ")
        if any(map(str.isalpha, phrase)) and not is_affix(phrase) and not phrase.endswith("-"):
            translations.append(phrase)
    return translations


def parse_headword(text: str) -> list[str]:
    """Return the spellings in the headword field `text`, without remarks and editorial punctuation."""
    forms = _SYNONYM_SEPARATOR.split(_remove_remarks(text).replace(";", ","))
    spellings = (
        " ".join(spelling.replace("_", " ").split()).rstrip("*?")
        for form in forms
        for spelling in _split_slashed_words(form.strip())
    )
    return [spelling for spelling in spellings if any(map(str.isalnum, spelling))]


def is_affix(form: str) -> bool:
    """Return whether `form` is marked as a suffix, a clitic or an unattested root.

    A final hyphen is not sufficient, because it also marks a stem that requires an inflection.
    """
    return form.startswith(("-", "=", "*", "^")) or form.endswith("=")


def _remove_remarks(text: str) -> str:
    for _ in range(2):  # one level of nesting
        text = _BRACKETED.sub("", text)
    return _UNCLOSED_REMARK.sub("", text)


def _split_alternatives(text: str) -> list[str]:
    alternatives = []
    for sense in _SENSE_SEPARATOR.split(_remove_remarks(" ".join(text.split()))):
        sense = _GENDER_SUFFIX.sub("", sense.strip())
        if not sense.isalpha():  # "literally" is also a gloss
            sense = _COMMENTARY.sub("", sense).strip()
        if inverted := _INVERTED_PHRASE.fullmatch(sense):
            sense = f"kind of {inverted[1]}"
        for synonym in _SYNONYM_SEPARATOR.split(sense.removesuffix(", to")):
            alternatives += _split_slashed_words(synonym.strip())
            if len(synonym.split()) > _MAX_SYNONYM_WORDS:
                break
    return alternatives


def _split_slashed_words(text: str) -> list[str]:
    """Return the slash-separated words of `text`: "he/she" is split, "km/h" and "on/at beach" are not."""
    return [word.strip() for word in text.split("/")] if _SLASHED_WORDS.fullmatch(text) else [text]


def _split_joined_words(token: str) -> list[str]:
    return [token] if _INITIALISM.fullmatch(token) else _WORD_JOINER.sub(" ", token).split()
