"""Deferred function calls, which can be looked up in a cache or sent to another machine."""

import logging
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from wahei.io.checkpoints import compute_fingerprint
from wahei.studies.execution.code_hash import compute_code_hash
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.utils.parallel import get_blas_controller


class TaskInput:
    """A `value` that many tasks read. It is hashed once, and sent to each worker once."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.key = compute_fingerprint(_to_plain_data(value))


class Task:
    """A deferred call of `function`, evaluated inside each cached task that has it as an argument.

    Each of `arguments` is a plain setting, or a `TaskInput` or `Task`, which is replaced by its value.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments
        self.code_hash = compute_code_hash(function.__module__)
        argument_keys = [
            argument.key if isinstance(argument, TaskInput | Task) else argument for argument in arguments
        ]
        self.key: str = compute_fingerprint(
            function.__module__, function.__qualname__, self.code_hash, argument_keys
        )

    def collect_inputs(self) -> dict[str, TaskInput | CachedTask]:
        """Return the `TaskInput`s and `CachedTask`s among the arguments and those of nested tasks, by key."""
        dependencies: dict[str, TaskInput | CachedTask] = {}
        for argument in self.arguments:
            if isinstance(argument, TaskInput | CachedTask):
                dependencies[argument.key] = argument
            elif isinstance(argument, Task):
                dependencies |= argument.collect_inputs()
        return dependencies


class CachedTask(Task):
    """A call that is run and cached on its own. It returns rows of plain values, or a tuple of `Vectors`."""


class Failure(NamedTuple):
    """The outcome of a failed task. It is not cached, so the next run retries the task."""

    message: str

    @classmethod
    def from_exception(cls, error: BaseException) -> Failure:
        """Return the failure for `error`, with its type name unless it is a `WaheiError`."""
        return cls(str(error) if isinstance(error, WaheiError) else f"{type(error).__name__}: {error}")


class _InputReference(NamedTuple):
    key: str


class TaskSpec:
    """A `task` without its input data, which is small enough to send with every call."""

    def __init__(self, task: Task) -> None:
        self._function, self._code_hash, self._key = task.function, task.code_hash, task.key
        self._input_keys = list(task.collect_inputs())
        self._arguments = [_strip_data(argument) for argument in task.arguments]

    def execute(self, *inputs: Any) -> Any:
        """Return the task's result. `inputs` are the values of `Task.collect_inputs`, in that order."""
        level = log.level
        log.setLevel(logging.ERROR)  # hundreds of fits would each log their dictionary's statistics
        try:
            # BLAS rounds differently with more threads, and the result must not depend on where it ran.
            with get_blas_controller().limit(limits=1, user_api="blas"):
                return self._evaluate_call(dict(zip(self._input_keys, inputs, strict=True)))
        finally:
            log.setLevel(level)

    def _evaluate_call(self, values: dict[str, Any]) -> Any:
        if compute_code_hash(self._function.__module__) != self._code_hash:
            raise WaheiError(
                f"a worker has another version of Wahei: the code hash of {self._function.__module__} "
                "differs. Install the client's version on the worker, and restart it."
            )

        def resolve_argument(argument: Any) -> Any:
            if isinstance(argument, TaskSpec):
                return argument._evaluate_call(values)
            return values[argument.key] if isinstance(argument, _InputReference) else argument

        if self._key not in values:
            values[self._key] = self._function(*map(resolve_argument, self._arguments))
        return values[self._key]


def _strip_data(argument: Any) -> Any:
    """Return `argument`, with inputs and cached tasks replaced by references to their keys."""
    if isinstance(argument, TaskInput | CachedTask):
        return _InputReference(argument.key)
    return TaskSpec(argument) if isinstance(argument, Task) else argument


def _to_plain_data(value: Any) -> Any:
    if isinstance(value, Vocabulary):
        return value.words, value.settings, value.variants
    if is_dataclass(value):
        return [_to_plain_data(getattr(value, field.name)) for field in fields(value)]
    return tuple(map(_to_plain_data, value)) if isinstance(value, tuple) else value
