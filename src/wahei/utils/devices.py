"""PyTorch device selection."""

from typing import Any

from wahei.utils.errors import WaheiError, import_extra


def get_torch_device(name: str) -> Any:
    """Return the PyTorch device `name`. Raises `WaheiError` if a tensor cannot be allocated on it."""
    torch = import_extra("torch", "neural")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise WaheiError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from error
