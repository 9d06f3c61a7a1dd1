"""Execution of uncached tasks, serially or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from wahei.io.text_files import FilePath
from wahei.studies.execution.cache import Cache
from wahei.studies.execution.task import CachedTask, Failure, TaskInput, TaskSpec
from wahei.utils.errors import WaheiError, import_extra
from wahei.utils.logging import log, track_progress
from wahei.utils.settings import NonNegative, Settings


class ClusterSettings(Settings, frozen=True):
    """The `cluster` group of studies/params.yaml."""

    scheduler: str | None = None  # the address of a running Dask scheduler
    workers: NonNegative | None = None  # local processes: by default one per core; 0 runs serially

    def __post_init__(self) -> None:
        if self.scheduler and self.workers is not None:
            raise WaheiError(
                "`workers` counts local processes, so it cannot be set together with `scheduler`; "
                f"got workers={self.workers} and scheduler={self.scheduler!r}"
            )

    def with_device(self, device: str) -> Self:
        """Return these settings with one local worker by default if `device` is a GPU."""
        is_default = not self.scheduler and self.workers is None
        return replace(self, workers=1) if is_default and device.partition(":")[0] != "cpu" else self


class Runner:
    """A context manager that runs tasks with the cache directory `cache`.

    It starts or joins the cluster of `settings` only when the first task has to run.
    """

    def __init__(self, cache: FilePath, settings: ClusterSettings) -> None:
        self.cache_directory = Path(cache).absolute()
        self._cache = Cache(cache)
        self._settings = settings
        self._cluster: Any = None
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def run(self, tasks: Sequence[CachedTask]) -> list[Any]:
        """Return the result or `Failure` of each of `tasks`. Each result is cached as soon as it is ready."""
        missing: dict[str, CachedTask] = {}
        for task in tasks:
            self._collect_uncached_tasks(task, missing)
        cached_count = len({task.key for task in tasks} - missing.keys())
        log.info(f"Tasks: {len(missing)} to run, {cached_count} cached.")
        failures = {}
        if missing:
            run_tasks = self._run_tasks_serially if self._settings.workers == 0 else self._get_cluster().run
            for task, outcome in track_progress(
                run_tasks([*missing.values()]), "tasks", total=len(missing), unit="task"
            ):
                if isinstance(outcome, Failure):
                    failures[task.key] = outcome
                else:
                    self._cache[task.key] = outcome
        return [self._cache[task.key] if task.key in self._cache else failures[task.key] for task in tasks]

    def _collect_uncached_tasks(self, task: CachedTask, missing: dict[str, CachedTask]) -> None:
        """Add `task` and its dependencies to `missing` in topological order, unless they are cached."""
        if task.key not in missing and task.key not in self._cache:
            for node in task.collect_inputs().values():
                if isinstance(node, CachedTask):
                    self._collect_uncached_tasks(node, missing)
            missing[task.key] = task

    def _run_tasks_serially(self, tasks: Sequence[CachedTask]) -> Iterator[tuple[CachedTask, Any]]:
        failures: dict[str, Failure] = {}
        for task in tasks:
            inputs = [
                node.value if isinstance(node, TaskInput) else failures.get(key) or self._cache[key]
                for key, node in task.collect_inputs().items()
            ]
            try:
                outcome = next((node for node in inputs if isinstance(node, Failure)), None)
                outcome = outcome or TaskSpec(task).execute(*inputs)
            except Exception as error:
                outcome = Failure.from_exception(error)
            if isinstance(outcome, Failure):
                failures[task.key] = outcome
            yield task, outcome

    def _get_cluster(self) -> Any:
        if not self._cluster:
            import_extra("distributed", "studies")
            from wahei.studies.execution.cluster import Cluster, connect_client

            client = self._exit_stack.enter_context(
                connect_client(self._settings.scheduler, self._settings.workers)
            )
            self._cluster = Cluster(client, self._cache)
        return self._cluster
