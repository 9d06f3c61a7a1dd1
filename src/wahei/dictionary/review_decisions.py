"""A reviewer's decisions, and reading them from a reviewed lexicon."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wahei.corpus.languages import Languages
from wahei.dictionary.pairs import Dictionary, look_up_pair_ids, swap_pairs
from wahei.dictionary.review_table import (
    ACCEPTED,
    REJECTED,
    Pair,
    ReviewRow,
    ReviewTable,
    parse_review_table,
    parse_verdict,
)
from wahei.io.tables import Row
from wahei.io.text_files import FilePath
from wahei.text.language_codes import UNKNOWN
from wahei.text.manipuri import compute_script_key
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_STEM_LENGTH = 3


class UntracedCorrection(NamedTuple):
    """A corrected row that does not record the translation it replaced, as in release 0.2.0's lexicons."""

    source: str
    target_example: str  # which contains the replaced translation
    listed_targets: Sequence[str]  # of all rows of `source`


class ReviewDecisions(NamedTuple):
    """Accepted and rejected pairs. `reviewed` is false for an ordinary dictionary, which accepts all."""

    accepted: Dictionary = ()
    rejected: Dictionary = ()
    reviewed: bool = False
    untraced_corrections: Sequence[UntracedCorrection] = ()
    exported_verdicts: Mapping[Pair, str] = {}  # of the pairs whose words are still as they were exported

    def orient_pairs(self, source: Vocabulary, target: Vocabulary) -> ReviewDecisions:
        """Return the decisions oriented from the `source` vocabulary to the `target` vocabulary.

        A rejected pair is dropped if it has the canonical keys of an accepted pair, as after a spelling
        correction.
        """
        if not self.reviewed:
            return self
        decisions = self
        if is_reversed([*self.accepted, *self.rejected], source, target):
            decisions = ReviewDecisions(
                swap_pairs(self.accepted),
                swap_pairs(self.rejected),
                reviewed=True,
                exported_verdicts={pair[::-1]: verdict for pair, verdict in self.exported_verdicts.items()},
            )
        keys = {
            (source.get_canonical_key(source_word), target.get_canonical_key(target_word))
            for source_word, target_word in decisions.accepted
        }
        return decisions._replace(
            rejected=[
                (source_word, target_word)
                for source_word, target_word in decisions.rejected
                if (source.get_canonical_key(source_word), target.get_canonical_key(target_word)) not in keys
            ]
        )


def is_reversed(pairs: Dictionary, source: Vocabulary, target: Vocabulary) -> bool:
    """Return whether more of `pairs` match the `source` and `target` vocabularies when swapped."""
    return len(look_up_pair_ids(swap_pairs(pairs), source, target)) > len(
        look_up_pair_ids(pairs, source, target)
    )


def read_decisions(
    sheets: Iterable[Sequence[Row]], path: FilePath, languages: Languages = (UNKNOWN, UNKNOWN)
) -> ReviewDecisions | None:
    """Return the decisions in the `sheets` of `path`, or None if none has a verdict column.

    All edited sheets are merged. The first lexicon adds its exported verdicts on the remaining pairs.
    `languages` select the word columns under a custom header.
    """
    tables = [table for rows in sheets if (table := parse_review_table(rows, path, languages))]
    tables = [table for table in tables if table.is_lexicon] or tables
    if not tables:
        return None
    edited_tables = [table for table in tables if table.is_edited]
    verdicts = _collect_verdicts(edited_tables, path)
    if not tables[0].is_edited:
        verdicts |= {
            pair: verdict
            for pair, verdict in _collect_verdicts(tables[:1], path).items()
            if pair not in verdicts
        }
    if not verdicts:
        raise WaheiError(f"{path} has no verdicts yet. Write {ACCEPTED} or {REJECTED} in its verdict column.")
    main_table = (edited_tables or tables)[0]
    if not main_table.has_standard_header:
        log.info(
            f"{path}: column {main_table.columns['verdict'] + 1} holds verdicts, so only those rows count."
        )
    accepted, rejected = (
        [pair for pair in verdicts if verdicts[pair] == kind] for kind in (ACCEPTED, REJECTED)
    )
    corrections = tuple(find_untraced_corrections(main_table).values())
    exported_verdicts = {
        row.pair: row.exported_verdict
        for table in edited_tables or tables[:1]
        for row in table.rows
        if row.pair == row.exported_pair
    }
    return ReviewDecisions(accepted, rejected, True, corrections, exported_verdicts)


