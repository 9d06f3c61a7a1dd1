"""Preparation and batching of the sentence pairs that both backends train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wahei.corpus.readers.dispatch import SentencePair
from wahei.mt.settings import MAX_SENTENCE_TOKENS, Hyperparameters
from wahei.mt.subword_tokenizer import END, Sentence, SubwordTokenizer
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError

Example = tuple[Sentence, Sentence]


@dataclass(frozen=True)
class TranslationDataset:
    """The tokenizers of both languages and the encoded training and development pairs."""

    source: SubwordTokenizer
    target: SubwordTokenizer
    train: list[Example]
    dev: list[Example]


def prepare_dataset(
    train: Sequence[SentencePair],
    dev: Sequence[SentencePair],
    languages: tuple[TextSettings, TextSettings],
    size: Hyperparameters,
    random_seed: int,
) -> TranslationDataset:
    """Return a sample of `train`, drawn with `random_seed`, and `dev` as token IDs.

    The tokenizers are trained on the sample of up to `size.sentences` pairs, with the text settings in
    `languages`. Pairs with an empty or overlong side are dropped from both splits.
    """
    sampled_pairs = [train[index] for index in np.random.default_rng(random_seed).permutation(len(train))]
    sampled_pairs = [pair for pair in sampled_pairs if all(side.strip() for side in pair)][: size.sentences]
    if not sampled_pairs or not dev:
        raise WaheiError(
            f"`train` and `dev` must not be empty, got {len(sampled_pairs)} and {len(dev)} pairs"
        )
    source, target = (
        SubwordTokenizer.from_sentences((pair[side] for pair in sampled_pairs), languages[side], size)
        for side in (0, 1)
    )

    def encode_pairs(pairs: Sequence[SentencePair], split_name: str, max_length: int) -> list[Example]:
        examples = [(source.encode(pair[0]), target.encode(pair[1])) for pair in pairs]
        valid_examples = [pair for pair in examples if all(1 < len(side) <= max_length for side in pair)]
        if not valid_examples:
            raise WaheiError(
                f"every {split_name} pair has a side that is empty or longer than {max_length} tokens"
            )
        return valid_examples

    max_length = min(size.longest, size.batch_tokens)
    return TranslationDataset(
        source,
        target,
        encode_pairs(sampled_pairs, "training", max_length),
        encode_pairs(dev, "development", MAX_SENTENCE_TOKENS),
    )


def batch_by_tokens(lengths: Sequence[tuple[int, ...]], max_tokens: int) -> list[list[int]]:
    """Return the indices of `lengths` in batches of similar length.

    A batch of several indices has at most `max_tokens` padded tokens per side.
    """
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: (max(lengths[index]), lengths[index])):
        if not groups or (len(groups[-1]) + 1) * max(lengths[index]) > max_tokens:
            groups.append([])
        groups[-1].append(index)
    return groups


def batch_examples(examples: Sequence[Example], max_tokens: int) -> list[list[Example]]:
    """Return `examples` in batches of at most `max_tokens` padded tokens per side."""
    lengths = [(len(source), len(target)) for source, target in examples]
    return [[examples[index] for index in group] for group in batch_by_tokens(lengths, max_tokens)]


def truncate_sentence(sentence: Sentence) -> Sentence:
    """Return `sentence` truncated to `MAX_SENTENCE_TOKENS` tokens, including the final `END`."""
    return [*sentence[:-1][: MAX_SENTENCE_TOKENS - 1], END]
