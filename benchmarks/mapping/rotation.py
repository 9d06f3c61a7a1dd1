"""Unsupervised recovery of a random rotation of real vectors with added noise."""

import time

import numpy as np

import wahei
from benchmarks.common.sets import create_parser
from benchmarks.common.tables import print_header, print_row
from benchmarks.common.vectors import prepare_vectors
from wahei.text.vocabulary import Vocabulary
from wahei.vectors.formats.dispatch import read_vectors
from wahei.vectors.vectors import Vectors


def perturb_vectors(vectors: Vectors, noise: float, rng: np.random.Generator) -> Vectors:
    """Return `vectors` with Gaussian noise, rotated, renamed and reordered using `rng`.

    `noise` is the expected norm of the noise relative to each vector's norm.
    """
    rotation, _ = np.linalg.qr(rng.standard_normal((vectors.dimensions,) * 2))
    scale = noise * np.linalg.norm(vectors.matrix, axis=1, keepdims=True) / vectors.dimensions**0.5
    matrix = (vectors.matrix + scale * rng.standard_normal(vectors.matrix.shape)) @ rotation
    # A word's rank moves by up to a factor of two, as a translation's does.
    order = np.argsort(np.arange(1, len(vectors) + 1) * 2 ** rng.uniform(-1, 1, len(vectors)))
    words = [f"_{vectors.vocabulary[word_id]}" for word_id in order]
    return Vectors(Vocabulary(words, vectors.vocabulary.settings), matrix[order].astype(np.float32))


def main() -> None:
    """Print convergence, accuracy and time for each set and method."""
    parser = create_parser(__doc__)
    parser.add_argument("--words", type=int, default=5000)
    parser.add_argument("--noise", type=float, default=0.3)
    arguments = parser.parse_args()

    print_header("Vectors", "Method", "Converged", "P@1", "Seconds")
    for set_directory in arguments.sets:
        source = read_vectors(prepare_vectors(set_directory, arguments.work, arguments.words)[1])
        target = perturb_vectors(source, arguments.noise, np.random.default_rng(0))
        gold_pairs = [(word, f"_{word}") for word in source.vocabulary.words]
        for method in ("adversarial", "muse", "muse-iternorm"):
            start_time = time.perf_counter()
            model = wahei.align(source, target, method=method, keep_unconverged=True)
            seconds = time.perf_counter() - start_time
            converged = "yes" if model.training["converged"] else "no"
            print_row(
                set_directory.name.split("-")[1],
                method,
                converged,
                wahei.evaluate(model, gold_pairs)["p_at_1"],
                seconds,
            )


if __name__ == "__main__":
    main()
