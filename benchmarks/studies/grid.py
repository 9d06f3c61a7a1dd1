"""CPU time of cells of chapter 4's grid, beside one run of VecMap's two scripts for each cell."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common.processes import get_child_cpu_seconds, run_command
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.peers.vecmap import parse_accuracy
from benchmarks.studies.run_findings import load_planned_data
from wahei.dictionary.pairs import decode_pairs, match_pairs
from wahei.dictionary.seed_selection import rank_seeds, select_seed_ids
from wahei.io.atomic import write_lines
from wahei.studies.context import StudyContext
from wahei.studies.execution.runner import ClusterSettings, Runner
from wahei.studies.experiments.seed_selection import NEAREST_NEIGHBOR
from wahei.studies.experiments.variants import VARIANTS, create_variant_task
from wahei.vectors.formats.dispatch import read_vectors, write_vectors

GRID_CELL_COUNT = 355  # the study's setup time is amortized over these cells
# VecMap has no ridge, so it runs those cells unregularized. It has no equivalent of iternorm-muse.
VECMAP_OPTIONS = {
    "regression": ["--unconstrained", "-d"],
    "procrustes": ["--emnlp2016"],
    "self-learning": ["--acl2017_seed"],
    "iternorm-vecmap": ["--normalize", *["unit", "center"] * 5, "unit", "--acl2017_seed"],
}
# Half of them self-learn, as do half of the cells that VecMap can run.
DEFAULT_CELLS = (
    "regression,DCA,300",
    "procrustes,ECAR,600",
    "self-learning,FA,300",
    "iternorm-vecmap,DCAR,600",
)


def run_wahei_cell(context: StudyContext, method: str, variant: str, seed_count: int) -> float:
    """Return P@1 of `method` with `seed_count` seeds selected by `variant`, on the data of `context`."""
    task = context.create_scoring_task(
        create_variant_task(context, variant, method, seed_count), NEAREST_NEIGHBOR
    )
    return context.run_grid([({}, task)])[0]["p_at_1"]


def run_vecmap_cell(
    checkout: Path, context: StudyContext, directory: Path, method: str, variant: str, seed_count: int
) -> tuple[float, float]:
    """Return the CPU seconds of VecMap's `checkout` on one cell, and its P@1 over all test words.

    The cell is `method` with `seed_count` seeds selected by `variant`, on the data of `context`. `directory`
    holds the vector files.
    """
    vocabularies = [side.vocabulary for side in context.pair.vectors]
    ranked = rank_seeds(
        context.pair.train, context.scores.value, VARIANTS[variant].get("select", "frequency")
    )
    for part, pairs, size in (("seeds", ranked, seed_count), ("test", context.pair.test, None)):
        write_lines(
            directory / part,
            map(
                " ".join,
                decode_pairs(select_seed_ids(match_pairs(pairs, *vocabularies).ids, size), *vocabularies),
            ),
        )
    paths = [directory / file for file in ("source.vec", "target.vec", "source.out", "target.out")]
    start_seconds = get_child_cpu_seconds()
    run_command(
        sys.executable, checkout / "map_embeddings.py", *VECMAP_OPTIONS[method], directory / "seeds", *paths
    )
    output = run_command(
        sys.executable, checkout / "eval_translation.py", *paths[2:], "-d", directory / "test"
    ).output
    seconds = get_child_cpu_seconds() - start_seconds
    coverage = len(set(match_pairs(context.pair.test, *vocabularies).ids[:, 0])) / len(
        dict(context.pair.test)
    )
    return seconds, coverage * parse_accuracy(output)


def main() -> None:
    """Print one row for each set and cell, and each set's total."""
    parser = create_parser(__doc__, with_vecmap=True)
    parser.add_argument("--cells", nargs="+", default=DEFAULT_CELLS, help="each as METHOD,VARIANT,SEEDS")
    arguments = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # idle BLAS threads spin
    print_header("Set", "Cell", "P@1", "VecMap's", "Seconds", "VecMap's", "Times as fast")
    for set_directory in arguments.sets:
        pair = load_planned_data(set_directory, arguments.work, "cbow")
        with (
            TemporaryDirectory() as temp_directory,
            Runner(temp_directory, ClusterSettings(workers=0)) as runner,
        ):
            paths = [Path(temp_directory, f"{side}.vec") for side in ("source", "target")]
            write_vectors(dict(zip(paths, pair.vectors, strict=True)))
            start_time = time.process_time()
            for file in paths:
                read_vectors(file)
            context = StudyContext(pair, runner)
            run_wahei_cell(context, "procrustes", "FA", 25)  # builds the graphs
            setup_seconds, totals = (time.process_time() - start_time) / GRID_CELL_COUNT, [0.0, 0.0]
            for cell in arguments.cells:
                method, name, seeds = cell.split(",")
                start_time = time.process_time()
                wahei_score = run_wahei_cell(context, method, name, int(seeds))
                wahei_seconds = time.process_time() - start_time + setup_seconds
                vecmap_seconds, vecmap_score = run_vecmap_cell(
                    arguments.vecmap, context, Path(temp_directory), method, name, int(seeds)
                )
                print_row(
                    set_directory.name,
                    cell,
                    wahei_score,
                    vecmap_score,
                    f"{wahei_seconds:.2f}",
                    vecmap_seconds,
                    vecmap_seconds / wahei_seconds,
                )
                totals = [totals[0] + wahei_seconds, totals[1] + vecmap_seconds]
            print_row(set_directory.name, "all", "", "", *totals, totals[1] / totals[0])


if __name__ == "__main__":
    main()
