"""A reference for the prompted translator's beam search: transformers' `generate`, one prompt per call."""

import torch
from transformers import LogitsProcessorList

from wahei.lm.generation.prompt_builder import Prompt
from wahei.lm.generation.translator import PromptedTranslator


class UnbatchedTranslator:
    """Runs the prompts and the constraint of `translator` through `generate`."""

    def __init__(self, translator: PromptedTranslator) -> None:
        self._translator, self._network = translator, translator.prompt_builder.model.network
        self._eos_id = translator.prompt_builder.model.tokenizer.eos_token_id
        self._word_end_ids = torch.tensor(translator.prompt_builder.get_word_end_ids(""))
        self._words = translator.tokenize_answers(translator.target_words.words)
        self._next_tokens: dict[tuple[int, ...], set[int]] = {}
        for tokens in self._words:
            for position, token in enumerate((*tokens, self._eos_id)):
                self._next_tokens.setdefault(tokens[:position], set()).add(token)

    def translate(self, words: list[str]) -> list[list[str]]:
        """Return the distinct candidates of each of `words`, best first."""
        decode_word = (
            self._find_word if self._translator.settings.constrained else self._translator.parse_first_word
        )
        beams = map(self.generate_beams, self._translator.build_prompts(words).values())
        return [list(dict.fromkeys(filter(None, map(decode_word, rows)))) for rows in beams]

    def generate_beams(self, prompt: Prompt) -> list[tuple[int, ...]]:
        """Return the generated token IDs of each beam for `prompt`."""
        settings, start = self._translator.settings, len(prompt.decoder)
        ids = torch.tensor([prompt.encoder or prompt.decoder], device=self._network.device)
        options = {"max_new_tokens": self._translator.new_tokens}
        if settings.constrained:
            options = {
                "max_new_tokens": max(map(len, self._words)) + 1,
                "logits_processor": LogitsProcessorList(
                    [lambda ids, scores: self._mask_scores(ids[:, start:], scores)]
                ),
                "eos_token_id": self._eos_id,
                "length_penalty": 0.0,
            }
        if prompt.encoder:
            options["decoder_input_ids"] = torch.tensor([prompt.decoder], device=ids.device)
        rows = self._network.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            num_beams=settings.beams,
            num_return_sequences=settings.beams,
            do_sample=False,
            **options,
        )
        return [tuple(row) for row in rows[:, start:].tolist()]

    def _mask_scores(self, generated_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Mask the tokens that continue no word. EOS gets the total probability of all word-end tokens."""
        masked_scores = torch.full_like(scores, -torch.inf)
        for row, tokens in enumerate(generated_ids.tolist()):
            next_tokens = list(self._next_tokens.get(tuple(tokens), ()))
            masked_scores[row, next_tokens] = scores[row, next_tokens]
            if self._eos_id in next_tokens:
                masked_scores[row, self._eos_id] = scores[row, self._word_end_ids].logsumexp(0)
        return masked_scores

    def _find_word(self, tokens: tuple[int, ...]) -> str | None:
        return self._words.get(tokens[: tokens.index(self._eos_id)]) if self._eos_id in tokens else None
