"""The merging of studies/params.yaml, and the selection of a study's data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from helpers.synthetic_data import build_vocabulary
from wahei import WaheiError
from wahei.mt.settings import MtParams
from wahei.studies.configuration import StudyParams, merge_values
from wahei.studies.context import PairData
from wahei.studies.data_selection import DataSettings, select_data
from wahei.studies.registry import STUDIES
from wahei.utils.settings import parse_settings
from wahei.vectors.vectors import Vectors

PARAMS = YAML(typ="safe").load(Path(__file__).parents[2] / "studies/params.yaml")
MT_SIZES = {"toy": {"sentences": 40}, "thesis": {"sentences": 100_000}}
MT_PARAMS = MtParams([], "fairseq", False, False, 4, "toy", MT_SIZES)


def resolve_study(name, **changes):
    return parse_settings(StudyParams, PARAMS | changes).resolve_study(name, MT_PARAMS)


def build_pair(word_count, train, dev, test):
    vectors = [
        Vectors(build_vocabulary(" ".join(f"{side}{rank}" for rank in range(word_count))), np.eye(word_count))
        for side in "st"
    ]
    parts = ([(f"s{source}", f"t{target}") for source, target in part] for part in (train, dev, test))
    return PairData(None, vectors, None, *parts)


@pytest.mark.parametrize("size", PARAMS["sizes"])
def test_every_study_resolves_at_every_size(size):
    assert {resolve_study(name, size=size).vectors for name in STUDIES} == {"cbow", "fasttext", "ppmi"}


def test_default_size_has_the_settings_of_the_thesis():
    _, data, mace = resolve_study("mace-translation")
    assert (data.train_pairs, mace.tune.share_negatives, mace.tune.negatives) == (3500, False, 50)
    assert (mace.encoder.layers, mace.tune.top_layers, mace.encoder.pooling) == (None, None, "cls")
    assert (mace.mt.backend, mace.mt.size.sentences) == ("fairseq", 100_000)
    models = resolve_study("language-models").settings
    assert (models.prompt.constrained, models.prompt.new_tokens, bool(models.pretrain)) == (False, 5, True)
    assert resolve_study("methods").settings.encoder
    assert resolve_study("seeds").data.test_per_band == 50


def test_size_merges_groups_and_keeps_disabled_parts():
    _, data, mace = resolve_study("mace-translation", size="cpu")
    assert (data.train_pairs, data.max_words, mace.mt.size.sentences) == (3500, 5000, 40)
    assert (mace.encoder.model, mace.encoder.layers) == ("google-bert/bert-base-multilingual-cased", 4)
    static = resolve_study("static-mace", size="cpu").settings
    assert (static.encoder, static.edits) == (None, [1, 3])


def test_merge_values_merges_mappings_unless_empty():
    values = {"merged": {"a": 1, "b": 2}, "cleared": {"a": 1}, "replaced": [1], "kept": 0}
    changes = {"merged": {"b": 3}, "cleared": {}, "replaced": [2]}
    assert merge_values(values, changes) == {
        "merged": {"a": 1, "b": 3},
        "cleared": {},
        "replaced": [2],
        "kept": 0,
    }


def test_file_without_sizes_or_defaults_resolves():
    params = {"cluster": {}, "errors": {}, "studies": {"stemming": {"vectors": "cbow", "method": "muse"}}}
    vectors, data, settings = parse_settings(StudyParams, params).resolve_study("stemming", MT_PARAMS)
    assert (vectors, data, settings.method) == ("cbow", None, "muse")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": "tiny"}, "`size` must be one of thesis, cpu, got 'tiny'"),
        ({"sizes": {"thesis": {"seds": {}}}}, "`sizes.thesis.seds` is neither"),
        ({"sizes": {"thesis": {"chapter5": {"run": 1}}}}, "chapter5: unknown parameter `run`"),
        ({"sizes": {"thesis": {"seeds": {"runs": 1}}}}, "seeds: unknown parameter `runs`"),
        ({"sizes": {"thesis": {"seeds": {"data": {"test_per_band": 300}}}}}, "must be less than `band_size`"),
        ({"defaults": {"other": {}}}, "`defaults` must be one of other"),
    ],
)
def test_invalid_parameters_are_rejected(changes, message):
    with pytest.raises(WaheiError, match=message):
        resolve_study("seeds", **changes)


def test_select_data_samples_test_pairs_from_each_frequency_band():
    pairs = [(rank, rank) for rank in range(25)]
    pair = build_pair(30, [*pairs[5:], (7, 28)], [(29, 29)], pairs[:5])
    for band_count, expected in [(14, [2, 2, 1]), (2, [2, 2])]:
        selected = select_data(pair, DataSettings(test_per_band=2, band_size=10, bands=band_count))
        assert np.bincount([int(word[1:]) // 10 for word, _ in selected.test]).tolist() == expected
        assert sorted(selected.train + selected.test) == sorted((f"s{x}", f"t{z}") for x, z in pairs)
        assert selected.dev == [("s29", "t29")]
    with pytest.raises(WaheiError, match="25 one-to-one pairs are too few"):
        select_data(pair, DataSettings(test_per_band=1))


def test_select_data_limits_words_seeds_and_test_words():
    train, test = [(3, 3), (1, 2), (1, 1), (2, 0)], [(4, 4), (4, 5), (5, 4), (5, 5), (6, 9)]
    selected = select_data(build_pair(10, train, [(0, 6)], test), DataSettings(8, 2, 1))
    assert [len(side) for side in selected.vectors] == [8, 8]
    assert selected.train == [("s1", "t1"), ("s2", "t0")]
    assert selected.test in ([("s4", "t4"), ("s4", "t5")], [("s5", "t4"), ("s5", "t5")])


def test_select_data_keeps_sentence_pairs_that_are_short_on_both_sides():
    sentences = [("a b", "c d"), ("a b c", "d"), ("a", "b c d")]
    pair = replace(build_pair(3, [(0, 0)], [(1, 1)], [(2, 2)]), sentences=sentences, dev_sentences=sentences)
    selected = select_data(pair, DataSettings(max_sentence_words=2))
    assert selected.sentences == selected.dev_sentences == sentences[:1]
