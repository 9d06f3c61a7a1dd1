"""Task functions for the runner's tests, in a module that workers can import."""

import os
import signal
import time
from pathlib import Path

from wahei import WaheiError
from wahei.vectors.vectors import Vectors


class TransferCountingList(list):
    """When unpickled, appends a line to a file named after the process ID, in the directory `self[0]`."""

    def __reduce__(self):
        return _record_transfer, (list(self),)


def _record_transfer(values):
    with Path(values[0], str(os.getpid())).open("a") as stream:
        stream.write("here\n")
    return TransferCountingList(values)


def compute_square(number, log_path=None):
    if log_path:
        with Path(log_path).open("a") as stream:
            stream.write(f"{number}\n")
    return [{"square": number**2}]


def scale_vectors(vectors, factor):
    if not factor:
        raise WaheiError("cannot scale by 0")
    return tuple(Vectors(side.vocabulary, side.matrix * factor) for side in vectors)


def sum_vectors(vectors, offset=0):
    return [{"total": float(sum(side.matrix.sum() for side in vectors)) + offset}]


def compute_inverse(number):
    return [{"inverse": 1 / number}]


def wait_for_two_processes(data, directory, number):
    """Return only after two processes have entered this function."""
    Path(directory, str(os.getpid())).touch()
    deadline = time.monotonic() + 120
    while len(list(Path(directory).iterdir())) < 2:
        assert time.monotonic() < deadline, "no second process has started"
        time.sleep(0.01)
    return [{"number": number, "length": len(data)}]


def interrupt_unless_exists(path):
    if not Path(path).exists():
        raise KeyboardInterrupt
    return [{}]


def kill_worker_once(vectors, path):
    if not Path(path).exists():
        Path(path).write_text(str(os.getpid()))
        kill_worker()
    return sum_vectors(vectors)


def kill_worker():
    os.kill(os.getpid(), signal.SIGKILL)
