"""Time and memory of the `clean` and `centrality` stages as synthetic parallel text grows tenfold."""

import argparse
import json
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ruamel.yaml import YAML

from benchmarks.common.processes import get_child_cpu_seconds, run_command
from benchmarks.common.tables import print_header, print_row

ROOT = Path(__file__).resolve().parents[2]
LINES_PER_BLOCK = 20_000
FREQUENT_WORD_COUNT = 8000
TAIL_EXPONENT = 1.85  # of Zipf's law beyond the frequent words; it sets how fast the vocabulary grows
SUFFIX_COUNT = 4
SYLLABLES = (
    [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeio"],
    [consonant + vowel for consonant in "কখগঙচজতথদনপফবমরল" for vowel in "ািুে"],
)
PAIR = {
    "source": {"language": "en"},
    "target": {"language": "mni"},  # the slowest to clean, because its spellings are merged
    "texts": [{"source": "source.txt", "target": "target.txt", "parallel": True}],
    "dictionary": "unused.tsv",
}


def sample_ranks(count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `count` word ranks drawn by `rng` from Zipf's law with a steeper, unbounded tail."""
    head, tail = np.log(FREQUENT_WORD_COUNT), 1 / (TAIL_EXPONENT - 1)
    rare = FREQUENT_WORD_COUNT * (1 + rng.pareto(TAIL_EXPONENT - 1, count))
    frequent = np.exp(rng.uniform(0, head, count))
    return np.where(rng.random(count) < tail / (head + tail), rare, frequent).clip(max=2**40).astype(int)


def spell_numbers(numbers: np.ndarray, syllables: list[str]) -> np.ndarray:
    """Return a word for each of `numbers`, with `syllables` as its digits."""

    def spell_number(number: int) -> str:
        rest, last = divmod(number, len(syllables))
        return (spell_number(rest) if rest else "") + syllables[last]

    unique_numbers, inverse_indices = np.unique(numbers, return_inverse=True)
    return np.array([spell_number(number) for number in unique_numbers.tolist()], object)[inverse_indices]


def write_parallel_text(directory: Path, token_count: int) -> None:
    """Write about `token_count` tokens on each side to `directory`.

    Words are drawn independently, which gives the bigram graph more edges than real text does.
    """
    rng = np.random.default_rng(0)
    directory.mkdir(parents=True)
    with (directory / "source.txt").open("wb") as source, (directory / "target.txt").open("wb") as target:
        while token_count > 0:
            line_ends = np.cumsum(rng.integers(4, 37, LINES_PER_BLOCK))
            line_ends = line_ends[: np.searchsorted(line_ends, token_count) + 1]
            word_ids = sample_ranks(line_ends[-1], rng)
            inflected = word_ids * SUFFIX_COUNT + rng.integers(SUFFIX_COUNT, size=len(word_ids))
            separators = np.array([" ", ", "], object)[(rng.random(len(word_ids)) < 0.07).astype(int)]
            for side, (stream, numbers, terminator) in enumerate(
                [(source, word_ids, ".\n"), (target, inflected, "।\n")]
            ):
                separators[line_ends - 1] = terminator
                stream.write("".join(spell_numbers(numbers, SYLLABLES[side]) + separators).encode())
            token_count -= len(word_ids)


def main() -> None:
    """Print one row for each text size."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, nargs="+", default=[5_000_000, 50_000_000])
    yaml = YAML(typ="safe")
    params = yaml.load(ROOT / "params.yaml") | {"pair": "synthetic", "pairs": {"synthetic": PAIR}}

    print_header("Tokens a side", "Distinct words", "clean, CPU s", "MB", "centrality, CPU s", "MB")
    for token_count in parser.parse_args().tokens:
        with TemporaryDirectory() as project, chdir(project):
            yaml.dump(params, Path("params.yaml"))
            write_parallel_text(Path("inputs/synthetic"), token_count)
            costs = []
            for stage in ("clean", "centrality"):
                start_seconds = get_child_cpu_seconds()
                peak = run_command(sys.executable, "-m", f"wahei.stages.{stage}").megabytes
                costs += [get_child_cpu_seconds() - start_seconds, round(peak)]
            report = json.loads(Path("metrics/corpus.json").read_bytes())
            print_row(
                f"{token_count:,}",
                " / ".join(f"{report[side]['words']:,}" for side in ("source", "target")),
                *costs,
            )


if __name__ == "__main__":
    main()
