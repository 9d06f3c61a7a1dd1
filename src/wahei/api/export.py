"""`wahei export`."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from wahei.api.load import resolve_model
from wahei.dictionary.translator import Model, Translator
from wahei.io.outputs import Output, check_distinct, check_output, recognize_by_rewriting, write_outputs
from wahei.io.table_writer import check_table_suffix, write_table_file
from wahei.io.text_files import FilePath
from wahei.lexicon.publishing import create_export
from wahei.lexicon.store import find_store
from wahei.models.induced_dictionary import InducedDictionary
from wahei.models.serialization.manifest import check_not_in_model
from wahei.models.shared_space import SharedSpace
from wahei.text.manipuri import Script
from wahei.utils.errors import WaheiError
from wahei.vectors.formats.dispatch import write_vector_file

_Writers = dict[Output, Callable[[Path], None]]


def export(
    model: FilePath | Translator,
    *,
    lexicon: FilePath | None = None,
    vectors: FilePath | None = None,
    transliterations: FilePath | None = None,
    k: int = 5,
    min_confidence: float | None = None,
    reverse: bool = False,
    script: Script | None = None,
    include_all: bool = False,
    decisions: FilePath | None = None,
    reviewed_only: bool = False,
    force: bool = False,
) -> None:
    """Write the dictionary of `model` to `lexicon`, and source.vec and target.vec to `vectors`.

    The suffix of `lexicon` selects its format, and the edits in an existing lexicon are preserved.
    Each word gets at most `k` translations, with a confidence of at least `min_confidence`.
    `reverse` swaps the source and target languages, and `script` selects the script of Manipuri words.
    `include_all` adds the names, numbers and untranslated copies to an induced lexicon.
    `transliterations` is the output path for a table of the seeds and the mined names and loanwords.
    `decisions` is the store of `wahei review`, by default MODEL.review.sqlite if that file exists.
    With `reviewed_only` the lexicon has only accepted translations.
    `force` replaces files that Wahei did not write, or that were edited since.
    """
    if lexicon is None and vectors is None and transliterations is None:
        raise WaheiError("nothing to export: set `lexicon`, `vectors` or `transliterations`")
    translator = resolve_model(model, reverse=reverse)
    for path in filter(None, (lexicon, transliterations)):
        check_not_in_model(path)
    writers = {} if vectors is None else _check_vector_exports(translator.space, vectors, force)
    if transliterations is not None:
        writers |= _check_transliteration_export(translator, transliterations, force)
    if lexicon is not None:
        if decisions is None and isinstance(model, str | os.PathLike):
            decisions = find_store(model)
        lexicon_export = create_export(
            translator,
            lexicon,
            decisions,
            k=k,
            min_confidence=min_confidence,
            script=script,
            force=force,
            include_all=include_all,
            reviewed_only=reviewed_only,
        )
        check_distinct([lexicon_export.output, *writers])
        lexicon_export.write()
    with write_outputs(list(writers)) as temp_paths:
        for write, temp_path in zip(writers.values(), temp_paths, strict=True):
            write(temp_path)


def _check_vector_exports(space: SharedSpace | None, directory: FilePath, force: bool) -> _Writers:
    """Validate source.vec and target.vec in `directory` as outputs, and return the writer of each."""
    if space is None:
        raise WaheiError("`vectors` must not be set for a model without word vectors")
    writers: _Writers = {}
    for name, vectors in (("source.vec", space.source.vectors), ("target.vec", space.target.vectors)):
        write = partial(write_vector_file, vectors)
        recognize = recognize_by_rewriting(write, f"{len(vectors)} {vectors.dimensions}\n")
        writers[check_output(Path(directory, name), "vector export", force=force, recognize=recognize)] = (
            write
        )
    return writers


def _check_transliteration_export(model: Model, path: FilePath, force: bool) -> _Writers:
    """Validate `path` as an output, and return its writer for the seeds and transliterations of `model`."""
    if not isinstance(model, InducedDictionary):
        raise WaheiError("only a model from `wahei induce` has `transliterations`")
    check_table_suffix(path)
    pairs = list(dict.fromkeys([*model.seeds, *model.transliterations]))
    write = partial(write_table_file, header=("source", "target"), rows=pairs)
    recognize = recognize_by_rewriting(write, "source\ttarget\n")
    return {check_output(path, "transliteration list", force=force, recognize=recognize): write}
