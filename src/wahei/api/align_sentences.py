"""`wahei align-sentences`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wahei.api.arguments import Language, resolve_dictionary, resolve_text_settings
from wahei.api.texts import DocumentInput, load_documents, name_input
from wahei.io.outputs import check_output, write_output
from wahei.io.text_files import DEFAULT_ENCODING, FilePath
from wahei.sentence_alignment.document_aligner import align_documents
from wahei.sentence_alignment.documents import DocumentCollection, pair_documents_by_name
from wahei.sentence_alignment.output import SUFFIXES, AlignedSentences, write_aligned_sentences
from wahei.sentence_alignment.validation import is_untranslated
from wahei.utils.arrays import Ints
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log

_MAX_LISTED_NAMES = 10


def align_sentences(
    source: DocumentInput,
    target: DocumentInput,
    dictionary: FilePath | Iterable[tuple[str, str]] | None = None,
    *,
    source_lang: Language | None = None,
    target_lang: Language | None = None,
    sentence_per_line: bool = False,
    output: FilePath | None = None,
    force: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> list[AlignedSentences]:
    """Return the sentences of `source` and `target` that translate each other, in the order of `source`.

    Each is the path of a file, directory or archive, a list of one document's lines, or a mapping from names
    to documents. Documents are paired by name, or else by content. `sentence_per_line` keeps lines whole.
    `dictionary` has optional word pairs. `output` is a .tsv, .csv, .xlsx or .tmx file, and `force` replaces
    one that Wahei did not write.
    `source_lang` and `target_lang` are language codes or `TextSettings`, and `encoding` is that of the files.
    """
    settings = resolve_text_settings(source_lang), resolve_text_settings(target_lang)
    languages = settings[0].language, settings[1].language
    destination = None
    if output is not None:
        _check_format(
            Path(output), source_lang is not None and target_lang is not None and "und" not in languages
        )
        destination = check_output(
            output, "sentence alignment", inputs=(source, target, dictionary), force=force
        )
    word_pairs = resolve_dictionary(dictionary or (), encoding, settings)
    collections = []
    for value, parameter, side_settings in zip((source, target), ("source", "target"), settings, strict=True):
        documents = load_documents(value, parameter, encoding, side_settings.language)
        collections.append(DocumentCollection.from_documents(documents, side_settings, sentence_per_line))
        if not collections[-1].has_words.any():
            raise WaheiError(
                f"{name_input(value, parameter)} holds no words. Give a document with text in it."
            )

    named_pairs = pair_documents_by_name([collection.names for collection in collections], languages)
    links, _ = align_documents(collections[0], collections[1], named_pairs, word_pairs, mine_remainder=True)
    _report_documents(collections[0], links.ranges[:, :2], "source")
    _report_documents(collections[1], links.ranges[:, 2:], "target")
    results = [
        _build_result(collections[0], collections[1], ranges, probability)
        for ranges, probability in zip(links.ranges.tolist(), links.probabilities.tolist(), strict=True)
    ]
    if destination:
        with write_output(destination) as temp_path:
            write_aligned_sentences(temp_path, results, languages)
    return results


def _check_format(output: Path, has_languages: bool) -> None:
    if output.suffix.lower() not in SUFFIXES:
        raise WaheiError(f"cannot write {output}: `output` must end in one of {', '.join(SUFFIXES)}")
    if output.suffix.lower() == ".tmx" and not has_languages:
        raise WaheiError(f"cannot write {output}: TMX needs `source_lang` and `target_lang`")


def _build_result(
    source: DocumentCollection, target: DocumentCollection, ranges: list[int], probability: float
) -> AlignedSentences:
    """Return the sentence pair for `ranges`, scored `probability`, or 0 if it is an untranslated copy."""
    sides = (source, ranges[0], ranges[1]), (target, ranges[2], ranges[3])
    names = [side.names[side.find_documents(start)] for side, start, _ in sides]
    numbers = [tuple(side.numbers[start:stop].tolist()) for side, start, stop in sides]
    texts = [side.join_sentences(start, stop) for side, start, stop in sides]
    score = 0.0 if is_untranslated(*texts) else probability
    return AlignedSentences(names[0], numbers[0], names[1], numbers[1], score, *texts)


def _report_documents(collection: DocumentCollection, ranges: Ints, side: str) -> None:
    """Log the number of linked sentences of `side`, and warn about empty and unlinked documents."""
    log.info(f"Linked {np.diff(ranges).sum():,} of {len(collection.sentences):,} {side} sentences.")
    is_linked = np.bincount(collection.find_documents(ranges[:, 0]), minlength=len(collection.names)) > 0
    problems = {
        "is empty": (~collection.has_words, "Add the text, or remove the file."),
        "has no translation": (
            collection.has_words & ~is_linked,
            "If the translation exists, give it the same name, or add a `dictionary`.",
        ),
    }
    for problem, (mask, advice) in problems.items():
        if names := [collection.names[index] for index in np.flatnonzero(mask)]:
            listing = ", ".join(names[:_MAX_LISTED_NAMES])
            remainder = f" and {len(names) - _MAX_LISTED_NAMES:,} more" * (len(names) > _MAX_LISTED_NAMES)
            log.warning(f"A {side} document that {problem} is skipped: {listing}{remainder}. {advice}")
