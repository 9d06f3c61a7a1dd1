"""Nearest neighbor search beside its lower bound, the matrix product alone."""

import argparse
import timeit

import numpy as np

from benchmarks.common.tables import print_header, print_row
from wahei.search.dense import find_bidirectional_neighbors, find_neighbors

WORD_COUNT, DIMENSIONS, BLOCK_SIZE = 20_000, 300, 2000


def main() -> None:
    """Print the minimum time of three repeats for each job."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    source, target = np.random.default_rng(0).standard_normal((2, WORD_COUNT, DIMENSIONS), np.float32)
    scores = np.empty((BLOCK_SIZE, WORD_COUNT), np.float32)
    jobs = {
        "NumPy's product alone": lambda: [
            np.dot(block, target.T, out=scores) for block in np.split(source, WORD_COUNT // BLOCK_SIZE)
        ],
        "Top 10": lambda: find_neighbors(source, target, 10),
        "Top 10 in both directions": lambda: find_bidirectional_neighbors(source, target, 10),
    }
    seconds = {name: min(timeit.repeat(job, number=1, repeat=3)) for name, job in jobs.items()}
    print_header("Job", "Seconds", "Times the product")
    for name, job_seconds in seconds.items():
        print_row(name, f"{job_seconds:.2f}", f"{job_seconds / next(iter(seconds.values())):.2f}")


if __name__ == "__main__":
    main()
