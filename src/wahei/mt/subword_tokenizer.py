"""Subword tokenization that keeps frequent words whole, so that they can be initialized from word vectors."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import msgspec

from wahei.io.atomic import read_written_lines, write_json, write_lines
from wahei.mt.settings import Hyperparameters
from wahei.text.apostrophes import APOSTROPHES, is_clitic
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings, decode_text_settings
from wahei.text.tokenizer import Tokenizer
from wahei.utils.errors import import_extra

SPECIALS = ("<s>", "<pad>", "</s>", "<unk>")  # in the order that fairseq fixes
PAD, END, UNKNOWN = 1, 2, 3
JOINER = "￭"  # marks the side of a token that is attached to its neighbor

Sentence = list[int]


class SubwordTokenizer:
    """A reversible tokenizer with the vocabulary `tokens` and a serialized sentencepiece `subword_model`."""

    def __init__(self, tokens: Sequence[str], subword_model: bytes, settings: TextSettings) -> None:
        self.tokens = tokens
        self.settings = settings
        self._subword_model = subword_model
        self._ids = {token: index for index, token in enumerate(tokens) if index >= len(SPECIALS)}
        self._word_tokenizer = Tokenizer(settings)
        self._sentencepiece = import_extra("sentencepiece", "neural").SentencePieceProcessor(
            model_proto=subword_model
        )
        self._split_cached = cache(self._split_unit)

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[str], settings: TextSettings, size: Hyperparameters
    ) -> SubwordTokenizer:
        """Return a tokenizer trained on `sentences` with the text `settings` and the limits in `size`.

        The vocabulary does not depend on a shared space, so models from different spaces are comparable.
        """
        word_tokenizer = Tokenizer(settings)
        counts = Counter(unit for sentence in sentences for unit in _iterate_units(sentence, word_tokenizer))
        whole_words = [unit for unit, count in counts.most_common(size.words) if count >= size.min_count]
        characters = sorted(set("".join(counts)) - {JOINER})
        initial_tokenizer = cls(
            [*SPECIALS, *whole_words], _train_subword_model(counts, size.pieces + len(characters)), settings
        )
        used_subwords = Counter(token for unit in counts for token in initial_tokenizer._split_unit(unit))
        character_tokens = [form for character in characters for form in (character, JOINER + character)]
        return cls(
            [*SPECIALS, *dict.fromkeys([*whole_words, *used_subwords, *character_tokens])],
            initial_tokenizer._subword_model,
            settings,
        )

    def encode(self, sentence: str) -> Sentence:
        """Return the token IDs of `sentence`, followed by `END`. Only unseen characters map to `UNKNOWN`."""
        ids = []
        for unit in _iterate_units(sentence, self._word_tokenizer):
            for token in self._split_cached(unit):
                parts = [token] if token in self._ids else _split_characters(token)
                ids += [self._ids.get(part, UNKNOWN) for part in parts]
        return [*ids, END]

    def decode(self, ids: Iterable[int]) -> str:
        """Return the detokenized text of `ids`, without special tokens."""
        spaced = " ".join(self.tokens[index] for index in ids if index >= len(SPECIALS))
        return spaced.replace(f" {JOINER}", JOINER).replace(f"{JOINER} ", "").replace(JOINER, "")

    def save(self, directory: Path) -> None:
        """Write the tokenizer to `directory`."""
        write_json(directory / "text.json", msgspec.to_builtins(self.settings))
        write_lines(directory / "tokens.txt", self.tokens)
        (directory / "pieces.model").write_bytes(self._subword_model)

    @classmethod
    def load(cls, directory: Path) -> SubwordTokenizer:
        """Return the tokenizer that `save` wrote to `directory`."""
        settings = decode_text_settings((directory / "text.json").read_bytes())
        tokens = read_written_lines(directory / "tokens.txt")
        return cls(tokens, (directory / "pieces.model").read_bytes(), settings)

    def _split_unit(self, unit: str) -> list[str]:
        if unit in self._ids or JOINER in unit:
            return [unit]
        first, *rest = self._sentencepiece.encode(unit, out_type=str) or [unit]
        return [first, *(JOINER + subword for subword in rest)]


def _iterate_units(sentence: str, word_tokenizer: Tokenizer) -> Iterator[str]:
    """Yield the words of `sentence` and, one by one, its remaining non-space characters.

    Such a character has a `JOINER` on each side where it is attached to another unit.
    """
    # sentencepiece reserves U+2581 and U+2585.
    sentence = sentence.translate(str.maketrans(f"{JOINER}▁▅", "■_■"))
    text = f" {normalize_text(sentence, word_tokenizer.settings)} "
    position = 0
    # A clitic's apostrophe is a separate unit, whose joiners restore `l'uomo` without a space.
    words = [
        word.strip(APOSTROPHES) if is_clitic(word, word_tokenizer.settings) else word
        for word in word_tokenizer.split_words(sentence)
    ]
    for word in [*words, None]:
        start = text.index(word, position) if word else len(text)
        for index in range(position, start):
            if not text[index].isspace():
                yield JOINER * (not text[index - 1].isspace()) + text[index] + JOINER * (index + 1 == start)
        if word:
            yield word
            position = start + len(word)


def _split_characters(token: str) -> list[str]:
    first, *rest = list(token.strip(JOINER))
    return [JOINER * token.startswith(JOINER) + first, *(JOINER + letter for letter in rest)]


def _train_subword_model(units: Iterable[str], subword_count: int) -> bytes:
    """Return a serialized BPE model with up to `subword_count` subwords, trained on `units`.

    Each word type counts once, since subwords are used only for rare words.
    """
    model = io.BytesIO()
    import_extra("sentencepiece", "neural").SentencePieceTrainer.train(
        sentence_iterator=(unit.strip(JOINER) for unit in units),
        model_writer=model,
        model_type="bpe",
        vocab_size=subword_count + len(SPECIALS),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()
