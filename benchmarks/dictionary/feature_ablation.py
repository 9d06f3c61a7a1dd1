"""Each feature group's contribution to P@1 on development words, by retraining without it."""

from pathlib import Path

import numpy as np

from benchmarks.common.conditions import CONDITIONS, write_condition_texts
from benchmarks.common.sets import create_parser, get_languages, read_set_pairs
from benchmarks.common.tables import print_header, print_row
from wahei.corpus.index import CorpusIndex
from wahei.dictionary.pair_array import PairArray
from wahei.dictionary.pairs import look_up_pair_ids
from wahei.induction.collection import collect_evidence
from wahei.induction.features import FEATURE_GROUPS
from wahei.induction.ranker import rank_candidates
from wahei.sentence_alignment.tokenized_text import TokenizedText
from wahei.text.settings import TextSettings
from wahei.utils.parallel import map_in_threads

DEFAULT_GROUPS = "links stems spelling vectors frequency forms endings affixes seeds"


def measure_ablations(
    set_directory: Path, work_directory: Path, condition: str, groups: list[str]
) -> list[float]:
    """Return P@1 with all features, followed by P@1 without each of `groups`.

    The texts of `set_directory` in `condition` are written under `work_directory`.
    """
    sides = []
    for text_path, language in zip(
        write_condition_texts(set_directory, work_directory, condition),
        get_languages(set_directory),
        strict=True,
    ):
        lines = text_path.read_text().split("\n")[:-1]
        paired, unpaired = (lines, []) if condition == "parallel" else ([], lines)
        sides.append(CorpusIndex(TokenizedText.from_lines(paired, unpaired, TextSettings(language)).corpus))
    seeds, gold = (
        PairArray.from_arrays(
            [
                tuple(
                    look_up_pair_ids(
                        read_set_pairs(set_directory, part), *(side.corpus.vocabulary for side in sides)
                    ).T
                )
            ]
        )
        for part in ("train", "dev")
    )
    # Two seed words in five join the development words, or sampling noise would hide gains of a point.
    is_held_out = seeds.source % 5 < 2
    seeds, gold = seeds[~is_held_out], PairArray.from_arrays([gold.pairs, seeds[is_held_out].pairs])
    evidence = collect_evidence(*sides, len(paired), seeds, PairArray.create_empty(), 0).forward

    def measure_precision(excluded_groups: str) -> float:
        candidates, confidence = rank_candidates(
            evidence, 0, FEATURE_GROUPS - set(excluded_groups.split("+"))
        )
        correct_count = candidates[candidates.rank_by_source(confidence) == 0].is_in(gold).sum()
        return 100 * correct_count / len(gold.starts)

    return map_in_threads(measure_precision, ["", *groups])


def main() -> None:
    """Print each group's gain on each set."""
    parser = create_parser(__doc__)
    parser.add_argument("--condition", choices=CONDITIONS, default="parallel")
    parser.add_argument("--groups", default=DEFAULT_GROUPS, help="space-separated; a+b excludes two groups")
    arguments = parser.parse_args()
    groups = arguments.groups.split()
    scores = np.array(
        [
            measure_ablations(set_directory, arguments.work, arguments.condition, groups)
            for set_directory in arguments.sets
        ]
    ).T
    print_header("Feature group", *(set_directory.name for set_directory in arguments.sets), "Mean")
    print_row("P@1 with all", *scores[0], scores[0].mean())
    for group, gains in zip(groups, scores[0] - scores[1:], strict=True):
        print_row(group, *(f"{gain:+.1f}" for gain in (*gains, gains.mean())))


if __name__ == "__main__":
    main()
