"""Importing and installing gensim, which has no build for Python 3.14 or later."""

import importlib
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from zipfile import ZipFile

from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_VERSION = "4.4.0"
_NEWEST_WHEEL = ("--only-binary=:all:", "--python-version=3.13", "--platform=manylinux_2_28_x86_64")


def import_gensim(module: str) -> ModuleType:
    try:
        return importlib.import_module(f"gensim.{module}")
    except ModuleNotFoundError as error:
        raise WaheiError(f"{error.name} is not installed. Run: wahei install-gensim") from error


def install_gensim() -> None:
    """pip alone fails: the source release's C files are from a Cython too old for this Python.

    The same release's wheels carry those files as a newer Cython wrote them, so they take their place.
    """
    log.info(f"Building gensim {_VERSION}, which takes about a minute")
    with TemporaryDirectory() as scratch:
        for kind in (_NEWEST_WHEEL, ("--no-binary=gensim",)):
            _pip("download", "--no-deps", "--dest", scratch, *kind, f"gensim=={_VERSION}")
        source = Path(scratch, f"gensim-{_VERSION}")
        shutil.unpack_archive(f"{source}.tar.gz", scratch)
        with ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            wheel.extractall(source, [name for name in wheel.namelist() if name.endswith((".c", ".cpp"))])
        _pip("install", str(source))


def _pip(*arguments: str) -> None:
    if subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet"], check=False).returncode:
        raise WaheiError(
            "gensim was not installed; pip's reason is above. It needs PyPI, and compilers for C and C++."
        )
