"""Word boundaries for scripts that are written without spaces."""

import re
from collections.abc import Callable
from functools import cache

from wahei.utils.errors import import_extra

# Thai, Lao, Myanmar, Khmer, kana and Han: the scripts for which ICU has a dictionary.
_UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED_SCRIPTS}][{_UNSPACED_SCRIPTS}\u200c\u200d]*")
# MeCab fails on very long input, so it receives one sentence at a time, of at most 4,096 characters.
_JAPANESE_SENTENCE = re.compile(r"[^。]{1,4096}。?|。")


def segment_unspaced_scripts(text: str) -> str:
    """Return `text` with spaces around each word of Thai, Lao, Burmese, Khmer or Chinese."""
    return _UNSPACED_RUN.sub(_segment_run, text)


def segment_japanese(text: str) -> str:
    """Return `text` with a space at each word boundary that MeCab finds."""
    return " ".join(map(_load_japanese_segmenter(), _JAPANESE_SENTENCE.findall(text)))


def _segment_run(match: re.Match[str]) -> str:
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(match[0], 'und'))} "


@cache
def _load_japanese_segmenter() -> Callable[[str], str]:
    import_extra("unidic_lite", "japanese")
    return import_extra("fugashi", "japanese").Tagger("-Owakati").parse
