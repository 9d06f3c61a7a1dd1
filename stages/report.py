"""Write the run's HTML report, and the data files for `dvc plots`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from wahei.corpus.corpus import Corpus
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.io.atomic import write_lines
from wahei.models.serialization.manifest import load_model
from wahei.reporting.page import build_page
from wahei.reporting.plot_files import write_plot_files
from wahei.reporting.run import Method, Run
from wahei.reporting.view_model import ReportModel

from .common import CORPUS, DICTIONARY, MAPS, METRICS, SIDES, run_stage


def write_report() -> None:
    """Write report.html and the plot data for the best model of the summary."""
    summary = _read_metrics("summary")
    methods = [Method.from_metrics(name, _read_metrics(f"maps/{name}")) for name in summary["p_at_5"]]
    best_name = summary["best"]["map"]
    translation = {name: _read_metrics(f"maps/mt/{name}") for name in summary.get("chrf", ())}

    train, test = (read_dictionary(DICTIONARY / f"{part}.tsv") for part in ("train", "test"))
    source, target = (Corpus.load(CORPUS / side).counts for side in SIDES)
    # Exclude the same words as `evaluate`, so that the report agrees with the metrics.
    report_model = replace(
        ReportModel.from_translator(replace(load_model(MAPS / best_name), seeds=train)),
        counts=(source, target),
    )
    page = build_page(report_model, test, run=Run(methods, best_name, _read_metrics("corpus"), translation))
    write_lines("report.html", [page.html])
    write_plot_files(METRICS / "plots", page.plots, methods)


def _read_metrics(name: str) -> Any:
    return json.loads(Path(METRICS, f"{name}.json").read_bytes())


if __name__ == "__main__":
    run_stage(write_report)
