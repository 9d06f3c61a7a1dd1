"""A review in progress: a model, its decision store and its background retraining."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from wahei.dictionary.formats.dispatch import read_review_decisions
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.lexicon.decision_index import DecisionIndex, get_languages, to_changes
from wahei.lexicon.edits import Edit, RenameHeadword, compute_changes, replace_values, select_imported_changes
from wahei.lexicon.entry_view import EntryView
from wahei.lexicon.retraining import BackgroundRetrainer
from wahei.lexicon.store import Change, DecisionStore
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.serialization.manifest import load_model
from wahei.utils.errors import WaheiError

_INDEXING_DELAY_SECONDS = 2.5  # so that the search indexes do not delay the first page


class ReviewSession:
    """Reviews the model in `model_directory` with the store at `store_path`.

    A missing store is created. The model's seeds are copied into the store, so that the store alone can
    seed another `induce`. The methods must be called from one thread at a time.
    """

    def __init__(self, model_directory: FilePath, store_path: FilePath) -> None:
        if not isinstance(model := load_model(model_directory), EntryDictionary):
            raise WaheiError(
                f"{model_directory} has no entries. Create it with this release's `wahei induce`."
            )
        self.languages = get_languages(model)
        self.store = DecisionStore(store_path, self.languages, create=True)
        self.index = DecisionIndex.from_model(model).read_store(self.store)
        is_trained = not self.index.revision
        seeds = to_changes(ReviewDecisions(model.seeds, model.rejected))
        new_seeds = [seed for seed in seeds if not self.index.find_current(seed)]
        self.store.append(replace_values(self.index, new_seeds), is_undoable=False)
        self.index.read_store(self.store)
        model = replace(model, seeds=(), rejected=())
        self.views = self._create_views(model)
        self.model_version = 0
        self.retrainer = BackgroundRetrainer(
            model, Path(model_directory).absolute(), self.store.path, self._install_model
        )
        threading.Thread(target=self.views[0].build_concordance, daemon=True).start()
        self._index_timer = threading.Timer(_INDEXING_DELAY_SECONDS, _build_indexes, (self.views,))
        self._index_timer.daemon = True
        self._index_timer.start()
        if not is_trained:
            self.retrainer.request_run()

    def close(self) -> None:
        """Cancel the pending index build and stop the retrainer. Decisions are already saved."""
        self._index_timer.cancel()
        self.retrainer.close()

    def refresh(self) -> None:
        """Apply the store's new changes, including those of other processes, and retrain on them."""
        changes, self.index.revision = self.store.read_changes(self.index.revision)
        self.index.apply(changes)
        if any(change.field in ("verdict", "headword") for change in changes):
            self.retrainer.request_run()

    def apply_edit(self, side: int, headword: str, edit: Edit) -> str:
        """Save `edit` of the entry of `headword`, a word of `side`, and return the entry's new headword."""
        self.refresh()
        headword = self.index.get_headword(side, headword) or headword  # renamed in another tab
        self.store.append(compute_changes(self.index, side, headword, edit))
        self.refresh()
        return edit.headword if isinstance(edit, RenameHeadword) else headword

    def undo(self) -> list[Change]:
        """Revert the latest undoable action and return its changes, or an empty list if there is none."""
        changes = self.store.undo()
        self.refresh()
        return changes

    def read_spreadsheet(self, path: FilePath) -> ReviewDecisions:
        """Return the verdicts in the reviewed lexicon or dictionary at `path`. This method is thread-safe."""
        model = self.views[0].model
        decisions = read_review_decisions(path, DEFAULT_ENCODING, self.languages)
        return decisions._replace(reviewed=True).orient_pairs(model.source_words, model.target_words)

    def import_decisions(self, decisions: ReviewDecisions) -> tuple[int, int]:
        """Save `decisions` as one action. Return the numbers of new verdicts and of changed verdicts."""
        self.refresh()
        changes = select_imported_changes(self.index, decisions)
        changed_count = sum(
            bool(current and current.value) for current in map(self.index.find_current, changes)
        )
        self.store.append(replace_values(self.index, changes))
        self.refresh()
        return len(changes) - changed_count, changed_count

    def _create_views(self, model: EntryDictionary) -> tuple[EntryView, EntryView]:
        return EntryView(model, 0, self.index), EntryView(model.reversed(), 1, self.index)

    def _install_model(self, model: EntryDictionary) -> None:
        """Replace `views` with indexed views of `model`, and increment `model_version`."""
        views = self._create_views(model)
        _build_indexes(views)
        self.views = views
        self.model_version += 1


def _build_indexes(views: Iterable[EntryView]) -> None:
    for view in views:
        view.build_indexes()
