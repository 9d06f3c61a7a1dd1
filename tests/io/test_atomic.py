"""Atomic writes under SIGKILL, file size limits and concurrent writers."""

import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from wahei import WaheiError
from wahei.io.atomic import replace_directory_atomically, write_array, write_lines

# Child process n sends itself SIGKILL before its nth file system change.
KILLED_WRITER_SCRIPT = """
import os, signal, sys
from wahei.io.atomic import replace_directory_atomically

def kill_at_step(event, _):
    if event in {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod"} and not next(steps_left):
        os.kill(os.getpid(), signal.SIGKILL)

import filelock
for steps, path in enumerate(sys.argv[1:]):
    steps_left = iter(range(steps, -100, -1))
    if not os.fork():
        sys.addaudithook(kill_at_step)
        with replace_directory_atomically(path) as temp_directory:
            for name in "ab":
                (temp_directory / name).write_text("new")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def write_directory(directory, text):
    with replace_directory_atomically(directory) as temp_directory:
        for name in "ab":
            (temp_directory / name).write_text(text)


def read_directory(directory):
    return [path.read_text() for path in sorted(directory.iterdir())]


@contextmanager
def limit_file_size(max_bytes):
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, original_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)


def test_replace_directory_recovers_from_kill_at_any_step(tmp_path):
    directories = [tmp_path / str(step) / "model" for step in range(16)]
    for directory in directories:
        write_directory(directory, "old")
    exit_codes = subprocess.check_output([sys.executable, "-c", KILLED_WRITER_SCRIPT, *directories]).split()
    assert (int(exit_codes[0]), int(exit_codes[-1])) == (-signal.SIGKILL, 0)
    assert sum(not directory.exists() for directory in directories) == 1  # between the two renames
    for directory in directories:
        with pytest.raises(KeyboardInterrupt), replace_directory_atomically(directory):
            raise KeyboardInterrupt
        assert read_directory(directory) in (["old", "old"], ["new", "new"])
        assert list(directory.parent.iterdir()) == [directory]


@pytest.mark.parametrize("element_count", [100, 100_000])
def test_write_array_over_size_limit_keeps_previous_directory(tmp_path, element_count):
    write_directory(tmp_path / "model", "old")
    with (
        pytest.raises(WaheiError, match="File too large"),
        limit_file_size(4 * element_count),
        replace_directory_atomically(tmp_path / "model") as temp_directory,
    ):
        write_array(temp_directory / "a.npy", np.ones(element_count, np.float32))
    assert read_directory(tmp_path / "model") == ["old", "old"]


def test_write_array_round_trips_any_memory_layout(tmp_path):
    array = np.arange(12, dtype=np.float32).reshape(3, 4)
    for view in (array, array.T, array[::2], array[:0]):
        write_array(tmp_path / "a.npy", view)
        assert np.array_equal(np.load(tmp_path / "a.npy"), view)


def test_replace_directory_serializes_concurrent_writers(tmp_path):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda number: write_directory(tmp_path / "model", str(number)), range(40)))
    first, second = read_directory(tmp_path / "model")
    assert first == second
    assert list(tmp_path.iterdir()) == [tmp_path / "model"]


def test_atomic_replacement_preserves_permissions(write_file, tmp_path):
    path = write_file("private/a", "old")
    path.chmod(0o600)
    write_lines(path, ["new"])
    assert path.stat().st_mode & 0o777 == 0o600
    path.parent.chmod(0o700)
    write_directory(path.parent, "new")
    assert path.parent.stat().st_mode & 0o777 == 0o700
