"""Monolingual lines and sentence pairs from files, directories and archives of any supported format.

Markup is removed here, for every format, unless `verbatim` is set.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wahei.corpus.corpus import Corpus
from wahei.corpus.languages import Languages, OtherLanguageError
from wahei.corpus.readers.documents import open_documents, read_docx, read_html
from wahei.corpus.readers.gettext import read_catalog
from wahei.corpus.readers.inline_markup import remove_markup
from wahei.corpus.readers.line_pairs import merge_verse_ranges, pair_lines, pair_paragraphs
from wahei.corpus.readers.subtitles import SUBTITLE_SUFFIXES, pair_cues, read_cues
from wahei.corpus.readers.tables import TABLES, Columns, UnsplitRow, read_table_lines, read_table_pairs
from wahei.corpus.readers.tmx import read_tmx
from wahei.corpus.readers.usfm import PROJECT_SUFFIXES, is_scripture, pair_verses, read_verses
from wahei.io.archives import open_sorted_by_name
from wahei.io.atomic import write_lines
from wahei.io.text_files import DEFAULT_ENCODING, FilePath, get_uncompressed_name, read_lines
from wahei.text.language_codes import UNKNOWN, is_same_language
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log, track_progress

SentencePair = tuple[str, str]

_LABELED_SUFFIXES = {".tmx", ".po", ".mo"}  # formats that state the language of each text
_HTML_SUFFIXES = {".html", ".htm"}
_PARAGRAPH_SUFFIXES = {".docx", *_HTML_SUFFIXES}
_MONOLINGUAL_SUFFIXES = {".txt", ".usfm", ".usx", ".sfm", *_PARAGRAPH_SUFFIXES, *SUBTITLE_SUFFIXES}


class Document(NamedTuple):
    """The name and lines of one input file."""

    name: str  # the POSIX path relative to the directory or archive
    lines: list[str]


def read_corpus(path: FilePath, settings: TextSettings, encoding: str = DEFAULT_ENCODING) -> Corpus:
    """Return the corpus at `path`, decoded with `encoding` and tokenized according to `settings`."""
    lines = read_text_lines(path, encoding, settings.language)
    corpus = Corpus.from_lines(
        track_progress(lines, f"reading {path}", unit="line", unit_scale=True), settings
    )
    if not len(corpus.tokens):
        raise WaheiError(f"{path} holds no words")
    return corpus


def read_text_lines(
    path: FilePath, encoding: str = DEFAULT_ENCODING, language: str = UNKNOWN, *, verbatim: bool = False
) -> Iterator[str]:
    """Yield the lines in `language`, including empty ones, of the file, directory or archive at `path`.

    Text files are decoded with `encoding`. `verbatim` keeps their markup.
    """
    with open_documents(path) as files:
        selected = _select_files(files, language, encoding)
        lines = _chain_file_results(selected, lambda file: _read_lines(file, encoding, language))
        yield from lines if verbatim else map(remove_markup, lines)


def read_documents(
    path: FilePath, encoding: str = DEFAULT_ENCODING, language: str = UNKNOWN, *, verbatim: bool = False
) -> Iterator[Document]:
    """Yield the documents in `language` at `path`, sorted by name.

    Text files are decoded with `encoding`. `verbatim` keeps their markup.
    """

    def read_document(file: FilePath) -> list[Document]:
        lines = _read_lines(file, encoding, language)
        name = Path(path).name if Path(file) == Path(path) else Path(file).relative_to(path).as_posix()
        return [Document(name, list(lines if verbatim else map(remove_markup, lines)))]

    with (
        open_documents(path) as files,
        open_sorted_by_name(_select_files(files, language, encoding)) as sorted_files,
    ):
        yield from _chain_file_results(sorted_files, read_document)


def read_parallel_lines(
    paths: FilePath | Sequence[FilePath],
    encoding: str = DEFAULT_ENCODING,
    languages: Languages = (UNKNOWN, UNKNOWN),
) -> Iterator[SentencePair]:
    """Yield the pairs in `languages` at `paths` that have text on both sides.

    `paths` and `encoding` are as in `read_parallel_rows`.
    """
    return (
        pair for pair in read_parallel_rows(paths, encoding, languages) if pair[0].strip() and pair[1].strip()
    )


def read_parallel_rows(
    paths: FilePath | Sequence[FilePath],
    encoding: str,
    languages: Languages,
    columns: Columns = (),
    *,
    verbatim: bool = False,
) -> Iterator[SentencePair]:
    """Yield a sentence pair for every row, including rows with an empty side.

    `paths` is a source and a target, or one path that has both `languages`. Each may be a file, a directory
    or an archive. `columns` selects the source and target columns of a table. Text files are decoded with
    `encoding`. `verbatim` keeps their markup.
    """
    pairs = _read_rows(
        [paths] if isinstance(paths, str | os.PathLike) else paths, encoding, languages, columns
    )
    return pairs if verbatim else _remove_pair_markup(pairs)


def read_parallel(
    source: FilePath,
    target: FilePath,
    encoding: str = DEFAULT_ENCODING,
    languages: Languages = (UNKNOWN, UNKNOWN),
) -> Iterator[SentencePair]:
    """Yield a sentence pair for every line of the files `source` and `target`.

    `encoding` and `languages` are as in `read_parallel_rows`.
    """
    return _remove_pair_markup(_pair_files(source, target, encoding, languages))


def read_sentence_pairs(path: FilePath, encoding: str = DEFAULT_ENCODING) -> list[SentencePair]:
    """Return the pairs that `write_sentence_pairs` wrote to `path`, except those with an empty side.

    The file is decoded with `encoding`.
    """
    pairs = []
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if any(cells) and (len(cells) < 2 or any(cells[2:])):
            raise WaheiError(
                f"{path}, line {line_number}: expected two sentences with one tab between them, "
                f"found {len(cells) - 1} tabs"
            )
        if all(cells[:2]):
            pairs.append((cells[0], cells[1]))
    return pairs


def write_sentence_pairs(pairs: list[SentencePair], path: FilePath) -> None:
    """Write `pairs` to `path` as two tab-separated columns without a header."""
    write_lines(path, ("\t".join(" ".join(sentence.split()) for sentence in pair) for pair in pairs))


def _remove_pair_markup(pairs: Iterable[SentencePair]) -> Iterator[SentencePair]:
    for pair in merge_verse_ranges(pairs):
        yield pair if isinstance(pair, UnsplitRow) else (remove_markup(pair[0]), remove_markup(pair[1]))


def _read_rows(
    paths: Sequence[FilePath], encoding: str, languages: Languages, columns: Columns
) -> Iterator[SentencePair]:
    with open_documents(paths[0]) as files:
        if Path(paths[0]) != Path(paths[-1]) or all(_find_named_files(files, code) for code in languages):
            # An archive of both languages is opened twice, because seeking backward decompresses it again.
            with open_documents(paths[-1]) as target_files:
                yield from _pair_documents(files, target_files, encoding, languages)
        else:
            yield from _chain_file_results(
                files, lambda file: _read_pairs(file, encoding, languages, columns)
            )


def _read_lines(file: FilePath, encoding: str, language: str) -> Iterator[str]:
    suffix = get_uncompressed_name(file).suffix
    if suffix in _LABELED_SUFFIXES:
        return (row[0] for row in _read_labeled_file(file, encoding, [language]))
    if suffix in TABLES:
        return read_table_lines(file, encoding, language)
    if suffix in SUBTITLE_SUFFIXES:
        return (cue.text for cue in read_cues(file, encoding))
    if is_scripture(file, encoding):
        return (verse.text for verse in read_verses(file, encoding))
    if suffix == ".docx":
        return read_docx(file)
    return read_html(file, encoding) if suffix in _HTML_SUFFIXES else read_lines(file, encoding)


def _read_pairs(
    file: FilePath, encoding: str, languages: Languages, columns: Columns
) -> Iterator[SentencePair]:
    if get_uncompressed_name(file).suffix in _LABELED_SUFFIXES:
        return _read_labeled_file(file, encoding, languages)
    return read_table_pairs(file, encoding, languages, columns)


def _read_labeled_file(file: FilePath, encoding: str, languages: Languages) -> Iterator[Any]:
    is_tmx = get_uncompressed_name(file).suffix == ".tmx"
    return read_tmx(file, languages) if is_tmx else read_catalog(file, encoding, languages)


def _chain_file_results[Item](
    files: list[FilePath], read: Callable[[FilePath], Iterable[Item]]
) -> Iterator[Item]:
    """Yield the items of `read` for each of `files`, skipping files that raise `OtherLanguageError`.

    If every file raises it, the first error is re-raised.
    """
    errors = []
    for file in files:
        try:
            yield from read(file)
        except OtherLanguageError as error:
            errors.append(error)
    if len(errors) == len(files):
        raise errors[0]
    if errors:
        log.warning(f"Skipping {len(errors)} files in other languages. For example, {errors[0]}.")


def _find_named_files(files: list[FilePath], language: str) -> list[FilePath]:
    """Return the `files` whose name has a `language` suffix (`news.en`, `film.en.srt`); none for a single
    file.
    """
    if len(files) == 1:
        return []
    stems = (
        Path(name.stem) if name.suffix in _MONOLINGUAL_SUFFIXES else name
        for name in map(get_uncompressed_name, files)
    )
    # "news.en-it.xml" names both languages.
    return [
        file
        for file, stem in zip(files, stems, strict=True)
        if "-" not in stem.suffix and is_same_language(stem.suffix[1:], language)
    ]


def _select_files(files: list[FilePath], language: str, encoding: str) -> list[FilePath]:
    """Return the `files` named for `language`, or else all `files`, excluding scripture project metadata."""
    content_files = [file for file in files if get_uncompressed_name(file).suffix not in PROJECT_SUFFIXES]
    if len(content_files) < len(files) and any(is_scripture(file, encoding) for file in content_files):
        files = content_files
    named = _find_named_files(files, language)
    if 0 < len(named) < len(files):
        log.info(f"Of {len(files)} files, reading the {len(named)} named for {language}, such as {named[0]}.")
    return named or files


def _pair_documents(
    sources: list[FilePath], targets: list[FilePath], encoding: str, languages: Languages
) -> Iterator[SentencePair]:
    """Yield the sentence pairs of `sources` and `targets`, matching scripture by book and other files by
    order.
    """
    sources, targets = (
        _select_files(sources, languages[0], encoding),
        _select_files(targets, languages[1], encoding),
    )
    with open_sorted_by_name(sources) as sources, open_sorted_by_name(targets) as targets:
        source_books = [file for file in sources if is_scripture(file, encoding)]
        target_books = [file for file in targets if source_books and is_scripture(file, encoding)]
        if target_books:
            books = {*source_books, *target_books}
            if skipped := [file for file in sources + targets if file not in books]:
                log.warning(f"Skipping {len(skipped)} files that are not scripture, such as {skipped[0]}.")
            yield from pair_verses(source_books, target_books, encoding)
            return
        if len(sources) != len(targets):
            raise WaheiError(
                f"parallel directories must have equally many documents, but there are {len(sources)} with "
                f"{sources[0]} and {len(targets)} with {targets[0]}. If some are translations of each other, "
                "pair their sentences with `wahei align-sentences` and use its output."
            )
        for source, target in zip(sources, targets, strict=True):
            yield from _pair_files(source, target, encoding, languages)


def _pair_files(
    source: FilePath, target: FilePath, encoding: str, languages: Languages
) -> Iterator[SentencePair]:
    suffixes = {get_uncompressed_name(source).suffix, get_uncompressed_name(target).suffix}
    if suffixes <= SUBTITLE_SUFFIXES:
        return pair_cues(source, target, encoding)
    if is_scripture(source, encoding) and is_scripture(target, encoding):
        return pair_verses([source], [target], encoding)
    sources, targets = (
        _read_lines(source, encoding, languages[0]),
        _read_lines(target, encoding, languages[1]),
    )
    if suffixes & _PARAGRAPH_SUFFIXES:
        return pair_paragraphs(list(sources), list(targets), (source, target))
    return pair_lines(sources, targets, (source, target))
