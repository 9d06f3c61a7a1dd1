"""Exporting a dictionary with the decisions of a review."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from wahei.dictionary.formats.lift_writer import EntryDetails, write_lift
from wahei.dictionary.formats.tbx_writer import write_tbx
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.translator import Candidate, Model, check_queries
from wahei.io.atomic import write_lines
from wahei.io.outputs import check_output, write_output
from wahei.io.table_writer import write_table_file
from wahei.io.text_files import FilePath
from wahei.lexicon.decision_index import DecisionIndex, get_languages, to_changes
from wahei.lexicon.entry_selection import select_entries
from wahei.lexicon.export import LexiconExport
from wahei.lexicon.html_writer import compute_sort_key, write_html
from wahei.lexicon.store import DecisionStore
from wahei.models.entry_dictionary import EntryDictionary
from wahei.text.manipuri import Script
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")
_SUFFIXES = (*_TABLE_SUFFIXES, ".json", ".tbx", ".lift", ".html")
_COLUMNS = ("source", "target", "part of speech", "note", "source example", "target example")


class DictionaryExport:
    """Writes the accepted translations in `index`, and `suggestions` for unreviewed headwords, to `path`.

    The entries are sorted. `model` gives their spellings in `script`. `force` replaces a file that Wahei did
    not write.
    """

    def __init__(
        self,
        model: EntryDictionary,
        index: DecisionIndex,
        suggestions: dict[str, list[Candidate]],
        path: FilePath,
        script: Script | None,
        force: bool,
    ) -> None:
        self._languages = get_languages(model)
        self._entries: dict[str, dict[str, float]] = defaultdict(dict)
        self._details: dict[str, EntryDetails] = {}
        accepted = {
            index.get_headword(0, decisions.word): [Candidate(word, 1.0) for word in decisions.accepted]
            for decisions in index.words[0].values()
            if decisions.accepted and not decisions.get_value("excluded")
        }
        entries = accepted | suggestions
        headwords = {word: model.source_words.spelling(word, script) for word in entries}
        for word in sorted(entries, key=lambda word: compute_sort_key(headwords[word])):
            decisions, headword = index.get(0, word), headwords[word]
            examples = {}
            for candidate in entries[word]:
                translation = model.target_words.spelling(candidate.word, script)
                self._entries[headword].setdefault(translation, candidate.score)
                examples[translation] = index.list_examples(0, word, candidate.word)
            self._details[headword] = EntryDetails(
                decisions.get_value("part_of_speech"), decisions.get_value("note"), examples
            )
        if not self._entries:
            raise WaheiError("nothing to export: no translation has been accepted yet")
        self.output = check_output(path, "lexicon", force=force)

    def write(self) -> None:
        """Write the dictionary in the format that the suffix of its path selects."""
        entries = [(headword, list(translations.items())) for headword, translations in self._entries.items()]
        writers = {".lift": write_lift, ".tbx": write_tbx, ".html": write_html}
        with write_output(self.output) as temp_path:
            if write := writers.get(temp_path.suffix.lower()):
                write(entries, temp_path, self._languages[0], self._languages[1], self._details)
            elif temp_path.suffix.lower() == ".json":
                write_lines(temp_path, [self._format_json()])
            else:
                write_table_file(temp_path, _COLUMNS, self._list_rows())

    def _format_json(self) -> str:
        records = defaultdict(list)
        for headword, translations in self._entries.items():
            part_of_speech, note, examples = self._details[headword]
            for word, score in translations.items():
                extras = {"part_of_speech": part_of_speech, "note": note, "examples": examples.get(word)}
                records[headword].append(
                    {"target": word, "score": round(score, 4)}
                    | {name: value for name, value in extras.items() if value}
                )
        return json.dumps(records, indent=2, ensure_ascii=False)

    def _list_rows(self) -> list[tuple[str, ...]]:
        rows = []
        for headword, translations in self._entries.items():
            part_of_speech, note, examples = self._details[headword]
            for word in translations:
                sentences = ("\n".join(pair[side] for pair in examples.get(word, ())) for side in (0, 1))
                rows.append((headword, word, part_of_speech, note, *sentences))
        return rows


def create_export(
    model: Model,
    path: FilePath,
    store_path: FilePath | None,
    *,
    k: int = 5,
    min_confidence: float | None = None,
    script: Script | None = None,
    force: bool = False,
    include_all: bool = False,
    reviewed_only: bool = False,
    retrain: bool = True,
) -> LexiconExport | DictionaryExport:
    """Return the export of `model` to `path`, with the decisions in `store_path` if it is set.

    With `reviewed_only` it has only accepted translations. Otherwise it also has suggestions, from a model
    that is retrained on the store if `retrain` is set. `k`, `min_confidence`, `script`, `force` and
    `include_all` are as in `wahei.export`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise WaheiError(
            f"cannot write {path}: the name of `lexicon` must end in one of {', '.join(_SUFFIXES)}"
        )
    if store_path is None and not reviewed_only and suffix != ".html":
        return LexiconExport(model, path, k, min_confidence, script, force, include_all)
    if not isinstance(model, EntryDictionary):
        raise WaheiError(
            "`decisions`, `reviewed_only` and .html need a model from this release's `wahei induce`"
        )
    check_queries([], k)
    index = DecisionIndex.from_model(model)
    index.apply(to_changes(ReviewDecisions(model.seeds, model.rejected)))
    if store_path is not None:
        index.read_store(DecisionStore(store_path, get_languages(model)))
    if reviewed_only:
        return DictionaryExport(model, index, {}, path, script, force)
    model = _apply_decisions(model, index, retrain)
    if suffix in _TABLE_SUFFIXES:
        is_omitted = partial(_is_removed_headword, index)
        return LexiconExport(model, path, k, min_confidence, script, force, include_all, is_omitted)
    suggestions = {
        entry.headword: [Candidate(*translation[:2]) for translation in entry.translations]
        for entry in select_entries(model, k, min_confidence, include_all)
        if not (index.get(0, entry.headword).is_reviewed or _is_removed_headword(index, entry.headword))
    }
    return DictionaryExport(model, index, suggestions, path, script, force)


def _is_removed_headword(index: DecisionIndex, word: str) -> bool:
    """Return whether `word` is excluded in `index`, or is assigned to another headword."""
    get_key, headword = index.key_functions[0], index.get_headword(0, word) or word
    return bool(index.get(0, word).get_value("excluded")) or get_key(headword) != get_key(word)


def _apply_decisions(model: EntryDictionary, index: DecisionIndex, retrain: bool) -> EntryDictionary:
    """Return `model` with the verdicts of `index`, retrained if `retrain` is set and they are new to it."""
    accepted, rejected, *_ = index.to_review_decisions()
    headwords = index.to_headwords()
    is_trained = (set(accepted), set(rejected)) == (set(model.seeds), set(model.rejected)) and all(
        (model.find_headword(form) or form) == headword for form, headword in headwords[0].items()
    )
    if is_trained or not retrain:
        return replace(model, seeds=accepted, rejected=rejected)
    from wahei.entries.inducer import Decisions
    from wahei.models.retraining import Retrainer

    log.info(f"Retraining on the review's {len(accepted):,} accepted and {len(rejected):,} rejected pairs.")
    return Retrainer(model).retrain(Decisions(accepted, rejected, *headwords))
