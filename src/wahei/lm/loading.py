"""Loading of Hugging Face models by hub ID or directory. PyTorch is imported on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from wahei.io.training_state import enable_mixed_precision
from wahei.lm.settings import EncoderSettings, ModelSettings
from wahei.utils.devices import get_torch_device
from wahei.utils.errors import WaheiError, import_extra

Architecture = Literal["encoder", "encoder-decoder", "causal"]

_SECONDS_IN_A_DAY = 86_400
_HEAD_CLASS_NAMES: dict[Architecture, str] = {
    "encoder": "AutoModelForMaskedLM",
    "encoder-decoder": "AutoModelForSeq2SeqLM",
    "causal": "AutoModelForCausalLM",
}


@dataclass(frozen=True)
class LanguageModel:
    """A loaded network with its tokenizer."""

    settings: ModelSettings
    kind: Architecture
    network: Any  # in evaluation mode
    tokenizer: Any

    @property
    def name(self) -> str:
        """The hub ID or directory of the model."""
        return self.settings.model

    @property
    def identity(self) -> Path | str:
        """The directory, or the hub ID and revision, that identifies the weights in a checkpoint key."""
        return _get_identity(self.name)

    def autocast(self) -> Any:
        """Return a context manager that enables mixed precision if the settings and the device allow it."""
        return enable_mixed_precision(self.network.device, self.settings.mixed_precision)


def load_language_model(settings: ModelSettings, head: bool = False, dtype: str = "float32") -> LanguageModel:
    """Return the model that `settings` names, with weights in `dtype`.

    If `head` is True, the network predicts tokens. Otherwise it returns the hidden states of its encoder.
    """
    device = get_torch_device(settings.device)
    transformers = import_extra("transformers", "neural")
    name, trust_options = settings.model, {"trust_remote_code": settings.trust_remote_code}
    _prepare_loading(name)
    with suppress_library_logs(), _convert_loading_errors(name):
        config = load_config(name, **trust_options)
        if isinstance(settings, EncoderSettings) and settings.layers:
            _truncate_layers(config, settings.layers, name)
        kind = _detect_architecture(config)
        model_class = getattr(
            transformers, _HEAD_CLASS_NAMES[kind] if head else _get_encoder_class_name(config)
        )
        with import_extra("torch", "neural").device("meta"):
            meta_network = model_class.from_config(config, dtype=dtype, **trust_options)
        check_memory(f"the model {name}", meta_network.get_memory_footprint(), device)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **trust_options)
        network, loading_info = load_network(
            model_class, name, config, dtype=dtype, output_loading_info=True, **trust_options
        )
    # transformers would continue with random weights, or with a tokenizer that has only special tokens.
    if missing_keys := [key for key in loading_info["missing_keys"] if "pooler" not in key]:
        raise WaheiError(
            f"the model {name} lacks {len(missing_keys)} of its weights, such as {min(missing_keys)}"
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise WaheiError(f"the model {name} has no tokenizer files")
    if not head and network.config.is_encoder_decoder:
        network = network.get_encoder()
    return LanguageModel(settings, kind, network.to(device).eval(), tokenizer)


def load_config(name: str | Path, **options: Any) -> Any:
    """Return the configuration of the model `name`, loaded with `options`, for the built-in layers.

    A config.json can name implementations that transformers would download from the hub and execute.
    """
    transformers = import_extra("transformers", "neural")
    return transformers.AutoConfig.from_pretrained(
        name, attn_implementation=None, experts_implementation=None, **options
    )


def load_network(model_class: Any, name: str | Path, config: Any, **options: Any) -> Any:
    """Return the result of `model_class.from_pretrained` for `name`, `config` and `options`.

    Hub kernels are disabled: by default, transformers downloads them when a network on a GPU changes mode.
    """
    return model_class.from_pretrained(name, config=config, use_kernels=False, **options)


def fetch_model_identity(name: str) -> Path | str:
    """Return the `LanguageModel.identity` of the hub ID or directory `name`, without loading PyTorch."""
    _prepare_loading(name)
    if not Path(name).is_dir():
        with _convert_loading_errors(name):
            import_extra("huggingface_hub", "neural").hf_hub_download(name, "config.json")
    return _get_identity(name)


def check_memory(description: str, required_bytes: int, device: Any) -> None:
    """Raise a `WaheiError` that names `description` if `device` has less than `required_bytes` free."""
    if device.type == "cuda":
        free_bytes = import_extra("torch", "neural").cuda.mem_get_info(device)[0]
    else:
        free_bytes = import_extra("psutil", "neural").virtual_memory().available
    if required_bytes > free_bytes:
        raise WaheiError(
            f"{description} needs {required_bytes / 1e9:,.1f} GB of memory, "
            f"and {device} has {free_bytes / 1e9:,.1f} GB free. "
            "Use a smaller model or another `device`."
        )


@contextmanager
def suppress_library_logs() -> Iterator[None]:
    """Suppress the warnings of transformers, and its progress bars if the output is not a terminal."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": None}))
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _prepare_loading(name: str) -> None:
    """Configure the hub's client, and raise a `WaheiError` if `name` is a path without a model."""
    # Cap HF_HUB_ETAG_TIMEOUT at one day: a very large value overflows in the hub's HTTP client.
    hub = import_extra("huggingface_hub.constants", "neural")
    vars(hub).update(HF_HUB_ETAG_TIMEOUT=min(hub.HF_HUB_ETAG_TIMEOUT, _SECONDS_IN_A_DAY))
    if Path(name).exists() and not Path(name, "config.json").is_file():
        raise WaheiError(f"{name} is not a Hugging Face model directory: it has no config.json")


def _get_identity(name: str) -> Path | str:
    if Path(name).is_dir():
        return Path(name)
    # The cache keeps each revision in a separate directory.
    config_path = import_extra("huggingface_hub", "neural").try_to_load_from_cache(name, "config.json")
    return f"{name}@{Path(str(config_path)).parent.name}"


def _truncate_layers(config: Any, layers: int, name: str) -> None:
    if layers > config.num_hidden_layers:
        raise WaheiError(f"`layers` must be at most {config.num_hidden_layers} for {name}, got {layers}")
    config.num_hidden_layers = layers


def _detect_architecture(config: Any) -> Architecture:
    import transformers

    if config.is_encoder_decoder or type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
        return "encoder-decoder"
    is_masked_lm = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return "encoder" if is_masked_lm and not getattr(config, "is_decoder", False) else "causal"


def _get_encoder_class_name(config: Any) -> str:
    """Return the name of the auto class that outputs hidden states. For T5 it omits the decoder."""
    import transformers

    has_text_encoder = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    return "AutoModelForTextEncoding" if has_text_encoder else "AutoModel"


@contextmanager
def _convert_loading_errors(name: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        # transformers wraps the hub's errors.
        is_hub_error = isinstance(error, RepositoryNotFoundError | HFValidationError)
        cause = error if is_hub_error else error.__cause__ or error.__context__ or error
        if isinstance(cause, GatedRepoError):
            reason = "it is gated. Accept its licence on its Hugging Face page, then run `hf auth login`."
        elif isinstance(cause, RepositoryNotFoundError | HFValidationError):
            reason = "there is no such directory, and no such public model on the Hugging Face hub"
        elif "trust_remote_code" in str(error):
            reason = "it contains custom code, which runs only if `trust_remote_code` is set"
        else:
            reason = str(error).strip().partition("\n")[0]
        raise WaheiError(f"cannot load the model {name}: {reason}") from error
