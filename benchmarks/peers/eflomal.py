"""eflomal (github.com/robertostling/eflomal), and a dictionary from its links. It is GPL-licensed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from benchmarks.common.matching import CUTOFFS, MatchingKey
from benchmarks.common.processes import Run, run_command
from benchmarks.common.sets import write_lines

SETUPS = ("plain", "priors", "stems")
# How the two directions' links are counted: all of both, or only those that both have.
LINK_COMBINATIONS: dict[str, Callable[[list[str], list[str]], list[str]]] = {
    "sum": lambda forward, reverse: forward + reverse,
    "intersection": lambda forward, reverse: [link for link in forward if link in reverse],
}
_STEM_LENGTH = 5
_PRIOR_COUNT = 10


def run_eflomal(command: Path, text_paths: Sequence[Path], *options: object) -> tuple[Run, list[Path]]:
    """Run `command` with `options` on the tokenized `text_paths`; return the run and both link files."""
    link_paths = [text_paths[0].with_name(f"{direction}.links") for direction in ("forward", "reverse")]
    arguments = "-s", text_paths[0], "-t", text_paths[1], "-f", link_paths[0], "-r", link_paths[1]
    return run_command(command, *arguments, "--overwrite", *options), link_paths


def prepare_setup(setup: str, seed_path: Path | None, directory: Path) -> list[object]:
    """Return eflomal's options for `setup`.

    "priors" writes the pairs of `seed_path` to `directory` as lexical priors, and "stems" also truncates the
    words to `_STEM_LENGTH` characters.
    """
    options: list[object] = []
    if setup != "plain" and seed_path:
        priors = (f"LEX\t{pair}\t{_PRIOR_COUNT}" for pair in seed_path.read_text().splitlines())
        options += ["--priors", write_lines(directory / "eflomal.priors", priors)]
    if setup == "stems":
        options += ["--source-prefix", _STEM_LENGTH, "--target-prefix", _STEM_LENGTH]
    return options


def count_links(
    text_paths: Sequence[Path], link_paths: Sequence[Path], words: Collection[str], combination: str
) -> dict[str, Counter[str]]:
    """Return how often `link_paths` link each of `words` to each target word of `text_paths`.

    `combination` is a key of `LINK_COMBINATIONS`.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    columns = (path.read_text().split("\n") for path in (*text_paths, *link_paths))
    for source, target, forward, reverse in zip(*columns, strict=True):
        source_words, target_words = source.split(" "), target.split(" ")
        for link in LINK_COMBINATIONS[combination](forward.split(), reverse.split()):
            source_index, target_index = map(int, link.split("-"))
            if source_words[source_index] in words:
                counts[source_words[source_index]][target_words[target_index]] += 1
    return counts


def rank_translations(link_counts: Counter[str], key: MatchingKey) -> list[str]:
    """Return the words with the highest `link_counts`. Words with the same `key` pool their counts."""
    pooled_counts: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for word, count in link_counts.items():
        pooled_counts[spellings.setdefault(key(word), word)] += count
    return [word for word, _ in pooled_counts.most_common(max(CUTOFFS))]
