"""Each stored kind and version: opened from its documented layout, damaged, and from a newer release."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wahei
from helpers.model_fixtures import write_dictionary_model, write_space_model
from helpers.synthetic_data import EDITS, apply_edits
from wahei import WaheiError
from wahei.models.serialization.manifest import save_model

for_each_kind = pytest.mark.parametrize("write_model", [write_space_model, write_dictionary_model])


def test_load_reads_version_1_space(tmp_path):
    model = wahei.load(write_space_model(tmp_path / "model"))
    words, scores = zip(*model.translate(["IRMAK"])[0], strict=True)
    assert (words, scores) == (("river", "water", "lake"), pytest.approx((2, -1 / 3, -2)))
    assert model.source.map.apply([4, 5]) == pytest.approx([0.8, 0.6])
    assert model.seeds == [("su", "water")]


def test_load_reads_version_2_dictionary(tmp_path):
    model = wahei.load(write_dictionary_model(tmp_path / "model"))
    assert model.translate(["IRMAKLAR", "su", "göl"]) == [
        [("river", 0.75), ("water", 0.125)],
        [("water", 1)],
        [],
    ]
    assert model.reversed().translate(["RIVER"]) == [[("ırmak", 0.625)]]
    assert model.example("ırmak", "river") == ("Irmak akar.", "The river flows.")
    assert model.transliterations == [("ankara", "ankara")]
    assert model.space.translate(["su"], 1) == [[("water", 1)]]


@for_each_kind
def test_save_model_writes_documented_layout(tmp_path, write_model):
    directory = write_model(tmp_path / "model")
    save_model(wahei.load(directory), tmp_path / "again")
    expected, saved = (
        {path.name: path.read_bytes() for path in parent.iterdir() if path.suffix != ".json"}
        for parent in (directory, tmp_path / "again")
    )
    assert saved == expected


@for_each_kind
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 9, "source": "laid out anew"}, "format version 9.*Upgrade"),
        ({"kind": "thesaurus"}, "kind 'thesaurus'.*Upgrade"),
        ({"format": "layers-model"}, "not a model"),
    ],
)
def test_load_distinguishes_newer_or_foreign_model_from_damaged_one(tmp_path, write_model, change, message):
    manifest = write_model(tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(WaheiError, match=message):
        wahei.load(manifest.parent)


@for_each_kind
def test_load_detects_truncated_or_missing_file(tmp_path, write_model):
    directory = write_model(tmp_path / "model")
    for path in sorted(set(directory.iterdir()) - {directory / "source-variants.tsv"}):
        content = path.read_bytes()
        for length in (len(content) - 1, len(content) // 2, 0):
            path.write_bytes(content[:length])
            with pytest.raises(WaheiError, match="is damaged"):
                wahei.load(directory)
        path.unlink()
        with pytest.raises(WaheiError, match=path.name):
            wahei.load(directory)
        path.write_bytes(content)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
@for_each_kind
@given(st.integers(0, 100), EDITS)
def test_translate_works_or_raises_wahei_error_on_corrupted_model(
    tmp_path_factory, write_model, file_index, edits
):
    directory = write_model(tmp_path_factory.mktemp("garbled") / "model")
    files = sorted(directory.iterdir())
    path = files[file_index % len(files)]
    path.write_bytes(apply_edits(path.read_bytes(), edits))
    with suppress(WaheiError):
        assert list(wahei.translate(directory, ["su", "ırmak"])) == ["su", "ırmak"]
