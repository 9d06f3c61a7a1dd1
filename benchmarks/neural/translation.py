"""Machine translation from a shared space, beside random embeddings and a copy of the source."""

import json
from pathlib import Path

import wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from wahei.corpus.readers.dispatch import read_parallel
from wahei.datasets.cleaning import HoldOutSettings, clean_text
from wahei.datasets.raw_text import Paired, RawText
from wahei.io.atomic import open_staging_directory, write_json
from wahei.mt.experiment import score_systems, train_systems
from wahei.mt.settings import MtSettings
from wahei.text.settings import TextSettings
from wahei.utils.logging import configure_logging
from wahei.utils.settings import parse_settings
from wahei.vectors.training import EmbedSettings, train_vector_pair


def train_and_score(
    set_directory: Path, work_directory: Path, method: str, settings: MtSettings, held_out_count: int
) -> dict:
    """Return the score report of systems trained on `set_directory` with `settings`, in `work_directory`.

    The vectors are aligned by `method`. The test and development parts have `held_out_count` pairs each.
    """
    raw = RawText(
        [
            Paired(
                set_directory.name,
                read_parallel(set_directory / "source.txt.xz", set_directory / "target.txt.xz"),
            )
        ]
    )
    source, target = map(TextSettings, set_directory.name.split("-")[:2])
    with open_staging_directory(work_directory / "text") as staging_directory:
        text = clean_text(
            raw,
            (source, target),
            HoldOutSettings(held_out_count, held_out_count),
            settings.random_seed,
            staging_directory,
        )
        training_pairs = list(zip(text.read_lines(0), text.read_lines(1), strict=True))
    # The vectors are trained here, so that they never see a held-out sentence.
    space = wahei.align(
        *train_vector_pair(text.corpora, EmbedSettings()), set_directory / "train.tsv", method=method
    )
    train_systems(
        space,
        training_pairs,
        text.held_out["dev"],
        settings,
        work_directory / "mt",
        work_directory / "checkpoints",
    )
    return score_systems(work_directory / "mt", text.held_out["test"], device=settings.device)[0]


def format_score(result: dict[str, float]) -> str:
    """Return the score in `result` with its margin, and its p-value if it has one."""
    return f"{result['score']:.1f} ± {result['margin']:.1f}" + (f" ({result['p']})" if "p" in result else "")


def main() -> None:
    """Print BLEU and chrF for each set and system."""
    parser = create_parser(__doc__)
    parser.add_argument("--method", default="mace")
    parser.add_argument("--held-out", type=int, default=1000, help="test pairs, and as many for development")
    parser.add_argument("--settings", type=json.loads, default={}, help="MtSettings, as JSON")
    arguments = parser.parse_args()
    settings = parse_settings(MtSettings, arguments.settings)
    configure_logging()
    print_header("Direction", "System", "BLEU (p)", "chrF (p)", "Raw BLEU", "Raw chrF")
    for set_directory in arguments.sets:
        work_directory = arguments.work / set_directory.name
        report = train_and_score(
            set_directory, work_directory, arguments.method, settings, arguments.held_out
        )
        write_json(work_directory / "mt.json", report)
        for system, scores in report["scores"].items():
            bleu, chrf = scores["bleu"], scores["chrf"]
            print_row(
                report["direction"], system, format_score(bleu), format_score(chrf), bleu["raw"], chrf["raw"]
            )


if __name__ == "__main__":
    main()
