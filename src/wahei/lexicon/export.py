"""Exporting a model's translations, in the format that the file name selects."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from wahei.dictionary.formats.lift_writer import LIFT_PROLOG, write_lift
from wahei.dictionary.formats.tbx_writer import TBX_PROLOG, write_tbx
from wahei.dictionary.review_table import COLUMNS, ORIGIN, ReviewTable
from wahei.dictionary.translator import Candidate, Model, Translator, check_queries
from wahei.io.atomic import write_lines
from wahei.io.output_records import compute_checksum, is_recorded
from wahei.io.outputs import (
    OverwriteError,
    check_output,
    create_overwrite_error,
    has_content,
    recognize_by_rewriting,
    write_output,
)
from wahei.io.table_editors import TableEditor
from wahei.io.table_writer import write_table_file
from wahei.io.text_files import FilePath
from wahei.lexicon.entry_selection import select_entries
from wahei.lexicon.legacy import is_legacy_lift
from wahei.lexicon.spreadsheet import open_lexicon, update_lexicon
from wahei.lexicon.suggestions import build_suggestions, get_pair_key
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.induced_dictionary import InducedDictionary
from wahei.text.manipuri import Script
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError

_DEFAULT_MIN_WORD_CONFIDENCE = 0.2  # for a model without entries
RANKED_COLUMNS = ("source", "rank", "target", "score")

Translations = Iterable[tuple[str, Sequence[Candidate]]]

_WORDS_PER_BATCH = 8192
_MIN_LANGUAGE_CHECK_ROW_COUNT, _MIN_KNOWN_PAIR_FRACTION = 20, 0.1
_TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")
_SUFFIXES = (*_TABLE_SUFFIXES, ".json", ".tbx", ".lift")
_PREFIXES = {
    ".tsv": "source\t",
    ".csv": "\ufeffsource,",
    ".json": "{",
    ".tbx": TBX_PROLOG,
    ".lift": LIFT_PROLOG,
}
_KIND = "lexicon"
_REVIEWED_KIND = "reviewed lexicon"  # a separate kind, so that no other output overwrites it


class LexiconExport:
    """Writes the top `k` translations of each entry of `model`, or of each word if it has no entries, to
    `path`.

    `min_confidence`, `script`, `force` and `include_all` are as in `wahei.export`. A word that satisfies
    `is_omitted` gets no suggestions. The constructor validates the parameters and the output path, and
    `write` creates the file.
    """

    def __init__(
        self,
        model: Model,
        path: FilePath,
        k: int,
        min_confidence: float | None = None,
        script: Script | None = None,
        force: bool = False,
        include_all: bool = False,
        is_omitted: Callable[[str], bool] = lambda word: False,
    ) -> None:
        self._model, self._k, self._script, self._is_omitted = model, k, script, is_omitted
        self._min_confidence, self._include_all = min_confidence, include_all
        self._min_score = _get_min_score(model, min_confidence)
        self._suffix = Path(path).suffix.lower()
        if self._suffix not in _SUFFIXES:
            raise WaheiError(
                f"cannot write {path}: the name of `lexicon` must end in one of {', '.join(_SUFFIXES)}"
            )
        self._existing_lexicon: tuple[TableEditor, ReviewTable] | None = None
        if isinstance(model, InducedDictionary) and self._suffix in _TABLE_SUFFIXES:
            self._open_existing_lexicon(Path(path), force)
        if not self._existing_lexicon:
            self.output = check_output(path, _KIND, force=force, recognize=self._create_recognizer())

    def write(self) -> None:
        """Write a new lexicon, or update the reviewed lexicon that exists at the output path."""
        with write_output(self.output) as temp_path:
            if self._existing_lexicon and isinstance(model := self._model, InducedDictionary):
                update_lexicon(
                    model, build_suggestions(model, self._translations, self._script), *self._existing_lexicon
                )
                self._existing_lexicon[0].save(temp_path)
            else:
                self._write_new_file(temp_path)

    def _open_existing_lexicon(self, path: Path, force: bool) -> None:
        """Open the file at `path` for updating, if it is a lexicon with review edits or unknown verdicts."""
        if not path.is_file() or not has_content(path):
            return
        checksum = compute_checksum(path)
        try:
            self._existing_lexicon = open_lexicon(path, force)
        except OverwriteError:
            raise
        except WaheiError as error:
            if not force:
                raise create_overwrite_error(path, f"it may hold a review: {error}") from error
        if not self._existing_lexicon:
            return
        table = self._existing_lexicon[1]
        is_foreign = _has_other_languages(table, self._model)
        if is_foreign and table.is_edited:
            raise WaheiError(f"{path} holds a review of another language pair. Choose another `lexicon`.")
        if is_foreign or (is_recorded(path, _KIND) and (force or not self._has_unknown_verdicts(table))):
            self._existing_lexicon = None
        else:
            # Even with `force`, a review that is saved during the export must not be overwritten.
            self.output = check_output(
                path, _REVIEWED_KIND, recognize=lambda current: compute_checksum(current) == checksum
            )

    def _has_unknown_verdicts(self, table: ReviewTable) -> bool:
        """Return whether `table` has a verdict on a pair that is neither a seed nor a rejected pair of the
        model.
        """
        model = self._model
        known_pairs = {get_pair_key(model, pair) for pair in (*model.seeds, *model.rejected)}
        return any(row.verdict and get_pair_key(model, row.pair) not in known_pairs for row in table.rows)

    def _create_recognizer(self) -> Callable[[Path], bool] | None:
        """Return a predicate for whether a file is a previous export of this model, or None for .xlsx."""
        if self._suffix not in _PREFIXES:
            return None
        is_identical = recognize_by_rewriting(self._write_new_file, _PREFIXES[self._suffix])
        return lambda path: (
            is_identical(path) or (self._suffix == ".lift" and is_legacy_lift(self._model, path))
        )

    def _write_new_file(self, path: Path) -> None:
        model, translations = self._model, self._translations
        languages = model.source_words.settings.language, model.target_words.settings.language
        if self._suffix == ".lift":
            write_lift(translations, path, *languages)
        elif self._suffix == ".tbx":
            if not translations:
                raise WaheiError(
                    "no translation reaches `min_confidence`, and TBX requires at least one entry"
                )
            write_tbx(translations, path, *languages)
        elif self._suffix == ".json":
            write_lines(path, [format_json(translations)])
        elif isinstance(model, InducedDictionary):
            suggestions = build_suggestions(model, translations, self._script).values()
            write_table_file(path, COLUMNS, (list(row.to_cells().values()) for row in suggestions), ORIGIN)
        else:
            write_table_file(path, RANKED_COLUMNS, iterate_ranked_rows(translations))

    @cached_property
    def _translations(self) -> list[tuple[str, list[Candidate]]]:
        model, script = self._model, self._script
        translations = []
        if isinstance(model, EntryDictionary):
            ranked, min_score = (
                _translate_entries(model, self._k, self._min_confidence, self._include_all),
                0.0,
            )
        else:
            ranked, min_score = _translate_all_words(model, self._k), self._min_score
        for word, candidates in ranked:
            selected_candidates = [
                candidate
                for candidate in candidates
                if candidate.score >= min_score and candidate.guessed_from is None
            ]
            if selected_candidates and not self._is_omitted(word):
                translations.append(
                    (
                        model.source_words.spelling(word, script),
                        convert_script(selected_candidates, model.target_words, script),
                    )
                )
        return translations


def format_json(
    translations: Translations,
    get_example: Callable[[str, str], tuple[str, str] | None] | None = None,
    headwords: Mapping[str, str | None] = {},
) -> str:
    """Return a JSON object that maps each word of `translations` to its candidates.

    Each candidate includes the result of `get_example` and the word's value in `headwords`, if they are set.
    """
    entries: dict[str, list[dict[str, object]]] = {}
    for word, candidates in translations:
        records = entries.setdefault(word, [])
        for candidate in candidates:
            records.append({"target": candidate.word, "score": round(candidate.score, 4)})
            if get_example:
                records[-1]["example"] = get_example(word, candidate.word)
            if headword := headwords.get(word):
                records[-1]["headword"] = headword
            if candidate.guessed_from is not None:
                records[-1]["guessed_from"] = candidate.guessed_from
    return json.dumps(entries, indent=2, ensure_ascii=False)


def iterate_ranked_rows(translations: Translations) -> Iterator[tuple[str, int, str, float]]:
    """Yield the rows of `RANKED_COLUMNS` for `translations`."""
    for word, candidates in translations:
        for rank, candidate in enumerate(candidates, 1):
            yield word, rank, *candidate


def convert_script(candidates: list[Candidate], words: Vocabulary, script: Script | None) -> list[Candidate]:
    """Return `candidates` in `script`, or unchanged if it is None. Spellings in `words` are preferred."""
    if not script:
        return candidates
    return [candidate._replace(word=words.spelling(candidate.word, script)) for candidate in candidates]


def _has_other_languages(table: ReviewTable, model: Model) -> bool:
    """Return whether `model` knows both words of only a small fraction of the pairs of `table` in which it
    knows one.
    """
    vocabularies = model.source_words, model.target_words
    known_counts = Counter(
        max(
            sum(words.find(word) is not None for words, word in zip(vocabularies, pair, strict=True))
            for pair in (row.pair, row.pair[::-1])
        )
        for row in table.rows
    )
    max_count = _MIN_KNOWN_PAIR_FRACTION * (known_counts[1] + known_counts[2])
    return len(table.rows) >= _MIN_LANGUAGE_CHECK_ROW_COUNT and known_counts[2] <= max_count


def _get_min_score(model: Model, min_confidence: float | None) -> float:
    """Return the score threshold for `model`: the validated `min_confidence`, or a default if it is None."""
    if min_confidence is None:
        return _DEFAULT_MIN_WORD_CONFIDENCE if model.is_calibrated else float("-inf")
    if not model.is_calibrated:
        raise WaheiError("only a model from `wahei induce` has confidences, so leave `min_confidence` out")
    if not 0 <= min_confidence <= 1:
        raise WaheiError(f"`min_confidence` must be between 0 and 1, got {min_confidence}")
    return min_confidence


def _translate_entries(
    model: EntryDictionary, k: int, min_confidence: float | None, include_all: bool
) -> Iterator[tuple[str, list[Candidate]]]:
    """Yield the selected entries, then the seeds that are inflected forms or are not in the text."""
    check_queries([], k)
    seed_words = {model.source_terms.identify(word): word for word, _ in model.seeds}
    for entry in select_entries(model, k, min_confidence, include_all):
        seed_words.pop(model.source_terms.identify(entry.headword), None)
        yield entry.headword, [Candidate(*translation[:2]) for translation in entry.translations]
    for word, candidates in zip(
        seed_words.values(), model.translate(list(seed_words.values()), k), strict=True
    ):
        yield word, [candidate for candidate in candidates if candidate.score == 1]


def _translate_all_words(translator: Translator, k: int) -> Iterator[tuple[str, list[Candidate]]]:
    seed_words = (word for word, _ in translator.seeds if translator.source_words.find(word) is None)
    words = [*translator.source_words.words, *dict.fromkeys(seed_words)]
    for start in range(0, len(words), _WORDS_PER_BATCH):
        batch = words[start : start + _WORDS_PER_BATCH]
        yield from zip(batch, translator.translate(batch, k), strict=True)
