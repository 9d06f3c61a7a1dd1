from types import SimpleNamespace

import pytest

import wahei
from helpers.model_fixtures import write_dictionary_model, write_space_model
from wahei.dictionary.translator import Model, to_model


def to_minimal_translator(model):
    members = {name: getattr(model, name) for name in ("source_words", "target_words", "seeds", "translate")}
    return SimpleNamespace(**members, reversed=lambda: to_minimal_translator(model.reversed()))


@pytest.fixture
def space(tmp_path):
    return wahei.load(write_space_model(tmp_path / "space"))


def test_shared_space_implements_model(space):
    assert to_model(space) is space.space is space
    assert (space.is_calibrated, space.example("su", "water")) == (False, None)
    assert space.with_retrieval("nn").translate(["su"], 1) == [[("water", 1)]] != space.translate(["su"], 1)
    assert (space.with_device("cuda").device, space.device) == ("cuda", "cpu")
    with pytest.raises(wahei.WaheiError, match="`retrieval` must be csls or nn, got 'confidence'"):
        space.with_retrieval("confidence")


def test_induced_dictionary_implements_model(tmp_path):
    model = wahei.load(write_dictionary_model(tmp_path / "dictionary"))
    assert to_model(model) is model.with_retrieval("csls") is model.with_device("cuda") is model
    assert model.is_calibrated
    with pytest.raises(wahei.WaheiError, match="its own scores, got 'nn'"):
        model.with_retrieval("nn")


def test_to_model_adds_defaults_to_minimal_translator(space):
    translator = to_minimal_translator(space)
    model = to_model(translator).reversed()
    assert not isinstance(translator, Model)
    assert isinstance(model, Model)
    assert (model.training, model.space, model.rejected, model.is_calibrated) == ({}, None, (), False)
    assert model.translate(["water"], 1) == space.reversed().translate(["water"], 1)
    assert wahei.evaluate(translator, [("göl", "lake")])["p_at_1"] == 100
