"""One language's lines during cleaning: word IDs in memory, and the raw text on disk."""

from array import array
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from wahei.corpus.corpus import Corpus
from wahei.corpus.line_encoder import ID_SIZE, LineEncoder, strip_boundary_markers
from wahei.text.settings import TextSettings
from wahei.utils.arrays import Ints


class LineStore:
    """Stores lines as raw text in `temp_path` and as word IDs in memory.

    It uses 20 bytes per line and 4 per word. Array views must be released before more lines are added.
    """

    def __init__(self, settings: TextSettings, temp_path: Path) -> None:
        self.settings = settings
        self._packer = LineEncoder(settings)
        self._path = temp_path
        self._file = temp_path.open("w", encoding="utf-8", newline="\n")
        self._ids = bytearray()
        self._starts, self._fingerprints, self._word_counts = array("q", [0]), array("q"), array("i")

    def __len__(self) -> int:
        return len(self._word_counts)

    def add_line(self, line: str) -> None:
        """Append `line`, with its whitespace collapsed."""
        line = " ".join(line.split())
        packed = self._packer.pack(line)
        words = strip_boundary_markers(packed)
        self._file.write(f"{line}\n")
        self._ids += packed
        self._starts.append(len(self._ids))
        self._fingerprints.append(hash(words))
        self._word_counts.append(len(words) // ID_SIZE)

    def close(self) -> None:
        """Close the text file and clear the encoder. No more lines can be added."""
        self._file.close()
        self._packer.clear()

    @property
    def fingerprints(self) -> Ints:
        """A 64-bit hash per line, which is equal for lines that differ only in punctuation or case."""
        return np.asarray(self._fingerprints)

    @property
    def word_counts(self) -> Ints:
        """The number of words in each line."""
        return np.asarray(self._word_counts)

    def read_lines(self, mask: np.ndarray) -> Iterator[str]:
        """Yield the raw lines where `mask` is true."""
        with self._path.open(encoding="utf-8", newline="\n") as stream:
            yield from (line[:-1] for line in compress(stream, mask.tobytes()))

    def build_corpus(self, rows: Ints) -> Corpus:
        """Return a corpus of the lines at the indices `rows`, which must be in ascending order."""
        starts, ids = np.asarray(self._starts), memoryview(self._ids)
        firsts, lasts = rows[np.diff(rows, prepend=-2) != 1], rows[np.diff(rows, append=-2) != 1]
        runs = (ids[start:stop] for start, stop in zip(starts[firsts], starts[lasts + 1], strict=True))
        return Corpus.from_packed(runs, self._packer)  # type: ignore[arg-type]

    def release_ids(self) -> None:
        """Free the word IDs. Only `read_lines` works afterward."""
        self._ids, self._packer.word_ids = bytearray(), {}


LineStores = tuple[LineStore, LineStore]  # source and target
