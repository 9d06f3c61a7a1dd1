"""Tokenization of prompts and answers for causal, chat, span-infilling and instruction-tuned models."""

import sys
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import regex
import torch

from wahei.lm.generation.templates import INSTRUCTION, TEMPLATES, Template
from wahei.lm.loading import LanguageModel
from wahei.lm.sentinels import get_sentinel_ids
from wahei.lm.tokenization import Tokens, get_special_tokens
from wahei.utils.errors import WaheiError

_ANCHOR = "is"  # prepended to an answer, since tokenizers treat the start of a text differently
_CHAT_DATE = "26 Jul 2024"  # Llama's chat template defaults to the current date


class Prompt(NamedTuple):
    """The token IDs of the encoder input and of the decoder prefix."""

    encoder: Tokens  # empty for a causal model
    decoder: Tokens


def get_max_positions(model: LanguageModel) -> int:
    """Return the maximum sequence length of `model`. T5 has relative positions and no limit."""
    positions = getattr(model.network.config, "max_position_embeddings", None) or sys.maxsize
    return min(positions, model.tokenizer.model_max_length) if model.kind == "encoder" else positions


class PromptBuilder:
    """Converts prompts and answers to the token format of the generative `model`."""

    def __init__(self, model: LanguageModel) -> None:
        if model.kind == "encoder":
            raise WaheiError(
                f"{model.name} is an encoder-only model, so it cannot be prompted. "
                "Use the unsupervised or supervised setting, or a generative model."
            )
        self.model = model
        self._tokenizer = tokenizer = model.tokenizer
        self._is_causal = model.kind == "causal"
        self._prefix_ids, self._suffix_ids = get_special_tokens(model)
        self._sentinel_ids = [] if self._is_causal else get_sentinel_ids(model)
        self._mask_id = self._sentinel_ids[0] if self._sentinel_ids else tokenizer.mask_token_id
        self._anchor_ids = self._tokenize_texts([_ANCHOR])[0]
        added_special_ids = (
            token for token, entry in tokenizer.added_tokens_decoder.items() if entry.special
        )
        # Only the first two sentinels are special, since ByT5's later sentinel IDs also encode letters.
        self._special_ids = {*tokenizer.all_special_ids, *added_special_ids, *self._sentinel_ids[:2]}

    def list_templates(self, shots: int) -> list[str]:
        """Return the applicable template names that are distinct for `shots` examples, default first."""
        model_type = self.model.network.config.model_type
        if not self._is_causal:
            names = ["mt5-base", *TEMPLATES] if self._mask_id is not None else [INSTRUCTION]
        elif self._tokenizer.chat_template:
            names = [INSTRUCTION, *TEMPLATES]
        else:
            default_name = {"xglm": "xglm", "gpt2": "mgpt"}.get(model_type, "llama")
            names = [default_name, *(name for name in TEMPLATES if name != INSTRUCTION)]
        names_by_pattern: dict[str, str] = {}
        for name in names:
            names_by_pattern.setdefault(TEMPLATES[name].get_pattern(shots), name)
        return list(names_by_pattern.values())

    def build_prompts(
        self, template: Template, texts: Sequence[str], source: str, target: str
    ) -> list[Prompt]:
        """Return the prompt for each of `texts`, formatted so that the next tokens are the translation.

        `source` and `target` are the language names for the instruction of `template`.
        """
        instruction = template.instruction.format(source=source, target=target)
        if instruction and self._is_causal and self._tokenizer.chat_template:
            # Prefilling the assistant turn prevents a preamble.
            chat_prefix = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": instruction}],
                add_generation_prompt=True,
                tokenize=False,
                date_string=_CHAT_DATE,
                enable_thinking=False,
            )
            return [Prompt((), row) for row in self._tokenize_texts([chat_prefix + text for text in texts])]
        rows = [
            self._prefix_ids + row
            for row in self._tokenize_texts([f"{instruction} {x}".lstrip() for x in texts])
        ]
        if self._is_causal:
            return [Prompt((), row) for row in rows]
        start = self.model.network.generation_config.decoder_start_token_id
        if not self._uses_infilling(template):
            return [Prompt(row + self._suffix_ids, (start,)) for row in rows]
        suffix_ids = (self._mask_id, *self._tokenize_continuations(["."])[0], *self._suffix_ids)
        if self._sentinel_ids:
            return [Prompt(row + suffix_ids, (start, self._mask_id)) for row in rows]
        # BART reconstructs the whole input, so its decoder is prefilled with the tokens before the mask.
        shift_labels = self.model.network.prepare_decoder_input_ids_from_labels
        return [
            Prompt(
                row + suffix_ids,
                tuple(shift_labels(torch.tensor([row + suffix_ids]))[0, : len(row) + 1].tolist()),
            )
            for row in rows
        ]

    def tokenize_answers(self, template: Template, words: Sequence[str]) -> list[Tokens]:
        """Return the token IDs of each of `words` after `template`, or () if they include a special token."""
        is_continuation = self._is_causal or self._uses_infilling(template)
        rows = (
            self._tokenize_continuations([f" {word}" for word in words])
            if is_continuation
            else self._tokenize_texts(words)
        )
        return [row if self._special_ids.isdisjoint(row) else () for row in rows]

    def check_tokenizable(self, words: Sequence[str]) -> list[bool]:
        """Return for each of `words` whether it has tokens, none of which is unknown or special."""
        return [bool(row) and self._special_ids.isdisjoint(row) for row in self._tokenize_texts(words)]

    def decode_text(self, tokens: Tokens) -> str:
        """Return the text of `tokens` up to the first special token."""
        vocabulary_size = len(self._tokenizer)
        text_ids = takewhile(lambda token: token < vocabulary_size and token not in self._special_ids, tokens)
        return self._tokenizer.decode(list(text_ids), clean_up_tokenization_spaces=False)

    def get_word_end_ids(self, letters: str) -> list[int]:
        """Return the IDs of the tokens that end a word. `letters` are additional word characters."""
        # U+FFFD is an incomplete UTF-8 sequence, which may be part of a letter.
        continuation_pattern = regex.compile(
            rf"[\p{{L}}\p{{M}}\p{{N}}\ufffd\u200c\u200d{regex.escape(letters)}]|\Z"
        )
        end_ids = {
            token for token, text in enumerate(self._token_texts) if not continuation_pattern.match(text)
        }
        return sorted((end_ids | self._special_ids) - {self._tokenizer.unk_token_id})

    @cached_property
    def _token_texts(self) -> list[str]:
        rows = [[*self._anchor_ids, token] for token in range(len(self._tokenizer))]
        texts = self._tokenizer.batch_decode(rows, clean_up_tokenization_spaces=False)
        return [text.partition(_ANCHOR)[2] for text in texts]

    def _uses_infilling(self, template: Template) -> bool:
        return self._mask_id is not None and not template.instruction

    def _tokenize_texts(self, texts: Sequence[str]) -> list[Tokens]:
        if not texts:
            return []
        return list(map(tuple, self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]))

    def _tokenize_continuations(self, texts: Sequence[str]) -> list[Tokens]:
        return [
            row[len(self._anchor_ids) :] for row in self._tokenize_texts([_ANCHOR + text for text in texts])
        ]
