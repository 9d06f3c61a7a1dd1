"""Chapter 4's analyses: the centrality of dictionary pairs, and the effect of ridge on a space."""

from typing import Annotated

import msgspec

from wahei.corpus.word_scores import Measure
from wahei.dictionary.formats.wordnet import read_wordnet_pairs
from wahei.studies.context import NonEmpty, StudyContext
from wahei.studies.execution.task import CachedTask, TaskInput
from wahei.studies.experiments.seed_selection import NEAREST_NEIGHBOR, VariantSettings
from wahei.studies.experiments.variants import create_variant_task
from wahei.studies.results import StudyResult, build_curve, filter_rows, group_rows
from wahei.studies.statistics import add_significance_tests
from wahei.studies.tasks import correlation, geometry
from wahei.utils.settings import NonNegative, Positive, Settings

_EXPRESSION_FORMS = ("a + b", "a - b", "a - b + c")


class MeasureSettings(Settings, frozen=True):
    """The settings of the `rank-correlation` study."""

    measures: NonEmpty[Measure]  # the first is the baseline of the significance tests
    top: Positive


class TopWordSettings(MeasureSettings, frozen=True):
    """The settings of the `top-words` study."""

    wordnets: tuple[str, str] | None = None  # the source's and the target's file; by default the dictionary


class AnalogySettings(VariantSettings, frozen=True):
    """The settings of the `algebra` study."""

    random_sums: Positive  # of each form
    expressions: list[str] = msgspec.field(default_factory=list)


class HubnessSettings(Settings, frozen=True):
    """The settings of the `hubness` study."""

    method: str
    ridge: Measure
    depths: NonEmpty[Positive]


class LambdaSettings(Settings, frozen=True):
    """The settings of the `lambda` study."""

    methods: list[str]
    variants: list[str]
    seeds: NonEmpty[Positive]
    delta: Annotated[float, msgspec.Meta(gt=0)]
    steps: NonNegative  # in each direction from the default λ


def measure_rank_correlation(context: StudyContext, settings: MeasureSettings) -> StudyResult:
    """Return the correlation of translations' ranks under each of `settings.measures` (table 4.3).

    Nothing is trained or selected, so it uses the whole dictionary of `context`, as the thesis does.
    """
    task = CachedTask(
        correlation.compute_rank_correlations,
        _merge_splits(context),
        context.scores,
        settings.measures,
        settings.top,
    )
    return StudyResult(context.run_grid([({}, task)]))


def compare_top_words(context: StudyContext, settings: TopWordSettings) -> StudyResult:
    """Return the overlap of the two languages' top words under each of `settings.measures` (table 4.4).

    `context` provides the data.
    """
    related = _merge_splits(context)
    if settings.wordnets:
        related = TaskInput(
            read_wordnet_pairs(*(context.pair.input_directory / name for name in settings.wordnets))
        )
    task = CachedTask(
        correlation.compute_top_overlap, related, context.scores, settings.measures, settings.top
    )
    return StudyResult(
        context.run_grid([({"judged_by": "wordnet" if settings.wordnets else "dictionary"}, task)])
    )


def compare_analogies(context: StudyContext, settings: AnalogySettings) -> StudyResult:
    """Return the nearest words to `settings.expressions` (table 4.10), and scores on random expressions.

    `context` provides the data.
    """
    grid = []
    for name, space in settings.create_spaces(context).items():
        for form in _EXPRESSION_FORMS:
            task = CachedTask(
                geometry.score_random_expressions,
                space,
                context.test,
                form,
                settings.random_sums,
                context.random_seed,
            )
            grid.append(({"variant": name, "form": form}, task))
        if settings.expressions:
            grid.append(
                ({"variant": name}, CachedTask(geometry.evaluate_expressions, space, settings.expressions))
            )
    rows = context.run_grid(grid)
    add_significance_tests([row for row in rows if "form" in row], {"variant": settings.variants[0]}, "form")
    return StudyResult(rows)


def compare_hubness(context: StudyContext, settings: HubnessSettings) -> StudyResult:
    """Return the hubness of `settings.method` on `context`, with and without ridge (table 4.11).

    Ridge ends with an orthogonal map, so the control is the polar factor without ridge.
    """
    spaces = {
        "plain": context.create_mapping_task(settings.method),
        "regularised": context.create_mapping_task(settings.method, ridge=settings.ridge),
        "orthogonalized": context.create_mapping_task(settings.method, polar=True),
    }
    rows = context.run_grid(
        ({"map": name}, CachedTask(geometry.measure_hubness, space, context.test, settings.depths))
        for name, space in spaces.items()
    )
    return StudyResult(rows, {"hubness": build_curve(rows, "k", "hub_mean", "map")})


def sweep_lambda(context: StudyContext, settings: LambdaSettings) -> StudyResult:
    """Return the scores at each λ of `settings`, with the seeds' smallest singular value (figures 4.6-9).

    `context` provides the data.
    """
    score_grid, singular_value_grid = [], []
    for method in settings.methods:
        for name in settings.variants:
            for seeds in context.select_seed_counts(settings.seeds):
                labels = {"method": method, "variant": name, "seeds": seeds}
                task = CachedTask(
                    geometry.compute_smallest_singular_value,
                    create_variant_task(context, name, method, seeds),
                    context.vectors,
                )
                singular_value_grid.append((labels, task))
                for step in range(-settings.steps, settings.steps + 1):
                    space = create_variant_task(
                        context, name, method, seeds, lambda_delta=step * settings.delta
                    )
                    score_grid.append(
                        (
                            labels | {"delta": step * settings.delta},
                            context.create_scoring_task(space, NEAREST_NEIGHBOR),
                        )
                    )
    group_columns = ("method", "variant", "seeds")
    rows, singular_value_rows = (
        add_significance_tests(context.run_grid(score_grid), {"delta": 0}, *group_columns),
        context.run_grid(singular_value_grid),
    )
    for singular_value_row in filter_rows(singular_value_rows):
        for row in group_rows(rows, *group_columns).get(
            tuple(singular_value_row[column] for column in group_columns), ()
        ):
            row |= singular_value_row
    curves = {
        method: build_curve(filter_rows(rows, method=method), "lambda", "p_at_5", "variant", "seeds")
        for method in settings.methods
    }
    return StudyResult(rows + [row for row in singular_value_rows if "error" in row], curves)


def compare_isomorphism(context: StudyContext, settings: VariantSettings) -> StudyResult:
    """Return the isomorphism measures of table 4.12 and Søgaard et al. for each of `settings.variants`.

    `context` provides the data.
    """
    spaces = settings.create_spaces(context).items()
    return StudyResult(
        context.run_grid(
            ({"variant": name}, CachedTask(geometry.score_isomorphism, space, context.test))
            for name, space in spaces
        )
    )


def _merge_splits(context: StudyContext) -> TaskInput:
    return TaskInput([*context.pair.train, *context.pair.dev, *context.pair.test])
