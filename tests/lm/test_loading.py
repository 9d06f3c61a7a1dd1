import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from helpers.tiny_models import tiny_model
from wahei import WaheiError
from wahei.lm.loading import fetch_model_identity, load_language_model
from wahei.lm.settings import ModelSettings


def load_model(name, **settings):
    return load_language_model(ModelSettings(str(name), **settings))


def update_config(directory, **changes):
    (directory / "config.json").write_text(
        json.dumps(json.loads((directory / "config.json").read_text()) | changes)
    )


@pytest.fixture
def bert(tmp_path):
    tiny_model("bert", tmp_path / "bert")
    return tmp_path / "bert"


@pytest.mark.parametrize(
    ("architecture", "kind"),
    [("bert", "encoder"), ("mt5", "encoder-decoder"), ("mbart", "encoder-decoder"), ("llama", "causal")],
)
def test_load_language_model_loads_head_or_encoder_only(tmp_path, architecture, kind):
    settings = ModelSettings(tiny_model(architecture, tmp_path))
    full_model, encoder_model = load_language_model(settings, head=True), load_language_model(settings)
    assert full_model.kind == encoder_model.kind == kind
    assert full_model.network.get_output_embeddings().out_features == len(full_model.tokenizer)
    assert not any(
        "decoder" in name or "head" in name for name, _ in encoder_model.network.named_parameters()
    )


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(403, "GatedRepo", "is gated"), (404, "RepoNotFound", "no such public model")],
)
def test_load_language_model_converts_hub_errors(monkeypatch, tmp_path, status, code, message):
    class HubHandler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), HubHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
        try:
            for load in (load_model, fetch_model_identity):
                with pytest.raises(WaheiError, match=message):
                    load("someone/model")
        finally:
            server.shutdown()


@pytest.mark.parametrize("load", [load_model, fetch_model_identity])
def test_loading_rejects_missing_or_empty_directory(tmp_path, load):
    with pytest.raises(WaheiError, match="no such directory"):
        load(str(tmp_path / "absent"))
    with pytest.raises(WaheiError, match=r"has no config\.json"):
        load(str(tmp_path))


def test_load_language_model_checks_memory_before_reading_weights(bert, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8e9))
    update_config(bert, vocab_size=10**9)
    with pytest.raises(WaheiError, match=r"needs 64\.0 GB of memory, and cpu has 8\.0 GB free"):
        load_model(bert)


def test_load_language_model_runs_custom_code_only_if_trusted(bert, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.setattr("sys.path", list(sys.path))
    (bert / "own.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "from transformers import BertConfig, BertModel\n"
        "class Config(BertConfig): model_type = 'own'\n"
        "class Model(BertModel): config_class = Config\n"
    )
    update_config(bert, model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(WaheiError, match="`trust_remote_code`"):
        load_model(bert)
    assert not (tmp_path / "ran").exists()
    assert type(load_model(bert, trust_remote_code=True).network).__name__ == "Model"


@pytest.mark.parametrize("implementation", [None, "flash_attention_2", "kernels-community/flash-attn2"])
def test_load_language_model_requests_no_hub_kernel(tmp_path, monkeypatch, implementation):
    get_kernel = Mock(side_effect=OSError)
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", get_kernel)
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    tiny_model("llama", tmp_path)
    update_config(tmp_path, attn_implementation=implementation)
    network = load_model(tmp_path).network
    get_kernel.assert_not_called()
    assert (network.use_kernels, network.config._attn_implementation) == (False, "sdpa")


def test_load_language_model_rejects_missing_weights(bert):
    weights = load_file(bert / "model.safetensors")
    save_file({name: weights[name] for name in weights if "layer.2" not in name}, bert / "model.safetensors")
    with pytest.raises(WaheiError, match="lacks 16 of its weights"):
        load_model(bert)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_load_language_model_rejects_truncated_file(bert, name):
    (bert / name).write_bytes((bert / name).read_bytes()[:200])
    with pytest.raises(WaheiError, match="cannot load the model"):
        load_model(bert)


def test_load_language_model_rejects_missing_tokenizer(bert):
    for file in bert.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(WaheiError, match="tokenizer"):
        load_model(bert)
