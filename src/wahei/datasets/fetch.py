"""Fetching a pair's remote files from a mirror or by download, with checksum verification."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from wahei.datasets.config import Download, LanguagePairConfig, Wheel
from wahei.datasets.download import download_file
from wahei.datasets.mirror import Mirror
from wahei.io.atomic import replace_directory_atomically
from wahei.utils.errors import WaheiError
from wahei.utils.logging import log


def fetch_pair(pair: LanguagePairConfig, directory: Path, mirror: Mirror | None = None) -> None:
    """Copy the remote files of `pair` into `directory`, from `mirror` if present there, or else by download.

    Downloads are cached in the sibling directory `downloads`, because DVC empties `directory` before each
    run.
    """
    remote_files = {get_stored_name(file): file for file in pair.list_files() if isinstance(file, Download)}
    with replace_directory_atomically(directory) as staging_directory:
        for name, file in remote_files.items():
            shutil.copyfile(
                _get_verified_file(file, mirror, directory.with_name("downloads") / name),
                staging_directory / name,
            )
        mirrored_wheels = (
            {_compute_sha256(path): path for path in mirror.list_wheels()} if mirror and pair.catalogs else {}
        )
        for wheel in pair.catalogs:
            if wheel.sha256.lower() in mirrored_wheels:
                shutil.copyfile(
                    mirrored_wheels[wheel.sha256.lower()], staging_directory / get_stored_name(wheel)
                )
        if missing := [wheel for wheel in pair.catalogs if wheel.sha256.lower() not in mirrored_wheels]:
            _download_wheels(missing, staging_directory)
        # DVC cannot restore an empty directory, so the file list is always written.
        (staging_directory / "files.txt").write_text(
            "".join(f"{path.name}\n" for path in sorted(staging_directory.iterdir()))
        )


def get_stored_name(item: Download | Wheel) -> str:
    """Return the local file name of `item`: a prefix of its checksum or URL hash, and its base name."""
    if isinstance(item, Wheel):
        return f"{item.sha256[:12].lower()}-{item.requirement}.whl"
    key = item.sha256 or hashlib.sha256(item.url.encode()).hexdigest()
    return f"{key[:12].lower()}-{PurePosixPath(urlsplit(item.url).path).name}"


def _get_verified_file(file: Download, mirror: Mirror | None, cache_path: Path) -> Path:
    """Return the path of `file` in `mirror`, or else download it to `cache_path`. Verifies its checksum."""
    mirror_path = mirror and mirror.find_file(file.url)
    if mirror_path:
        log.info(f"Copying {mirror_path}")
    elif not cache_path.exists():
        download_file(file.url, cache_path)
    checksum = _compute_sha256(mirror_path or cache_path)
    expected_checksum = file.sha256 or (mirror and mirror.get_checksum(file.url))
    if not expected_checksum:
        log.warning(f"No checksum is known for {file.url}. To pin this copy, add `sha256: {checksum}`.")
    elif checksum != expected_checksum.lower():
        if not mirror_path:
            cache_path.unlink()
        raise WaheiError(
            f"{mirror_path or file.url} has the SHA-256 checksum {checksum}, not {expected_checksum}"
        )
    return mirror_path or cache_path


def _download_wheels(wheels: list[Wheel], directory: Path) -> None:
    requirements = [wheel.requirement for wheel in wheels]
    log.info(f"Downloading {', '.join(requirements)}")
    # Wheels only: pip would run a source package's code to read its metadata.
    options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
    with TemporaryDirectory(dir=directory) as download_directory:
        command = [
            sys.executable,
            "-m",
            "pip",
            "download",
            *options,
            "--dest",
            download_directory,
            *requirements,
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise WaheiError(f"pip cannot download the catalogs: {result.stderr.strip().splitlines()[-1]}")
        paths_by_checksum = {_compute_sha256(path): path for path in Path(download_directory).iterdir()}
        for wheel in wheels:
            if wheel.sha256.lower() not in paths_by_checksum:
                raise WaheiError(
                    f"the wheel of {wheel.requirement} lacks the SHA-256 checksum {wheel.sha256}"
                )
            paths_by_checksum[wheel.sha256.lower()].rename(directory / get_stored_name(wheel))


def _compute_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
