"""A directory of local copies that replace downloads."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from wahei.io.text_files import read_lines
from wahei.utils.errors import WaheiError

_MANIFEST = "MANIFEST.tsv"


@dataclass(frozen=True)
class Mirror:
    """Local copies of remote files in `directory`, with an optional MANIFEST.tsv."""

    directory: Path

    def __post_init__(self) -> None:
        if not self.directory.is_dir():
            raise WaheiError(f"the mirror {self.directory} is not a directory")

    def find_file(self, url: str) -> Path | None:
        """Return the copy of `url` that the manifest lists, or the one at HOST/PATH (`wget -x`), or None."""
        parts = urlsplit(url)
        name = (
            self._manifest_rows[url]["path"]
            if url in self._manifest_rows
            else parts.netloc + unquote(parts.path)
        )
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise WaheiError(f"{name} is outside the mirror {self.directory}")
        return self.directory / name if (self.directory / name).is_file() else None

    def get_checksum(self, url: str) -> str | None:
        """Return the SHA-256 checksum that the manifest lists for `url`, or None."""
        return (self._manifest_rows.get(url, {}).get("sha256") or "").strip("- ") or None

    def list_wheels(self) -> list[Path]:
        """Return the paths of all wheels in the mirror."""
        return sorted(self.directory.rglob("*.whl"))

    @cached_property
    def _manifest_rows(self) -> dict[str, dict[str, str]]:
        if not (manifest := self.directory / _MANIFEST).exists():
            return {}
        rows = csv.DictReader(read_lines(manifest), delimiter="\t", restval="", quoting=csv.QUOTE_NONE)
        if not {"path", "url"} <= set(rows.fieldnames or ()):
            raise WaheiError(f"{manifest} needs a header with the columns `path` and `url`")
        return {row["url"].strip(): row for row in rows}
