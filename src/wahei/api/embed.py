"""`wahei embed`."""

from typing import Any

from wahei.api.arguments import Language, resolve_text_settings
from wahei.api.corpora import resolve_corpus
from wahei.api.texts import LineInput
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.utils.settings import parse_settings
from wahei.vectors.formats.dispatch import check_vectors_output, write_vector_outputs
from wahei.vectors.training import EmbedSettings, train_vectors
from wahei.vectors.vectors import Vectors


def embed(
    text: LineInput,
    lang: Language,
    *,
    output: FilePath | None = None,
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
    **settings: Any,
) -> Vectors:
    """Return word vectors trained on `text`, a path in `encoding` or a list of lines, in the language `lang`.

    `settings` are `model` ("ppmi", "cbow" or "fasttext"), `dimensions`, `window`, `min_count`, `epochs` and
    `random_seed`. The vectors are also written to `output`, if it is set. `force` replaces an `output` that
    Wahei did not write, or that was edited since.
    """
    embed_settings = parse_settings(EmbedSettings, settings)
    destination = None if output is None else check_vectors_output(output, inputs=[text], force=force)
    vectors = train_vectors(
        resolve_corpus(text, "text", resolve_text_settings(lang), encoding), embed_settings
    )
    if destination:
        write_vector_outputs({destination: vectors})
    return vectors
