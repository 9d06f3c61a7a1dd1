"""Opening a saved model, or vectors that another tool aligned."""

import os
from collections.abc import Iterable
from dataclasses import replace

from wahei.api.arguments import Language, resolve_dictionary, resolve_vector_pair
from wahei.dictionary.translator import Model, Translator, to_model
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.models.serialization.manifest import StoredModel, load_model
from wahei.models.shared_space import Retrieval, SharedSpace
from wahei.utils.logging import log
from wahei.vectors.formats.dispatch import DEFAULT_MAX_WORDS
from wahei.vectors.vectors import Vectors


def load(directory: FilePath, device: str = "cpu") -> StoredModel:
    """Return the model saved in `directory`. Its nearest neighbor searches, if any, run on `device`."""
    model = load_model(directory)
    if model.training.get("converged") is False:
        log.warning(f"{directory} did not converge, so its translations may be random.")
    return model.with_device(device)


def load_aligned(
    source: FilePath | Vectors,
    target: FilePath | Vectors,
    *,
    seeds: FilePath | Iterable[tuple[str, str]] = (),
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    max_words: int = DEFAULT_MAX_WORDS,
    encoding: str = DEFAULT_ENCODING,
    vector_encoding: str = DEFAULT_ENCODING,
    device: str = "cpu",
) -> SharedSpace:
    """Return the shared space of the vectors `source` and `target`, which another tool aligned.

    The source words of `seeds`, its training pairs in `encoding`, are excluded from evaluation. `source_lang`
    and `target_lang` set how words are normalized. At most `max_words` vectors are read from each file, in
    `vector_encoding`. Searches run on `device`.
    """
    x, z = resolve_vector_pair((source, target), (source_lang, target_lang), max_words, vector_encoding)
    return replace(
        SharedSpace.from_aligned(x, z, device),
        seeds=resolve_dictionary(seeds, encoding, (source_lang, target_lang)),
    )


def resolve_model(
    model: FilePath | Translator, retrieval: Retrieval = "csls", reverse: bool = False
) -> Model:
    """Return `model`, loaded if it is a path, with `retrieval`, and reversed if `reverse` is set."""
    loaded: Model = load(model) if isinstance(model, str | os.PathLike) else to_model(model)
    loaded = loaded.with_retrieval(retrieval)
    return loaded.reversed() if reverse else loaded
