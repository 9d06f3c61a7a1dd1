"""Fit one mapping between the two languages' word vectors."""

from wahei.corpus.word_scores import WordScores
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.mapping.settings import AlignSettings
from wahei.mapping.space_training import fit_space, log_convergence
from wahei.models.serialization.manifest import save_model
from wahei.utils.errors import WaheiError
from wahei.utils.parallel import map_in_threads
from wahei.utils.settings import parse_settings

from .common import CENTRALITY, MAPS, SEEDS, SIDES, get_params, run_stage
from .vector_files import read_corpus_vectors


def align_vectors(group: str, name: str) -> None:
    """Fit and save the mapping of entry `name` in `group`, which is `maps` or `regularised_maps`."""
    location = f"params.yaml, {group}.{name}"
    values = {
        "random_seed": get_params().random_seed,
        "device": get_params().device,
        **getattr(get_params(), group)[name],
    }
    vectors = values.pop("vectors")
    if vectors not in (known_names := [*get_params().vectors, *get_params().encoder_vectors]):
        raise WaheiError(f"{location}: `vectors` has no entry {vectors!r}, only {', '.join(known_names)}")
    if ("ridge" in values) != (group == "regularised_maps"):
        raise WaheiError(
            f"{location}: maps with `ridge` belong under `regularised_maps`, and only those; "
            f"got group `{group}` and ridge={values.get('ridge')!r}"
        )
    if "ridge" in values:
        values.setdefault("lambda_delta", get_params().lambda_delta)
    settings = parse_settings(AlignSettings, values, location)

    source, target = (WordScores.load(CENTRALITY / side) for side in SIDES)
    vocabularies = {"source": source.vocabulary, "target": target.vocabulary}
    source_vectors, target_vectors = map_in_threads(
        lambda side: read_corpus_vectors(vectors, side, vocabularies[side]), SIDES
    )
    seeds = read_dictionary(SEEDS / f"{settings.select}.tsv")
    model = fit_space(source_vectors, target_vectors, seeds, settings, (source, target))
    log_convergence(model)
    save_model(model, MAPS / name)


if __name__ == "__main__":
    run_stage(align_vectors)
