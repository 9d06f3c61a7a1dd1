"""EMBERT's WordPiece tokenizer. The library's trainer is not deterministic: it breaks ties by hash order."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from wahei.corpus.corpus import Corpus

_SPECIAL_TOKENS = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
_MIN_COUNT = 5  # of a word that is kept whole
_SUBWORD_COUNT = 1000  # per language
_MAX_SUBWORD_TRAINING_WORDS = 50_000


def train_wordpiece_tokenizer(corpora: Sequence[Corpus], max_words: int, max_length: int) -> Any:
    """Return a WordPiece tokenizer with up to `max_words` whole words from each of `corpora`.

    Its input must be space-separated words, and its maximum sequence length is `max_length`.
    """
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    tokens = list(_SPECIAL_TOKENS.values())
    for corpus in corpora:
        words, whole_word_count = (
            corpus.vocabulary.words,
            min(corpus.count_frequent_words(_MIN_COUNT), max_words),
        )
        letters = sorted(set("".join(words)))
        tokens += [*words[:whole_word_count], *letters, *(f"##{letter}" for letter in letters)]
        tokens += _select_subwords(words[whole_word_count : whole_word_count + _MAX_SUBWORD_TRAINING_WORDS])
    ids = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    tokenizer.decoder = decoders.WordPiece()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=max_length, **_SPECIAL_TOKENS)


def _select_subwords(words: Sequence[str]) -> list[str]:
    counts = Counter(
        "##" * (start > 0) + word[start:end]
        for word in words
        for start in range(len(word))
        for end in range(start + 2, min(start + 4, len(word)) + 1)
    )
    return [subword for subword, _ in counts.most_common(_SUBWORD_COUNT)]
