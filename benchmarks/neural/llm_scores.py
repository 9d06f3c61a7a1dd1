"""Score one language model for table 6.4, and store each cell for `llm-table`."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import wahei
from benchmarks.neural.llm_task import Task, create_llm_parser, load_task
from wahei.dictionary.pairs import swap_pairs
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.model_selection import sample_words
from wahei.io.atomic import write_json
from wahei.utils.errors import WaheiError
from wahei.utils.logging import configure_logging, log

RESULTS = Path(__file__).with_name("llm_results")
TUNING = {"top_layers": 2, "negatives": 5, "epochs": 2, "rate": 2e-4}
# Each row's API function and settings, and the row whose template it reuses.
ROWS = {
    "VecMap": (None, {}, None),
    "unsupervised": (wahei.llm_space, {}, None),
    "supervised": (wahei.llm_space, {"supervised": True, **TUNING}, None),
    "0-shot": (wahei.prompt, {"shots": 0}, None),
    "0-shot, free": (wahei.prompt, {"shots": 0, "constrained": False}, "0-shot"),
    "5-shot": (wahei.prompt, {"shots": 5}, None),
    "5-shot, free": (wahei.prompt, {"shots": 5, "constrained": False}, "5-shot"),
    "rescored": (wahei.rescore, {"shots": 5}, "5-shot"),
}


def score_directions(
    name: str, task: Task, results: dict[str, Any], arguments: argparse.Namespace
) -> Iterator[dict]:
    """Yield the result of row `name` on `task` for each direction that `results` lacks.

    `arguments` holds the model, the device and the sample sizes.
    """
    create_model, settings, template_row = ROWS[name]
    settings = settings | {"device": arguments.device, "mixed_precision": True}
    uses_prompts = create_model in (wahei.prompt, wahei.rescore)
    space = task.base
    if create_model is wahei.llm_space:  # with an output, tuning resumes
        space = create_model(space, arguments.llm, output=arguments.work / "llm-space", **settings)
    for direction, translator, dev, test in (
        ("forward", space, task.dev, task.test),
        ("reverse", space.reversed(), swap_pairs(task.dev), swap_pairs(task.test)),
    ):
        if direction in results[name]:
            continue
        if uses_prompts:
            template = (
                results[template_row].get(direction, {}).get("template")
                if template_row
                else arguments.template
            )
            selection_options = {"dev": dev, "dev_words": arguments.dev_words, "template": template}
            translator = create_model(translator, arguments.llm, **settings, **selection_options)
        ranks = evaluate_bli(translator, sample_words(translator, test, arguments.test_words)).ranks
        selected_settings = {
            key: value for key, value in translator.training.items() if key in ("template", "weight")
        }
        # A rank of 0 is a miss.
        yield {
            direction: selected_settings
            | {"ranks": " ".join(f"{rank:.0f}" for rank in np.nan_to_num(ranks, posinf=0))}
        }


def main() -> None:
    """Score the missing rows of each set, and save the results after each direction."""
    parser = create_llm_parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--test-words", type=int, default=100)
    parser.add_argument("--dev-words", type=int, default=30)
    parser.add_argument("--template", help="by default, the best on development words")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    configure_logging()
    for set_directory in arguments.sets:
        task, result_path = (
            load_task(set_directory, arguments),
            arguments.results / set_directory.name / f"{Path(arguments.llm).name}.json",
        )
        sizes = {name: vars(arguments)[name] for name in ("vocabulary", "test_words", "dev_words")}
        sizes["seeds"] = len(task.base.seeds)
        results = json.loads(result_path.read_bytes()) if result_path.exists() else {"sizes": sizes}
        if results["sizes"] != sizes:
            raise SystemExit(
                f"{result_path} has sizes {results['sizes']}, expected {sizes}; change --results"
            )
        for name in (name for name in arguments.rows if "reverse" not in results.setdefault(name, {})):
            start_time = time.process_time()
            try:
                for direction_result in score_directions(name, task, results, arguments):
                    results[name] |= direction_result
                    write_json(result_path, results)
            except WaheiError as error:
                results[name] = {"refused": str(error)}
                write_json(result_path, results)
            log.info(f"{set_directory.name}, {name}: {time.process_time() - start_time:.0f} s of CPU time.")


if __name__ == "__main__":
    main()
