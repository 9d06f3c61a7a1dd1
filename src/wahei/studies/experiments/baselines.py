"""Chapter 3: a comparison of the existing methods, and analyses of their low accuracy on Manipuri."""

from msgspec import field

from wahei.corpus.stemming import StemSettings
from wahei.evaluation.analysis.frequencies import compute_zipf_curve, compute_zipf_slope
from wahei.lm.settings import EmbertSettings, EncodeSettings
from wahei.studies.context import StudyContext
from wahei.studies.execution.task import CachedTask, Task
from wahei.studies.experiments.systems import LI, FusionSettings
from wahei.studies.results import StudyResult, build_curve
from wahei.studies.statistics import add_significance_tests
from wahei.studies.tasks import correlation, encoding, texts
from wahei.studies.tasks.scoring import ScoringSettings
from wahei.utils.settings import Positive, Settings

_NEAREST_NEIGHBOR = ScoringSettings("nn")


class ComparisonSettings(FusionSettings, frozen=True, kw_only=True):
    """The settings of the `methods` study. With an `encoder`, it includes the fused system of Li et al."""

    methods: list[str]
    few_seeds: dict[str, Positive] = field(default_factory=dict)  # methods to also run with this seed count
    embert: EmbertSettings | None = None


class MethodSettings(Settings, frozen=True):
    """The settings of a study that fits one mapping method."""

    method: str


class StemmingSettings(MethodSettings, frozen=True):
    """The settings of the `stemming` study."""

    stemmer: StemSettings = StemSettings()


def compare_methods(context: StudyContext, settings: ComparisonSettings) -> StudyResult:
    """Return the scores of `settings.methods` on `context`, each tested against Procrustes (table 3.3)."""
    models = {
        method: context.create_mapping_task(method, check_convergence=True) for method in settings.methods
    }
    for method, seeds in settings.few_seeds.items():
        models[f"{method}, {seeds} seeds"] = context.create_mapping_task(
            method, check_convergence=True, seeds=seeds
        )
    if settings.encoder:
        models[LI] = settings.create_li_system(context).create_fused_space()
    if settings.embert:
        encode_settings = EncodeSettings(context.min_word_count, contexts=context.min_word_count)
        trained = CachedTask(
            encoding.encode_with_embert,
            context.corpora,
            context.train,
            context.apply_runtime_settings(settings.embert),
            encode_settings,
        )
        models["embert"] = Task(encoding.to_space, trained)
        models["embert, procrustes"] = context.create_mapping_task("procrustes", trained)
    rows = context.run_grid(
        ({"method": name}, context.create_scoring_task(model, _NEAREST_NEIGHBOR))
        for name, model in models.items()
    )
    return StudyResult(add_significance_tests(rows, {"method": "procrustes"}))


def compare_stemming(context: StudyContext, settings: StemmingSettings) -> StudyResult:
    """Return the scores of `settings.method` on `context`, with and without target stemming (figure 3.1).

    Stems are easier to predict than words, so the baseline is the unstemmed map on a test set that includes
    every form of each translation's stem.
    """
    stems = Task(texts.stem_target, context.corpora, settings.stemmer)
    vectors = CachedTask(texts.retrain_target, context.vectors, stems, context.pair.embedding)
    unstemmed, expanded_test = (
        context.create_mapping_task(settings.method),
        Task(texts.expand_gold_forms, context.test, context.corpora, stems),
    )
    tasks = {
        "unstemmed": context.create_scoring_task(unstemmed, _NEAREST_NEIGHBOR),
        "unstemmed, any form right": context.create_scoring_task(unstemmed, _NEAREST_NEIGHBOR, expanded_test),
        "stemmed": context.create_scoring_task(
            context.create_mapping_task(settings.method, vectors), _NEAREST_NEIGHBOR
        ),
    }
    return StudyResult(
        add_significance_tests(
            context.run_grid(({"text": name}, task) for name, task in tasks.items()),
            {"text": "unstemmed, any form right"},
        )
    )


def compare_word_order(context: StudyContext, settings: MethodSettings) -> StudyResult:
    """Return the scores of `settings.method` on the original and shuffled target text (figure 3.2).

    `context` provides the data.
    """
    shuffled = Task(texts.shuffle_target, context.corpora, context.random_seed)
    vectors_by_order = {
        "as written": None,
        "shuffled": CachedTask(texts.retrain_target, context.vectors, shuffled, context.pair.embedding),
    }
    rows = context.run_grid(
        (
            {"order": name},
            context.create_scoring_task(
                context.create_mapping_task(settings.method, vectors), _NEAREST_NEIGHBOR
            ),
        )
        for name, vectors in vectors_by_order.items()
    )
    return StudyResult(add_significance_tests(rows, {"order": "as written"}))


def measure_frequency_correlation(context: StudyContext, settings: MethodSettings) -> StudyResult:
    """Return the frequency correlations of `settings.method`'s correct and wrong pairs (table 3.5).

    `context` provides the data.
    """
    task = CachedTask(
        correlation.correlate_by_correctness,
        context.create_mapping_task(settings.method),
        context.train,
        context.test,
        context.scores,
    )
    return StudyResult(context.run_grid([({}, task)]))


def measure_zipf_curves(context: StudyContext, settings: Settings) -> StudyResult:
    """Return the rank-frequency curve and its slope for both corpora of `context` (figure 3.3).

    `settings` is unused.
    """
    rows, points = [], []
    for side, corpus in zip(("source", "target"), context.pair.corpora, strict=True):
        counts, labels = corpus.counts, {"side": side, "language": corpus.vocabulary.settings.language}
        curve = [
            [round(float(value), 3) for value in point]
            for point in zip(*compute_zipf_curve(counts), strict=True)
        ]
        sizes = {"tokens": len(corpus.tokens), "words": len(counts), "seen_once": int((counts == 1).sum())}
        rows.append(labels | sizes | {"slope": round(compute_zipf_slope(counts), 3), "points": curve})
        points += [labels | {"log10 rank": x, "log10 count": y} for x, y in curve]
    return StudyResult(rows, {"zipf": build_curve(points, "log10 rank", "log10 count", "side", "language")})
