import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from helpers.tiny_generators import tiny_generator
from helpers.tiny_models import tiny_model
from wahei import WaheiError
from wahei.api.llm import pretrain
from wahei.lm.loading import load_language_model
from wahei.lm.settings import ModelSettings
from wahei.lm.training import loop
from wahei.lm.training.objectives import corrupt_spans, create_objective, mask_tokens

SMALL_SETTINGS = {"steps": 8, "batch": 2, "length": 16, "rate": 0.02}


@pytest.fixture
def texts(write_file):
    return [write_file("en.txt", "the cat sat\n" * 60), write_file("it.txt", "il gatto sta\n" * 60)]


@pytest.mark.parametrize("lora", [0, 4])
@pytest.mark.parametrize("name", ["bert", "mt5", "byt5", "xglm", "mbart", "mgpt", "llama"])
def test_pretrain_lowers_held_out_loss_and_saves_merged_model(tmp_path, texts, name, lora):
    model_path = (tiny_model if name == "bert" else tiny_generator)(name, tmp_path / name)
    report = pretrain(texts, model_path, output=tmp_path / "new", lora=lora, **SMALL_SETTINGS)
    assert all(loss["after"] < loss["before"] for loss in report["held_out_loss"].values())
    original, trained = (
        load_language_model(ModelSettings(str(path)), head=True).network
        for path in (model_path, tmp_path / "new")
    )
    assert original.state_dict().keys() == trained.state_dict().keys()
    assert not all(map(torch.equal, original.parameters(), trained.parameters(), strict=True))
    assert torch.equal(original.get_input_embeddings().weight, trained.get_input_embeddings().weight) == bool(
        lora
    )


@pytest.mark.parametrize("lora", [0, 4])
@pytest.mark.integration
def test_pretrain_resumes_to_identical_weights(tmp_path, texts, monkeypatch, lora):
    model_path, save = tiny_generator("mt5", tmp_path / "mt5"), loop.save_training_state
    pretrain(texts, model_path, output=tmp_path / "whole", lora=lora, **SMALL_SETTINGS)

    def save_and_interrupt(*arguments):
        save(*arguments)
        if arguments[-1] == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "CHECKPOINT_INTERVAL_SECONDS", 0)
        patch.setattr(loop, "save_training_state", save_and_interrupt)
        pretrain(texts, model_path, output=tmp_path / "resumed", lora=lora, **SMALL_SETTINGS)
    assert not (tmp_path / "resumed").exists()
    messages = []
    monkeypatch.setattr(loop.log, "info", messages.append)
    pretrain(texts, model_path, output=tmp_path / "resumed", lora=lora, **SMALL_SETTINGS)
    assert "Resuming continued pre-training after step 3 of 8." in messages
    uninterrupted, resumed = (
        load_file(tmp_path / name / "model.safetensors") for name in ("whole", "resumed")
    )
    assert all(torch.equal(uninterrupted[name], resumed[name]) for name in uninterrupted)
    assert not (tmp_path / ".wahei-checkpoints").exists()


@given(st.integers(16, 400), st.sampled_from([0.15, 0.35]), st.sampled_from([3, 20]), st.integers(0, 99))
def test_corrupt_spans_is_invertible(length, mask_ratio, span, seed):
    row, sentinel_ids = list(range(length)), list(range(-1, -11, -1))
    input_ids, label_ids = corrupt_spans(row, sentinel_ids, mask_ratio, span, np.random.default_rng(seed))
    spans = {}
    for token in label_ids:
        if token < 0:
            sentinel_id = token
        else:
            spans.setdefault(sentinel_id, []).append(token)
    assert [token for input_id in input_ids for token in spans.get(input_id, [input_id])] == row
    assert sum(map(len, spans.values())) == round(mask_ratio * length)


def test_masked_lm_objective_matches_library_loss(tmp_path):
    model = load_language_model(ModelSettings(tiny_model("bert", tmp_path)), head=True)
    rows = np.arange(10, 70).reshape(3, 20)
    input_ids, masked_positions = mask_tokens(rows, model.tokenizer.mask_token_id, np.random.default_rng(0))
    labels = np.full_like(rows, -100)
    labels[masked_positions] = rows[masked_positions]
    ids, labels = (
        torch.tensor(np.pad(array, ((0, 0), (1, 1)), constant_values=((0, 0), padding)))
        for array, padding in ((input_ids, (2, 3)), (labels, (-100, -100)))
    )
    expected = model.network(input_ids=ids, labels=labels).loss.item()
    assert create_objective(model)(rows, np.random.default_rng(0)).item() == pytest.approx(expected)


def test_pretrain_rejects_invalid_input_without_writing(tmp_path, texts, write_file):
    model_path, output = tiny_generator("mgpt", tmp_path / "mgpt"), tmp_path / "new"
    with pytest.raises(WaheiError, match="refusing to overwrite"):
        pretrain(texts, model_path, output=model_path)
    with pytest.raises(WaheiError, match="too little text"):
        pretrain(write_file("short.txt", "hello\n"), model_path, output=output)
    with pytest.raises(WaheiError, match="as unknown"):
        pretrain(write_file("ja.txt", "猫 犬\n" * 9), model_path, output=output)
    with pytest.raises(WaheiError, match="`length` must be at most 1024"):
        pretrain(texts, model_path, output=output, length=2000)
    assert not output.exists()
