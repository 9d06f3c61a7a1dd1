"""The context of a study: one language pair's data, and the runner of its tasks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from wahei.corpus.centrality import compute_word_scores
from wahei.corpus.corpus import Corpus
from wahei.corpus.readers.dispatch import SentencePair
from wahei.dictionary.pairs import Dictionary, match_pairs
from wahei.dictionary.seed_selection import select_one_to_one
from wahei.mapping.settings import AlignSettings
from wahei.studies.execution.runner import Runner
from wahei.studies.execution.task import CachedTask, Failure, Task, TaskInput
from wahei.studies.results import Row
from wahei.studies.tasks import mapping, scoring
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.utils.settings import Settings, parse_settings
from wahei.vectors.training import EmbedSettings
from wahei.vectors.vectors import Vectors

type NonEmpty[Item] = Annotated[list[Item], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class PairData:
    """The corpora, vectors, dictionaries and sentences of one language pair."""

    corpora: tuple[Corpus, Corpus]
    vectors: tuple[Vectors, Vectors]
    embedding: EmbedSettings  # the settings that trained `vectors`
    train: Dictionary
    dev: Dictionary
    test: Dictionary
    sentences: Sequence[SentencePair] = ()  # the held-out test set
    dev_sentences: Sequence[SentencePair] = ()
    read_parallel_pairs: Callable[[], Iterable[SentencePair]] = tuple  # returns the untokenized pairs
    input_directory: Path = Path()  # paths in a study's settings are relative to it
    read_texts: Callable[[], Iterable[Sequence[str]]] = tuple  # returns each side's untokenized lines


@dataclass
class StudyContext:
    """Creates tasks on the data of `pair`, and runs them on `runner`."""

    pair: PairData
    runner: Runner
    random_seed: int = 0
    device: str = "cpu"
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        pair = self.pair
        self.vectors, self.train, self.dev, self.test = map(
            TaskInput, (pair.vectors, pair.train, pair.dev, pair.test)
        )

    @cached_property
    def scores(self) -> TaskInput:
        """The frequency and centrality scores of both corpora."""
        return TaskInput(tuple(map(compute_word_scores, self.pair.corpora)))

    @cached_property
    def corpora(self) -> TaskInput:
        """The source and target corpora."""
        return TaskInput(self.pair.corpora)

    @cached_property
    def texts(self) -> TaskInput:
        """The untokenized lines of the source and target corpora."""
        return TaskInput(tuple(self.pair.read_texts()))

    @cached_property
    def sentences(self) -> TaskInput:
        """The held-out test sentence pairs."""
        if not self.pair.sentences:
            raise WaheiError("this study needs held-out sentence pairs, and the pair has no parallel text")
        return TaskInput(self.pair.sentences)

    @property
    def min_word_count(self) -> int:
        """The corpus frequency of the rarest source word that has a static vector."""
        return int(self.pair.corpora[0].counts[len(self.pair.vectors[0]) - 1])

    def apply_runtime_settings[StudySettings: Settings](
        self, settings: StudySettings, run: int = 0
    ) -> StudySettings:
        """Return `settings` with the device and the random seed of `run`, if it has those fields."""
        overrides = {"device": self.device, "random_seed": self.random_seed + run}
        return msgspec.structs.replace(
            settings, **{key: overrides[key] for key in overrides.keys() & settings.__struct_fields__}
        )

    def select_seed_counts(self, requested_counts: Sequence[int]) -> list[int]:
        """Return the `requested_counts` that are below the number of one-to-one training pairs.

        If there is none, the only count is half that number. Skipped counts are recorded in `notes`.
        """
        vocabularies = (side.vocabulary for side in self.pair.vectors)
        pool_size = len(select_one_to_one(match_pairs(self.pair.train, *vocabularies).ids))
        seed_counts = [count for count in requested_counts if count < pool_size] or [max(pool_size // 2, 1)]
        if skipped_counts := [str(count) for count in requested_counts if count >= pool_size]:
            self.add_note(
                f"There are {pool_size} one-to-one pairs, so all selections of {', '.join(skipped_counts)} "
                f"are the same. Seed counts used instead: {', '.join(map(str, seed_counts))}."
            )
        return seed_counts

    def create_mapping_task(
        self,
        method: str,
        vectors: TaskInput | Task | None = None,
        check_convergence: bool = False,
        **overrides: Any,
    ) -> Task:
        """Return a task that fits a shared space with `method`, on `vectors` (default: `self.vectors`).

        `overrides` are fields of `AlignSettings`. `check_convergence` runs the method up to five more times.
        """
        defaults = {"method": method, "random_seed": self.random_seed, "device": self.device}
        settings = parse_settings(
            AlignSettings, defaults | overrides | {"check_convergence": check_convergence}
        )
        scores = self.scores if settings.needs_scores or settings.seeds else None
        return Task(mapping.fit_map, vectors or self.vectors, self.train, scores, settings)

    def create_scoring_task(
        self, model: Task, settings: scoring.ScoringSettings, dictionary: TaskInput | Task | None = None
    ) -> CachedTask:
        """Return a task that scores `model` with `settings` on `dictionary`, by default the test set."""
        return CachedTask(scoring.score_bli, model, dictionary or self.test, self.train, settings)

    def run_grid(self, grid: Iterable[tuple[Row, CachedTask]]) -> list[Row]:
        """Run the tasks of `grid`, and return their rows, each merged with its task's labels.

        A failed task has one row, with an `error` column.
        """
        grid = list(grid)
        rows = []
        for (labels, _), outcome in zip(grid, self.runner.run([task for _, task in grid]), strict=True):
            task_rows = [{"error": outcome.message}] if isinstance(outcome, Failure) else outcome
            rows += [labels | row for row in task_rows]
        return rows

    def build_metadata(self, settings: Settings, data: Settings | None = None) -> Row:
        """Return a description of a study's inputs, with its `settings` and `data` settings."""
        return {
            "tokens": [len(corpus.tokens) for corpus in self.pair.corpora],
            "words": list(map(len, self.pair.vectors)),
            "pairs": {part: len(getattr(self.pair, part)) for part in ("train", "dev", "test")},
            "embedding": msgspec.to_builtins(self.pair.embedding),
            "random_seed": self.random_seed,
            "data": msgspec.to_builtins(data),
            "settings": msgspec.to_builtins(settings),
            "notes": self.notes,
        }

    def add_note(self, note: str) -> None:
        """Log `note` and append it to `notes`, unless it is a duplicate."""
        if note not in self.notes:
            log.info(note)
            self.notes.append(note)
