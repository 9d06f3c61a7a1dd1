import inspect
import pydoc
import re

import pytest

import wahei
from wahei.crawler.settings import CrawlSettings
from wahei.lm.encoders.fused_space import FuseSettings
from wahei.lm.llm_settings import PretrainSettings, PromptSettings
from wahei.lm.settings import EmbertSettings, EncoderSettings, EncodeSettings, ModelSettings
from wahei.mapping.contrastive.settings import TuneSettings
from wahei.vectors.training import EmbedSettings

EXPORTS = {name: getattr(wahei, name) for name in wahei.__all__}
FUNCTIONS = [name for name, value in EXPORTS.items() if inspect.isfunction(value)]


def find_quoted_names(function):
    return set(re.findall(r"`(\w+)`", function.__doc__))


def test_dir_lists_functions_and_types():
    assert {"induce", "align_words", "translate", "TextSettings", "Candidate"} <= set(dir(wahei))


@pytest.mark.parametrize("name", [name for name, value in EXPORTS.items() if callable(value)])
def test_help_renders_docstring(name):
    assert inspect.getdoc(EXPORTS[name]).splitlines()[0] in pydoc.plaintext.document(EXPORTS[name])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_docstring_names_parameters_and_return_value(name):
    function = EXPORTS[name]
    signature = inspect.signature(function)
    assert set(signature.parameters) - find_quoted_names(function) == set()
    assert signature.return_annotation is None or "return" in function.__doc__.lower()


@pytest.mark.parametrize(
    ("name", "settings_types"),
    [
        ("crawl", [CrawlSettings]),
        ("embed", [EmbedSettings]),
        ("embert", [EmbertSettings]),
        ("encode", [EncoderSettings, EncodeSettings]),
        ("tune", [EncoderSettings, TuneSettings]),
        ("fuse", [FuseSettings]),
        ("prompt", [ModelSettings, PromptSettings]),
        ("pretrain", [ModelSettings, PretrainSettings]),
    ],
)
def test_docstring_names_every_setting(name, settings_types):
    fields = {field for settings_type in settings_types for field in settings_type.__struct_encode_fields__}
    assert fields - {"model"} - find_quoted_names(EXPORTS[name]) == set()
