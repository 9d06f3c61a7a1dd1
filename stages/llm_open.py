"""Check that a language model loads, and record its fingerprint, so that new weights rerun later stages."""

from pathlib import Path

from wahei.io.atomic import write_json
from wahei.io.checkpoints import compute_fingerprint
from wahei.lm.loading import load_language_model
from wahei.utils.errors import WaheiError

from .common import run_stage
from .llm_common import LLMS, get_model_settings


def open_model(name: str) -> None:
    """Load language model `name`, and write its architecture and fingerprint."""
    if ".." in Path(name).parts:  # the outputs are named after it
        raise WaheiError(
            f"params.yaml, llm.models: a path must not contain '..', got {name}. Use an absolute path."
        )
    model = load_language_model(get_model_settings(name))
    description = {"model": name, "kind": model.kind, "fingerprint": compute_fingerprint(model.identity)}
    write_json(f"{LLMS}/{name}/opened.json", description)


if __name__ == "__main__":
    run_stage(open_model)
