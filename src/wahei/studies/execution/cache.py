"""The disk cache of task results: rows as JSON, and vectors as arrays with their vocabularies."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from wahei.io.atomic import replace_directory_atomically, write_array, write_json
from wahei.io.text_files import FilePath
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError
from wahei.vectors.vectors import Vectors


class Cache:
    """A mapping from task key to result, stored in `directory`."""

    def __init__(self, directory: FilePath) -> None:
        self._directory = Path(directory)

    def __contains__(self, key: str) -> bool:
        return self._get_path(key).exists()

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(value, tuple):
            write_json(self._directory / f"{key}.json", value)
            return
        with replace_directory_atomically(self._directory / key) as staging_directory:
            for index, vectors in enumerate(value):
                vectors.vocabulary.save(staging_directory / str(index))
                write_array(staging_directory / str(index) / "vectors.npy", vectors.matrix)

    def __getitem__(self, key: str) -> Any:
        path = self._get_path(key)
        try:
            if path.is_file():
                return json.loads(path.read_bytes())
            side_directories = sorted(path.glob("[0-9]"))
            return tuple(
                Vectors(Vocabulary.load(side), np.load(side / "vectors.npy")) for side in side_directories
            )
        except (OSError, ValueError, EOFError) as error:
            raise WaheiError(
                f"the cached task {path} is corrupt. Delete it, and it will run again."
            ) from error

    def _get_path(self, key: str) -> Path:
        return self._directory / key if (self._directory / key).is_dir() else self._directory / f"{key}.json"
