"""Training and decoding with both backends. The first fairseq test creates its environment."""

import os
import shutil
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from msgspec.structs import replace as replace_fields
from safetensors.numpy import load_file
from scipy.stats import entropy

from helpers.synthetic_data import build_vectors
from wahei.models.shared_space import SharedSpace
from wahei.mt import job as shared
from wahei.mt.backends import marian
from wahei.mt.backends.fairseq_environment import get_fairseq_interpreter
from wahei.mt.experiment import score_systems, train_systems
from wahei.mt.job import TrainingJob
from wahei.mt.job_creation import create_control_job, create_space_job, get_space_signature
from wahei.mt.scoring import score_translations
from wahei.mt.settings import Hyperparameters, MtSettings
from wahei.mt.subword_tokenizer import PAD
from wahei.mt.translator import load_translator, train_translator
from wahei.utils.errors import WaheiError

WORD_COUNT, KNOWN_WORD_COUNT, DIMENSIONS = 12, 10, 32
SIZE = Hyperparameters(
    min_count=1, pieces=1, feed_forward=64, dropout=0.0, epochs=12, batch_tokens=250, learning_rate=0.01
)
NO_MICROMAMBA = not shutil.which("micromamba") and not os.environ.get("WAHEI_REQUIRE_FAIRSEQ")
BACKENDS = [
    "transformers",
    pytest.param(
        "fairseq",
        marks=[pytest.mark.integration, pytest.mark.skipif(NO_MICROMAMBA, reason="needs micromamba")],
    ),
]


def build_synthetic_task():
    """Return a word-for-word translation task, and a space that lacks two words of each language."""
    rng = np.random.default_rng(0)
    sentences = dict.fromkeys(tuple(rng.permutation(WORD_COUNT)[: rng.integers(3, 6)]) for _ in range(800))
    pairs = [
        (" ".join(f"S{word}" for word in words) + ".", " ".join(f"t{word}" for word in words) + "।")
        for words in sentences
    ]
    rows = rng.standard_normal((KNOWN_WORD_COUNT, DIMENSIONS))
    x, z = (
        build_vectors(
            [f"{side}{word}" for word in range(KNOWN_WORD_COUNT)],
            rows + 0.1 * rng.standard_normal(rows.shape),
        )
        for side in "st"
    )
    return SharedSpace.from_aligned(x, z), pairs[80:], pairs[40:80], pairs[:40]


SPACE, TRAIN, DEV, TEST = build_synthetic_task()


def create_job(settings, dev=DEV):
    return create_space_job(SPACE, create_control_job(get_space_signature(SPACE), TRAIN, dev, settings))


def train_model(directory, backend, dev=DEV, frozen=False, **size):
    job = create_job(MtSettings(backend, frozen=frozen, size=replace_fields(SIZE, **size)), dev)
    directory.mkdir(exist_ok=True)
    train_translator(job, directory / "checkpoints", directory / "model")
    return load_translator(directory / "model")


def load_weights(model):
    if model.settings.backend == "fairseq":
        with np.load(model.directory / "weights.npz") as weights:
            return dict(weights)
    weights = load_file(model.directory / "model.safetensors")
    return {name.removeprefix("model."): array for name, array in weights.items()}


def has_space_vectors(model, space=SPACE):
    """Return for the encoder and the decoder whether the stored embeddings equal the vectors of `space`."""
    weights = load_weights(model)
    stacks = {
        "encoder": (model.source, space.source.vectors),
        "decoder": (model.target, space.target.vectors),
    }
    return [
        np.array_equal(
            weights[f"{stack}.embed_tokens.weight"][list(map(tokenizer.tokens.index, side.vocabulary.words))],
            side.matrix,
        )
        for stack, (tokenizer, side) in stacks.items()
    ]


def compute_bleu(model):
    lines = model.translate([source for source, _ in TEST], beam=2)
    report = score_translations({"model": lines}, [target for _, target in TEST], model.target.settings)
    return report["scores"]["model"]["bleu"]["score"]


def interrupt_validation(monkeypatch, name, validation_count):
    """Interrupt the job `name` at validation `validation_count`. Return a list of later updates."""
    validated_names, resumed_updates = [], []

    def log_validation(job, update, _):
        if validated_names.count(name) == validation_count:
            resumed_updates.append(update)
            return
        validated_names.append(job.name)
        if validated_names.count(name) == validation_count:
            raise KeyboardInterrupt

    monkeypatch.setattr(TrainingJob, "log_validation", log_validation)
    return resumed_updates


