"""Removal of the tags, entities, placeholders and escapes that tools leave in text.

Every pattern requires the complete syntax of its markup, so `a < b`, `AT&T` and `50%` are unchanged.
"""

import html
import re
from html.entities import html5

# Elements that can start or end inside a word. Any other element separates words.
INLINE_ELEMENTS = {
    "a", "abbr", "b", "big", "c", "cite", "code", "em", "emphasis", "font", "g", "hi", "i", "kbd", "lang",
    "mark", "mrk", "ruby", "s", "small", "span", "strong", "sub", "sup", "tt", "u", "wbr",
}  # fmt: skip

_MAX_LABEL_LENGTH = 80
# Only `_TREEBANK_BRACKET` can match a text without one of these characters.
_MARKUP_CHARACTER = re.compile(r"[<&{%$@\\~_\[]")

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,31});")
_TOKENIZED_ENTITY = re.compile(r"& ?(amp|apos|quot|nbsp|lt|gt|# ?\d{1,5}) ;")
_MOSES_ENTITIES = {"bar": "|", "bra": "[", "ket": "]"}
_TREEBANK_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_TREEBANK_BRACKET = re.compile("|".join(_TREEBANK_BRACKETS))
# Moses' split hyphen, WikiText's split number and subword-nmt's split word.
_TOKEN_JOINER = re.compile(r" ?@([-/,.])@ ?|(?<=[^\s@])@@ ")

_NON_TEXT_ELEMENT = re.compile(
    r"<!--[^<>]*?-->|<\?\w[^<>]*\?>|<!DOCTYPE[^<>]*>|<!\[CDATA\[|\]\]>"
    r"|<(rt|rp|script|style)\b[^<>]*>[^<>]*</\1>"
    r"|<(?:\d+:)?\d\d:\d\d\.\d{3}>"  # WebVTT's karaoke timestamp
    r"|</?\d{1,2}>|\{\d{1,2}>|<\d{1,2}\}"  # the numbered tags of translation tools
    r"|<(?:color|size|link)=[^<>]+>"  # Unity's rich text
    r"|\x1b\[[\d;]*m"  # a terminal's color code
)
_TAG = re.compile(
    r"""
      <(?P<name>v|lang)(?:\.[\w.-]+)?\ [^<>]+>               # WebVTT's voice and language spans
    | (?!(?<=<)<[^<>]*>>)                                    # <<word>> is a quotation
      </?(?P<element>[A-Za-z][A-Za-z0-9_:-]*+|\d+(?=/>))(?:\.[a-z][\w.-]*+)?
      (?:\s[\w\s:.-]*+(?:(?<=\w)=|=\s*["'])[^<>]*+)?\s*+/?>  # attributes need a value: not "a<b or c>d"
    | \[/?(?P<bbcode>[bius]|url|color|size|quote)(?:=[^][]*+)?\](?:(?<=\[/.\])|(?<!\[.\])|(?=[^][]*+\[/))
    """,
    re.VERBOSE,
)
_NUMBERED_INLINE_ELEMENT = re.compile(r"[a-z]\d+")  # OmegaT's <f0>
_BRACKETED_WORD = re.compile(r"<[A-Z][a-z]{2,}>")
_SUBTITLE_STYLE = re.compile(r"\{(?:\\|[yYcCfFsS]:)[^{}]*+\}")
_ICU_SELECTION = re.compile(
    r"\{\s*\w+,\s*(?:plural|select|selectordinal)\s*,(?:[^{}]*+\{(?P<last>(?:[^{}]|\{[^{}]*+\})*+)\})++\s*\}"
)
_PLACEHOLDER = re.compile(
    r"""
      \{\{[^{}]*+\}\}+ | \{%[^{}]*%\}                             # {{ name }}, {% block %}
    | [$%#]\{[^{}]*+\}                                            # ${name}, %{name}
    | \{\ ?\$?[\w.]*+(?<![^\W\x00-\x7f])(?:(?:[:!](?!\ )|,\ ?(?:number|date|time))[^{}]*+)?(?:(?<!\ )\}|\ \})
    | \$\([A-Za-z_]\w*+\) | (?<![\w$])\$[A-Za-z_][A-Za-z0-9_]{3,}+\$?  # $(ARG1), $name$
    | (?<!\d)%(?:
          [A-Za-z_][A-Za-z0-9_]++%(?![A-Za-z]) | [A-Z][A-Z0-9_]{2,}+  # %name%, %PRODUCTNAME
        | (?:\(\w+\)|\d+\$)?[-+#0]*+(?:\d*+|\*)(?:\.(?:\d++|\*))?     # printf
          (?:<PRI\w+>|@|(?:(?:hh?|ll?|[zjt])[diouxX]|[sdfxX]|(?<!\d)[ciuegpr]|(?<=\.\d)[eg])(?![^\W\x80-\U0010ffff\d_]))
      )
    """,
    re.VERBOSE,
)
_USFM_MARKER = re.compile(
    r"""
      \\([fx])\ [^*]{0,1000}\\\1\* | \|[^\\|]*+(?=\\\+?w\*)  # a note, a word's attributes
    | \\\+?(?:w|wj|nd|add|it|bd|qt|[pqm]\d?|[cv]\ \d+)(?:\*|\ )
    """,
    re.VERBOSE,
)
_ESCAPED_WHITESPACE = re.compile(r"\\[nN]|\\[rth](?![a-z])")
_APPENDED_ACCELERATOR = re.compile(r"\([_&~][A-Za-z0-9]\)")  # 開く(_O)
_ACCELERATOR = re.compile(r"(?<![^\s(])(?:([A-Z][a-z]{0,2})[_&~](?=[a-z])|[_&~](?=[A-Z][a-z]))")


