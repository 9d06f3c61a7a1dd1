"""`wahei translate`."""

from collections.abc import Iterable

from wahei.api.load import resolve_model
from wahei.dictionary.translator import Candidate, Translator
from wahei.io.text_files import FilePath
from wahei.lexicon.export import convert_script
from wahei.models.shared_space import Retrieval
from wahei.text.manipuri import Script


def translate(
    model: FilePath | Translator,
    words: str | Iterable[str],
    k: int = 5,
    *,
    reverse: bool = False,
    retrieval: Retrieval = "csls",
    script: Script | None = None,
) -> dict[str, list[Candidate]]:
    """Return a mapping from each of `words`, which may be phrases, to its top `k` translations by `model`.

    An unknown word maps to an empty list. `reverse` translates from the target language, `retrieval` selects
    the similarity of a shared space, and `script` selects the script of Manipuri results.
    """
    queries = [words] if isinstance(words, str) else list(words)
    translator = resolve_model(model, retrieval, reverse)
    return {
        query: convert_script(candidates, translator.target_words, script)
        for query, candidates in zip(queries, translator.translate(queries, k), strict=True)
    }
