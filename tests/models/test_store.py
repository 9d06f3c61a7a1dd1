import numpy as np
import pytest

import wahei
from helpers.synthetic_data import generate_rotated_pair
from wahei import WaheiError
from wahei.models.serialization.manifest import save_model


@pytest.fixture
def saved(tmp_path):
    source, target, pairs = generate_rotated_pair(words=50, dimensions=4)
    model = wahei.align(
        source, target, pairs[:20], method="procrustes", source_lang="tr", output=tmp_path / "model"
    )
    return model, tmp_path / "model"


def read_file_contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_load_restores_saved_model(saved):
    model, directory = saved
    loaded = wahei.load(directory)
    assert loaded.translate(["S30"]) == model.translate(["s30"])
    assert (loaded.seeds, loaded.training) == (model.seeds, model.training)
    assert loaded.source_words.settings.language == "tr"
    assert np.array_equal(loaded.target.map.apply([1, 2, 3, 4]), model.target.map.apply([1, 2, 3, 4]))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.json", lambda data: data.replace(b'"version": 3', b'"version": 9'), "format version 9"),
        ("model.json", lambda data: data[:50], "damaged"),
        ("source-vectors.npy", lambda data: data[:-8], "damaged"),
        ("target-matrix.npy", lambda data: b"", "damaged"),
        ("target-words.txt", lambda data: data[:-8], "does not fit"),
        ("seeds.tsv", lambda data: b"", "seeds.tsv has 0 lines"),
    ],
)
def test_load_reports_damaged_file(saved, name, damage, message):
    path = saved[1] / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(WaheiError, match=message):
        wahei.load(saved[1])


def test_load_never_unpickles(saved):
    np.save(saved[1] / "source-vectors.npy", np.array([{}], dtype=object))
    with pytest.raises(WaheiError, match="damaged"):
        wahei.load(saved[1])


@pytest.mark.parametrize(
    ("directory", "message"), [("notes", "not an unedited model"), ("model", "it contains thesis.txt")]
)
def test_save_model_keeps_foreign_files(saved, write_file, tmp_path, directory, message):
    write_file(f"{directory}/thesis.txt", "years of work")
    before = read_file_contents(tmp_path)
    with pytest.raises(WaheiError, match=message):
        save_model(saved[0], tmp_path / directory)
    assert read_file_contents(tmp_path) == before


@pytest.mark.parametrize(
    ("fault", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "No space"), WaheiError)]
)
def test_save_model_failure_keeps_earlier_model(saved, tmp_path, monkeypatch, fault, seen):
    model, directory = saved
    before = read_file_contents(tmp_path)

    def fail(*_, **options):
        raise fault

    with monkeypatch.context() as patch:
        patch.setattr(np, "save", fail)
        with pytest.raises(seen):
            save_model(model.reversed(), directory)
    assert read_file_contents(tmp_path) == before
    save_model(model.reversed(), directory)
    assert wahei.load(directory).source_words[0].startswith("t")