@pytest.mark.parametrize("backend", BACKENDS)
def test_untrained_model_has_space_vectors_and_low_bleu(tmp_path, backend):
    model = train_model(tmp_path, backend, epochs=1, learning_rate=0.0)
    assert has_space_vectors(model) == [True, True]
    assert compute_bleu(model) < 5
    for weights in [*model.directory.glob("*.npz"), *model.directory.glob("*.safetensors")]:
        weights.write_bytes(weights.read_bytes()[:100])
    with pytest.raises(WaheiError, match=r"damaged|fairseq failed to translate"):
        compute_bleu(model)


def test_deep_model_has_lower_loss_than_unigram_model(tmp_path):
    model = train_model(
        tmp_path, "transformers", layers=6, heads=2, epochs=4, dropout=0.1, learning_rate=0.003
    )
    _, counts = np.unique(np.concat([model.target.encode(target) for _, target in DEV]), return_counts=True)
    assert model.training["dev_loss"] < entropy(counts)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.integration
def test_frozen_model_learns_task_after_resuming(tmp_path, monkeypatch, backend):
    resumed_updates = interrupt_validation(monkeypatch, "space", 4)
    with pytest.raises(KeyboardInterrupt):
        train_model(tmp_path, backend, frozen=True)
    assert not (tmp_path / "model").exists()
    model = train_model(tmp_path, backend, frozen=True)
    assert len(resumed_updates) <= SIZE.epochs - 2
    assert compute_bleu(model) > 80
    assert has_space_vectors(model) == [True, True]
    initial_matrix = create_job(model.settings).source.matrix
    oov_id = model.source.tokens.index("s11")
    assert not np.allclose(load_weights(model)["encoder.embed_tokens.weight"][oov_id], initial_matrix[oov_id])


@pytest.mark.parametrize("backend", BACKENDS)
def test_training_updates_embeddings_and_selects_lowest_dev_loss(tmp_path, monkeypatch, backend):
    losses = {}
    monkeypatch.setattr(TrainingJob, "log_validation", lambda _, update, loss: losses.update({update: loss}))
    # These are wrong translations, so learning makes their loss worse.
    dev = [(source, "t0 t0 t0 t0 t0 t0 t0 t0 t0") for source, _ in DEV]
    model = train_model(tmp_path, backend, dev, epochs=4)
    assert model.training["chosen_update"] == min(losses, key=losses.get) < model.training["updates"]
    assert model.training["dev_loss"] == pytest.approx(min(losses.values()), abs=0.002)
    assert has_space_vectors(model) == [False, False]


def test_marian_saves_best_checkpoint_weights(tmp_path, monkeypatch):
    snapshots, losses = [], iter([3.0, 1.0, 2.0])

    def record_dev_loss(model, _):
        snapshots.append(model.model.encoder.embed_tokens.weight.detach().numpy().copy())
        return next(losses)

    monkeypatch.setattr(marian, "_compute_dev_loss", record_dev_loss)
    stored = load_weights(train_model(tmp_path, "transformers", epochs=3))["encoder.embed_tokens.weight"]
    assert [np.array_equal(stored, snapshot) for snapshot in snapshots] == [False, True, False]


def test_train_systems_resumes_mid_epoch_to_identical_weights(tmp_path, monkeypatch):
    def train_weights(name):
        settings = MtSettings(size=replace_fields(SIZE, epochs=2, dropout=0.1))
        train_systems(SPACE, TRAIN, DEV, settings, tmp_path / name, tmp_path / "checkpoints")
        return [
            (tmp_path / name / system / "model.safetensors").read_bytes() for system in ("space", "random")
        ]

    monkeypatch.setattr(shared, "VALIDATION_INTERVAL", 5)
    uninterrupted = train_weights("unbroken")
    resumed_updates = interrupt_validation(monkeypatch, "random", 2)
    with pytest.raises(KeyboardInterrupt):
        train_weights("resumed")
    assert train_weights("resumed") == uninterrupted
    assert min(resumed_updates) > 10
    assert not list((tmp_path / "checkpoints").iterdir())


