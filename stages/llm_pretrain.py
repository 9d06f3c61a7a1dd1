"""Continue a language model's pre-training on the pair's text, if `llm.pretrain.steps` is above 0."""

from pathlib import Path

from wahei.io.atomic import read_written_lines, write_json
from wahei.lm.loading import load_language_model
from wahei.lm.training.pretraining import continue_training

from .common import CHECKPOINTS, SIDES, TEXT, run_stage
from .llm_common import LLMS, get_model_settings, get_pretrain_settings


def pretrain_model(name: str) -> None:
    """Write the weights of language model `name` after pre-training, and the training report."""
    output_directory, report = Path(f"{LLMS}/{name}/continued"), None
    if settings := get_pretrain_settings():
        texts = {side: read_written_lines(TEXT / f"{side}.txt") for side in SIDES}
        model = load_language_model(get_model_settings(name), head=True)
        report = continue_training(model, texts, settings, output_directory / "weights", CHECKPOINTS)
    write_json(output_directory / "training.json", report)


if __name__ == "__main__":
    run_stage(pretrain_model)
