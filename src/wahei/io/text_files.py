"""Bytes and lines from plain, compressed or archived files, with errors that name the file."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import BinaryIO

from wahei.io.archives import ARCHIVE_ERRORS, Member, open_single_file
from wahei.io.archives import FilePath as FilePath
from wahei.io.limits import MAX_BUFFERED_BYTES, MAX_BUFFERED_LINES, MAX_LINE_LENGTH
from wahei.utils.errors import WaheiError

DEFAULT_ENCODING = "utf-8"

_COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
_DECOMPRESSOR_ERROR_NAMES = {"IsalError", "ZstdError"}  # xopen selects the library at run time
_BLOCK_BYTES = 1 << 20


def get_uncompressed_name(path: FilePath) -> Path:
    """Return the lower-case name of `path` without a compression suffix; its suffix is the file format."""
    name = Path(Path(path).name.lower())
    return Path(name.stem) if name.suffix in _COMPRESSION_SUFFIXES else name


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Open `path` for binary reading, decompressing .gz, .bz2, .xz and .zst."""
    from xopen import xopen

    try:
        with (
            open_single_file(path) as file,
            file.open() if isinstance(file, Member) else nullcontext(file) as stored,
            xopen(stored, "rb", threads=0) as stream,
        ):
            yield stream
    except OSError as error:
        raise WaheiError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:
        if not isinstance(error, ARCHIVE_ERRORS) and type(error).__name__ not in _DECOMPRESSOR_ERROR_NAMES:
            raise
        raise WaheiError(f"{path} is cut off or damaged: {error}") from error


def read_lines(
    path: FilePath, encoding: str = DEFAULT_ENCODING, parameter_name: str = "encoding"
) -> Iterator[str]:
    """Yield the lines of `path` without terminators. A byte-order mark takes precedence over `encoding`.

    Only a line feed ends a line, so that a stray U+2028 or carriage return cannot misalign parallel text.
    `parameter_name` is the parameter that a decoding error tells the user to set.
    """
    with open_bytes(path) as stream:
        buffered = io.BufferedReader(stream)  # type: ignore[type-var]
        encoding = select_encoding(buffered.peek(), encoding)
        # Undecodable bytes become lone surrogates, so that the error can name their line.
        text = io.TextIOWrapper(buffered, encoding, errors="surrogateescape", newline="\n")
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
                if "\0" in line and 3 * line.count("\0") < len(line):  # too few NULs for UTF-16
                    line = line.replace("\0", " ")
                if "\0" in line or not (line.isascii() or _is_valid_unicode(line)):
                    raise _build_decoding_error(f"{path}, line {number}", encoding, parameter_name)
                if len(line) > MAX_LINE_LENGTH:
                    raise WaheiError(
                        f"{path}, line {number}: over {MAX_LINE_LENGTH:,} characters. Split the line."
                    )
                if number == 1 and not line.endswith("\n"):  # classic Mac OS line terminators
                    yield from line.rstrip("\r").removeprefix("\ufeff").split("\r")
                else:
                    yield line.rstrip("\r\n").removeprefix("\ufeff")
        except UnicodeError as error:
            raise _build_decoding_error(path, encoding, parameter_name) from error


def read_all_lines(path: FilePath, encoding: str = DEFAULT_ENCODING) -> list[str]:
    """Return all lines of `path`, decoded with `encoding`.

    Raises a `WaheiError` if the file exceeds `MAX_BUFFERED_LINES` or `MAX_BUFFERED_BYTES`.
    """
    lines, size = [], 0
    for line in read_lines(path, encoding):
        lines.append(line)
        if (size := size + len(line)) > MAX_BUFFERED_BYTES or len(lines) > MAX_BUFFERED_LINES:
            raise WaheiError(
                f"{path} is too large: the limits for its format are {MAX_BUFFERED_LINES:,} lines "
                f"and {MAX_BUFFERED_BYTES:,} characters"
            )
    return lines


def read_all_bytes(path: FilePath, max_bytes: int) -> io.BytesIO:
    """Return the decompressed content of `path`, or raise a `WaheiError` if it exceeds `max_bytes`."""
    content = io.BytesIO()
    with open_bytes(path) as stream:
        while content.write(stream.read(_BLOCK_BYTES)):
            if content.tell() > max_bytes:
                raise WaheiError(f"{path} is too large: the limit for its format is {max_bytes:,} bytes")
    content.seek(0)
    return content


def select_encoding(head: bytes, encoding: str) -> str:
    """Return the codec of the byte-order mark that `head` starts with, or else that of `encoding`."""
    import webencodings

    try:
        "".encode(encoding)  # rejects binary codecs such as hex
        codec = codecs.lookup(encoding)
    except LookupError as error:
        raise WaheiError(f"unknown encoding {encoding!r}") from error
    if codec.name.startswith("utf-32"):  # its byte-order mark starts with that of UTF-16
        return codec.name
    # "utf-16" requires a byte-order mark, so it cannot apply to a file without one.
    fallback = webencodings.UTF8 if codec.name == "utf-16" else webencodings.Encoding(codec.name, codec)
    return webencodings.decode(head[:3], fallback)[1].codec_info.name


def _is_valid_unicode(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True


def _build_decoding_error(location: FilePath, encoding: str, parameter_name: str) -> WaheiError:
    return WaheiError(
        f"{location}: not {encoding} text. Save it as UTF-8, or name its encoding with "
        f"`{parameter_name}`, such as utf-16-le or cp1252."
    )
