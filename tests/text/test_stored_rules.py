"""Files without `version` in their text settings were saved by release 0.2.0, whose rules still apply."""

import json

import pytest

from helpers.model_fixtures import write_dictionary_model, write_space_model
from wahei.corpus.corpus import Corpus
from wahei.models.serialization.manifest import load_model, save_model
from wahei.text.settings import TextSettings, decode_text_settings
from wahei.text.tokenizer import Tokenizer
from wahei.text.vocabulary import Vocabulary


def encode_version_1_settings(language):
    return json.dumps({"language": language, "keep_case": False, "letters": "", "tokenised": False}).encode()


# The expected tokens are the output of release 0.2.0.
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Don’t e-mail John's", ["don", "t", "e", "mail", "john", "s"]),
        ("tzh", "taʼ ʼala k’op", ["ta", "ala", "k'op"]),
        ("ml", "അവന്\u200d", ["അവന്"]),
        ("mni", "ইমা\u09f7", ["ইমা\u09f7"]),
        ("th", "หมู่บ้านหิน", ["หมู่บ้านหิน"]),
        ("he", 'דוא"ל', ["דוא", "ל"]),
        ("turkish", "IRMAK", ["irmak"]),
    ],
)
def test_version_1_settings_tokenize_as_before(language, text, expected):
    assert Tokenizer(decode_text_settings(encode_version_1_settings(language))).tokenize(text) == expected


def test_version_1_vocabulary_matches_as_before(tmp_path):
    (tmp_path / "text.json").write_bytes(encode_version_1_settings("ml"))
    (tmp_path / "words.txt").write_bytes("അവൻ\nഅവന്\nكتاب\n".encode())
    vocabulary = Vocabulary.load(tmp_path)
    assert [vocabulary.find(query) for query in ("അവന്\u200d", "كِتاب")] == [1, None]


@pytest.mark.parametrize("write_model", [write_space_model, write_dictionary_model])
def test_stored_model_keeps_version_1_rules_when_saved_again(tmp_path, write_model):
    model = load_model(write_model(tmp_path / "old"))
    save_model(model, tmp_path / "new")
    for words in (model.source_words, load_model(tmp_path / "new").source_words):
        assert words.settings.version == 1
        assert type(words.settings) is TextSettings
        assert words.find_base_word("su'da") is None


def test_saved_corpus_keeps_detected_apostrophes(tmp_path):
    corpus = Corpus.from_lines(["ta' ta", "lok' nah", "lok' ta'"], TextSettings("tzh"))
    corpus.save(tmp_path / "corpus")
    assert Corpus.load(tmp_path / "corpus").vocabulary.settings == TextSettings("tzh", final_apostrophes="'")
