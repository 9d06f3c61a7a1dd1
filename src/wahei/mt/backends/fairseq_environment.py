"""A separate conda environment for fairseq, which needs older versions of Python and PyTorch."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import log

_PACKAGES = ("python=3.10", "fairseq=0.12.3", "numpy=1.26")


def get_fairseq_interpreter(device: str) -> Path:
    """Return the interpreter of the environment for `device`. The first call installs it."""
    build = device.partition(":")[0]
    if build not in ("cpu", "cuda"):
        raise WaheiError(f"`device` must be cpu or cuda for fairseq, got {device!r}")
    prefix = import_extra("platformdirs", "neural").user_cache_path("wahei") / f"fairseq-0.12.3-{build}"
    marker_path = prefix / "wahei-ready"
    if not marker_path.exists():
        if not shutil.which("micromamba"):
            raise WaheiError(
                "the fairseq backend needs micromamba, which is not on the PATH. Install it with: "
                '"${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)'
            )
        with FileLock(f"{prefix}.lock"):
            if not marker_path.exists():
                _create_environment(prefix, build)
                marker_path.touch()
    return prefix / "bin/python"


def _create_environment(prefix: Path, build: str) -> None:
    log.info("Setting up fairseq in %s. This one-time installation needs several GB of disk space.", prefix)
    shutil.rmtree(prefix, ignore_errors=True)  # remains of an interrupted installation
    command = ["micromamba", "create", "--yes", "--prefix", str(prefix), "--override-channels"]
    command += ["--channel", "conda-forge", *_PACKAGES, f"pytorch=2.3.*={build}*"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise WaheiError(f"micromamba could not set up fairseq:\n{result.stderr.strip()}")
