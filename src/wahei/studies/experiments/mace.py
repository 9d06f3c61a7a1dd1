"""Chapter 5: the same-root loss (MACE), against the translation loss alone (Li et al. 2022)."""

from collections.abc import Callable
from typing import Literal

from wahei.lm.settings import EncoderSettings
from wahei.studies.context import NonEmpty, StudyContext
from wahei.studies.execution.task import CachedTask, Task, TaskInput
from wahei.studies.experiments.systems import LI, System, SystemSettings
from wahei.studies.results import Row, StudyResult, build_curve, filter_rows
from wahei.studies.statistics import add_significance_tests, aggregate_runs
from wahei.studies.tasks import same_root, scoring
from wahei.studies.tasks.scoring import ScoringSettings
from wahei.utils.settings import Fraction, Positive

BOTH_DIRECTIONS = ScoringSettings("csls", ("forward", "reverse"))
_FORWARD = ScoringSettings("csls")

SweptParameter = Literal["beta1", "beta2", "weight"]


class SweepSettings(SystemSettings, frozen=True, kw_only=True):
    """The settings of the `mace-sweeps` study."""

    betas: NonEmpty[Fraction]
    weights: NonEmpty[Fraction]


class EncoderComparisonSettings(SystemSettings, frozen=True, kw_only=True):
    """The settings of the `mace-encoders` study."""

    encoders: NonEmpty[EncoderSettings]


class SimilaritySettings(SystemSettings, frozen=True, kw_only=True):
    """The settings of the `mace-closeness` study."""

    plotted: Positive  # the number of pairs in the t-SNE plot


def compare_same_root_loss(context: StudyContext, settings: SystemSettings) -> StudyResult:
    """Return the scores on `context` of VecMap, Li et al. and each MACE system of `settings` (table 5.2)."""

    def create_spaces(run: int) -> dict[str, Task]:
        return {
            "VecMap": settings.create_li_system(context, run).without_tuning().create_static_space()
        } | settings.create_spaces(context, run)

    return compare_over_runs(context, settings.runs, create_spaces)


def run_ablations(context: StudyContext, settings: SystemSettings) -> StudyResult:
    """Return the scores of each system of `settings`, and of its static and encoder parts (table 5.7).

    `context` provides the data.
    """

    def create_spaces(run: int) -> dict[str, Task]:
        li = settings.create_li_system(context, run)
        spaces = settings.create_spaces(context, run)
        for name, system in (
            {"untuned": li.without_tuning(), LI: li} | settings.create_mace_systems(context, run)
        ).items():
            if settings.encoder:
                spaces |= {
                    f"{name}: static": system.create_static_space(),
                    f"{name}: encoder": system.create_encoder_space(),
                }
            else:
                spaces[name] = system.create_static_space()
        return spaces

    return compare_over_runs(context, settings.runs, create_spaces)


def compare_encoders(context: StudyContext, settings: EncoderComparisonSettings) -> StudyResult:
    """Return the scores of each of `settings.encoders`, tested against the first (tables 5.2 and 5.3).

    `context` provides the data.
    """
    grid = []
    for encoder in settings.encoders:
        for run in range(settings.runs):
            li = settings.create_li_system(context, run).with_settings(encoder=encoder)
            spaces = {
                "untuned": li.without_tuning().create_encoder_space(),
                "tuned": li.create_encoder_space(),
                LI: li.create_fused_space(),
            }
            spaces |= {
                name: mace.with_settings(encoder=encoder).create_fused_space()
                for name, mace in settings.create_mace_systems(context, run).items()
            }
            grid += [
                (
                    {"encoder": encoder.model, "system": name},
                    context.create_scoring_task(space, BOTH_DIRECTIONS),
                )
                for name, space in spaces.items()
            ]
    rows = aggregate_runs(context.run_grid(grid), "encoder", "system", "direction")
    return StudyResult(
        add_significance_tests(rows, {"encoder": settings.encoders[0].model}, "system", "direction")
    )