@pytest.mark.integration
def test_score_systems_scores_reverse_direction_with_baselines(tmp_path):
    settings = MtSettings(reverse=True, frozen=True, size=SIZE)
    train_systems(SPACE, TRAIN, DEV, settings, tmp_path / "mt", tmp_path / "checkpoints")
    report, lines = score_systems(tmp_path / "mt", TEST)
    assert list(zip(lines["reference"], lines["copy"], strict=True)) == TEST
    bleu_scores = {name: scores["bleu"]["score"] for name, scores in report["scores"].items()}
    assert min(bleu_scores["space"], bleu_scores["random"]) > 80 > 10 > bleu_scores["copy"]
    space, control = (load_translator(tmp_path / "mt" / name) for name in ("space", "random"))
    assert has_space_vectors(space, SPACE.reversed()) == [True, True]
    assert has_space_vectors(control, SPACE.reversed()) == [False, False]
    assert space.translate(["", "t3 t1 t2 t7।", " "]) == ["", "s3 s1 s2 s7.", ""]


def test_train_systems_accepts_single_system(tmp_path):
    arguments = (
        SPACE,
        TRAIN,
        DEV,
        MtSettings(size=replace_fields(SIZE, epochs=1)),
        tmp_path / "mt",
        tmp_path / "work",
    )
    train_systems(*arguments, systems=["random"])
    assert [child.name for child in (tmp_path / "mt").iterdir()] == ["random"]
    assert list(score_systems(tmp_path / "mt", TEST, 1, systems=["random"])[0]["scores"]) == [
        "random",
        "copy",
    ]
    with pytest.raises(WaheiError, match="one or both of space, random"):
        train_systems(*arguments, systems=["copy"])


@pytest.mark.parametrize(
    ("dimensions", "expected"), [(8, 8), (DIMENSIONS + 1, DIMENSIONS), (None, DIMENSIONS)]
)
def test_dimensions_is_upper_bound_on_embedding_size(dimensions, expected):
    job = create_job(MtSettings(size=replace_fields(SIZE, dimensions=dimensions)))
    assert job.source.matrix.shape[1] == job.target.matrix.shape[1] == expected


def test_loss_equals_label_smoothed_cross_entropy_of_model_logits(monkeypatch):
    monkeypatch.setattr(marian, "enable_mixed_precision", nullcontext)
    job = create_job(MtSettings(size=SIZE))
    model, batch = marian._build_model(job), job.data.train[:8]
    source, target = (marian._pad_sentences([pair[side] for pair in batch], model) for side in (0, 1))
    logits = model(source, source != PAD, labels=target).logits[target != PAD]
    expected = torch.nn.functional.cross_entropy(
        logits, target[target != PAD], label_smoothing=0.1, reduction="none"
    )
    assert (target == PAD).any()
    torch.testing.assert_close(marian._compute_loss(model, batch), expected)


def test_head_count_divides_dimensions():
    job = create_job(MtSettings())
    embeddings = [replace(job.source, matrix=np.zeros((1, width))) for width in (128, 300, 768, 7)]
    assert [replace(job, source=source).head_count for source in embeddings] == [4, 6, 6, 1]


def test_train_systems_does_not_overwrite_user_directory(write_file, tmp_path):
    write_file("mine/notes.txt", "keep")
    with pytest.raises(WaheiError, match="refusing to overwrite"):
        train_systems(SPACE, TRAIN, DEV, MtSettings(), tmp_path / "mine", tmp_path / "checkpoints")
    with pytest.raises(WaheiError, match="not a translation model"):
        load_translator(tmp_path / "mine")


def test_train_systems_rejects_space_without_shared_words(tmp_path):
    with pytest.raises(WaheiError, match="no vector for any word"):
        train_systems(SPACE.reversed(), TRAIN, DEV, MtSettings(size=SIZE), tmp_path / "mt", tmp_path / "work")


def test_get_fairseq_interpreter_reports_missing_or_failing_micromamba(write_file, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WaheiError, match=r"needs micromamba.*install\.sh"):
        get_fairseq_interpreter("cpu")
    write_file("micromamba", "#!/bin/sh\necho no space left >&2\nexit 1\n").chmod(0o755)
    for _ in range(2):  # a failure is not remembered as a finished environment
        with pytest.raises(WaheiError, match="could not set up fairseq:\nno space left"):
            get_fairseq_interpreter("cpu")
