"""A small model with entries, and a review server in a child process."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import numpy as np

import wahei

TRANSLATIONS = {
    "water": "ঈশিং", "house": "য়ুম", "dog": "হুই", "tree": "উপাল", "river": "তুরেল", "road": "লম্বী",
    "flower": "লৈরাং", "book": "লাইরিক", "bird": "উচেক", "stone": "নুং", "village": "খুঙ্গং", "hill": "চীং",
}  # fmt: skip
SEEDS = [("hill", "চীং")]
MARKUP = "<img src=x onerror=alert(1)>"


def write_entry_model(directory, dictionary=SEEDS):
    """Induce English-Manipuri entries. Each noun has a plural, and each line has a tag and an emoji."""
    rng = np.random.default_rng(0)
    source_lines, target_lines = [], []
    for _ in range(250):
        pairs = [
            (f"{word}s", f"{TRANSLATIONS[word]}শিং") if rng.random() < 0.3 else (word, TRANSLATIONS[word])
            for word in rng.choice(list(TRANSLATIONS), 4, replace=False)
        ]
        source, target = (" ".join(side) for side in zip(*pairs, strict=True))
        source_lines.append(f"😀 {source} </p>.")
        target_lines.append(f"{target}।")
    languages = {"source_lang": "en", "target_lang": "mni"}
    wahei.induce(source_lines, target_lines, dictionary, **languages, parallel=True, output=directory)
    return directory


class ReviewServer:
    def __init__(self, model_directory, store_path, port=0):
        arguments = [model_directory, "--no-browser", "--decisions", store_path, "--port", str(port)]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "wahei", "review", *arguments], stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().strip()
        self.port = urlsplit(self.url).port

    def send_request(self, route, body=None, headers=None, **query):
        """Return the status and the JSON content of the response."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            "POST" if body else "GET", f"/api/{route}?{urlencode(query)}", content, headers or {}
        )
        response = connection.getresponse()
        result = response.status, json.load(response)
        connection.close()
        return result

    @contextmanager
    def suspend(self):
        """Stop the server process, so that requests stay pending until the context exits."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def kill(self):
        """End the server with SIGKILL."""
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
