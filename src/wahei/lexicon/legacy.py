"""Reading the exports of release 0.2.0, which do not record what was exported."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.sax.saxutils import unescape

from wahei.dictionary.formats.lift_writer import LIFT_PROLOG
from wahei.dictionary.review_decisions import (
    ReviewDecisions,
    UntracedCorrection,
    contains_form,
    find_untraced_corrections,
)
from wahei.dictionary.review_table import (
    ACCEPTED,
    ORIGIN,
    Pair,
    ReviewRow,
    ReviewTable,
    format_origin,
)
from wahei.dictionary.translator import Model
from wahei.lexicon.suggestions import get_pair_key
from wahei.models.induced_dictionary import InducedDictionary
from wahei.utils.logging import log

_MAX_CANDIDATES = 1000


def reject_replaced_translations(model: InducedDictionary, decisions: ReviewDecisions) -> InducedDictionary:
    """Return `model` with the pairs that the untraced corrections in `decisions` replaced added to
    `rejected`.
    """
    corrections = decisions.orient_pairs(model.source_words, model.target_words).untraced_corrections
    pairs = [pair for correction in corrections for pair in _trace_correction(model, correction)]
    return replace(model, rejected=list(dict.fromkeys([*model.rejected, *pairs]))) if pairs else model


def infer_origins(
    model: InducedDictionary, table: ReviewTable, set_cells: Callable[[int, dict[str, str | float]], None]
) -> tuple[list[ReviewRow], list[Pair]]:
    """Return the rows of `table` with origins inferred for 0.2.0 exports, and the possibly replaced pairs.

    A 0.2.0 row counts as unedited only if its pair and examples match `model`. A correction that may have
    replaced any of several pairs gets no origin; those pairs are the second result. Inferred values are
    written with `set_cells`.
    """
    rows = {row.index: row for row in table.rows}
    legacy_rows = [
        row for row in table.rows if not row.exported_pair and row.confidence is not None and all(row.pair)
    ]
    if not legacy_rows:
        return table.rows, []
    sources = list(dict.fromkeys(row.pair[0] for row in legacy_rows))
    scores = {
        source: {word: round(score, 4) for word, score in candidates}
        for source, candidates in zip(sources, model.translate(sources, _MAX_CANDIDATES), strict=True)
    }
    open_rows = [row for row in legacy_rows if row.confidence not in (0, 1)]
    is_same_model = 2 * sum(row.confidence in scores[row.pair[0]].values() for row in open_rows) > len(
        open_rows
    )
    listed_keys = {get_pair_key(model, row.pair) for row in table.rows}
    untraced_corrections = find_untraced_corrections(table)
    ambiguous_pairs: list[Pair] = []
    for row in legacy_rows:
        source, verdict = row.pair[0], row.verdict
        pair_scores = {(source, word): score for word, score in scores[source].items()}
        key = get_pair_key(model, row.pair)
        current_score = next(
            (score for pair, score in pair_scores.items() if get_pair_key(model, pair) == key), None
        )
        replaced_pairs: list[Pair] = []
        if current_score != row.confidence:
            # A corrected row still has the confidence of the translation that it replaced.
            replaced_pairs += (
                pair
                for pair, score in pair_scores.items()
                if is_same_model
                and 1 > score == row.confidence
                and get_pair_key(model, pair) not in listed_keys
            )
            if correction := untraced_corrections.get(row.index):
                if not verdict:
                    set_cells(row.index, {"verdict": (verdict := ACCEPTED)})
                if not replaced_pairs and len(replaced_pairs := _trace_correction(model, correction)) > 1:
                    ambiguous_pairs += replaced_pairs
                    rows[row.index] = replace(row, verdict=verdict)
                    continue
        exported_pair = next(iter(replaced_pairs), row.pair)
        is_unedited = False
        if current_score is not None and not replaced_pairs and not verdict:
            set_cells(row.index, {"confidence": current_score})
            is_unedited = row.examples in (("", ""), model.example(*row.pair))
        set_cells(row.index, {ORIGIN: format_origin(exported_pair)})
        rows[row.index] = replace(row, verdict=verdict, exported_pair=exported_pair, is_unedited=is_unedited)
    return list(rows.values()), ambiguous_pairs


def _trace_correction(model: InducedDictionary, correction: UntracedCorrection) -> list[Pair]:
    """Return the pairs that `correction` may have replaced: candidates in its example that have no row."""
    listed_targets = set(map(model.target_words.get_canonical_key, correction.listed_targets))
    words = [
        word
        for word, confidence in model.translate([correction.source], _MAX_CANDIDATES)[0]
        if confidence < 1
        and model.target_words.get_canonical_key(word) not in listed_targets
        and contains_form(correction.target_example, word, None)
    ]
    if len(words) > 1:
        log.warning(
            f"The correction of {correction.source!r} replaced one of {', '.join(map(repr, words))}, so all "
            f"are left out. To keep one, add a row for it with the verdict {ACCEPTED}."
        )
    return [(correction.source, word) for word in words]


def is_legacy_lift(model: Model, path: Path) -> bool:
    """Return whether `path` is a LIFT export of release 0.2.0 whose translations match `model`."""
    with path.open(encoding="utf-8", errors="replace") as stream:
        if stream.read(len(LIFT_PROLOG) + 1) != f"{LIFT_PROLOG}\n":
            return False
        lines = stream.read().splitlines()
    return lines[-1:] == ["</lift>"] and all(
        _is_legacy_entry(model, line, number) for number, line in enumerate(lines[:-1], 1)
    )


def _is_legacy_entry(model: Model, line: str, number: int) -> bool:
    """Return whether `line` is entry `number` of a 0.2.0 LIFT export and matches `model`."""
    entry = re.fullmatch(
        rf'<entry id="[^"]*_{number}"><lexical-unit><form lang="[^"]*"><text>([^<]*)</text></form>'
        r"</lexical-unit>(.+)</entry>",
        line,
    )
    sense_pattern = (
        r'<sense id="[^"]*" order="\d+"><gloss lang="[^"]*"><text>([^<]*)</text></gloss>'
        r'<trait name="confidence" value="[^"]*" /></sense>'
    )
    if not entry or re.sub(sense_pattern, "", entry[2]):
        return False
    glosses = [unescape(gloss) for gloss in re.findall(sense_pattern, entry[2])]
    (candidates,) = model.translate([unescape(entry[1])], len(glosses))
    get_key = model.target_words.get_canonical_key
    return list(map(get_key, glosses)) == [get_key(candidate.word) for candidate in candidates]
