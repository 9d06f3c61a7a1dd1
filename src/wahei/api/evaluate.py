"""`wahei evaluate`."""

from collections.abc import Iterable
from typing import Any

from wahei.api.arguments import resolve_model_dictionary
from wahei.api.load import resolve_model
from wahei.dictionary.pairs import swap_pairs
from wahei.dictionary.translator import Translator
from wahei.evaluation.bli import evaluate_bli
from wahei.evaluation.entries import evaluate_entries
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.models.entry_dictionary import EntryDictionary
from wahei.models.shared_space import Retrieval


def evaluate(
    model: FilePath | Translator,
    dictionary: FilePath | Iterable[tuple[str, str]],
    *,
    reverse: bool = False,
    retrieval: Retrieval = "csls",
    encoding: str = DEFAULT_ENCODING,
) -> dict[str, Any]:
    """Return the scores of `model` against `dictionary`, in percent.

    `dictionary` is a file in `encoding` or a list of pairs, with the model's source language first. `reverse`
    evaluates the target-to-source direction, with the same column order. `retrieval` selects the similarity
    of a shared space. The top-level scores are for single words. The result for an induced dictionary also
    has the keys "entries" and "phrases", and only those keys if every pair has a phrase.
    """
    translator = resolve_model(model, retrieval)
    pairs = resolve_model_dictionary(translator, dictionary, encoding)
    if reverse:
        translator, pairs = translator.reversed(), swap_pairs(pairs)
    has_only_phrases = pairs and all(len(" ".join(pair).split()) > 2 for pair in pairs)
    if has_only_phrases and isinstance(translator, EntryDictionary):
        return evaluate_entries(translator, pairs)
    return evaluate_bli(translator, pairs).summarize()
