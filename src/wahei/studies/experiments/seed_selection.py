"""Chapter 4: seed selection by centrality and ridge regularization, scored on words and sentences."""

from msgspec import field

from wahei.corpus.word_scores import Measure
from wahei.lm.settings import EncoderSettings, EncodeSettings
from wahei.studies.context import NonEmpty, StudyContext
from wahei.studies.execution.task import CachedTask, Task
from wahei.studies.experiments.variants import create_variant_task
from wahei.studies.results import StudyResult, build_curve, filter_rows
from wahei.studies.statistics import add_significance_tests
from wahei.studies.tasks import encoding, scoring
from wahei.studies.tasks.scoring import ScoringSettings
from wahei.utils.settings import Positive, Settings

NEAREST_NEIGHBOR = ScoringSettings("nn")


class SeedGridSettings(Settings, frozen=True):
    """The settings of a study over methods, variants and seed counts."""

    methods: list[str]
    variants: NonEmpty[str]  # the first is the baseline of the significance tests
    seeds: NonEmpty[Positive]
    few_seeds: dict[str, Positive] = field(default_factory=dict)  # methods to run on this many seeds too
    encoder: EncoderSettings | None = None  # its vectors replace the static ones


class VariantSettings(Settings, frozen=True):
    """The settings of a study that compares variants of one method."""

    method: str
    variants: NonEmpty[str]
    seeds: Positive

    def create_spaces(self, context: StudyContext) -> dict[str, Task]:
        """Return the task that fits each variant on the data of `context`, by name."""
        (seeds,) = context.select_seed_counts([self.seeds])
        return {name: create_variant_task(context, name, self.method, seeds) for name in self.variants}


class RidgeSettings(Settings, frozen=True):
    """The settings of the `unsupervised-ridge` study."""

    method: str
    ridges: list[Measure]


def run_seed_grid(context: StudyContext, settings: SeedGridSettings) -> StudyResult:
    """Return the scores on `context` of each method, variant and seed count of `settings`.

    The results correspond to tables 4.6-7, figures 4.2-5, §4.7 and §4.8.
    """
    vectors = None
    if settings.encoder:
        encode_settings = EncodeSettings(context.min_word_count)
        vectors = CachedTask(
            encoding.encode_with_pretrained,
            context.corpora,
            context.apply_runtime_settings(settings.encoder),
            encode_settings,
        )
    configurations = [
        (method, seeds) for method in settings.methods for seeds in context.select_seed_counts(settings.seeds)
    ]
    configurations += [
        (method, context.select_seed_counts([seeds])[0]) for method, seeds in settings.few_seeds.items()
    ]
    rows = context.run_grid(
        (
            {"method": method, "seeds": seeds, "variant": name},
            context.create_scoring_task(
                create_variant_task(context, name, method, seeds, vectors=vectors), NEAREST_NEIGHBOR
            ),
        )
        for method, seeds in sorted(set(configurations))
        for name in settings.variants
    )
    curves = {
        method: build_curve(filter_rows(rows, method=method), "seeds", "p_at_5", "variant")
        for method, _ in configurations
    }
    return StudyResult(
        add_significance_tests(rows, {"variant": settings.variants[0]}, "method", "seeds"), curves
    )


def compare_retrieval(context: StudyContext, settings: VariantSettings) -> StudyResult:
    """Return the sentence retrieval scores of `settings.variants` on `context` (table 4.8)."""
    rows = context.run_grid(
        ({"variant": name}, CachedTask(scoring.score_retrieval, space, context.sentences, NEAREST_NEIGHBOR))
        for name, space in settings.create_spaces(context).items()
    )
    return StudyResult(add_significance_tests(rows, {"variant": settings.variants[0]}))


def compare_unsupervised_ridge(context: StudyContext, settings: RidgeSettings) -> StudyResult:
    """Return the scores of `settings.method` on `context` with each ridge measure (§4.10).

    λ is computed from the pairs of the method's unsupervised initialization.
    """
    rows = context.run_grid(
        (
            {"ridge": ridge or "none"},
            context.create_scoring_task(
                context.create_mapping_task(settings.method, check_convergence=True, ridge=ridge),
                NEAREST_NEIGHBOR,
            ),
        )
        for ridge in [None, *settings.ridges]
    )
    return StudyResult(add_significance_tests(rows, {"ridge": "none"}))
