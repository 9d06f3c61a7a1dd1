"""The schema of an entry of `pairs` in params.yaml: the data sources of a language pair."""

from typing import Annotated

import msgspec

from wahei.io.text_files import DEFAULT_ENCODING
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Positive, Settings

Checksum = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-fA-F]{64}$")]


class Download(Settings, frozen=True):
    """A remote file, with an optional checksum."""

    url: Annotated[str, msgspec.Meta(pattern=r"^https?://")]
    sha256: Checksum | None = None
    member: str = ""  # a file or directory in the archive


class Wheel(Settings, frozen=True):
    """A pinned Python wheel that contains gettext catalogs."""

    requirement: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*==[\w.!+]+$")]
    sha256: Checksum


File = str | Download  # a string is a path relative to the pair's input directory


class TextConfig(Settings, frozen=True):
    """An entry of `texts`: monolingual or parallel files."""

    source: File | None = None
    target: File | None = None
    parallel: bool | None = None  # whether `source` and `target` are paired by line
    both: File | None = None  # sentence pairs in one file
    columns: tuple[Positive | str, Positive | str] | None = None  # of `both`, by number or heading
    encoding: str | None = None
    max_lines: Positive | None = None
    check_alignment: bool = True

    def __post_init__(self) -> None:
        if bool(self.both) == bool(self.source or self.target):
            raise WaheiError(
                "an entry of `texts` must set either `both`, or at least one of `source` and `target`"
            )
        if self.source and self.target and self.parallel is None:
            raise WaheiError("`source` and `target` need `parallel`, to say whether they are paired by line")
        if self.parallel and len(self.list_files()) == 1 and not self.both:
            raise WaheiError("`parallel` needs `source` and `target`. For one file of pairs, use `both`")
        if self.both and self.parallel is False:
            raise WaheiError("`both` holds sentence pairs, so it cannot have `parallel: false`")
        if self.columns and not self.both:
            raise WaheiError("`columns` needs `both`")

    def list_files(self) -> list[File]:
        """Return the files that are set, in the order `both`, `source`, `target`."""
        return [file for file in (self.both, self.source, self.target) if file]


class SplitConfig(Settings, frozen=True):
    """Predefined training, development and test dictionaries."""

    train: File
    dev: File
    test: File


class LanguagePairConfig(Settings, frozen=True):
    """The text settings and data sources of a language pair."""

    source: TextSettings
    target: TextSettings
    texts: tuple[TextConfig, ...] = ()
    catalogs: tuple[Wheel, ...] = ()
    dictionary: File | tuple[File, ...] | None = None
    splits: SplitConfig | None = None
    sentences: File | tuple[File, File] | None = None  # test sentence pairs; by default some are held out
    encoding: str = DEFAULT_ENCODING

    def __post_init__(self) -> None:
        if not self.texts and not self.catalogs:
            raise WaheiError("a pair needs `texts` or `catalogs`")
        if self.dictionary and self.splits:
            raise WaheiError("a pair takes either a `dictionary` to split or its own `splits`, not both")
        if not (self.dictionary or self.splits or self.catalogs):
            raise WaheiError("a pair needs a `dictionary` or its own `splits`")

    @property
    def languages(self) -> tuple[str, str]:
        """The source and target language codes."""
        return self.source.language, self.target.language

    def list_files(self) -> list[File]:
        """Return all text, dictionary and test sentence files."""
        texts = [file for texts in self.texts for file in texts.list_files()]
        splits = msgspec.structs.astuple(self.splits) if self.splits else ()
        return [*texts, *splits, *to_file_list(self.dictionary), *to_file_list(self.sentences)]


def to_file_list(files: File | tuple[File, ...] | None) -> list[File]:
    """Return `files`, which is one file, a tuple or None, as a list."""
    return list(files) if isinstance(files, tuple) else [files] if files else []
