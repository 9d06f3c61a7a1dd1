"""The table of studies. Studies that share a function differ in their entries of studies/params.yaml."""

from collections.abc import Callable
from typing import Any, get_type_hints

from wahei.studies.context import StudyContext
from wahei.studies.experiments import (
    baselines,
    error_analysis,
    language_models,
    mace,
    seed_analysis,
    seed_selection,
    translation,
)
from wahei.studies.results import StudyResult
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Settings

STUDIES: dict[str, Callable[[StudyContext, Any], StudyResult]] = {
    "methods": baselines.compare_methods,
    "stemming": baselines.compare_stemming,
    "frequency-correlation": baselines.measure_frequency_correlation,
    "word-order": baselines.compare_word_order,
    "zipf": baselines.measure_zipf_curves,
    "seeds": seed_selection.run_seed_grid,
    "seeds-mbert": seed_selection.run_seed_grid,
    "seed-ablations": seed_selection.run_seed_grid,
    "frequency-or-centrality": seed_selection.run_seed_grid,
    "pagerank": seed_selection.run_seed_grid,
    "seed-retrieval": seed_selection.compare_retrieval,
    "seed-translation": translation.evaluate_variant_translation,
    "unsupervised-ridge": seed_selection.compare_unsupervised_ridge,
    "rank-correlation": seed_analysis.measure_rank_correlation,
    "top-words": seed_analysis.compare_top_words,
    "algebra": seed_analysis.compare_analogies,
    "hubness": seed_analysis.compare_hubness,
    "lambda": seed_analysis.sweep_lambda,
    "isomorphism": seed_analysis.compare_isomorphism,
    "static-mace": mace.compare_same_root_loss,
    "mace": mace.compare_same_root_loss,
    "mace-sweeps": mace.run_sweeps,
    "mace-ablations": mace.run_ablations,
    "mace-encoders": mace.compare_encoders,
    "mace-retrieval": mace.compare_retrieval,
    "mace-translation": translation.evaluate_system_translation,
    "mace-closeness": mace.compare_same_root_similarity,
    "mace-prompting": language_models.compare_with_prompting,
    "language-models": language_models.compare_language_models,
    "errors": error_analysis.analyze_errors,
}


def get_settings_type(name: str) -> type[Settings]:
    """Return the settings class of study `name`."""
    if name not in STUDIES:
        raise WaheiError(f"unknown study {name!r}. The studies are {', '.join(STUDIES)}.")
    return get_type_hints(STUDIES[name])["settings"]