def find_untraced_corrections(table: ReviewTable) -> dict[int, UntracedCorrection]:
    """Return the corrected rows of `table` that have no `ORIGIN` cell, by row index.

    A row counts as corrected if its source example contains the source word, but its target example does not
    contain the target word. Rows with a verdict other than `ACCEPTED` are omitted.
    """
    rows = [row for row in table.rows if row.confidence and all(row.examples)]
    corrected_rows = [
        row
        for row in rows
        if not row.exported_pair
        and not contains_form(row.examples[1], row.pair[1])
        and contains_form(row.examples[0], row.pair[0])
    ]
    if 2 * len(corrected_rows) > len(rows):  # the examples are spelled differently throughout
        return {}
    targets = defaultdict(list)
    for row in table.rows if corrected_rows else ():
        targets[row.pair[0]].append(row.pair[1])
    return {
        row.index: UntracedCorrection(row.pair[0], row.examples[1], targets[row.pair[0]])
        for row in corrected_rows
        if not row.verdict or parse_verdict(row.verdict) == ACCEPTED
    }


def contains_form(sentence: str, word: str, stem_length: int | None = _STEM_LENGTH) -> bool:
    """Return whether a word of `sentence` starts with the first `stem_length` letters of `word`.

    If `stem_length` is None, the whole word must occur.
    """
    if word in sentence.lower().split():  # the usual case, which needs no folding
        return True
    stem = re.escape(_fold_text(word)[:stem_length])
    return (
        re.search(rf"(?<![a-z]){stem}{'' if stem_length else '(?![a-z])'}", _fold_text(sentence)) is not None
    )


def _fold_text(text: str) -> str:
    """Return `text` without the differences of case, accents and script that vocabularies ignore."""
    decomposed = unicodedata.normalize(
        "NFKD", compute_script_key(unicodedata.normalize("NFC", text)).casefold()
    )
    letters = (character for character in decomposed if unicodedata.category(character) not in {"Mn", "Cf"})
    return re.sub("['\u2019\u02bc]", "'", "".join(letters)).replace("\u0131", "i")


def _collect_verdicts(tables: Iterable[ReviewTable], path: FilePath) -> dict[Pair, str]:
    """Return the verdict of each pair in `tables`. Raises `WaheiError` if two verdicts conflict."""
    verdicts: dict[Pair, str] = {}
    for table in tables:
        untraced_corrections = find_untraced_corrections(table)
        listed_pairs = {row.pair for row in table.rows}
        for row in table.rows:
            verdict = _get_verdict(row, bool(row.replaced_pair) or row.index in untraced_corrections, path)
            if verdict and verdicts.setdefault(row.pair, verdict) != verdict:
                raise WaheiError(
                    f"{path}: the pair {row.pair[0]!r} and {row.pair[1]!r} is both accepted and rejected"
                )
        for row in table.rows:
            # If the exported pair still has a row, this one is a copy that adds a translation.
            if (replaced_pair := row.replaced_pair) and replaced_pair not in listed_pairs:
                verdicts.setdefault(replaced_pair, REJECTED)
        _warn_about_ignored_rows(table, verdicts, path)
    return verdicts


def _get_verdict(row: ReviewRow, is_corrected: bool, path: FilePath) -> str:
    """Return the parsed verdict of `row`, which defaults to `ACCEPTED` if `is_corrected` is set."""
    verdict = parse_verdict(row.verdict)
    if verdict is None:
        raise WaheiError(
            f"{path}: the verdict {row.verdict!r} on {row.pair[0]!r} and {row.pair[1]!r} is not recognized. "
            f"Write {ACCEPTED} or {REJECTED}, or leave it empty."
        )
    if is_corrected and not all(row.pair):
        return ""
    return ACCEPTED if is_corrected and not row.verdict else verdict


def _warn_about_ignored_rows(table: ReviewTable, verdicts: dict[Pair, str], path: FilePath) -> None:
    if "confidence" in table.columns:
        added_rows = [row for row in table.rows if row.confidence is None and not row.verdict]
        if words := [row.pair[0] for row in added_rows if all(row.pair) and row.pair not in verdicts]:
            log.warning(
                f"{path}: {len(words)} added rows, as of {words[0]!r}, count only once they have a verdict."
            )
    if pairs := [row.pair for row in table.rows if row.replaced_pair and verdicts.get(row.pair) == REJECTED]:
        log.warning(
            f"{path}: {len(pairs)} corrected rows, such as {pairs[0][0]!r} and {pairs[0][1]!r}, have the "
            f"verdict {REJECTED}, which rejects the correction too. Write {ACCEPTED} to accept it."
        )
