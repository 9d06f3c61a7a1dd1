"""Score one language model in one setting."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.evaluation.bidirectional import score_both_directions
from wahei.io.atomic import write_json
from wahei.lm.llm_settings import Setting
from wahei.lm.translators import create_llm_translator
from wahei.models.serialization.manifest import load_space

from .common import CHECKPOINTS, DICTIONARY, MAPS, METRICS, get_params, run_stage
from .llm_common import LLMS, get_llm_params, get_model_settings


def evaluate_language_model(name: str, setting: Setting) -> None:
    """Write the metrics of language model `name` in `setting`."""
    llm, model_directory = get_llm_params(), Path(f"{LLMS}/{name}")
    architecture = json.loads((model_directory / "opened.json").read_bytes())["kind"]
    pretraining_report = json.loads((model_directory / "continued/training.json").read_bytes())
    scores: dict[str, Any] = {}
    summary: dict[str, Any] = {"skipped": "an encoder cannot be prompted"}
    if architecture != "encoder" or setting in ("unsupervised", "supervised"):
        train, dev, test = (read_dictionary(DICTIONARY / f"{part}.tsv") for part in ("train", "dev", "test"))
        base = replace(load_space(MAPS / llm.base), seeds=train)
        model = get_model_settings(model_directory / "continued/weights" if pretraining_report else name)
        defaults = {"random_seed": get_params().random_seed} if setting == "supervised" else {}
        translator = create_llm_translator(
            base, model, setting, defaults | getattr(llm, setting), dev, CHECKPOINTS
        )
        scores = score_both_directions(translator, test, llm.test_words)
        summary = {"p_at_5": {direction: metrics["p_at_5"] for direction, metrics in scores.items()}}
    write_json(f"{METRICS}/llm/{name}/{setting}.json", summary)
    write_json(f"{METRICS}/llm/{name}/{setting}.details.json", scores | {"continued": pretraining_report})


if __name__ == "__main__":
    run_stage(evaluate_language_model)
