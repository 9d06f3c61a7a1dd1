"""Aligning tokenized text from end to end."""

from collections.abc import Sequence

from wahei.text.settings import TextSettings
from wahei.utils.logging import log
from wahei.word_alignment.classifier import MIN_INPUT_POSTERIOR
from wahei.word_alignment.decoding import create_decoder
from wahei.word_alignment.methods import Method
from wahei.word_alignment.model import AlignmentModel
from wahei.word_alignment.results import AlignedBatch, WordAlignments
from wahei.word_alignment.sentences import split_into_batches
from wahei.word_alignment.tokenized_text import TokenizedText
from wahei.word_alignment.trainer import AlignerTrainer


def train_and_align(
    source: TokenizedText,
    target: TokenizedText,
    settings: tuple[TextSettings, TextSettings],
    dictionary: Sequence[tuple[str, str]],
    method: Method,
    thread_count: int | None,
) -> WordAlignments:
    """Return the alignments of `source` and `target` under a model trained on them and on `dictionary`.

    `settings` are the text settings of both sides, `method` selects the links, and `thread_count` limits the
    threads.
    """
    entries = [(left.split(), right.split()) for left, right in dictionary]
    pairs = [(left[0], right[0]) for left, right in entries if len(left) == len(right) == 1]
    if entries:
        log.info(f"Dictionary: using the {len(pairs):,} of {len(entries):,} entries that pair single words.")
    word_ids = source.add_words([pair[0] for pair in pairs]), target.add_words([pair[1] for pair in pairs])
    sides = source.encode(settings[0]), target.encode(settings[1])
    trainer = AlignerTrainer(*sides, word_ids, thread_count)
    model = trainer.train()
    results = trainer.map_links(create_decoder(model, *sides, method), MIN_INPUT_POSTERIOR)
    batches = [
        AlignedBatch(batch, *result)
        for batch, result in zip(split_into_batches(*sides), results, strict=True)
    ]
    return WordAlignments(model, source, target, batches)


def align_with_model(
    source: TokenizedText,
    target: TokenizedText,
    model: AlignmentModel,
    method: Method,
    thread_count: int | None,
) -> WordAlignments:
    """Return the alignments of `source` and `target` under `model`, without updating it.

    `method` selects the links, and `thread_count` limits the threads.
    """
    sides = (
        source.encode(model.source.settings, model.source.terms),
        target.encode(model.target.settings, model.target.terms),
    )
    results = model.map_links(
        create_decoder(model, *sides, method), *sides, MIN_INPUT_POSTERIOR, thread_count
    )
    batches = [
        AlignedBatch(batch, *result)
        for batch, result in zip(split_into_batches(*sides), results, strict=True)
    ]
    return WordAlignments(model, source, target, batches)
