"""Runs commands in subprocesses with a file size limit. A fork server saves each one its imports."""

import multiprocessing
import os
import resource
import shlex
import signal

from click.testing import CliRunner

from wahei.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [f"wahei.api.{name}" for name in ("align", "embed", "encoders", "induce", "llm")]
    + ["wahei.lm.training.embert", "wahei.vectors.formats.text", "lightgbm", "openpyxl", "torch._dynamo"]
)


class CommandProcess:
    """A running command. A write beyond `max_file_size` bytes fails or, with `kill_on_limit`, kills it."""

    def __init__(self, command, max_file_size=resource.RLIM_INFINITY, kill_on_limit=False):
        self._receiver, sender = _CONTEXT.Pipe(duplex=False)
        self._process = _CONTEXT.Process(
            target=_run_command, args=(command, max_file_size, kill_on_limit, sender), daemon=True
        )
        self._process.start()
        sender.close()

    def wait_for_exit(self):
        """Wait for the process, and return its exit status and its last message."""
        try:
            return self._receiver.recv()
        except EOFError:
            return None, "killed"
        finally:
            self._process.join()


def _run_command(command, max_file_size, kill_on_limit, sender):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kill_on_limit else signal.SIG_IGN)
    result = CliRunner().invoke(main, shlex.split(command))
    has_crashed = result.exception and not isinstance(result.exception, SystemExit)
    last_message = repr(result.exception) if has_crashed else result.stderr.strip().rpartition("\n")[2]
    sender.send((result.exit_code, last_message))
