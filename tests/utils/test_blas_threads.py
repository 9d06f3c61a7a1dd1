import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from wahei.mapping import solvers
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.parallel import limit_blas_threads


def get_thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_blas_threads():
    with threadpool_limits(2, user_api="blas"):
        if get_thread_counts() != {2}:
            pytest.skip("threadpoolctl does not control this BLAS")
        yield


def test_overlapping_limits_restore_the_thread_count_when_the_last_ends():
    first, second = limit_blas_threads(), limit_blas_threads()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    counts_between = get_thread_counts()
    second.__exit__(None, None, None)
    assert (counts_between, get_thread_counts()) == ({1}, {2})


@pytest.mark.parametrize(
    "solve",
    [
        solvers.solve_least_squares,
        solvers.solve_procrustes,
        solvers.solve_vecmap,
        solvers.create_ridge_solver(1.0),
        lambda *arguments: solvers.solve_cca(*arguments, 0.3),
    ],
)
def test_solvers_decompose_on_one_thread(monkeypatch, solve):
    observed_counts = set()

    def spy_on(function):
        def record_call(*arguments, **options):
            observed_counts.update(get_thread_counts())
            return function(*arguments, **options)

        return record_call

    for name in ("svd", "eigh"):
        monkeypatch.setattr(np.linalg, name, spy_on(getattr(np.linalg, name)))
    source, target = np.random.default_rng(0).standard_normal((2, 20, 4))
    solve(source, target, WeightedPairs.from_ids(np.arange(20), np.arange(20)))
    assert (observed_counts, get_thread_counts()) == ({1}, {2})
