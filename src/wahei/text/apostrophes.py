"""The characters that are typed as apostrophes, and each language's use of them."""

from wahei.text.settings import TextSettings

AMBIGUOUS_APOSTROPHES = "'’‘"  # at a word boundary, either letters or quotation marks
MODIFIER_APOSTROPHE = "ʼ"  # U+02BC, which Unicode defines as a letter
APOSTROPHES = AMBIGUOUS_APOSTROPHES + MODIFIER_APOSTROPHE + "´`"

ELISION_LANGUAGES = {"ca", "fr", "it", "oc"}  # the apostrophe ends a word: l'uomo
SUFFIX_LANGUAGES = {"az", "tr"}  # the apostrophe starts a suffix: Ankara'da
# In all other languages an apostrophe may be a letter.
CLITIC_LANGUAGES = {"en", *ELISION_LANGUAGES, *SUFFIX_LANGUAGES}


def has_clitic_apostrophes(settings: TextSettings) -> bool:
    """Return whether the tokenizer for `settings` splits off clitics at an apostrophe."""
    return settings.rules in CLITIC_LANGUAGES and _uses_default_rules(settings)


def has_ambiguous_apostrophes(settings: TextSettings) -> bool:
    """Return whether, under `settings`, apostrophes at word boundaries may be letters or quotation marks."""
    return settings.rules not in CLITIC_LANGUAGES and _uses_default_rules(settings)


def is_clitic(word: str, settings: TextSettings) -> bool:
    """Return whether `word` is a clitic that tokenization with `settings` splits off, such as `dell'` or
    `'s`.
    """
    return has_clitic_apostrophes(settings) and word != word.strip(APOSTROPHES)


def _uses_default_rules(settings: TextSettings) -> bool:
    return settings.version > 1 and not settings.tokenised and set(APOSTROPHES).isdisjoint(settings.letters)