def remove_markup(text: str) -> str:
    """Return `text` without markup and with whitespace collapsed, or `text` itself if it has no markup."""
    if not (_MARKUP_CHARACTER.search(text) or ("B-" in text and _TREEBANK_BRACKET.search(text))):
        return text
    plain = text
    if "&" in plain:
        plain = _TOKENIZED_ENTITY.sub(lambda match: match[0].replace(" ", ""), plain)
        plain = _ENTITY.sub(_decode_entity, plain)
    if "@" in plain:
        plain = _TOKEN_JOINER.sub(r"\1", plain)
    if "{" in plain:
        plain = _ICU_SELECTION.sub(r"\g<last>", _SUBTITLE_STYLE.sub("", plain))
    if "{" in plain or "%" in plain or "$" in plain:
        plain = _PLACEHOLDER.sub(" ", plain)
    if "<" in plain or "[" in plain:
        plain = _remove_tags(plain)
    if "\\" in plain and ":\\" not in plain:  # C:\new is a path
        plain = _ESCAPED_WHITESPACE.sub(" ", _USFM_MARKER.sub("", plain))
    plain = _TREEBANK_BRACKET.sub(lambda match: _TREEBANK_BRACKETS[match[0]], plain)
    plain = _APPENDED_ACCELERATOR.sub("", plain)
    if len(plain) <= _MAX_LABEL_LENGTH and sum(map(plain.count, "_&~")) == 1:
        plain = _ACCELERATOR.sub(r"\1", plain)
    return text if plain == text else " ".join(plain.split())


def _decode_entity(match: re.Match[str]) -> str:
    name = match[1]
    if name.startswith("#"):
        return html.unescape(f"&{name};") or " "  # a control character decodes to nothing
    return _MOSES_ENTITIES.get(name) or html5.get(f"{name};") or match[0].replace("&amp;", "&")


def _remove_tags(text: str) -> str:
    has_end_tag = "</" in text

    def replace_tag(match: re.Match[str]) -> str:
        if not has_end_tag and _BRACKETED_WORD.fullmatch(match[0]):  # angle brackets as quotation marks
            return match[0]
        name = (match["element"] or match["name"] or match["bbcode"]).lower()
        is_inline = name in INLINE_ELEMENTS or _NUMBERED_INLINE_ELEMENT.fullmatch(name)
        return "" if is_inline and not match[0].endswith("/>") else " "

    return _TAG.sub(replace_tag, _NON_TEXT_ELEMENT.sub("", text))
