"""Retraining in a child process, so that it holds neither the server's GIL nor its CPU priority."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from wahei.entries.lookup import TermIndex
from wahei.entries.table import EntryTable
from wahei.lexicon.decision_index import get_languages, read_stored_decisions
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.serialization.manifest import load_model
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_NICENESS = 3  # higher values starve it on a busy machine


class BackgroundRetrainer:
    """Retrains the `model` loaded from `model_directory` on the store at `store_path`.

    A thread calls `on_model` with each result. Requests that arrive during a run share the next run.
    """

    def __init__(
        self,
        model: EntryDictionary,
        model_directory: Path,
        store_path: Path,
        on_model: Callable[[EntryDictionary], None],
    ) -> None:
        self._model, self._on_model = model, on_model
        self._command = [sys.executable, "-P", "-m", __name__, str(model_directory), str(store_path)]
        self._condition = threading.Condition()
        self._request_count = self._served_count = 0
        self._is_closed = False
        self._process: subprocess.Popen[bytes] | None = None
        self.error: str | None = None  # of the latest run
        self._thread = threading.Thread(target=self._serve_requests, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """Whether a requested retraining has not finished yet."""
        return self._served_count < self._request_count

    def request_run(self) -> None:
        """Schedule a retraining run without blocking."""
        with self._condition:
            self._request_count += 1
            self._condition.notify_all()

    def close(self) -> None:
        """Stop the child process and the thread."""
        with self._condition:
            self._is_closed = True
            self._condition.notify_all()
            if self._process:
                self._process.kill()
        self._thread.join()
        self._stop_process()

    def _serve_requests(self) -> None:
        """Retrain for each pending request and pass the model to `on_model`, until `close` is called."""
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self.is_running or self._is_closed)
                request_count = self._request_count
            try:
                self._on_model(self._retrain_model())
                self.error = None
            except Exception as error:  # reviewing continues on the previous model
                if self._is_closed:
                    return
                self.error = str(error) or type(error).__name__
                log.warning(f"Retraining failed: {self.error}")
                self._stop_process()
            self._served_count = request_count

    def _retrain_model(self) -> EntryDictionary:
        """Return the model with entry tables retrained by the child process, which is started if needed."""
        model = self._model
        with self._condition:
            if self._is_closed:
                raise ChildProcessError("the retrainer is closed")
            # A separate process group blocks SIGINT from the terminal. The child exits at EOF on stdin.
            process = self._process = self._process or subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=0,
            )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(b"\n")
            process.stdin.flush()
            source_table, target_table = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError) as error:
            raise ChildProcessError(f"the worker exited with status {process.wait()}") from error
        return replace(
            model,
            source_terms=_replace_table(model.source_terms, source_table),
            target_terms=_replace_table(model.target_terms, target_table),
        )

    def _stop_process(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def _replace_table(terms: TermIndex, table: EntryTable) -> TermIndex:
    """Return `terms` with `table`. Raise a `WaheiError` if the word counts of the two tables differ."""
    word_count = len(terms.vocabulary)
    if not np.array_equal(table.terms.counts[:word_count], terms.table.terms.counts[:word_count]):
        raise WaheiError("the model directory was replaced. Restart `wahei review` to use the new model")
    return TermIndex(table, terms.vocabulary)


def _read_requests(requests: threading.Semaphore) -> None:
    """Release `requests` once per byte on standard input, and exit the process at EOF, even during a run."""
    while os.read(sys.stdin.fileno(), 1):
        requests.release()
    os._exit(0)


def _run_worker(model_directory: str, store_path: str) -> None:
    """Write the entry tables, retrained on `store_path` and pickled, once per byte on standard input."""
    requests = threading.Semaphore(0)
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    from wahei.entries.inducer import Decisions
    from wahei.models.retraining import Retrainer

    model = load_model(model_directory)
    assert isinstance(model, EntryDictionary)
    retrainer = Retrainer(model)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        while requests.acquire():
            decisions, headwords = read_stored_decisions(store_path, get_languages(model))
            retrained = retrainer.retrain(Decisions(decisions.accepted, decisions.rejected, *headwords))
            pickle.dump((retrained.source_terms.table, retrained.target_terms.table), output)
            output.flush()


if __name__ == "__main__":
    _run_worker(*sys.argv[1:])
