"""Translated messages from gettext catalogs, as files or inside a Python wheel."""

import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from wahei.corpus.languages import Languages, OtherLanguageError
from wahei.corpus.readers.inline_markup import remove_markup
from wahei.io.archives import Member, list_zip_members
from wahei.io.limits import MAX_BUFFERED_BYTES
from wahei.io.text_files import (
    DEFAULT_ENCODING,
    FilePath,
    get_uncompressed_name,
    read_all_bytes,
    read_all_lines,
    select_encoding,
)
from wahei.text.language_codes import UNKNOWN, is_same_language
from wahei.utils.errors import WaheiError

# Syntax that is a placeholder in a message, but can be text elsewhere: %Y, %sB, %name, Qt's %1, and URLs.
_MESSAGE_PLACEHOLDER = re.compile(
    r"""(?<!\d)%(?:(?:\d\$)?[-+#'_^]*+[\d.*]*+(?:[sd]|[A-Za-z]+\d?)|[1-9](?!\d))|https?://[^\s<>"]+"""
)
_MARKED_WORD = re.compile(r"(?<![\w&~])[^\W_]*+[_&~][^\W_]++(?![_&~])")  # _Open, Sa&ve
_ABBREVIATION = re.compile(r"[A-Z]+&[A-Z]+")  # AT&T
# Plone's message IDs are keys, and the English text is in a comment.
_DEFAULT_TEXT = re.compile(r'^Default: "(.*)"$', re.MULTILINE)
_CONTEXT_PREFIX = re.compile(r"[^|:%<\[]*[^|:%<\[\s]\|(?=\S)")  # GLib's and Gramps's "context|message"
# A template declares the charset "CHARSET" or "ASCII", which translators leave unchanged.
_DECLARED_CHARSET = re.compile(
    rb'(?im)^(?:msgstr )?".*Content-Type:.*?charset=(?!CHARSET|(?:US-)?ASCII)([\w.:-]+)'
)
_MAX_HEADER_BYTES = 1 << 16


def read_catalogs(wheel: Path, language: str) -> Iterator[tuple[str, str]]:
    """Yield the English text and the translation of each message that `wheel` has in `language`.

    If the wheel has no locale named `language`, its only regional locale is read, such as tr_TR for tr.
    """
    with zipfile.ZipFile(wheel) as archive:
        catalogs_by_locale: dict[str, dict[object, Member]] = defaultdict(dict)
        for member in sorted(list_zip_members(archive, wheel), key=str):
            if member.path.suffix in {".mo", ".po"} and member.path.parent.name == "LC_MESSAGES":
                # A .po sorts after its .mo and replaces it, because only the .po has the comments.
                catalogs_by_locale[member.path.parents[1].name][member.path.with_suffix("")] = member
        locales = [locale for locale in catalogs_by_locale if locale.partition("_")[0] == language]
        if language not in catalogs_by_locale and len(locales) != 1:
            alternatives = f", only for {', '.join(locales)}" if locales else ""
            raise WaheiError(f"{wheel.name} has no catalog for the language {language!r}{alternatives}")
        for member in catalogs_by_locale[language if language in catalogs_by_locale else locales[0]].values():
            yield from _extract_messages(_parse_catalog(member, DEFAULT_ENCODING))


def read_catalog(path: FilePath, encoding: str, languages: Languages) -> Iterator[tuple[str, ...]]:
    """Yield each translated message of the .po or .mo file `path` in each of `languages`.

    `encoding` applies only if the file has no byte-order mark and its header declares no charset.
    """
    catalog = _parse_catalog(path, encoding)
    declared_language = catalog.metadata.get("Language")
    id_language = catalog.metadata.get("X-Source-Language") or "en"
    sides = [int(not is_same_language(language, id_language)) for language in languages]
    if sides == [1, 1]:  # neither is English: the IDs are in the language that the catalog does not declare
        sides = [1, 0] if declared_language and is_same_language(declared_language, languages[0]) else [0, 1]
    expected = languages[sides.index(1)] if 1 in sides else UNKNOWN
    if declared_language and expected != UNKNOWN and not is_same_language(declared_language, expected):
        raise OtherLanguageError(f"{path} translates into {declared_language}, not {expected}")
    return (tuple(pair[side] for side in sides) for pair in _extract_messages(catalog))


def strip_markup(message: str, translation: str = "") -> str:
    """Return `message` on one line, without markup or an accelerator mark.

    A word with `_`, `&` or `~` is left unchanged if it also occurs in `translation`, as an identifier does.
    """
    text = _MESSAGE_PLACEHOLDER.sub(" ", remove_markup(message))
    words = _MARKED_WORD.findall(text)
    if len(words) == 1 and words[0] not in translation and not _ABBREVIATION.fullmatch(words[0]):
        text = text.replace(words[0], re.sub("[_&~]", "", words[0]))
    return " ".join(text.split())


def _parse_catalog(path: FilePath, encoding: str) -> Any:
    import polib

    content = read_all_bytes(path, MAX_BUFFERED_BYTES).getvalue()
    try:
        if get_uncompressed_name(path).suffix == ".mo":
            return polib.mofile(content)
        lines = _decode_lines(content, path, encoding)
        # polib also splits lines at U+2028, and takes text without a line feed for a path.
        return polib.pofile("\n".join(" ".join(line.splitlines()) for line in lines) + "\n", encoding="utf-8")
    except (OSError, ValueError, LookupError, struct.error) as error:
        raise WaheiError(f"cannot read {path} as a gettext catalog: {error}") from error


def _decode_lines(content: bytes, path: FilePath, encoding: str) -> list[str]:
    if declaration := _DECLARED_CHARSET.search(content, endpos=_MAX_HEADER_BYTES):
        encoding = select_encoding(content, declaration[1].decode())
        try:
            content.decode(encoding)
        except UnicodeDecodeError as error:
            line_number = content.count(b"\n", 0, error.start) + 1
            raise WaheiError(
                f"{path}, line {line_number}: not {encoding} text. Correct the charset in its header."
            ) from error
    return read_all_lines(Member(Path(path), lambda: BytesIO(content)), encoding)


def _extract_messages(catalog: Any) -> Iterator[tuple[str, str]]:
    for entry in catalog.translated_entries():
        default = _DEFAULT_TEXT.search(entry.comment or "")
        source = default[1] if default else entry.msgid
        target = entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr
        # Translators omit a context, but keep a bar that belongs to the text.
        while "|" not in target and (context := _CONTEXT_PREFIX.match(source)):
            source = source[context.end() :]
        if (pair := (strip_markup(source, target), strip_markup(target, source)))[0] != pair[1]:
            yield pair
