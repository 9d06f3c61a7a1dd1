"""Writing a sorted dictionary with a reverse index, as one printable HTML page."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from wahei.dictionary.formats.lift_writer import Entry, EntryDetails, get_word_tag
from wahei.io.atomic import write_lines
from wahei.io.text_files import FilePath
from wahei.text.language_codes import get_english_name


def write_html(
    entries: Iterable[Entry],
    path: FilePath,
    source_lang: str,
    target_lang: str,
    details: Mapping[str, EntryDetails] = {},
) -> None:
    """Write `entries`, from `source_lang` to `target_lang`, to `path` as an HTML page.

    `details` maps a headword to its part of speech, note and examples. A translation with a confidence below
    1 is marked as unreviewed.
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    translations = {headword: list(items) for headword, items in entries}
    headwords = defaultdict(list)
    for headword in sorted(translations, key=compute_sort_key):
        for word, confidence in translations[headword]:
            headwords[word].append((headword, confidence))
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("dictionary.html").render(
        languages=(source_lang, target_lang),
        names=[get_english_name(language) or language for language in (source_lang, target_lang)],
        translations=translations,
        headwords=headwords,
        details={headword: details.get(headword, EntryDetails()) for headword in translations},
        numbers={headword: number for number, headword in enumerate(translations)},
        has_suggestions=any(score < 1 for items in translations.values() for _, score in items),
        group_words=group_by_initial,
        get_tag=get_word_tag,
    )
    write_lines(path, [page])


def group_by_initial(words: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Return `words` in the order of the Unicode Collation Algorithm, grouped under their first letter."""
    sections = []
    for _, group in groupby(sorted(words, key=compute_sort_key), key=lambda word: compute_sort_key(word)[:1]):
        members = list(group)
        initial = min(unicodedata.normalize("NFC", word)[:1].lower() for word in members)
        sections.append((initial.title(), members))
    return sections


@lru_cache(1 << 17)  # an export sorts and groups each word several times
def compute_sort_key(word: str) -> tuple[int, ...]:
    """Return the key of `word` in the Unicode Collation Algorithm."""
    return tuple(_load_collator().sort_key(word))


@cache
def _load_collator() -> Any:
    from pyuca.collator import Collator_10_0_0

    return Collator_10_0_0()
