"""The static stage of ContrastiveBLI (github.com/cambridgeltl/ContrastiveBLI), run from a checkout."""

import re
import sys
from pathlib import Path

from benchmarks.common.processes import Run, run_command


def run_contrastive_bli(
    checkout: Path, vector_paths: tuple[Path, Path], seed_path: Path, test_path: Path, work_directory: Path
) -> tuple[Run, float]:
    """Train `checkout` on `vector_paths` and `seed_path`, and return the run and its P@1 on `test_path`.

    It runs on the CPU with its settings for 1,000 seeds, and writes under `work_directory`.
    """
    (work_directory / "li" / "1kC1").mkdir(parents=True, exist_ok=True)
    # The language codes only name its output files, and must be among those that it supports.
    options: dict[str, object] = {"l1": "en", "l2": "fi", "train_size": "1k"}
    options |= {"emb_src_dir": vector_paths[0], "emb_tgt_dir": vector_paths[1]}
    options |= {"train_dict_dir": seed_path, "test_dict_dir": test_path, "save_dir": f"{work_directory}/li/"}
    flags = (f"--{name}={value}" for name, value in options.items())
    run = run_command(sys.executable, checkout / "C1/src/main.py", "--cpu", *flags)
    return run, 100 * float(re.findall(r"L1 to L2: +\([\d.]+, ([\d.]+)\)", run.output)[-1])
