"""Models written by hand from docs/formats.md. Every release must load them, so they never change."""

import json

import numpy as np

_WORDS = {"source": "ırmak\nsu\ngöl\n", "target": "river\nwater\nlake\n"}
_TEXT = {"language": "tr", "keep_case": False, "letters": "", "tokenised": False}


def write_space_model(directory):
    """Write a shared space in format 1 to `directory`, and return `directory`."""
    side = {"text": _TEXT, "map": {"before": ["centre"], "after": ["unit"]}}
    arrays = {
        "vectors": [[1, 0], [0, 1], [-1, 0]],
        "hubness-floor": [0, 1 / 3, 0],
        "matrix": [[0, 1], [1, 0]],
        "means-before": [[1, 1]],
        "means-after": np.empty((0, 2)),
    }
    return _write_common_files(
        directory, {"kind": "space", "version": 1, "source": side, "target": side}, arrays
    )


def write_dictionary_model(directory):
    """Write an induced dictionary in format 2 to `directory`, and return `directory`."""
    manifest = {"kind": "dictionary", "version": 2}
    manifest["source"] = {"text": _TEXT | {"stem": True}, "map": None}
    manifest["target"] = {"text": _TEXT | {"language": "en"}, "map": None}
    manifest["sizes"] = {"vectors": [2, 2], "examples": 2, "rejected": 1, "transliterations": 1}
    _write_common_files(directory, manifest, {"vectors": np.eye(2), "hubness-floor": [0.5, 0.5]})
    tables = {
        "source-variants": "ırmaklar\tırmak\n",
        "examples": "Su!\tWater!\nIrmak akar.\tThe river flows.\n",
        "rejected": "su\triver\n",
        "transliterations": "ankara\tankara\n",
    }
    for name, text in tables.items():
        (directory / f"{name}.tsv").write_bytes(text.encode())
    arrays = {
        "source-starts": np.int64([0, 2, 4, 4]),
        "source-candidates": np.int32([0, 1, 0, 1]),
        "source-confidence": np.float32([0.75, 0.125, 0.5, 0.25]),
        "target-starts": np.int64([0, 1, 2, 2]),
        "target-candidates": np.int32([0, 1]),
        "target-confidence": np.float32([0.625, 0.5]),
        "examples": np.int32([[0, 0, 1], [1, 1, 0]]),
    }
    for name, array in arrays.items():
        np.save(directory / f"{name}.npy", array)
    return directory


def _write_common_files(directory, manifest, arrays):
    directory.mkdir()
    manifest |= {"format": "wahei-model", "seeds": 1, "training": {}}
    (directory / "model.json").write_text(json.dumps(manifest))
    (directory / "seeds.tsv").write_bytes(b"su\twater\n")
    for side, words in _WORDS.items():
        (directory / f"{side}-words.txt").write_bytes(words.encode())
        for part, array in arrays.items():
            np.save(directory / f"{side}-{part}.npy", np.array(array, np.float32))
    return directory
