import numpy as np
import pytest

from wahei.io.checkpoints import compute_fingerprint, open_checkpoint_directory
from wahei.utils.settings import Settings


class TrainingSettings(Settings, frozen=True):
    epochs: int = 1


def test_checkpoint_directory_survives_interrupt_and_is_removed_on_success(tmp_path):
    with (
        pytest.raises(KeyboardInterrupt),
        open_checkpoint_directory(tmp_path, TrainingSettings()) as directory,
    ):
        (directory / "state").write_text("half way")
        raise KeyboardInterrupt
    with open_checkpoint_directory(tmp_path, TrainingSettings(epochs=2)) as other_directory:
        assert not list(other_directory.iterdir())
    with open_checkpoint_directory(tmp_path, TrainingSettings()) as directory:
        assert (directory / "state").read_text() == "half way"
    assert not list(tmp_path.iterdir())


def test_compute_fingerprint_hashes_paths_and_arrays_by_content(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        (tmp_path / name / "inner").mkdir(parents=True)
        (tmp_path / name / "inner/file").write_text(text)
    assert (
        compute_fingerprint(tmp_path / "a")
        == compute_fingerprint(tmp_path / "b")
        != compute_fingerprint(tmp_path / "c")
    )
    numbers = np.arange(6)
    assert compute_fingerprint(numbers) == compute_fingerprint(numbers.copy())
    assert len({compute_fingerprint(array) for array in (numbers, numbers[::-1], numbers.reshape(2, 3))}) == 3
