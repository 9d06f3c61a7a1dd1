"""What reviewing teaches, and how fast the review page answers.

`learning SET...`: a simulated reviewer starts without seeds and answers from a gold dictionary. It skips the
entries that the dictionary lacks and those of the scored part, so every order is scored on the same
untouched headwords. With `--part test` it knows seeds.tsv and dev.tsv, and with `--part dev` seeds.tsv alone.

`latency MODEL`: the time to open the page in Chromium, and of requests while retraining runs.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import numpy as np

import wahei
from benchmarks.common.matching import normalize_exact as normalize
from benchmarks.common.tables import print_header, print_row
from benchmarks.dictionary.entries import read_rows, score_entries
from wahei.entries.inducer import Decisions
from wahei.lexicon.review_order import order_entries
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.retraining import Retrainer

type Order = Callable[[EntryDictionary], np.ndarray]

ORDERS: dict[str, Order] = {"Wahei": order_entries, "frequency": lambda model: model.headword_ids}
ENTRY_COUNTS = (50, 100, 200)
REQUEST_COUNT = 300


def simulate_review(
    model: EntryDictionary, retrainer: Retrainer, directory: Path, part: str, order: Order, counts: list[int]
) -> list[float]:
    """Return P@1 on `part` after each of `counts` entries.

    Entries of `model` are reviewed in `order` against the set in `directory`. `retrainer` runs at those
    points only.
    """
    gold = defaultdict(list)
    for name in ("seeds", "dev")[: 1 + (part == "test")]:
        for headword, translation, *_ in read_rows(directory / f"{name}.tsv"):
            gold[normalize(headword)].append(translation)
    accepted, rejected, precisions = [], [], []
    for previous_count, count in zip([0, *counts], counts, strict=False):
        words = (model.source_terms.table.format_term(term_id) for term_id in order(model).tolist())
        for word in islice((word for word in words if normalize(word) in gold), count - previous_count):
            translations = gold.pop(normalize(word))
            accepted += [(word, translation) for translation in translations]
            for best in model.translate([word], 1)[0]:
                if normalize(best.word) not in map(normalize, translations):
                    rejected.append((word, best.word))
        model = retrainer.retrain(
            Decisions(list(accepted), list(rejected), {word: word for word, _ in accepted})
        )
        precisions.append(score_entries(model, directory / f"{part}.tsv").compute_precisions()[0])
    return precisions


def load_unseeded_model(directory: Path, work_directory: Path) -> EntryDictionary:
    """Return the model induced without seeds from the set in `directory`, cached in `work_directory`."""
    path = work_directory / directory.name
    if not path.exists():
        texts, language = (
            (directory / "source.txt.xz", directory / "target.txt.xz"),
            directory.name.split("-")[1],
        )
        wahei.induce(*texts, source_lang="en", target_lang=language, parallel=True, output=path)
    return wahei.load(path)


def measure_learning(options: argparse.Namespace) -> None:
    """Print P@1 after each of `options.counts` reviewed entries, for each of `options.sets`."""
    print_header("Set", "Order", "Start", *map(str, options.counts))
    rows = defaultdict(list)
    for directory in options.sets:
        model = load_unseeded_model(directory, options.work)
        retrainer = Retrainer(model)
        start = score_entries(model, directory / f"{options.part}.tsv").compute_precisions()[0]
        for name, order in ORDERS.items():
            precisions = simulate_review(model, retrainer, directory, options.part, order, options.counts)
            rows[name].append([start, *precisions])
            print_row(directory.name, name, *rows[name][-1])
    for name, values in rows.items():
        print_row("Mean", name, *np.mean(values, axis=0))


def measure_latency(options: argparse.Namespace) -> None:
    """Print the latencies of the review page for `options.model`."""
    from playwright.sync_api import sync_playwright

    with TemporaryDirectory() as temp_directory, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        ).new_page()
        arguments = ["review", options.model, "--no-browser", "--decisions", Path(temp_directory, "store")]
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "wahei", *arguments], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                url = server.stdout.readline().strip()
                page.goto(url)
                page.wait_for_selector("#examples li")
                print(
                    f"From the command to the first entry with examples: {time.perf_counter() - start:.2f} s"
                )
                page.close()
                measure_requests(HTTPConnection(urlsplit(url).netloc), options.retraining)
            finally:
                server.terminate()


def measure_requests(connection: HTTPConnection, with_retraining: bool) -> None:
    """Print the latencies of API requests on `connection`, during retraining if `with_retraining`."""
    durations, rng = defaultdict(list), random.Random(0)

    def send_request(name: str, body: object = None, **query: object) -> dict:
        start = time.perf_counter()
        path, headers = f"/api/{name}?{urlencode(query)}", {"Content-Type": "application/json"}
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        content = json.load(response)
        durations["search" if "query" in query else name].append(1000 * (time.perf_counter() - start))
        assert response.status == 200, content
        return content

    def wait_for_retraining() -> None:
        while send_request("status")["is_retraining"]:
            time.sleep(0.1)

    for _ in range(REQUEST_COUNT):
        entry = send_request("entry", word=send_request("entries")["entries"][0]["headword"])
        word, translation = entry["headword"], next((item["word"] for item in entry["translations"]), "none")
        send_request("examples", word=word, translation=translation)
        edit = {"type": "verdict", "translation": translation, "verdict": "yes"}
        send_request("edit", {"side": 0, "headword": word, "edit": edit})
        query = rng.choice([word, translation])
        send_request(
            "entries", query=rng.choice([query, query[:1], query[:3], query + query[-1]]), status="all"
        )
    if with_retraining:
        wait_for_retraining()
        start = time.perf_counter()
        send_request("undo", {"side": 0})
        wait_for_retraining()
        print(f"Retraining on {REQUEST_COUNT} entries: {time.perf_counter() - start:.1f} s")
    print()
    print_header("Request", "Median (ms)", "95th percentile (ms)", "Maximum (ms)")
    for name in ("edit", "search", "entries", "entry", "examples"):
        print_row(name, *np.percentile(durations[name], [50, 95, 100]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    learning = commands.add_parser("learning")
    learning.add_argument("sets", type=Path, nargs="+")
    learning.add_argument("--work", type=Path, required=True, help="where the unseeded models are kept")
    learning.add_argument("--part", choices=("dev", "test"), default="dev")
    learning.add_argument("--counts", type=int, nargs="+", default=ENTRY_COUNTS)
    learning.set_defaults(measure=measure_learning)
    latency = commands.add_parser("latency")
    latency.add_argument("model", type=Path)
    latency.add_argument("--retraining", action="store_true", help="also time one whole retraining run")
    latency.set_defaults(measure=measure_latency)
    options = parser.parse_args()
    options.measure(options)


if __name__ == "__main__":
    main()
