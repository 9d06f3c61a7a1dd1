"""Assembly and rendering of the report page."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from wahei.dictionary.pairs import Dictionary
from wahei.evaluation.analysis.error_analysis import classify_errors, summarize_errors
from wahei.evaluation.analysis.frequencies import compute_zipf_slope
from wahei.reporting import embedding_plot
from wahei.reporting.axes import Axis, format_tick
from wahei.reporting.entries import build_lexicon, get_default_size
from wahei.reporting.fonts import load_embedded_fonts
from wahei.reporting.lexicon import Lexicon
from wahei.reporting.plots import Plot, build_plots
from wahei.reporting.run import Run
from wahei.reporting.scores import score_directions
from wahei.reporting.view_model import ReportModel

_EXAMPLES_PER_ERROR_CATEGORY = 4


@dataclass(frozen=True)
class Page:
    """A rendered report, and the data of its plots."""

    html: str
    plots: dict[str, Plot]
    example_count: int  # sentence pairs that the page quotes


def build_page(
    model: ReportModel,
    test: Dictionary | None = None,
    *,
    words: int | None = None,
    title: str | None = None,
    note: str | None = None,
    run: Run | None = None,
) -> Page:
    """Return the report on `model`, with scores and error analysis if `test` is set.

    `words` limits the headwords per direction, `title` and `note` are the heading and footer text, and `run`
    adds the tables of a pipeline run.
    """
    results = [] if test is None else score_directions(model, test)
    plots = build_plots(model, results)
    lexicon = build_lexicon(model, test or (), words or get_default_size(model))
    zipf_slopes = [compute_zipf_slope(counts) if len(counts) > 1 else None for counts in model.counts or ()]
    script = _read_asset("dictionary.js")
    html = _create_environment().get_template("page.html").render(
        title=title or "–".join(model.languages),
        note=note,
        model=model,
        settings=dict(_flatten_settings(model.training)),
        run=run,
        results=results,
        plots=plots,
        zipf_slopes=zipf_slopes,
        errors=[] if test is None else _summarize_test_errors(model, test),
        links=embedding_plot.build_embedding_plot(model, results[0] if results else None),
        map_size=(embedding_plot.WIDTH, embedding_plot.HEIGHT),
        lexicon=lexicon,
        fonts=load_embedded_fonts(_list_spellings(lexicon)),
        style=_read_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("wahei"),
    )  # fmt: skip
    return Page(html, plots, len(lexicon.examples))


def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("wahei.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["create_axis"] = Axis.from_values
    environment.filters |= {
        "format_tick": format_tick,
        "format_count": "{:,}".format,
        "format_score": "{:.1f}".format,
        "format_slope": "{:.2f}".format,
    }
    return environment


def _read_asset(name: str) -> Markup:
    return Markup((files("wahei.reporting") / "templates" / name).read_text("utf-8"))


def _summarize_test_errors(model: ReportModel, test: Dictionary) -> list[dict[str, Any]]:
    errors = classify_errors(model.translator, test, model.space.target.vectors if model.space else None)
    categories = summarize_errors(errors, _EXAMPLES_PER_ERROR_CATEGORY)
    return [category for category in categories if category["words"]]


def _list_spellings(lexicon: Lexicon) -> list[str]:
    return [
        word for side in lexicon.sides for words in (side.words, *side.spellings.values()) for word in words
    ]


def _flatten_settings(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flatten_settings(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, f"{value:.4g}" if isinstance(value, float) else value
