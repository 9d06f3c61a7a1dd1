"""A word translator that prompts a generative model (thesis §6.3.3)."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, final

import msgspec
import numpy as np

from wahei.dictionary.pairs import Dictionary, swap_pairs
from wahei.dictionary.translator import Candidate, ModelDefaults, Translator, check_queries
from wahei.evaluation.model_selection import select_on_dev
from wahei.lm.generation.beam_search import (
    DecodingConstraint,
    FreeDecoding,
    VocabularyConstraint,
    run_beam_search,
)
from wahei.lm.generation.example_selection import ExampleSelector
from wahei.lm.generation.language_names import get_language_names
from wahei.lm.generation.prompt_builder import Prompt, PromptBuilder
from wahei.lm.generation.templates import get_template
from wahei.lm.generation.trie import Trie
from wahei.lm.llm_settings import PromptSettings
from wahei.lm.script_conversion import create_script_converter
from wahei.lm.tokenization import Tokens
from wahei.text.normalization import normalize_text
from wahei.text.tokenizer import Tokenizer
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors

_MAX_WORD_LENGTH = 100  # characters
_MIN_NEW_TOKENS = 5  # the limit in the thesis

VectorPair = tuple[Vectors | None, Vectors | None]


@final
class PromptedTranslator(ModelDefaults):
    """Translates between the vocabularies of `base` by prompting, with its seeds as few-shot examples.

    `vectors` are the monolingual vectors for example selection. If `settings.template` is None, the template
    is selected on `dev`, or is the model's default if `dev` is empty.
    """

    space = None

    def __init__(
        self,
        prompt_builder: PromptBuilder,
        base: Translator,
        settings: PromptSettings,
        vectors: VectorPair = (None, None),
        dev: Dictionary = (),
    ) -> None:
        self.prompt_builder, self.base, self.settings, self._vectors, self.dev = (
            prompt_builder,
            base,
            settings,
            vectors,
            dev,
        )
        self.source_words, self.target_words, self.seeds = base.source_words, base.target_words, base.seeds
        self._language_names = get_language_names(base, settings)
        self._convert_source_script = create_script_converter(prompt_builder.model, self.source_words)
        self._convert_target_script = create_script_converter(prompt_builder.model, self.target_words)
        self._example_selector = ExampleSelector(self._filter_seeds(), self.source_words, vectors[0])
        if len(self._example_selector) < settings.shots:
            raise WaheiError(
                f"`shots` must be at most {len(self._example_selector)}, the number of seed words that "
                f"{prompt_builder.model.name} can tokenize, got {settings.shots}"
            )
        self._vocabulary_constraint = VocabularyConstraint(
            prompt_builder.model, prompt_builder.get_word_end_ids(self.target_words.settings.letters)
        )
        self._translations: dict[tuple[str, str], list[Candidate]] = {}  # by template and word
        self._lexicons: dict[str, tuple[dict[Tokens, str], Trie]] = {}
        self._dev_scores: dict[str, float] = {}

    @cached_property
    def template(self) -> str:
        """The name or pattern of the selected template."""
        names = self.prompt_builder.list_templates(self.settings.shots)
        if self.settings.template or not self.dev or len(names) == 1:
            return self.settings.template or names[0]
        best, self._dev_scores = select_on_dev(
            "template", names, self._copy_with_template, self.dev, self.settings.dev_words
        )
        return best

    @property
    def training(self) -> dict[str, Any]:
        """The settings and the selected template, as JSON-compatible values."""
        selection = {"template": self.template, "dev_mrr_by_template": self._dev_scores or None}
        return {"method": "prompted", "model": self.prompt_builder.model.name} | (
            msgspec.to_builtins(self.settings) | selection
        )

    def reversed(self) -> PromptedTranslator:
        """Return the translator for the opposite direction."""
        names = {"source_name": self.settings.target_name, "target_name": self.settings.source_name}
        settings = msgspec.structs.replace(self.settings, **names)
        return PromptedTranslator(
            self.prompt_builder, self.base.reversed(), settings, self._vectors[::-1], swap_pairs(self.dev)
        )

    def translate(self, words: Sequence[str], k: int = 5) -> list[list[Candidate]]:
        """Return up to `k` candidates for each of `words`, which may be out of vocabulary.

        Each beam yields at most one candidate.
        """
        check_queries(words, k)
        new_words = [word for word in dict.fromkeys(words) if (self.template, word) not in self._translations]
        prompts = self.build_prompts(new_words)
        rows = self._generate_candidates(list(prompts.values())) if prompts else []
        self._translations |= {(self.template, word): [] for word in new_words}
        self._translations |= {(self.template, word): row for word, row in zip(prompts, rows, strict=True)}
        return [self._translations[self.template, word][:k] for word in words]

    def compute_log_probabilities(self, candidates: dict[str, list[str]]) -> dict[str, dict[str, float]]:
        """Return the log-probability of each word's `candidates`, omitting words that cannot be tokenized."""
        answer_tokens = {
            word: self.tokenize_answers(candidate_words) for word, candidate_words in candidates.items()
        }
        prompts = self.build_prompts([word for word in answer_tokens if answer_tokens[word]])
        # One beam per token sequence makes the search exhaustive, and common prefixes are scored once.
        beam_width = max(map(len, answer_tokens.values()), default=1)
        tries = [Trie(list(answer_tokens[word])) for word in prompts]
        beam_lists = self._run_search(list(prompts.values()), tries, self._vocabulary_constraint, beam_width)
        return {
            word: {answer_tokens[word][beam.tokens[:-1]]: beam.score for beam in beams[::-1]}
            for word, beams in zip(prompts, beam_lists, strict=True)
        }

    def build_prompts(self, words: Sequence[str]) -> dict[str, Prompt]:
        """Return the prompt for each of `words` that the model can tokenize."""
        queries = [self._normalize_query(word) for word in words]
        tokenizable_mask = self.prompt_builder.check_tokenizable(queries)
        valid_queries = {
            word: query
            for word, query, is_tokenizable in zip(words, queries, tokenizable_mask, strict=True)
            if is_tokenizable and len(query) <= _MAX_WORD_LENGTH
        }
        template = get_template(self.template)
        texts = [
            template.format_prompt(
                query,
                [(self._convert_source_script(x), self._convert_target_script(z)) for x, z in examples],
                *self._language_names,
            )
            for query, examples in zip(
                valid_queries.values(), self.select_examples(list(valid_queries)), strict=True
            )
        ]
        return dict(
            zip(
                valid_queries,
                self.prompt_builder.build_prompts(template, texts, *self._language_names),
                strict=True,
            )
        )

    def select_examples(self, words: Sequence[str]) -> list[Dictionary]:
        """Return the few-shot examples for each of `words`."""
        return self._example_selector.select_examples(words, self.settings.shots)

    def tokenize_answers(self, words: Sequence[str]) -> dict[Tokens, str]:
        """Return the target `words` by token sequence. Zero-shot prompts also accept capitalized forms."""
        forms = {self._convert_target_script(word): word for word in words[::-1]}
        if not self.settings.shots and not self.target_words.settings.keep_case:
            forms = {form.capitalize(): word for form, word in forms.items()} | forms
        rows = self.prompt_builder.tokenize_answers(get_template(self.template), list(forms))
        return {row: word for row, word in zip(rows, forms.values(), strict=True) if row}

    @property
    def new_tokens(self) -> int:
        """The generation limit.

        The default is 1 plus the 95th percentile of tokens per target word, and at least `_MIN_NEW_TOKENS`.
        """
        token_count = int(np.quantile(list(map(len, self._lexicon[0])), 0.95)) + 1
        return self.settings.new_tokens or max(token_count, _MIN_NEW_TOKENS)

    def parse_first_word(self, tokens: Tokens) -> str | None:
        """Return the first word of the generated `tokens` if it is in the target vocabulary, or else None."""
        words = self._tokenizer.split_words(self.prompt_builder.decode_text(tokens))
        word_id = self.target_words.find(words[0]) if words else None
        return None if word_id is None else self.target_words[word_id]

    def _generate_candidates(self, prompts: Sequence[Prompt]) -> list[list[Candidate]]:
        decode_word: Callable[[Tokens], str | None]
        if self.settings.constrained:
            lexicon, trie = self._lexicon
            beam_lists = self._run_search(
                prompts, [trie] * len(prompts), self._vocabulary_constraint, self.settings.beams
            )
            decode_word = lambda tokens: lexicon[tokens[:-1]]  # noqa: E731
        else:
            constraint = FreeDecoding(self.prompt_builder.model, self.new_tokens)
            beam_lists = self._run_search(prompts, [None] * len(prompts), constraint, self.settings.beams)
            decode_word = self.parse_first_word
        rows = []
        for beams in beam_lists:
            scores: dict[str, float] = {}
            for beam in beams:
                if word := decode_word(beam.tokens):
                    scores.setdefault(word, beam.score)
            rows.append([Candidate(*entry) for entry in scores.items()])
        return rows

    def _run_search(
        self,
        prompts: Sequence[Prompt],
        tries: Sequence[Trie | None],
        constraint: DecodingConstraint,
        beam_width: int,
    ) -> Any:
        return run_beam_search(
            self.prompt_builder.model, prompts, tries, constraint, beam_width, self.settings.batch
        )

    @property
    def _lexicon(self) -> tuple[dict[Tokens, str], Trie]:
        key = get_template(self.template).instruction  # the only part that affects answer tokens
        if key not in self._lexicons:
            words = self.tokenize_answers(self.target_words.words)
            self._lexicons[key] = words, Trie(list(words))
        return self._lexicons[key]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self.target_words.settings)

    def _normalize_query(self, word: str) -> str:
        """Return the vocabulary's spelling of `word`, converted to the model's script."""
        word_id = self.source_words.find(word)
        return self._convert_source_script(
            normalize_text(word, self.source_words.settings).strip()
            if word_id is None
            else self.source_words[word_id]
        )

    def _filter_seeds(self) -> Dictionary:
        tokenizable_mask = self.prompt_builder.check_tokenizable(
            [f"{self._convert_source_script(x)} {self._convert_target_script(z)}" for x, z in self.seeds]
        )
        return [
            pair for pair, is_tokenizable in zip(self.seeds, tokenizable_mask, strict=True) if is_tokenizable
        ]

    def _copy_with_template(self, name: str) -> PromptedTranslator:
        """Return a shallow copy that uses the template `name` and shares all caches."""
        translator = copy.copy(self)
        translator.template = name
        return translator
