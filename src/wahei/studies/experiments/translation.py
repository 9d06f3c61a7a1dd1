"""Machine translation from the spaces of chapters 4 and 5."""

from wahei.mt.scoring import score_translations
from wahei.mt.settings import MtSettings
from wahei.studies.context import StudyContext
from wahei.studies.execution.task import CachedTask, Task, TaskInput
from wahei.studies.experiments.seed_selection import VariantSettings
from wahei.studies.experiments.systems import SystemSettings
from wahei.studies.results import Row, StudyResult, filter_rows
from wahei.studies.tasks import translation
from wahei.utils.errors import WaheiError


class VariantTranslationSettings(VariantSettings, frozen=True):
    """The settings of the `seed-translation` study."""

    mt: MtSettings = MtSettings()
    control: bool = True  # also train a model with random embeddings


class SystemTranslationSettings(SystemSettings, frozen=True, kw_only=True):
    """The settings of the `mace-translation` study."""

    mt: MtSettings = MtSettings()
    control: bool = True  # also train a model with random embeddings


def evaluate_variant_translation(context: StudyContext, settings: VariantTranslationSettings) -> StudyResult:
    """Return the BLEU and chrF of models initialized from each of `settings.variants` (table 4.9).

    `context` provides the data.
    """
    return StudyResult(
        _score_spaces(context, settings.create_spaces(context), settings.mt, settings.control, 0)
    )


def evaluate_system_translation(context: StudyContext, settings: SystemTranslationSettings) -> StudyResult:
    """Return the BLEU and chrF of models initialized from each system of `settings` (table 5.4).

    The significance tests are over the test sentences of `context`, so each run has its own rows.
    """
    runs = range(settings.runs)
    return StudyResult(
        [
            row
            for run in runs
            for row in _score_spaces(
                context, settings.create_spaces(context, run), settings.mt, settings.control, run
            )
        ]
    )


def _score_spaces(
    context: StudyContext, spaces: dict[str, Task], settings: MtSettings, has_control: bool, run: int
) -> list[Row]:
    """Return a row for each of `spaces` and for the control if `has_control`, tested against the first."""
    splits = TaskInput(
        (list(context.pair.read_parallel_pairs()), context.pair.dev_sentences, context.sentences.value)
    )
    if not splits.value[0]:
        raise WaheiError("translation needs parallel text, and the pair has none")
    systems = {name: (space, "space") for name, space in spaces.items()}
    if has_control:  # it takes only its dimensions and languages from a space, so one serves all systems
        systems["random start"] = (next(iter(spaces.values())), "random")
    rows = context.run_grid(
        (
            {"system": name, "run": run},
            CachedTask(
                translation.train_and_translate,
                space,
                splits,
                context.apply_runtime_settings(settings, run),
                initialization,
            ),
        )
        for name, (space, initialization) in systems.items()
    )
    failures = [row for row in rows if "error" in row]
    if not (successes := filter_rows(rows)):
        return failures
    lines, references = {row["system"]: row["hypotheses"] for row in successes}, successes[0]["references"]
    language = context.pair.corpora[0 if settings.reverse else 1].vocabulary.settings
    score_rows = []
    for name, scores in score_translations(lines, references, language)["scores"].items():
        row = {"system": name, "run": run} | {metric: entry["score"] for metric, entry in scores.items()}
        row |= {f"{metric}_p": entry["p"] for metric, entry in scores.items() if "p" in entry}
        score_rows.append(
            row | {"sentence_chrf": translation.score_sentences(lines[name], references, language)}
        )
    return score_rows + failures
