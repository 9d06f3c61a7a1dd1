"""Wall-clock time and peak memory of whole processes."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from threading import Timer

DEFAULT_TIMEOUT_SECONDS = 10**6
_KIB_PER_MB = 1024


@dataclass(frozen=True)
class Run:
    """A process's wall-clock time, peak resident memory and standard output."""

    seconds: float
    megabytes: float
    output: str
    finished: bool = True  # False after a timeout

    def __add__(self, next_run: Run) -> Run:
        """Return the cost of this run followed by `next_run`: the total time and the higher peak."""
        return Run(self.seconds + next_run.seconds, max(self.megabytes, next_run.megabytes), next_run.output)


def run_command(*command: object, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> Run:
    """Run `command` for at most `timeout` seconds, and return its measurements. Exit if it fails.

    Time spent suspended (`kill -STOP`) is not counted.
    """
    arguments = list(map(str, command))
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        seconds, resume_time = 0.0, time.perf_counter()
        process = subprocess.Popen(arguments, stdout=stdout, stderr=stderr)
        while True:
            kill_timer = Timer(timeout - seconds, os.kill, (process.pid, signal.SIGKILL))
            kill_timer.daemon = True
            kill_timer.start()
            _, status, usage = os.wait4(process.pid, os.WUNTRACED)
            kill_timer.cancel()
            seconds += time.perf_counter() - resume_time
            if not os.WIFSTOPPED(status):
                break
            os.waitid(os.P_PID, process.pid, os.WCONTINUED | os.WEXITED | os.WNOWAIT)
            resume_time = time.perf_counter()
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode and seconds < timeout:
            raise SystemExit(
                f"{' '.join(arguments)} exited with status {process.returncode}:\n{stderr.read()}"
            )
        return Run(seconds, usage.ru_maxrss / _KIB_PER_MB, stdout.read(), finished=not process.returncode)


def run_wahei(*arguments: object) -> Run:
    """Run the `wahei` command with `arguments`, and return its measurements."""
    return run_command(sys.executable, "-m", "wahei", *arguments)


def call_in_subprocess[Result](function: Callable[..., Result], *arguments: object) -> Result:
    """Return `function(*arguments)` from a new process, whose memory does not count toward later runs."""
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(function, *arguments).result()


def get_child_cpu_seconds() -> float:
    """Return the total user and system CPU time of the finished child processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
