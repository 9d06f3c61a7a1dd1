"""The transformers backend: a Marian model that is trained in this process."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wahei.io.training_state import enable_mixed_precision
from wahei.lm.loading import load_config, load_network
from wahei.mt import job as shared
from wahei.mt.backends.marian_state import TrainingState
from wahei.mt.data import Example, batch_by_tokens, batch_examples
from wahei.mt.job import BestCheckpoint, TrainingJob
from wahei.mt.subword_tokenizer import END, PAD, Sentence
from wahei.utils.devices import get_torch_device
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import track_progress


def train_model(job: TrainingJob, checkpoint_directory: Path, model_directory: Path) -> BestCheckpoint:
    """Train `job`, resuming from `checkpoint_directory`, and write the best weights to `model_directory`.

    Return the update and the development loss of those weights.
    """
    torch = import_extra("torch", "neural")
    from wahei.lm.training.loop import run_optimizer_steps

    settings = job.settings
    torch.manual_seed(settings.random_seed)
    model = _build_model(job).to(get_torch_device(settings.device))
    if settings.frozen:
        for layer, embeddings in zip(_get_embedding_layers(model), (job.source, job.target), strict=True):
            rows = torch.as_tensor(embeddings.pretrained_ids, device=model.device)
            layer.weight.register_hook(lambda gradient, rows=rows: gradient.index_fill(0, rows, 0))
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, betas=shared.ADAM_BETAS, fused=True)
    state = TrainingState(model, optimizer, checkpoint_directory)
    dev = batch_examples(job.data.dev, settings.size.batch_tokens)

    def compute_step_loss(step: int) -> Any:
        # Batch order and dropout are seeded by the step, which makes resuming exact.
        epoch, batch_index = divmod(step, len(job.batches))
        order = np.random.default_rng([settings.random_seed, epoch]).permutation(len(job.batches))
        torch.manual_seed(settings.random_seed * job.update_count + step + 1)
        return _compute_loss(model, job.batches[order[batch_index]]).mean()

    def get_learning_rate(step: int) -> float:
        warmup, decay = (
            (step + 1) / job.warmup_update_count,
            (job.update_count - step) / (job.update_count + 1 - job.warmup_update_count),
        )
        return min(warmup, decay) * settings.size.learning_rate

    steps = range(state.resume(job.name), job.update_count)
    for update, _ in run_optimizer_steps(
        optimizer, compute_step_loss, get_learning_rate, steps, job.name, shared.MAX_GRADIENT_NORM
    ):
        if not update % len(job.batches) or not update % shared.VALIDATION_INTERVAL:
            dev_loss = _compute_dev_loss(model, dev)
            if not math.isfinite(dev_loss):
                raise WaheiError(f"training diverged by update {update}. Lower `learning_rate`.")
            state.save(update, dev_loss)
            job.log_validation(update, dev_loss)

    best_checkpoint = state.restore_best()
    model.save_pretrained(model_directory)
    return best_checkpoint


def translate_sentences(
    model_directory: Path, sentences: Sequence[Sentence], beam: int, device: str
) -> list[Sentence]:
    """Return `sentences` translated by the model in `model_directory`, with beam width `beam` on `device`."""
    model_class = _import_transformers().MarianMTModel
    try:
        config = load_config(model_directory, local_files_only=True, trust_remote_code=False)
        model = load_network(
            model_class, model_directory, config, local_files_only=True, use_safetensors=True
        )
    except (OSError, ValueError, import_extra("safetensors", "neural").SafetensorError) as error:
        raise WaheiError(f"the translation model {model_directory} is damaged: {error}") from error
    model.to(get_torch_device(device))
    translations: dict[int, Sentence] = {}
    groups = batch_by_tokens([(len(sentence),) for sentence in sentences], shared.DECODING_BATCH_TOKENS)
    for group in track_progress(groups, "translating", unit="batch"):
        source = _pad_sentences([sentences[index] for index in group], model)
        max_length = 1 + shared.LENGTH_RATIO * source.shape[1] + shared.LENGTH_MARGIN
        output = model.generate(
            source,
            attention_mask=source != PAD,
            num_beams=beam,
            max_length=max_length,
            early_stopping=beam > 1,
        )
        translations.update(zip(group, output.tolist(), strict=True))
    return [translations[index] for index in range(len(sentences))]


def _import_transformers() -> Any:
    import_extra("torch", "neural")
    transformers = import_extra("transformers", "neural")
    transformers.logging.disable_progress_bar()
    return transformers


def _build_model(job: TrainingJob) -> Any:
    transformers, size = _import_transformers(), job.settings.size
    shape = {"layers": size.layers, "attention_heads": job.head_count, "ffn_dim": size.feed_forward}
    config = transformers.MarianConfig(
        vocab_size=len(job.source.matrix),
        decoder_vocab_size=len(job.target.matrix),
        share_encoder_decoder_embeddings=False,
        d_model=job.dimensions,
        scale_embedding=True,
        max_position_embeddings=shared.MAX_POSITIONS,
        activation_function="relu",
        dropout=size.dropout,
        # Marian is post-norm: without scaling by depth, a deep model collapses to the unigram distribution.
        init_std=(job.dimensions * size.layers) ** -0.5,
        attn_implementation="eager",  # on a CPU, SDPA is several times slower for short sequences
        pad_token_id=PAD,
        eos_token_id=END,
        forced_eos_token_id=END,
        decoder_start_token_id=END,
        **{f"{stack}_{name}": value for stack in ("encoder", "decoder") for name, value in shape.items()},
    )
    model = transformers.MarianMTModel(config)
    for layer, embeddings in zip(_get_embedding_layers(model), (job.source, job.target), strict=True):
        layer.weight.data.copy_(layer.weight.new_tensor(embeddings.matrix))
    return model


def _get_embedding_layers(model: Any) -> tuple[Any, Any]:
    """Return the encoder and decoder embeddings. The latter is tied to the output layer."""
    return model.model.encoder.embed_tokens, model.model.decoder.embed_tokens


def _pad_sentences(sentences: Sequence[Sentence], model: Any) -> Any:
    max_length = max(map(len, sentences))
    rows = [sentence + [PAD] * (max_length - len(sentence)) for sentence in sentences]
    return import_extra("torch", "neural").tensor(rows, device=model.device)


def _compute_loss(model: Any, batch: Sequence[Example]) -> Any:
    """Return the label-smoothed cross-entropy of each target token of `batch`.

    The logits dominate the cost, so they are computed without padding, and smoothing does not read them.
    """
    functional = import_extra("torch", "neural").nn.functional
    source, target = (_pad_sentences([example[side] for example in batch], model) for side in (0, 1))
    decoder_input = _pad_sentences([[END, *example[1][:-1]] for example in batch], model)
    labels, embeddings = target[target != PAD], model.lm_head.weight
    with enable_mixed_precision(model.device):
        output = model.model(source, source != PAD, decoder_input_ids=decoder_input, use_cache=False)
        states = output.last_hidden_state[target != PAD]
        logits = functional.linear(states, embeddings)
    # Smoothing adds a multiple of the label's logit minus the mean logit, which is linear in the embeddings.
    centered_logits = (states * (functional.embedding(labels, embeddings) - embeddings.mean(dim=0))).sum(
        dim=1
    )
    return (
        functional.cross_entropy(logits.float(), labels, reduction="none")
        + shared.LABEL_SMOOTHING * centered_logits
    )


def _compute_dev_loss(model: Any, dev: Sequence[Sequence[Example]]) -> float:
    model.eval()
    with import_extra("torch", "neural").no_grad():
        total = sum(_compute_loss(model, batch).sum().item() for batch in dev)
    model.train()
    return total / sum(len(target) for batch in dev for _, target in batch)
