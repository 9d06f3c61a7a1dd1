"""The error analyses of §3.5.4, §4.9 and §5.10, for any stored model."""

from wahei.evaluation.analysis.error_analysis import classify_errors, summarize_errors
from wahei.models.serialization.manifest import load_model
from wahei.studies.context import StudyContext
from wahei.studies.results import StudyResult
from wahei.utils.settings import NonNegative, Settings


class ErrorAnalysisSettings(Settings, frozen=True):
    """The settings of the `errors` study."""

    model: str  # its directory
    examples: NonNegative


def analyze_errors(context: StudyContext, settings: ErrorAnalysisSettings) -> StudyResult:
    """Return the errors of `settings.model` by category, with examples.

    Relatedness is measured with the target vectors of `context`, so it is the same for every model.
    """
    errors = classify_errors(load_model(settings.model), context.pair.test, context.pair.vectors[1])
    rows = summarize_errors(errors, settings.examples)
    for row in rows:
        row["examples"] = "; ".join(
            f"{example['word']}: {' '.join(example['candidates']) or '?'}, for {' '.join(example['gold'])}"
            for example in row["examples"]
        )
    return StudyResult(rows)
