"""Chapter 6: untuned, fine-tuned and prompted language models."""

from typing import Any, Literal

import msgspec

from wahei.lm.llm_settings import PretrainSettings, PromptSettings
from wahei.lm.settings import EncoderSettings, ModelSettings
from wahei.studies.context import NonEmpty, StudyContext
from wahei.studies.execution.task import CachedTask, Task
from wahei.studies.experiments.mace import BOTH_DIRECTIONS, compare_over_runs
from wahei.studies.experiments.systems import SystemSettings
from wahei.studies.results import Row, StudyResult, build_curve, filter_rows
from wahei.studies.statistics import add_significance_tests
from wahei.studies.tasks import prompting
from wahei.utils.settings import NonNegative, Settings


class LanguageModelSettings(Settings, frozen=True):
    """The settings of the `language-models` study."""

    method: str  # the map whose words, seeds and negatives are used
    encoders: list[EncoderSettings]  # models that cannot be prompted
    generators: list[ModelSettings]
    settings: list[Literal["unsupervised", "supervised"]]
    shots: NonEmpty[NonNegative]  # the first is the baseline of the significance tests
    prompt: PromptSettings = PromptSettings()
    pretrain: PretrainSettings | None = None  # of the generators
    tune: dict[str, Any] = msgspec.field(default_factory=dict)  # changes to §6.5.1


class PromptedSystemSettings(SystemSettings, frozen=True, kw_only=True):
    """The settings of the `mace-prompting` study."""

    generator: ModelSettings
    pretrain: PretrainSettings | None = None
    prompt: PromptSettings = PromptSettings()


def compare_language_models(context: StudyContext, settings: LanguageModelSettings) -> StudyResult:
    """Return the scores of each model of `settings`, by setting and shot count (table 6.4, figures 6.1-2).

    `context` provides the data.
    """
    base = context.create_mapping_task(settings.method)
    encoders = {model.model: context.apply_runtime_settings(model) for model in settings.encoders}
    generators = {
        model.model: _create_generator(context, model, settings.pretrain) for model in settings.generators
    }
    overrides = {"unsupervised": {}, "supervised": {"random_seed": context.random_seed} | settings.tune}
    translators: list[tuple[Row, Task]] = [
        (
            {"model": name, "setting": setting},
            Task(prompting.create_translator, base, model, setting, overrides[setting]),
        )
        for name, model in (*encoders.items(), *generators.items())
        for setting in settings.settings
    ]
    translators += [
        (
            {"model": name, "setting": "prompted", "shots": shots},
            _create_prompted_translator(base, model, msgspec.structs.replace(settings.prompt, shots=shots)),
        )
        for name, model in generators.items()
        for shots in settings.shots
    ]
    grid = ((labels, context.create_scoring_task(task, BOTH_DIRECTIONS)) for labels, task in translators)
    rows = add_significance_tests(context.run_grid(grid), {"shots": settings.shots[0]}, "model", "direction")
    return StudyResult(
        rows,
        {
            "shots": build_curve(
                filter_rows(rows, setting="prompted"), "shots", "p_at_5", "model", "direction"
            )
        },
    )


def compare_with_prompting(context: StudyContext, settings: PromptedSystemSettings) -> StudyResult:
    """Return the scores of the systems of `settings` and of its prompted generator (table 5.2).

    Prompting is deterministic, so all runs share one task. `context` provides the data.
    """
    prompted = _create_prompted_translator(
        settings.create_li_system(context).without_tuning().create_static_space(),
        _create_generator(context, settings.generator, settings.pretrain),
        settings.prompt,
    )
    return compare_over_runs(
        context,
        settings.runs,
        lambda run: settings.create_spaces(context, run) | {f"{settings.prompt.shots}-shot": prompted},
    )


def _create_generator(
    context: StudyContext, model: ModelSettings, pretrain: PretrainSettings | None
) -> ModelSettings | Task:
    """Return `model`, or the task that returns it after continued pre-training if `pretrain` is set."""
    model = context.apply_runtime_settings(model)
    if not pretrain:
        return model
    training = CachedTask(
        prompting.pretrain_model,
        model,
        context.texts,
        context.apply_runtime_settings(pretrain),
        str(context.runner.cache_directory),
    )
    return Task(prompting.get_pretrained_model, model, training)


def _create_prompted_translator(base: Task, model: ModelSettings | Task, prompt: PromptSettings) -> Task:
    return Task(prompting.create_translator, base, model, "few_shot", msgspec.to_builtins(prompt))