def run_sweeps(context: StudyContext, settings: SweepSettings) -> StudyResult:
    """Return the sweeps of `settings` and the test scores of the best values (figures 5.4-5, table 5.6).

    β1, β2 and the fusion weight are selected in that order, each on the development words of `context`.
    """
    systems, rows, curves = settings.create_mace_systems(context), [], {}
    best_values: dict[str, Row] = {name: {} for name in systems}
    parameters: list[SweptParameter] = ["beta1", "beta2", "weight"] if settings.encoder else ["beta1"]
    for parameter in parameters:
        candidates = {
            (name, value): _set_parameter(system, parameter, value)
            for name, system in systems.items()
            for value in (settings.weights if parameter == "weight" else settings.betas)
        }
        sweep_rows = context.run_grid(
            (
                {"system": name, "words": "dev", "swept": parameter, parameter: value},
                context.create_scoring_task(
                    system.create_static_space() if parameter == "beta1" else system.create_fused_space(),
                    _FORWARD,
                    context.dev,
                ),
            )
            for (name, value), system in candidates.items()
        )
        for name in systems:
            if system_rows := filter_rows(sweep_rows, system=name):
                best_values[name][parameter] = max(system_rows, key=lambda row: (row["p_at_5"], row["mrr"]))[
                    parameter
                ]
                systems[name] = candidates[name, best_values[name][parameter]]
        rows += sweep_rows
        curves[str(parameter)] = build_curve(sweep_rows, parameter, "p_at_5", "system")
    test_rows = context.run_grid(
        (
            {"system": name, "words": "test", **best_values.get(name, {})},
            context.create_scoring_task(system.create_fused_space(), BOTH_DIRECTIONS),
        )
        for name, system in ({LI: settings.create_li_system(context)} | systems).items()
    )
    return StudyResult(rows + add_significance_tests(test_rows, {"system": LI}, "direction"), curves)


def compare_retrieval(context: StudyContext, settings: SystemSettings) -> StudyResult:
    """Return the sentence retrieval scores of the systems of `settings` on `context` (table 5.5)."""
    return compare_over_runs(
        context,
        settings.runs,
        lambda run: settings.create_spaces(context, run),
        lambda space: CachedTask(scoring.score_retrieval, space, context.sentences, BOTH_DIRECTIONS),
    )


def compare_same_root_similarity(context: StudyContext, settings: SimilaritySettings) -> StudyResult:
    """Return the cosines and t-SNE plots of same-root pairs in each space of `settings` (figures 5.6-7).

    The anchors are test words of `context`, on which no loss was computed.
    """
    spaces: dict[str, TaskInput | Task] = {
        "monolingual": context.vectors,
        "VecMap": settings.create_li_system(context).without_tuning().create_static_space(),
    }
    rows = context.run_grid(
        (
            {"system": name},
            CachedTask(
                same_root.measure_similarity,
                space,
                context.test,
                settings.edits[0],
                settings.plotted,
                context.random_seed,
            ),
        )
        for name, space in (spaces | settings.create_spaces(context)).items()
    )
    curves = {}
    for row in filter_rows(rows):
        half = len(row["points"]) // 2
        points = [
            {"word": "dictionary word" if index < half else "of the same root", "t-SNE 1": x, "t-SNE 2": y}
            for index, (x, y) in enumerate(row["points"])
        ]
        name = "-".join(filter(None, (part.strip(".,") for part in row["system"].split())))
        curves[name] = build_curve(points, "t-SNE 1", "t-SNE 2", "word", mark="point")
    return StudyResult(rows, curves)


def compare_over_runs(
    context: StudyContext,
    run_count: int,
    create_spaces: Callable[[int], dict[str, Task]],
    create_scoring_task: Callable[[Task], CachedTask] | None = None,
) -> StudyResult:
    """Return each system's mean and standard deviation over `run_count` runs, tested against Li et al.

    `create_spaces` returns one run's systems by name. `create_scoring_task` defaults to dictionary induction
    in both directions. The paired test compares each item's hit rate over the runs. `context` provides the
    data.
    """
    rows = context.run_grid(
        (
            {"system": name},
            create_scoring_task(space)
            if create_scoring_task
            else context.create_scoring_task(space, BOTH_DIRECTIONS),
        )
        for run in range(run_count)
        for name, space in create_spaces(run).items()
    )
    return StudyResult(
        add_significance_tests(aggregate_runs(rows, "system", "direction"), {"system": LI}, "direction")
    )


def _set_parameter(system: System, parameter: SweptParameter, value: float) -> System:
    if parameter == "weight":
        return system.with_settings(weight=value)
    return (
        system.with_settings(mace={parameter: value})
        if parameter == "beta1"
        else system.with_settings(tune={parameter: value})
    )
