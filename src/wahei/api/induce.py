"""`wahei induce`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from wahei.api.arguments import Language, resolve_dictionary, resolve_text_settings
from wahei.api.texts import DocumentInput, load_documents, load_line_pairs, name_input
from wahei.dictionary.formats.dispatch import read_review_decisions
from wahei.dictionary.review_decisions import ReviewDecisions
from wahei.dictionary.translator import Translator
from wahei.induction.inducer import induce_dictionary
from wahei.io.archives import find_archive
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.lexicon.decision_index import Headwords, read_stored_decisions
from wahei.lexicon.legacy import reject_replaced_translations
from wahei.lexicon.store import is_store
from wahei.models.induced_dictionary import InducedDictionary
from wahei.models.serialization.manifest import check_model_output, load_model, save_model
from wahei.sentence_alignment.preparation import prepare_documents, prepare_line_pairs
from wahei.utils.errors import WaheiError


def induce(
    source: DocumentInput,
    target: DocumentInput,
    dictionary: FilePath | Iterable[tuple[str, str]] | None = None,
    *,
    source_lang: Language,
    target_lang: Language,
    parallel: bool = False,
    output: FilePath | None = None,
    force: bool = False,
    evidence: Sequence[FilePath | Translator] = (),
    encoding: str = DEFAULT_ENCODING,
    random_seed: int = 0,
) -> InducedDictionary:
    """Return the dictionary induced from the texts `source` and `target`.

    Each is a path, a list of lines, or a mapping from names to documents. With `parallel`, the texts are
    paired by line. `dictionary` holds seed pairs, or is a reviewed lexicon or a decision store. `evidence`
    lists models or translators whose predictions are used as features. `source_lang` and `target_lang` are
    language codes or `TextSettings`. Files are read with `encoding`, and `random_seed` seeds the training.

    The model is also saved to `output`, if it is set. `force` replaces an `output` that is not an unedited
    Wahei model.
    """
    settings = resolve_text_settings(source_lang), resolve_text_settings(target_lang)
    languages = settings[0].language, settings[1].language
    evidence = [evidence] if isinstance(evidence, str | os.PathLike) else evidence
    if output is not None:
        check_model_output(output, inputs=(source, target, dictionary, *evidence), force=force)
    headwords: Headwords = {}, {}
    if isinstance(dictionary, str | os.PathLike) and is_store(dictionary):
        decisions, headwords = read_stored_decisions(dictionary, languages)
    elif isinstance(dictionary, str | os.PathLike):
        decisions = read_review_decisions(dictionary, encoding, languages)
    else:
        decisions = ReviewDecisions(resolve_dictionary(dictionary or (), encoding))
    translators = [load_model(item) if isinstance(item, str | os.PathLike) else item for item in evidence]

    parallel |= _is_file_of_pairs(source, target)
    if parallel:
        rows = load_line_pairs(source, target, encoding, languages)
        rows = [row for row in rows if row[0].strip() and row[1].strip()]
        text = prepare_line_pairs(rows, settings, decisions.accepted)
    else:
        source_documents = load_documents(source, "source", encoding, languages[0])
        target_documents = load_documents(target, "target", encoding, languages[1])
        text = prepare_documents(source_documents, target_documents, settings, decisions.accepted)
    source_text, target_text, paired_count = text.tokenize(settings)
    for side, name in (
        (source_text, name_input(source, "source")),
        (target_text, name_input(target, "target")),
    ):
        if not len(side.corpus.tokens):
            raise WaheiError(f"{name} holds no words" + " on lines that have a translation" * parallel)

    model: InducedDictionary = induce_dictionary(
        source_text, target_text, paired_count, decisions, translators, random_seed, headwords
    )
    model = reject_replaced_translations(model, decisions)
    if output is not None:
        save_model(model, output, force=force)
    return model


def _is_file_of_pairs(source: DocumentInput, target: DocumentInput) -> bool:
    """Return whether `source` and `target` are the same file, which then holds sentence pairs.

    Archives are excluded, because they can hold two unrelated texts.
    """
    if not (isinstance(source, str | os.PathLike) and isinstance(target, str | os.PathLike)):
        return False
    return Path(source) == Path(target) and Path(source).is_file() and not find_archive(source)
