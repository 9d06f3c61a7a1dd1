"""Updating a reviewed lexicon in place. Only the generated cells change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wahei.dictionary.review_decisions import (
    is_reversed,
)
from wahei.dictionary.review_table import (
    ACCEPTED,
    EXAMPLE_COLUMNS,
    ORIGIN,
    REJECTED,
    ReviewRow,
    ReviewTable,
    format_origin,
    parse_review_table,
)
from wahei.io.outputs import create_overwrite_error
from wahei.io.table_editors import SheetEditor, TableEditor, TextTableEditor, open_sheet_editors
from wahei.io.tables import get_cell
from wahei.lexicon.legacy import infer_origins
from wahei.lexicon.suggestions import PairKey, Suggestion, get_pair_key
from wahei.models.induced_dictionary import InducedDictionary
from wahei.utils.logging import log


def open_lexicon(path: Path, force: bool) -> tuple[TableEditor, ReviewTable] | None:
    """Return an editor and the parsed table of the lexicon at `path`, or None if it has no lexicon table.

    Content that an export cannot preserve raises an error, or logs a warning if `force` is set.
    """

    def report_unsupported(content: str) -> None:
        if not force:
            raise create_overwrite_error(path, f"it has {content}, which an export cannot preserve")
        log.warning(f"{path} loses its {content}.")

    is_workbook = path.suffix.lower() == ".xlsx"
    editors: Sequence[TableEditor] = (
        open_sheet_editors(path, report_unsupported) if is_workbook else [TextTableEditor(path)]
    )
    lexicons = [
        (editor, table)
        for editor in editors
        if (table := parse_review_table(editor.rows, path)) and table.is_lexicon
    ]
    if not lexicons:
        return None
    editor, table = max(
        lexicons, key=lambda lexicon: ("confidence" in lexicon[1].columns, lexicon[1].is_edited)
    )
    decision_columns = {table.columns[name] for name in ("source", "target", "verdict")}
    if isinstance(editor, SheetEditor) and editor.formula_columns & decision_columns:
        report_unsupported("computed values of formulas among its words or verdicts")
    return editor, table


def update_lexicon(
    model: InducedDictionary, suggestions: dict[PairKey, Suggestion], editor: TableEditor, table: ReviewTable
) -> None:
    """Refresh, remove and insert the `suggestions` of `model` in `editor`.

    `table` is the parsed content of `editor`. All of the reviewer's edits are preserved.
    """
    if is_reversed([row.pair for row in table.rows], model.source_words, model.target_words):
        table = _reverse_table(editor, table)
    columns = dict(table.columns)
    if ORIGIN not in columns:
        columns[ORIGIN] = max(map(len, editor.rows))
        editor.hide_column(columns[ORIGIN])
        if table.header_index is not None:
            editor.set_cell(table.header_index, columns[ORIGIN], ORIGIN)

    def set_cells(row_index: int, cells: dict[str, str | float]) -> None:
        for name, value in cells.items():
            # Preserve user text in the origin cell.
            if name != ORIGIN or row_index not in rows_without_origin:
                editor.set_cell(row_index, columns[name], value)

    rows_without_origin = {
        row.index
        for row in table.rows
        if not row.exported_pair and get_cell(editor.rows[row.index], columns[ORIGIN])
    }
    rows, possibly_replaced_pairs = infer_origins(model, table, set_cells)
    # A pair that the reviewer edited or replaced is not suggested again.
    edited_pairs = [row.pair for row in rows if not row.is_unedited] + possibly_replaced_pairs
    for row in rows:
        replaced = row.replaced_pair and suggestions.get(get_pair_key(model, row.replaced_pair))
        if replaced and replaced.verdict == REJECTED:
            # The model has learned the correction. The replaced pair gets a row with its verdict, which
            # frees this row's origin to record a further correction.
            set_cells(row.index, {ORIGIN: format_origin(row.pair)})
        elif row.replaced_pair:
            edited_pairs.append(row.replaced_pair)
    listed_keys = {get_pair_key(model, pair) for pair in edited_pairs}
    can_move_rows = editor.can_move_rows
    obsolete_indices: set[int] = set()
    last_indices: dict[int | str, int] = {}
    for row in rows:
        key = get_pair_key(model, row.pair)
        suggestion = suggestions.get(key)
        if not row.is_unedited:
            if verdict := _get_implied_verdict(row, suggestion):
                set_cells(row.index, {"verdict": verdict})
        elif suggestion and row.verdict in {"", suggestion.verdict}:
            set_cells(row.index, suggestion.to_cells(columns))
        elif not (row.verdict or row.has_notes or editor.is_formatted(row.index)) and can_move_rows:
            obsolete_indices.add(row.index)
        listed_keys.add(key)
        last_indices[key[0]] = row.index

    # A new row follows the last row of its source word, or else the end of the table.
    end_index = len(editor.rows) - 1
    inserted_indices = defaultdict(list)
    new_keys = (key for key in suggestions if key not in listed_keys)
    for row_index, key in enumerate(new_keys, len(editor.rows)):
        set_cells(row_index, suggestions[key].to_cells(columns))
        inserted_indices[last_indices.get(key[0], end_index) if can_move_rows else end_index].append(
            row_index
        )
    editor.reorder_rows(
        [
            row_index
            for index in range(len(editor.rows))
            for row_index in (index, *inserted_indices.get(index, ()))
            if row_index not in obsolete_indices
        ]
    )


def _get_implied_verdict(row: ReviewRow, suggestion: Suggestion | None) -> str:
    """Return the verdict to write into the edited `row`, or an empty string if there is none to write.

    A verdict that the reviewer cleared is not restored from `suggestion`.
    """
    if row.verdict or not all(row.pair):
        return ""
    if row.replaced_pair:
        return ACCEPTED
    return suggestion.verdict if suggestion and row.confidence not in (0, 1) else ""


def _reverse_table(editor: TableEditor, table: ReviewTable) -> ReviewTable:
    """Swap the source and target cells in `editor`, and return `table` with its pairs reversed."""
    row_indices = [row.index for row in table.rows]
    for names in (("source", "target"), EXAMPLE_COLUMNS):
        if set(names) <= table.columns.keys():
            first, second = (table.columns[name] for name in names)
            header_index = table.header_index
            has_custom_heading = (
                header_index is not None and editor.rows[header_index][first].lower() != names[0]
            )
            for row_index in row_indices + ([header_index or 0] if has_custom_heading else []):
                editor.swap_cells(row_index, first, second)
    rows = [
        replace(
            row,
            pair=row.pair[::-1],
            examples=row.examples[::-1],
            exported_pair=row.exported_pair and row.exported_pair[::-1],
        )
        for row in table.rows
    ]
    return replace(table, rows=rows)
