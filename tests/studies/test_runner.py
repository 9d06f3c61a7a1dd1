"""The study runner: caching, failures, and execution on Dask."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import dask
import distributed  # noqa: F401 (loads its defaults, which leaving an earlier `dask.config.set` would delete)
import psutil
import pytest

from helpers import study_tasks
from helpers.synthetic_data import build_vectors, generate_rotated_pair
from wahei import WaheiError
from wahei.corpus.word_scores import WordScores
from wahei.mapping.settings import AlignSettings
from wahei.studies.execution import code_hash
from wahei.studies.execution import task as task_module
from wahei.studies.execution.runner import ClusterSettings, Runner
from wahei.studies.execution.task import CachedTask, Failure, Task, TaskInput
from wahei.studies.tasks.mapping import fit_map
from wahei.studies.tasks.scoring import ScoringSettings, score_bli

SERIAL = ClusterSettings(workers=0)
PAIR = TaskInput((build_vectors("a b", [[1, 2], [3, 4]]), build_vectors("x", [[5, 5]])))
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def run_tasks(tasks, cache, settings=SERIAL):
    with Runner(cache, settings) as runner:
        return runner.run(tasks)


def create_mixed_tasks():
    """Real fits, tasks that read other tasks, and three ways to fail."""
    source, target, pairs = generate_rotated_pair(300, 16, noise=0.25)
    sides, train, test = TaskInput((source, target)), TaskInput(pairs[:100]), TaskInput(pairs[100:])
    scores = TaskInput((WordScores.from_order(source.vocabulary), WordScores.from_order(target.vocabulary)))
    fits = [
        Task(
            fit_map, sides, train, scores, AlignSettings(method, seeds, ridge=ridge, check_convergence=False)
        )
        for method in ("regression", "self-learning")
        for seeds in (20, 60)
        for ridge in (None, "frequency")
    ]
    return [
        CachedTask(study_tasks.compute_inverse, 0),
        CachedTask(study_tasks.sum_vectors, CachedTask(study_tasks.scale_vectors, PAIR, 0)),
        CachedTask(study_tasks.sum_vectors, Task(study_tasks.scale_vectors, PAIR, 0)),
        CachedTask(
            study_tasks.sum_vectors,
            Task(study_tasks.scale_vectors, CachedTask(study_tasks.scale_vectors, PAIR, 2), 3),
        ),
        *(
            CachedTask(score_bli, fit, test, train, ScoringSettings("csls", ("forward", "reverse")))
            for fit in fits
        ),
    ]


def test_runner_isolates_and_retries_failed_task(tmp_path):
    results = run_tasks(create_mixed_tasks(), tmp_path)
    assert results[:4] == [
        Failure("ZeroDivisionError: division by zero"),
        *[Failure("cannot scale by 0")] * 2,
        [{"total": 120}],
    ]
    assert len({rows[0]["ranks"] for rows in results[4:]}) > 4
    log_path = tmp_path / "later" / "marks"
    assert isinstance(
        run_tasks([CachedTask(study_tasks.compute_square, 2, str(log_path))], tmp_path)[0], Failure
    )
    log_path.parent.mkdir()
    assert run_tasks([CachedTask(study_tasks.compute_square, 2, str(log_path))], tmp_path) == [
        [{"square": 4}]
    ]


def test_runner_resumes_after_interrupt_and_deduplicates_tasks(tmp_path):
    log_path, resume_flag = tmp_path / "marks", tmp_path / "go on"
    tasks = [CachedTask(study_tasks.compute_square, number, str(log_path)) for number in (1, 2, 1, 3)]
    tasks.insert(3, CachedTask(study_tasks.interrupt_unless_exists, str(resume_flag)))
    with pytest.raises(KeyboardInterrupt):
        run_tasks(tasks, tmp_path / "cache")
    assert log_path.read_text().split() == ["1", "2"]
    resume_flag.touch()
    assert [rows[0].get("square") for rows in run_tasks(tasks, tmp_path / "cache")] == [1, 4, 1, None, 9]
    assert log_path.read_text().split() == ["1", "2", "3"]


def test_task_key_depends_on_arguments_vectors_and_vocabulary():
    def compute_key(words="a b", last=4, offset=0):
        return CachedTask(
            study_tasks.sum_vectors, TaskInput((build_vectors(words, [[1, 2], [3, last]]),)), offset
        ).key

    assert compute_key() == compute_key()
    assert len({compute_key(), compute_key(words="a c"), compute_key(last=5), compute_key(offset=1)}) == 4


def test_code_hash_depends_only_on_imported_modules(tmp_path, monkeypatch):
    shutil.copytree(
        code_hash._ROOT / "wahei", tmp_path / "wahei", ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(code_hash, "_ROOT", tmp_path)

    def hash_after_editing(name):
        with (tmp_path / "wahei" / name).open("a") as stream:
            stream.write("edited = True\n")
        code_hash._parse_module.cache_clear()
        return code_hash.compute_code_hash.__wrapped__("wahei.studies.tasks.mapping")

    try:
        first = hash_after_editing("cli/main.py")
        assert hash_after_editing("studies/results.py") == first
        assert hash_after_editing("mapping/initialization/gan.py") != first  # imported inside a function
    finally:
        code_hash._parse_module.cache_clear()


def test_task_fails_on_worker_with_different_code(tmp_path, monkeypatch):
    task = CachedTask(study_tasks.compute_square, 2)
    monkeypatch.setattr(task_module, "compute_code_hash", lambda module: "another")
    assert "another version of Wahei" in run_tasks([task], tmp_path)[0].message


def test_cache_error_names_corrupt_file(tmp_path):
    task = CachedTask(study_tasks.compute_square, 2)
    (tmp_path / f"{task.key}.json").write_text("[{")
    with pytest.raises(WaheiError, match=f"{task.key}.json is corrupt. Delete it"):
        run_tasks([task], tmp_path)


@pytest.mark.parametrize(
    ("settings", "device", "expected_workers"),
    [
        ({}, "cpu", None),
        ({}, "cuda:1", 1),
        ({"workers": 3}, "cuda", 3),
        ({"workers": 0}, "cuda", 0),
        ({"scheduler": "tcp://127.0.0.1:1"}, "cuda", None),
    ],
)
def test_cluster_settings_default_to_one_worker_on_gpu(settings, device, expected_workers):
    assert ClusterSettings(**settings).with_device(device).workers == expected_workers


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers, each a process in its own directory."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", f"{Path(study_tasks.__file__).parents[1]}:{code_hash._ROOT}")
        file, processes = tmp_path_factory.mktemp("scheduler") / "scheduler.json", []

        def start_process(kind, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", "--scheduler-file", file]
            directory = tmp_path_factory.mktemp(kind)
            processes.append(subprocess.Popen([*command, *LOOPBACK, *options], cwd=directory))

        try:
            start_process("scheduler", "--port", "0")
            for _ in range(2):
                start_process("worker", "--nthreads", "1", "--no-nanny")
            while not (file.exists() and file.read_text().rstrip().endswith("}")):
                assert all(process.poll() is None for process in processes)
                time.sleep(0.05)
            yield ClusterSettings(json.loads(file.read_text())["address"]), processes[1:]
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.mark.integration
def test_cluster_sends_input_to_each_worker_once(cluster, tmp_path):
    settings, workers = cluster
    for name in ("arrivals", "meeting"):
        (tmp_path / name).mkdir()
    data = TaskInput(study_tasks.TransferCountingList([str(tmp_path / "arrivals")]))
    with Runner(tmp_path / "cache", settings) as runner:
        for numbers in (range(20), range(20, 30)):
            results = runner.run(
                [
                    CachedTask(study_tasks.wait_for_two_processes, data, str(tmp_path / "meeting"), n)
                    for n in numbers
                ]
            )
            assert results == [[{"number": number, "length": 1}] for number in numbers]
    assert [(tmp_path / "arrivals" / str(worker.pid)).read_text() for worker in workers] == ["here\n"] * 2


@pytest.mark.integration
def test_cluster_results_equal_serial_results(cluster, tmp_path):
    assert run_tasks(create_mixed_tasks(), tmp_path / "cluster", cluster[0]) == run_tasks(
        create_mixed_tasks(), tmp_path / "serial"
    )
    files = [
        {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*.*")}
        for directory in (tmp_path / "cluster", tmp_path / "serial")
    ]
    assert files[0] == files[1]


@pytest.mark.integration
def test_cluster_resumes_from_cached_vectors(cluster, tmp_path):
    doubled = CachedTask(study_tasks.scale_vectors, PAIR, 2)
    run_tasks([CachedTask(study_tasks.sum_vectors, doubled)], tmp_path)
    assert run_tasks([CachedTask(study_tasks.sum_vectors, doubled, 1)], tmp_path, cluster[0]) == [
        [{"total": 41}]
    ]


@pytest.mark.integration
def test_cluster_recovers_from_killed_worker(cluster, tmp_path):
    """The last to use the cluster. The worker dies in a task, holding the data and with more in its queue."""
    settings, workers = cluster
    tasks = [
        CachedTask(
            study_tasks.kill_worker_once,
            CachedTask(study_tasks.scale_vectors, PAIR, 5),
            str(tmp_path / "killed"),
        ),
        *create_mixed_tasks(),
    ]
    results = run_tasks(tasks, tmp_path / "cluster", settings)
    killed = [worker.pid for worker in workers if worker.poll() is not None]
    assert killed == [int((tmp_path / "killed").read_text())]
    assert results == run_tasks(tasks, tmp_path / "serial")


@pytest.mark.integration
def test_local_cluster_listens_on_loopback_and_survives_fatal_task(tmp_path):
    tasks = [CachedTask(study_tasks.kill_worker), CachedTask(study_tasks.sum_vectors, PAIR)]
    existing_processes = set(psutil.Process().children(recursive=True))
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        Runner(tmp_path, ClusterSettings(workers=1)) as runner,
    ):
        failure, result = runner.run(tasks)
        assert runner.run([CachedTask(study_tasks.sum_vectors, PAIR, 1)]) == [[{"total": 21}]]
        processes = {psutil.Process(), *psutil.Process().children(recursive=True)} - existing_processes
        listening = [
            connection.laddr.ip
            for process in processes
            for connection in process.net_connections()
            if connection.status == "LISTEN"
        ]
    assert ("worker died" in failure.message, result) == (True, [{"total": 20}])
    assert set(listening) == {"127.0.0.1"}


@contextmanager
def reserve_unused_address():
    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        reserved.bind(("127.0.0.1", 0))
        yield ClusterSettings(f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


@pytest.mark.integration
def test_runner_reports_unreachable_scheduler_unless_all_tasks_are_cached(tmp_path):
    with reserve_unused_address() as settings:
        with pytest.raises(WaheiError, match="cannot reach a Dask scheduler at tcp://127"):
            run_tasks([CachedTask(study_tasks.compute_square, 2)], tmp_path, settings)
        assert run_tasks([CachedTask(study_tasks.compute_square, 2)], tmp_path) == run_tasks(
            [CachedTask(study_tasks.compute_square, 2)], tmp_path, settings
        )
    with pytest.raises(WaheiError, match="cannot be set together"):
        ClusterSettings(settings.scheduler, 2)
