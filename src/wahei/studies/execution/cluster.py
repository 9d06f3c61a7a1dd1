"""Execution of tasks on Dask. All data is sent through the scheduler, so workers need no shared disk."""

import io
import logging
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from typing import Any

import dask
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed

from wahei.studies.execution.cache import Cache
from wahei.studies.execution.task import CachedTask, Failure, TaskInput, TaskSpec
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.utils.parallel import get_cpu_count

_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "1 TB",  # see _ConstantTask
    "distributed.scheduler.active-memory-manager.start": False,  # it would evict a worker's vectors
    "distributed.scheduler.worker-ttl": None,  # a worker sends no heartbeat while in compiled code
}


@contextmanager
def connect_client(scheduler: str | None, workers: int | None) -> Iterator[Client]:
    """Yield a client of `scheduler`, or else of `workers` local processes that listen on loopback only."""
    with dask.config.set(_CONFIG), ExitStack() as exit_stack:
        local_cluster = None
        if not scheduler:
            local_cluster = LocalCluster(
                n_workers=workers or get_cpu_count(),
                threads_per_worker=1,  # thread limits and random seeds belong to a whole process
                memory_limit=0,  # one task may need far more than an equal share
                host="127.0.0.1",
                dashboard_address=None,
                silence_logs=logging.CRITICAL,
            )
            exit_stack.enter_context(local_cluster)
        try:
            client = exit_stack.enter_context(Client(local_cluster or scheduler, set_as_default=False))
        except (OSError, ValueError) as error:
            raise WaheiError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
        if not client.nthreads():
            log.warning(f"The scheduler at {scheduler} has no workers yet. Waiting for one.")
        yield client


class Cluster:
    """Runs tasks through a Dask `client`, and reads their finished dependencies from `cache`."""

    def __init__(self, client: Client, cache: Cache) -> None:
        self._client = client
        self._cache = cache
        # These references keep the inputs in the workers' memory between grids.
        self._input_futures: dict[str, Future[Any]] = {}

    def run(self, tasks: Sequence[CachedTask]) -> Iterator[tuple[CachedTask, Any]]:
        """Yield each of `tasks` with its result or `Failure`, in order of completion."""
        pending = self._submit_tasks(tasks)
        killed_keys = set()
        for future in as_completed(pending, loop=self._client.loop):
            task = pending.pop(future)
            try:
                outcome = future.result()
            except KilledWorker:
                if len(tasks) > 1:
                    killed_keys.add(task.key)
                    continue
                outcome = Failure(
                    "the task's worker died on every attempt, possibly because it ran out of memory"
                )
            except Exception as error:
                if self._client.status != "running" or future.cancelled():
                    raise WaheiError(
                        "the connection to the scheduler was lost. Run again to resume the study."
                    ) from error
                outcome = Failure.from_exception(error)
            yield task, outcome
        # Dask fails every task in a killed worker's queue. Bisection isolates the one that killed it.
        killed_tasks = [task for task in tasks if task.key in killed_keys]
        for half in filter(
            None, (killed_tasks[: len(killed_tasks) // 2], killed_tasks[len(killed_tasks) // 2 :])
        ):
            yield from self.run(half)

    def _submit_tasks(self, tasks: Sequence[CachedTask]) -> dict[Future[Any], CachedTask]:
        self._input_futures = {
            key: future for key, future in self._input_futures.items() if future.status != "error"
        }
        futures: dict[str, Future[Any]] = {}

        def get_future(node: TaskInput | CachedTask) -> Future[Any]:
            known_futures = self._input_futures if isinstance(node, TaskInput) else futures
            if node.key not in known_futures:
                if isinstance(node, TaskInput):
                    known_futures[node.key] = self._submit_call("input", _ConstantTask(node.value))
                elif node.key in self._cache:
                    known_futures[node.key] = self._submit_call("input", _ConstantTask(self._cache[node.key]))
                else:
                    inputs = map(get_future, node.collect_inputs().values())
                    known_futures[node.key] = self._submit_call(
                        node.function.__name__, _execute_task_silently, TaskSpec(node), *inputs
                    )
            return known_futures[node.key]

        return {get_future(task): task for task in tasks}

    def _submit_call(self, name: str, *call: Any) -> Future[Any]:
        # With a repeated key, Dask would return the first attempt's failure for a retry.
        return self._client.submit(*call, key=f"{name}-{uuid.uuid4().hex}")


class _ConstantTask:
    """A task that returns `value`. Unlike scattered data, it can be recomputed after a worker dies."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __call__(self) -> Any:
        return self._value


def _execute_task_silently(spec: TaskSpec, *inputs: Any) -> Any:
    with redirect_stderr(io.StringIO()):  # local workers would overwrite the study's progress bar
        return spec.execute(*inputs)
