"""A reviewer's edits, and the changes that record them."""

from typing import Annotated, Literal

import msgspec

from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.review_table import ACCEPTED, REJECTED
from wahei.lexicon.decision_index import DecisionIndex, to_changes
from wahei.lexicon.store import Change

MAX_TERM_LENGTH, MAX_TEXT_LENGTH = 1000, 20_000

Term = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=MAX_TERM_LENGTH)]
Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_LENGTH)]


class SetVerdict(msgspec.Struct, tag="verdict"):
    translation: Term
    verdict: Literal["yes", "no", ""]


class CorrectTranslation(msgspec.Struct, tag="correction"):
    translation: Term
    replacement: Term


class RenameHeadword(msgspec.Struct, tag="rename"):
    headword: Term


class MoveForm(msgspec.Struct, tag="move"):
    form: Term
    headword: Term


class SetExample(msgspec.Struct, tag="example"):
    translation: Term
    source: Text
    target: Text  # empty to remove the example


class SetField(msgspec.Struct, tag="field"):
    name: Literal["part_of_speech", "note", "excluded", "skipped"]
    value: Text


type Edit = SetVerdict | CorrectTranslation | RenameHeadword | MoveForm | SetExample | SetField


def compute_changes(index: DecisionIndex, side: int, word: str, edit: Edit) -> list[Change]:
    """Return the changes that apply `edit` to the entry of `word`, a headword of `side`, given `index`."""
    match edit:
        case RenameHeadword(headword):
            return replace_values(index, _assign_headword(index, side, word, headword))
        case MoveForm(form, headword):
            return replace_values(index, _assign_headword(index, side, form, headword))
        case SetVerdict(translation, verdict):
            changes = [Change(side, "verdict", word, verdict, translation)]
        case CorrectTranslation(translation, replacement):
            changes = _correct_translation(index, side, word, translation, replacement)
        case SetExample(translation, source, target):
            # The example may have been selected in the other direction.
            changes = [Change(side, "example", word, target, translation, source)] + [
                Change(1 - side, "example", translation, "", word, sentences[1])
                for sentences in index.list_examples(side, word, translation)
                if sentences[0] == source
            ]
        case SetField("skipped", value):
            return replace_values(index, [Change(side, "skipped", word, value)])
        case SetField(name, value):
            changes = [Change(side, name, word, value)]
    # Pin `word` as a headword, so that retraining cannot group it under another headword.
    if not index.get(side, word).get_value("headword"):
        changes.append(Change(side, "headword", word, word))
    return replace_values(index, changes)


def select_imported_changes(index: DecisionIndex, decisions: ReviewDecisions) -> list[Change]:
    """Return the changes that merge the `decisions` of an imported file into `index`.

    A verdict that is still as it was exported does not replace a later one in `index`.
    """
    exported_verdicts, listed_pairs = decisions.exported_verdicts, {*decisions.accepted, *decisions.rejected}
    cleared = [
        Change(0, "verdict", word, "", translation)
        for (word, translation), verdict in exported_verdicts.items()
        if verdict and (word, translation) not in listed_pairs
    ]
    changes = []
    for change in (*cleared, *to_changes(decisions)):
        current = index.find_current(change)
        exported_verdict = exported_verdicts.get((change.word, change.translation))
        if current is None:
            is_new = bool(change.value)
        elif exported_verdicts and exported_verdict is None:  # an edited word, which may be a respelling
            is_new = change != current
        else:
            is_new = change.value not in (current.value, exported_verdict)
        if is_new:
            changes.append(change)
    return changes


def replace_values(index: DecisionIndex, changes: list[Change]) -> list[Change]:
    """Return the last of `changes` for each property, preceded by a change that clears its stored spelling if
    that differs.

    `index` holds the current values. This keeps one value per property in the store, even when it is read
    without a vocabulary.
    """
    replacements = []
    for change in {index.get_property_key(change): change for change in changes}.values():
        current = index.find_current(change)
        if current and (current.word, current.translation) != (change.word, change.translation):
            replacements.append(current._replace(value=""))
        replacements.append(change)
    return replacements


def _correct_translation(
    index: DecisionIndex, side: int, word: str, translation: str, replacement: str
) -> list[Change]:
    """Return the changes that reject `translation`, accept `replacement` and move the examples to it."""
    changes = [
        Change(side, "verdict", word, REJECTED, translation),
        Change(side, "verdict", word, ACCEPTED, replacement),
    ]
    for source, target in index.list_examples(side, word, translation):
        changes.append(Change(side, "example", word, "", translation, source))
        changes.append(Change(side, "example", word, target, replacement, source))
    return changes


def _assign_headword(index: DecisionIndex, side: int, word: str, headword: str) -> list[Change]:
    """Return the changes that move the forms and decisions of `word` to `headword`.

    Existing values of `headword` take precedence, except that two notes are concatenated.
    """
    get_key = index.key_functions[side]
    forms = index.assigned_forms[side].get(get_key(word), {}).values()
    changes = [Change(side, "headword", form, headword) for form in (word, *forms, headword)]
    for change in index.get(side, word).list_changes():
        moved = change._replace(word=headword)
        existing = index.find_current(moved)
        if existing and existing.value and existing != change:
            is_note = change.field == "note"
            moved = moved._replace(value=f"{existing.value}\n{change.value}" if is_note else existing.value)
        changes += change._replace(value=""), moved
    for translation in index.get(side, word).accepted:  # includes the examples of the other direction
        for source, target in index.list_examples(side, word, translation):
            changes.append(Change(side, "example", headword, target, translation, source))
    return changes
