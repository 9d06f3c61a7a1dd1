"""Format detection, reading and writing of vector files."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from wahei.io.archives import open_single_file
from wahei.io.atomic import replace_file_atomically
from wahei.io.outputs import Output, check_output, write_outputs
from wahei.io.text_files import DEFAULT_ENCODING, FilePath, get_uncompressed_name
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log
from wahei.vectors.vectors import Vectors

DEFAULT_MAX_WORDS = 200_000


def read_vectors(
    path: FilePath,
    text: TextSettings = TextSettings(),  # noqa: B008  (immutable)
    max_words: int = DEFAULT_MAX_WORDS,
    encoding: str = DEFAULT_ENCODING,
) -> Vectors:
    """Return the first `max_words` vectors of `path`, which by convention are the most frequent words.

    Words are decoded with `encoding`, and `text` sets how the vocabulary normalizes queries.
    """
    from wahei.vectors.formats.binary import is_text_format, read_binary_vectors
    from wahei.vectors.formats.text import read_text_vectors

    with open_single_file(path) as file:
        read = read_binary_vectors if _is_binary(file) and not is_text_format(file) else read_text_vectors
        words, matrix = read(file, max_words, encoding)
    if not words:
        raise WaheiError(f"{path} contains no vectors")
    if len(words) == max_words:
        log.info(f"Read the first {max_words:,} words of {path}; `max_words` sets the limit.")
    first_rows: dict[str, int] = {}
    for row, word in enumerate(words):
        first_rows.setdefault(word, row)
    if len(first_rows) < len(words):
        log.warning(f"{path} repeats {len(words) - len(first_rows)} words; the first of each is kept.")
        matrix = matrix[list(first_rows.values())]
    return Vectors(Vocabulary(list(first_rows), text), matrix)


def write_vectors(files: Mapping[Path, Vectors]) -> None:
    """Write the vectors of `files` to their paths atomically, without `check_output`'s overwrite check."""
    with ExitStack() as replacements:
        for path, vectors in files.items():
            write_vector_file(vectors, replacements.enter_context(replace_file_atomically(path)))


def write_vector_outputs(outputs: Mapping[Output, Vectors]) -> None:
    """Write the vectors of `outputs` with `write_outputs`, which replaces the files together."""
    with write_outputs(list(outputs)) as temp_paths:
        for vectors, temp_path in zip(outputs.values(), temp_paths, strict=True):
            write_vector_file(vectors, temp_path)


def write_vector_file(vectors: Vectors, path: Path) -> None:
    """Write `vectors` to `path` in the text format, compressed if it ends in .gz, .bz2 or .xz."""
    from xopen import xopen

    from wahei.vectors.formats.text import write_text_vectors

    with xopen(path, "wb", threads=0) as stream:
        write_text_vectors(stream, vectors.vocabulary.words, vectors.matrix)


def check_vectors_output(path: FilePath, *, inputs: Iterable[object], force: bool) -> Output:
    """Return the result of `check_output` for the vector file `path`, with `inputs` and `force`."""
    if _is_binary(path):
        raise WaheiError(f"cannot write {path}: vectors are written as text, so name the file .vec")
    return check_output(path, "vector file", inputs=inputs, force=force)


def _is_binary(path: FilePath) -> bool:
    return get_uncompressed_name(path).suffix == ".bin"
