"""EMBERT (thesis §3.4): a small BERT pre-trained from scratch on code-switched text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import BertConfig, BertForMaskedLM

from wahei.corpus.corpus import Corpus
from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.io.checkpoints import open_checkpoint_directory
from wahei.io.text_files import FilePath
from wahei.lm.loading import LanguageModel
from wahei.lm.settings import EmbertSettings, ModelSettings
from wahei.lm.tokenization import tokenize_vocabulary
from wahei.lm.training.code_switching import CodeSwitchedCorpus
from wahei.lm.training.loop import train_parameters
from wahei.lm.training.objectives import mask_tokens
from wahei.lm.training.wordpiece import train_wordpiece_tokenizer
from wahei.utils.devices import get_torch_device
from wahei.utils.logging import log


def train_embert(
    source: Corpus, target: Corpus, seeds: Dictionary, settings: EmbertSettings, checkpoints: FilePath
) -> LanguageModel:
    """Return EMBERT trained with `settings` on `source` and `target`, code-switched with `seeds`.

    Training resumes from `checkpoints`.
    """
    match_result = match_pairs(seeds, source.vocabulary, target.vocabulary)
    log.info(f"Dictionary: {match_result.summarize()}.")
    model = _initialize_model(
        train_wordpiece_tokenizer([source, target], settings.words, settings.max_length), settings
    )
    subword_ids = [
        word for corpus in (source, target) for word in tokenize_vocabulary(model, corpus.vocabulary).words
    ]
    text = CodeSwitchedCorpus(source, target, match_result.ids, settings.max_length // 2)
    batch_rng = np.random.default_rng(settings.random_seed)
    batches = [
        batch for _ in range(settings.epochs) for batch in text.sample_batches(settings.batch, batch_rng)
    ]

    def compute_step_loss(step: int) -> torch.Tensor:
        rng = np.random.default_rng([settings.random_seed, step])
        rows = [
            [subword_id for word in passage.tolist() for subword_id in subword_ids[word]][
                : settings.max_length - 2
            ]
            for passage in text.sample_passages(batches[step], settings.switch, rng)
        ]
        return compute_masked_lm_loss(model, rows, rng)

    checkpoint_key = (
        settings,
        subword_ids,
        match_result.ids,
        [(side.tokens, side.line_starts) for side in (source, target)],
    )
    with open_checkpoint_directory(checkpoints, *checkpoint_key) as checkpoint_directory:
        train_parameters(
            list(model.network.parameters()),
            compute_step_loss,
            len(batches),
            settings.rate,
            "EMBERT",
            checkpoint_directory,
        )
    return model


def compute_masked_lm_loss(
    model: LanguageModel, rows: Sequence[list[int]], rng: np.random.Generator
) -> torch.Tensor:
    """Return the masked language modeling loss of `model` on the token ID `rows`, masked with `rng`.

    The output layer, which dominates the cost, is applied only at the masked positions.
    """
    tokenizer, network = model.tokenizer, model.network
    ids = np.full((len(rows), max(map(len, rows)) + 2), tokenizer.pad_token_id)
    for padded, row in zip(ids, rows, strict=True):
        padded[: len(row) + 2] = [tokenizer.cls_token_id, *row, tokenizer.sep_token_id]
    attention_mask = ids != tokenizer.pad_token_id
    word_positions = np.flatnonzero(
        attention_mask & (ids != tokenizer.cls_token_id) & (ids != tokenizer.sep_token_id)
    )
    words = ids.flat[word_positions]
    ids.flat[word_positions], masked_indices = mask_tokens(words, tokenizer.mask_token_id, rng)
    label_ids = words[masked_indices]
    inputs, mask, labels = (
        torch.as_tensor(array, device=network.device) for array in (ids, attention_mask, label_ids)
    )
    with model.autocast():
        states = network.bert(input_ids=inputs, attention_mask=mask).last_hidden_state
        return functional.cross_entropy(
            network.cls(states.flatten(0, 1)[word_positions[masked_indices]]), labels
        )


def _initialize_model(tokenizer: Any, settings: EmbertSettings) -> LanguageModel:
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=settings.dimensions,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        intermediate_size=4 * settings.dimensions,
        max_position_embeddings=settings.max_length,
        # BERT's 0.02 suits 768 dimensions. A narrow model's loss would plateau for hundreds of steps.
        initializer_range=0.02 * (768 / settings.dimensions) ** 0.5,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(settings.random_seed)
        network = BertForMaskedLM(config).to(get_torch_device(settings.device)).eval()
    return LanguageModel(ModelSettings("EMBERT", device=settings.device), "encoder", network, tokenizer)
