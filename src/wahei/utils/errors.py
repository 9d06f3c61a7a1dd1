"""The user-facing exception, and conversion of memory and import errors to it."""

import importlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class WaheiError(Exception):
    """Invalid input or settings. The message states the cause and, if there is one, the remedy."""


@contextmanager
def convert_memory_errors() -> Iterator[None]:
    """Re-raise out-of-memory errors of Python and PyTorch in this context as `WaheiError`."""
    try:
        yield
    except MemoryError as error:
        detail = f" ({error})" if str(error) else ""
        raise WaheiError(f"out of memory{detail}. Try less text, fewer words or fewer dimensions.") from error
    except RuntimeError as error:
        # PyTorch's messages for a failed GPU and CPU allocation.
        if "out of memory" not in str(error) and "can't allocate memory" not in str(error):
            raise
        raise WaheiError("out of memory. Try a smaller batch or a smaller model.") from error


def import_extra(module: str, extra: str) -> ModuleType:
    """Return the optional `module`, or raise a `WaheiError` with the command that installs `extra`."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise WaheiError(f"{error.name} is not installed. {_format_install_command(extra)}") from error


def _format_install_command(extra: str) -> str:
    """Return the instruction to install `extra` from the source that pip recorded for Wahei (PEP 610)."""
    if extra == "gensim":  # it has no wheel for this Python, so pip alone cannot install it
        return "Run: wahei install-gensim"

    from importlib.metadata import distribution

    origin = json.loads(distribution("wahei").read_text("direct_url.json") or '{"dir_info": {}}')
    if "dir_info" in origin:
        return f'In Wahei\'s checkout, run: pip install ".[{extra}]"'
    source = origin["url"].replace(" ", "%20")  # pip records a local repository's path unquoted
    if vcs := origin.get("vcs_info"):
        source = f"{vcs['vcs']}+{source}@{vcs['commit_id']}"
    return f'Run: pip install "wahei[{extra}] @ {source}"'
