"""`wahei report`."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from wahei.api.arguments import DictionaryInput, resolve_model_dictionary
from wahei.api.load import load
from wahei.dictionary.translator import Translator
from wahei.io.outputs import check_output, write_output
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.reporting.page import Page, build_page
from wahei.reporting.view_model import ReportModel
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_VERSION_LINE = re.compile(rb"<p>Made by Wahei [\w.+]+")


def report(
    model: FilePath | Translator,
    output: FilePath,
    *,
    force: bool = False,
    test: DictionaryInput | None = None,
    words: int | None = None,
    examples: bool = True,
    title: str | None = None,
    note: str | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> None:
    """Write an HTML page about `model` (a path or a loaded model) to `output`, and return None.

    `test`, a path in `encoding` or a list of word pairs, adds scores, plots and an error analysis. `words`
    limits the headwords per direction, and `examples` includes example sentences. `title` is the page's
    heading, and `note` a line in its footer. `force` replaces an `output` that Wahei did not write, or that
    was edited since.
    """
    if Path(output).suffix.lower() not in {".html", ".htm"}:
        raise WaheiError(f"cannot write {output}: `output` must end in .html or .htm")
    if words is not None and words < 1:
        raise WaheiError(f"`words` must be at least 1, got {words}")

    @cache
    def build_report() -> Page:
        report_model = ReportModel.from_translator(
            load(model) if isinstance(model, str | os.PathLike) else model
        )
        pairs = None if test is None else resolve_model_dictionary(report_model.translator, test, encoding)
        if not examples:
            report_model = replace(report_model, example=None)
        return build_page(report_model, pairs, words=words, title=title, note=note)

    def is_same_report(path: Path) -> bool:
        """Return whether `path` contains this report, apart from the version line."""
        content, match_count = _VERSION_LINE.subn(b"", path.read_bytes())
        return match_count > 0 and content == _VERSION_LINE.sub(b"", f"{build_report().html}\n".encode())

    destination = check_output(output, "report", inputs=[test], force=force, recognize=is_same_report)
    page = build_report()
    with write_output(destination) as temp_path:
        temp_path.write_bytes(f"{page.html}\n".encode())
    log.info(f"Wrote {output}.")
    if page.example_count:
        log.info(
            f"It quotes {page.example_count:,} sentence pairs of your texts. `examples=False` omits them."
        )
