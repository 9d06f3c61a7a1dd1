"""Mixed precision and safetensors checkpoints for PyTorch training loops."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wahei.io.atomic import replace_file_atomically
from wahei.utils.errors import WaheiError, import_extra


def enable_mixed_precision(device: Any, enabled: bool = True) -> Any:
    """Return a bfloat16 autocast context, active if `enabled` is set and `device` supports it natively."""
    torch = import_extra("torch", "neural")
    if device.type == "cuda":
        is_supported = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_supported = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and is_supported)


def save_training_state(path: Path, weights: Sequence[Any], optimizer: Any, progress: Any) -> None:
    """Write `weights`, the state of `optimizer` and the JSON-serializable `progress` to `path` atomically."""
    groups = {"weights": dict(enumerate(weights)), **optimizer.state_dict()["state"]}
    tensors = {
        f"{group}/{name}": tensor.detach().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    with replace_file_atomically(path) as temp_path:
        metadata = {"progress": json.dumps(progress)}
        import_extra("safetensors.torch", "neural").save_file(tensors, temp_path, metadata)


def restore_training_state(path: Path, weights: Sequence[Any], optimizer: Any) -> Any:
    """Load `weights` and `optimizer` in place from `path`, and return the saved `progress`."""
    safetensors = import_extra("safetensors", "neural")
    optimizer_state: dict[int, dict[str, Any]] = {}
    try:
        with safetensors.safe_open(path, "pt") as checkpoint:
            progress = json.loads(checkpoint.metadata()["progress"])
            for key in checkpoint.keys():  # noqa: SIM118  (not a dictionary)
                group, name = key.split("/")
                if group == "weights":
                    weights[int(name)].data.copy_(checkpoint.get_tensor(key))
                else:
                    optimizer_state.setdefault(int(group), {})[name] = checkpoint.get_tensor(key).clone()
    except safetensors.SafetensorError as error:
        raise WaheiError(f"the checkpoint {path} is damaged. Delete it to restart training.") from error
    optimizer.load_state_dict(optimizer.state_dict() | {"state": optimizer_state})
    return progress
