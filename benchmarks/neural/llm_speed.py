"""Batched prompting against transformers' unbatched `generate`: speed, and agreement of the candidates."""

import operator
import time
from collections.abc import Callable
from dataclasses import replace

import msgspec

from benchmarks.common.tables import print_header, print_row
from benchmarks.neural.llm_task import create_llm_parser, load_task
from benchmarks.peers.transformers_generate import UnbatchedTranslator
from wahei.lm.generation.translator import PromptedTranslator
from wahei.lm.llm_settings import PromptSettings
from wahei.lm.loading import load_language_model
from wahei.lm.settings import ModelSettings
from wahei.lm.translators import create_prompted_translator

Rankings = list[list[str]]


def wrap_translator(translator: PromptedTranslator) -> Callable[[list[str]], Rankings]:
    """Return a function that maps words to the candidate words of `translator`."""
    return lambda words: [[candidate.word for candidate in row] for row in translator.translate(words)]


def time_translation(translate: Callable[[list[str]], Rankings], words: list[str]) -> tuple[Rankings, float]:
    """Return the result and the seconds of `translate` on `words`, whose first is an untimed warm-up."""
    translate(words[:1])
    start_time = time.perf_counter()
    return translate(words[1:]), time.perf_counter() - start_time


def main() -> None:
    """Print one row for each set and number of shots."""
    parser = create_llm_parser(__doc__)
    parser.add_argument("--words", type=int, default=32)
    parser.add_argument("--shots", type=int, nargs="+", default=[0, 5])
    parser.add_argument("--free", action="store_true")
    arguments = parser.parse_args()
    mixed_model = load_language_model(ModelSettings(arguments.llm, device=arguments.device), head=True)
    float32_model = replace(
        mixed_model, settings=msgspec.structs.replace(mixed_model.settings, mixed_precision=False)
    )
    print_header(
        "Set", "Shots", "`generate` (s)", "Ratio", "Same list", "Ratio, bfloat16", "Same list", "Same first"
    )
    for set_directory in arguments.sets:
        task = load_task(set_directory, arguments)
        words = list(dict.fromkeys(word for word, _ in task.dev))[: arguments.words + 1]
        for shots in arguments.shots:
            settings = PromptSettings(shots=shots, constrained=not arguments.free)
            float32_translator, mixed_translator = (
                create_prompted_translator(task.base, model, settings)
                for model in (float32_model, mixed_model)
            )
            expected, generate_seconds = time_translation(
                UnbatchedTranslator(float32_translator).translate, words
            )
            cells: list[object] = []
            for translator in (float32_translator, mixed_translator):
                actual, seconds = time_translation(wrap_translator(translator), words)
                cells += [generate_seconds / seconds, sum(map(operator.eq, actual, expected, strict=True))]
            same_first_count = sum(
                actual_row[:1] == expected_row[:1]
                for actual_row, expected_row in zip(actual, expected, strict=True)
            )
            print_row(set_directory.name, shots, generate_seconds, *cells, same_first_count)


if __name__ == "__main__":
    main()
