"""Tokenization of vocabularies into a model's subword IDs, and batching by length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from unicodedata import normalize

from wahei.lm.loading import LanguageModel
from wahei.text.manipuri import detect_script, to_script
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

Tokens = tuple[int, ...]

_MAX_SUBWORDS_PER_WORD = 64
_MAX_UNKNOWN_FRACTION = 0.5


@dataclass(frozen=True)
class TokenizedVocabulary:
    """The subword IDs of each word of a vocabulary."""

    words: list[Tokens]  # without special tokens
    unknown_fraction: float  # of words that contain the unknown token or have no token
    is_transliterated: bool = False  # Meitei Mayek was transliterated to Bengali script


def tokenize_vocabulary(model: LanguageModel, vocabulary: Vocabulary) -> TokenizedVocabulary:
    """Return `vocabulary` tokenized for `model`. Raise a `WaheiError` if most words are unknown to it."""
    # mBERT reads a Bengali word with U+09DF as unknown unless it is NFC.
    words = [normalize("NFC", word) for word in vocabulary.words]
    meitei_words = [word for word in words if detect_script(word) == "Mtei"]
    is_transliterated = (
        bool(meitei_words) and _tokenize_words(model, meitei_words).unknown_fraction > _MAX_UNKNOWN_FRACTION
    )
    if is_transliterated:
        log.info(f"{model.name} has no Meitei Mayek tokens. Its input is transliterated to Bengali script.")
        words = [normalize("NFC", to_script(word, "Beng")) for word in words]
    tokenized = _tokenize_words(model, words)
    language = vocabulary.settings.language
    description = f"{len(vocabulary):,} words" + f" ({language})" * (language != "und")
    message = f"{model.name} reads {tokenized.unknown_fraction:.1%} of the {description} as unknown"
    if tokenized.unknown_fraction > _MAX_UNKNOWN_FRACTION:
        raise WaheiError(f"{message}. Use a model whose tokenizer covers their script, or train EMBERT.")
    log.info(f"{message}.")
    return replace(tokenized, is_transliterated=is_transliterated)


def _tokenize_words(model: LanguageModel, words: list[str]) -> TokenizedVocabulary:
    unknown_id = model.tokenizer.unk_token_id
    rows = model.tokenizer(words, add_special_tokens=False, verbose=False)["input_ids"]
    unknown_count = sum(not row or unknown_id in row for row in rows)
    return TokenizedVocabulary(
        [tuple(row[:_MAX_SUBWORDS_PER_WORD]) or (unknown_id or 0,) for row in rows], unknown_count / len(rows)
    )


def get_special_tokens(model: LanguageModel) -> tuple[Tokens, Tokens]:
    """Return the IDs of the special tokens that `model` expects before and after a text."""
    sample = model.tokenizer("a", return_special_tokens_mask=True)
    ids, special_mask = sample["input_ids"], sample["special_tokens_mask"]
    return tuple(ids[: special_mask.index(0)]), tuple(ids[len(ids) - special_mask[::-1].index(0) :])


def batch_by_length(texts: Sequence[Sized], batch_tokens: int) -> Iterator[list[int]]:
    """Yield indices of equal-length `texts`, shortest first, with up to `batch_tokens` tokens per batch."""
    indices_by_length = defaultdict(list)
    for index, text in enumerate(texts):
        indices_by_length[len(text)].append(index)
    for length, indices in sorted(indices_by_length.items()):
        batch_size = max(1, batch_tokens // length)
        for start in range(0, len(indices), batch_size):
            yield indices[start : start + batch_size]
