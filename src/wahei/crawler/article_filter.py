"""Removal of boilerplate, near-duplicates and text in other scripts from crawled articles."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import regex

from wahei.crawler.parser import Article
from wahei.text.language_codes import get_likely_script
from wahei.text.manipuri import SCRIPTS
from wahei.text.sentence_splitter import split_sentences
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError

_MIN_ARTICLE_LENGTH = 100  # characters
_MIN_BOILERPLATE_COUNT = 4
_SKETCH_SIZE = 64
_MIN_DUPLICATE_OVERLAP = 0.8

_COMPOSITE_SCRIPTS = {
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hang", "Hani"),
    "Hans": ("Hani",),
    "Hant": ("Hani",),
}
_LETTER = regex.compile(r"[\p{L}\p{M}]")
# In scripts without spaces, each character is one token.
_WORD = regex.compile(r"[\p{Han}\p{Hira}\p{Kana}\p{Line_Break=SA}]|\w+")
# The sentence boundaries of release 0.2.0.
_LEGACY_SENTENCE_BREAK = regex.compile(
    r"(?<=\p{Sentence_Terminal}[\"'”’)]?)"
    r"(?<!(?:\b\p{Lu}\p{Ll}?|Mrs|[\p{Beng}\p{Mtei}\p{Deva}])\.)\s+(?!\p{Ll})|(?<=[。！？])(?![」』。！？])"
)


class ArticleFilter:
    """Filters articles by script, boilerplate and duplication, and counts the removals in `dropped`."""

    def __init__(self, language: TextSettings, scripts: tuple[str, ...]) -> None:
        self.scripts = scripts or _get_default_scripts(language)
        self.dropped: Counter[str] = Counter()
        parts = [part for script in self.scripts for part in _COMPOSITE_SCRIPTS.get(script, (script,))]
        try:
            self._script_letter = regex.compile(
                "|".join(rf"(?=[\p{{L}}\p{{M}}])\p{{scx={part}}}" for part in parts)
            )
        except regex.error as error:
            raise WaheiError(
                f"unknown script in {', '.join(self.scripts)}: use ISO 15924 codes, such as Latn or Mtei"
            ) from error

    def filter_articles(self, articles: Callable[[], Iterable[Article]]) -> Iterator[Article]:
        """Yield the filtered articles. `articles` is called twice, to avoid buffering the text."""
        boilerplate = _find_boilerplate(articles())
        seen_shingles: set[bytes] = set()
        for article in articles():
            text = "\n".join(
                line for line in _split_paragraphs(article) if self._accept_paragraph(line, boilerplate)
            )
            sketch = _compute_sketch(text)
            if len(text) < _MIN_ARTICLE_LENGTH:
                self.dropped["pages with too little text left"] += 1
            elif len(sketch & seen_shingles) >= _MIN_DUPLICATE_OVERLAP * len(sketch):
                self.dropped["near-duplicate articles"] += 1
            else:
                seen_shingles |= sketch
                yield article._replace(text=text)

    def _accept_paragraph(self, paragraph: str, boilerplate: set[bytes]) -> bool:
        """Return whether `paragraph` passes the filters. If not, count the reason in `dropped`."""
        if _hash_text(paragraph) in boilerplate:
            reason = "boilerplate paragraphs"
        elif "\ufffd" in paragraph:
            reason = "paragraphs that cannot be decoded"
        elif 2 * len(self._script_letter.findall(paragraph)) <= len(_LETTER.findall(paragraph)):
            reason = f"paragraphs not in {' or '.join(self.scripts)} script"
        else:
            return True
        self.dropped[reason] += 1
        return False


def extract_unique_sentences(
    articles: Iterable[Article], language: TextSettings | None = None
) -> Iterator[str]:
    """Yield each sentence of `articles` once, split by the rules of `language`.

    Without `language`, the rules of release 0.2.0 are used, which reproduces the text files that it wrote.
    """
    seen_digests = set()
    for article in articles:
        for paragraph in _split_paragraphs(article):
            sentences = (
                split_sentences(paragraph, language) if language else _LEGACY_SENTENCE_BREAK.split(paragraph)
            )
            for sentence in map(str.strip, sentences):
                if sentence and (digest := _hash_text(sentence)) not in seen_digests:
                    seen_digests.add(digest)
                    yield sentence


def _get_default_scripts(language: TextSettings) -> tuple[str, ...]:
    if language.two_scripts:
        return SCRIPTS
    if (script := get_likely_script(language.language)) is None:
        raise WaheiError(f"the script of the language {language.language!r} is unknown: set `scripts`")
    return (script,)


def _split_paragraphs(article: Article) -> list[str]:
    # trafilatura marks list items and table cells as Markdown does.
    lines = (" ".join(line.split()).removeprefix("- ").strip("| ") for line in article.text.split("\n"))
    return [line for line in lines if _LETTER.search(line)]


def _find_boilerplate(articles: Iterable[Article]) -> set[bytes]:
    """Return the digests of the paragraphs that recur in `articles`, not counting duplicate articles."""
    counts: Counter[bytes] = Counter()
    for article in articles:
        lengths = {_hash_text(paragraph): len(paragraph) for paragraph in _split_paragraphs(article)}
        if sum(length for digest, length in lengths.items() if digest not in counts) >= _MIN_ARTICLE_LENGTH:
            counts.update(lengths.keys())
    return {digest for digest, count in counts.items() if count >= _MIN_BOILERPLATE_COUNT}


def _compute_sketch(text: str) -> set[bytes]:
    """Return the bottom-k MinHash sketch of the four-word shingles of `text`."""
    words = _WORD.findall(text.lower())
    shingles = {_hash_text(" ".join(words[start : start + 4])) for start in range(max(len(words) - 3, 1))}
    return set(heapq.nsmallest(_SKETCH_SIZE, shingles))


def _hash_text(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
