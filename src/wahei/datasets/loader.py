"""The raw text of a language pair's local and downloaded files."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from wahei.corpus.readers.dispatch import (
    SentencePair,
    read_parallel_lines,
    read_parallel_rows,
    read_text_lines,
)
from wahei.corpus.readers.gettext import read_catalogs
from wahei.datasets.config import Download, File, LanguagePairConfig, TextConfig, to_file_list
from wahei.datasets.fetch import get_stored_name
from wahei.datasets.raw_text import Paired, RawText, Unpaired
from wahei.text.tokenizer import Tokenizer
from wahei.utils.errors import WaheiError


@dataclass(frozen=True)
class DatasetLoader:
    """Reads the files of `pair` from the `local` input directory and the `fetched` directory."""

    pair: LanguagePairConfig
    local: Path
    fetched: Path

    def get_path(self, file: File) -> Path:
        """Return the local path of `file`. Raises `WaheiError` if it is outside the tracked directories."""
        directory, name = (
            (self.fetched / get_stored_name(file), file.member)
            if isinstance(file, Download)
            else (self.local, file)
        )
        # The pipeline tracks only these directories, and would miss a change elsewhere.
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise WaheiError(f"{name} is outside {directory}. Copy or link it into that directory.")
        return directory / name

    def read_raw_text(self) -> RawText:
        """Return the parallel texts, monolingual texts and test sentences, before cleaning."""
        paired = [self._read_paired_text(texts) for texts in self.pair.texts if texts.both or texts.parallel]
        if self.pair.catalogs:
            # A one-word message would leak a dictionary entry into the training text.
            messages = (message for message, source, _ in self._messages if len(source) > 1)
            paired.append(Paired("catalogs", messages, check_alignment=False))
        unpaired = [
            self._read_unpaired_text(texts, side, file)
            for texts in self.pair.texts
            for side, file in enumerate((texts.source, texts.target))
            if file and not texts.parallel
        ]
        test_paths = [self.get_path(file) for file in to_file_list(self.pair.sentences)]
        sentences = (
            list(read_parallel_lines(test_paths, self.pair.encoding, self.pair.languages))
            if test_paths
            else None
        )
        return RawText(paired, unpaired, sentences)

    def extract_catalog_words(self) -> list[tuple[str, str]]:
        """Return the catalog messages that are one word in both languages."""
        return [
            (source[0], target[0]) for _, source, target in self._messages if len(source) == len(target) == 1
        ]

    def _read_paired_text(self, texts: TextConfig) -> Paired:
        paths = [self.get_path(file) for file in texts.list_files()]
        encoding = texts.encoding or self.pair.encoding
        pairs = read_parallel_rows(paths, encoding, self.pair.languages, texts.columns or ())
        return Paired(
            _get_display_name(texts.list_files()[-1]), islice(pairs, texts.max_lines), texts.check_alignment
        )

    def _read_unpaired_text(self, texts: TextConfig, side: int, file: File) -> Unpaired:
        lines = read_text_lines(
            self.get_path(file), texts.encoding or self.pair.encoding, self.pair.languages[side]
        )
        return Unpaired(_get_display_name(file), side, islice(lines, texts.max_lines))

    @cached_property
    def _messages(self) -> list[tuple[SentencePair, list[str], list[str]]]:
        source, target = Tokenizer(self.pair.source), Tokenizer(self.pair.target)
        return [
            (message, source.split_words(message[0]), target.split_words(message[1]))
            for wheel in self.pair.catalogs
            for message in read_catalogs(self.fetched / get_stored_name(wheel), self.pair.target.language)
        ]


def _get_display_name(file: File) -> str:
    return (file.member or Path(file.url).name) if isinstance(file, Download) else file
