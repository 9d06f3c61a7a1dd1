"""VecMap (github.com/artetxem/vecmap), run from a checkout."""

import hashlib
import json
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.common.processes import DEFAULT_TIMEOUT_SECONDS, Run, run_command


@dataclass(frozen=True)
class VecMap:
    """Runs the scripts in `checkout`, with outputs under `work_directory`."""

    checkout: Path
    work_directory: Path

    def map_vectors(
        self,
        mode: str,
        source_path: Path,
        target_path: Path,
        seed_path: Path,
        reuse: bool = False,
        timeout: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> tuple[Run, Path]:
        """Map `source_path` and `target_path` with `seed_path`; return the run and the output directory.

        `mode` is a VecMap option such as "semi_supervised". The run is killed after `timeout` seconds. With
        `reuse`, a stored run on identical inputs is returned, because self-learning can take an hour.
        """
        digests = map(_compute_digest, (source_path, target_path, seed_path))
        directory = (
            self.work_directory / "vecmap" / f"{mode}-{hashlib.sha256(b''.join(digests)).hexdigest()[:12]}"
        )
        record_path = directory / "run.json"
        run = Run(**json.loads(record_path.read_text())) if reuse and record_path.exists() else None
        if not (run and (run.finished or run.seconds >= timeout)):
            directory.mkdir(parents=True, exist_ok=True)
            mode_options = [f"--{mode}"] if mode == "unsupervised" else [f"--{mode}", seed_path]
            run = run_command(
                *(sys.executable, self.checkout / "map_embeddings.py", *mode_options),
                *(source_path, target_path, directory / "source.vec", directory / "target.vec"),
                *("--log", directory / "iterations.tsv"),
                timeout=timeout,
            )
            record_path.write_text(json.dumps(asdict(run)))
        return run, directory

    def evaluate_vectors(self, directory: Path, dictionary_path: Path) -> tuple[Run, float]:
        """Return the scoring run of the vectors in `directory`, and CSLS P@1 on `dictionary_path`.

        P@1 is over the covered words.
        """
        script, paths = (
            self.checkout / "eval_translation.py",
            [directory / "source.vec", directory / "target.vec"],
        )
        run = run_command(sys.executable, script, *paths, "-d", dictionary_path, "--retrieval", "csls")
        return run, parse_accuracy(run.output)


def parse_accuracy(output: str) -> float:
    """Return the accuracy in percent from the `output` of eval_translation.py."""
    return float(re.findall(r"Accuracy:\s*([\d.]+)", output)[0])


def _compute_digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
