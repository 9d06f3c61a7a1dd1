"""Matching the language labels of SFM markers to language codes.

A label is an abbreviation ("Eng" in `\\g_Eng`), an initial ("f" in `\\gf`), or one of the MDF roles
"e", "n" and "r". Initials and roles are only conventions (`\\de` may hold Spanish), so they are checked
against the text.
"""

import regex

from wahei.corpus.languages import Languages
from wahei.dictionary.lexical_entries import FieldKind, LexicalEntry, count_labels
from wahei.text.language_codes import UNKNOWN, get_english_name, is_same_language, normalize_language_code

_MDF_ROLES = ("e", "n", "r")
_COMMON_ANALYSIS_LANGUAGES = frozenset(
    {
        "ar",
        "bn",
        "de",
        "es",
        "fa",
        "fr",
        "hi",
        "id",
        "it",
        "ms",
        "ne",
        "nl",
        "pt",
        "ru",
        "sw",
        "th",
        "tpi",
        "zh",
    }
)
_MIN_ROLE_FRACTION = 0.01  # of the entries of the most frequent label; a rarer role marker is a typing error
_MIN_SAMPLE_WORDS = 50
_MAX_SAMPLE_WORDS = 200
# In four dictionaries, 71% to 91% of a field's words were known in its language, at most 21% in others.
_MIN_KNOWN_FRACTION = 0.4
_WORD = regex.compile(r"[\p{L}\p{M}]{3,}")


class LabelResolver:
    """Selects the labels of `entries` that hold the headwords and the translations."""

    def __init__(self, entries: list[LexicalEntry]) -> None:
        self._entries = entries
        headword_labels = count_labels(entry.headword_labels for entry in entries)
        gloss_counts = count_labels(entry.gloss_labels for entry in entries)
        vernacular_label = next(filter(None, headword_labels), "")
        min_count = _MIN_ROLE_FRACTION * max(gloss_counts.values(), default=0)
        self._gloss_labels = [
            label
            for label, count in gloss_counts.items()
            if label != vernacular_label and (count >= min_count or len(label) > 1)
        ]
        self.headword_labels = [label for label in headword_labels if label not in self._gloss_labels]

    def select_two_analysis_languages(self, languages: Languages) -> list[list[str]] | None:
        """Return the labels of each of `languages` if both are named by gloss markers, or else None."""
        label_lists = [self._find_named_labels(language) for language in languages]
        if not all(label_lists) or label_lists[0] == label_lists[1]:
            return None
        # A language with definitions but no glosses is the language of the headwords.
        fields = (sense_field for entry in self._entries for sense in entry.senses for sense_field in sense)
        glossed_labels = {sense_field.label for sense_field in fields if sense_field.kind == FieldKind.GLOSS}
        return label_lists if all(map(glossed_labels.intersection, label_lists)) else None

    def select_analysis_language(self, languages: Languages) -> tuple[int, list[str]] | None:
        """Return the index in `languages` of the language of the glosses and its labels, or None."""
        sides = sorted((1, 0), key=lambda side: _rank_analysis_language(languages[side]), reverse=True)
        for side in sides:
            if labels := self._find_named_labels(languages[side]):
                return side, labels
        for side in sides:
            for label in self._list_conventional_labels(languages[side]):
                if self._can_hold_language(label, languages[side]) and (
                    side == sides[0]
                    or self._is_direction_confirmed(label, languages[1 - side], languages[side])
                ):
                    return side, [label]
        return None

    def _is_direction_confirmed(self, label: str, headword_language: str, gloss_language: str) -> bool:
        """Return whether the text confirms headwords in `headword_language` and glosses under `label`."""
        headwords = [text for entry in self._entries for text in entry.lexemes.values()]
        if (is_in_language := _is_written_in(headwords, headword_language)) is not None:
            return is_in_language
        return label not in _MDF_ROLES or bool(_is_written_in(self._get_texts(label), gloss_language))

    def _find_named_labels(self, language: str) -> list[str]:
        return [
            label
            for label in self._gloss_labels
            if len(label) > 1 and (is_same_language(label, language) or _is_abbreviation(label, language))
        ]

    def _list_conventional_labels(self, language: str) -> list[str]:
        if language == UNKNOWN:
            return [
                *self._find_named_labels("en"),
                *sorted(self._gloss_labels, key=lambda label: label != "e"),
            ]
        initial = (get_english_name(language) or language)[0].lower()
        roles = _MDF_ROLES if is_same_language(language, "en") else (*_MDF_ROLES[1:], "e")
        labels = roles if initial in _MDF_ROLES else (initial, *roles)
        return [label for label in labels if label in self._gloss_labels]

    def _can_hold_language(self, label: str, language: str) -> bool:
        if language == UNKNOWN:
            return True
        texts = self._get_texts(label)
        is_in_language = _is_written_in(texts, language)
        return (
            not (label == "e" and _is_written_in(texts, "en")) if is_in_language is None else is_in_language
        )

    def _get_texts(self, label: str) -> list[str]:
        senses = (sense for entry in self._entries for sense in entry.senses)
        return [sense_field.text for sense in senses for sense_field in sense if sense_field.label == label]


def _is_abbreviation(label: str, language: str) -> bool:
    """Return whether `label` starts a word in the English name of `language`.

    Common analysis languages take precedence: "Eng" abbreviates English, not Enggano.
    """
    common_names = [(get_english_name(code) or "").lower() for code in ("en", *_COMMON_ANALYSIS_LANGUAGES)]
    claimed_names = [name for name in common_names if name.startswith(label.lower())]
    return any(
        word.startswith(label.lower()) and (word in claimed_names or not claimed_names)
        for word in (get_english_name(language) or "").lower().split()
    )


def _rank_analysis_language(language: str) -> tuple[bool, ...]:
    """Return a sort key that is higher for a language that is more likely to be used for glosses."""
    code = normalize_language_code(language)
    return code == "en", language == UNKNOWN, code in _COMMON_ANALYSIS_LANGUAGES, len(code) == 2


def _is_written_in(texts: list[str], language: str) -> bool | None:
    """Return whether `texts` are in `language`, or None for too few words or an unsupported language."""
    words = list(dict.fromkeys(word for text in texts for word in _WORD.findall(text.lower())))
    if len(words) < _MIN_SAMPLE_WORDS:
        return None
    from simplemma import is_known

    sample = words[:: len(words) // _MAX_SAMPLE_WORDS + 1]
    code = normalize_language_code(language)
    try:
        return sum(is_known(word, code) for word in sample) >= _MIN_KNOWN_FRACTION * len(sample)
    except ValueError:  # unsupported language
        return None
