from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.peers.transformers_generate import UnbatchedTranslator
from helpers.synthetic_data import build_vectors, build_vocabulary
from helpers.tiny_generators import GENERATORS, tiny_generator
from helpers.tiny_models import tiny_model
from wahei import WaheiError
from wahei.dictionary.translator import Candidate
from wahei.lm.generation.beam_search import FreeDecoding, run_beam_search
from wahei.lm.generation.example_selection import ExampleSelector
from wahei.lm.generation.templates import TEMPLATES
from wahei.lm.llm_settings import PromptSettings, RescoreSettings
from wahei.lm.loading import load_language_model
from wahei.lm.settings import ModelSettings
from wahei.lm.translators import create_prompted_translator, create_rescored_translator
from wahei.models.shared_space import SharedSpace
from wahei.vectors.vectors import Vectors

ENGLISH = ["cat", "dog", "house", "sea", "a", "mother", "sun", "elephant", "red", "ox"]
ITALIAN = ["gatto", "cane", "casa", "mare", "un", "madre", "sole", "elefante", "rosso", "bue"]
ITALIAN += ["ca", "caso", "e", "ma", "su", "so", "re", "una", "o", "i"]
PAIRS = list(zip(ENGLISH, ITALIAN, strict=False))
QUERIES = ENGLISH[6:]


def build_space(target=ITALIAN, language="it"):
    rng = np.random.default_rng(0)
    sides = (
        Vectors(build_vocabulary(words, code), rng.standard_normal((len(words), 8), np.float32))
        for words, code in ((ENGLISH, "en"), (target, language))
    )
    return replace(SharedSpace.from_aligned(*sides), seeds=list(zip(ENGLISH[:6], target, strict=False)))


@pytest.fixture(scope="module")
def load_model(tmp_path_factory):
    @cache
    def load_model(name):
        model_path = tiny_generator(name, tmp_path_factory.mktemp(name))
        return load_language_model(ModelSettings(model_path, mixed_precision=False), head=True)

    return load_model


def build_translator(model, base=None, dev=(), **settings):
    return create_prompted_translator(base or build_space(), model, PromptSettings(**settings), dev)


def get_candidate_words(rows):
    return [[candidate.word for candidate in row] for row in rows]


@pytest.mark.parametrize("shot_count", [0, 2])
@pytest.mark.parametrize("name", GENERATORS)
def test_constrained_search_matches_generate(load_model, name, shot_count):
    translator = build_translator(load_model(name), shots=shot_count, batch=3)
    actual = get_candidate_words(translator.translate(QUERIES, 5))
    assert actual == UnbatchedTranslator(translator).translate(QUERIES)
    assert all(len(row) >= 3 and set(row) <= set(ITALIAN) for row in actual)


@pytest.mark.parametrize("name", GENERATORS)
def test_free_search_matches_generate(load_model, name, monkeypatch):
    model = load_model(name)
    translator = build_translator(model, shots=1, constrained=False, new_tokens=5)
    prompts = list(translator.build_prompts(QUERIES).values())
    reference = UnbatchedTranslator(translator)
    # Generated tokens are declared end-of-sequence, so that beams finish at several lengths.
    reference_beams = reference.generate_beams(prompts[0])
    monkeypatch.setattr(
        model.network.generation_config, "eos_token_id", [1, reference_beams[0][2], reference_beams[-1][1]]
    )
    actual = run_beam_search(model, prompts, [None] * len(prompts), FreeDecoding(model, 5), 5, 4)
    for prompt, beams in zip(prompts, actual, strict=True):
        for beam, expected in zip(beams, reference.generate_beams(prompt), strict=True):
            assert beam.tokens == expected[: len(beam.tokens)]
    assert len({len(beam.tokens) for beams in actual for beam in beams}) > 1


@pytest.mark.parametrize("name", GENERATORS)
def test_compute_log_probabilities_includes_word_end(load_model, name):
    model = load_model(name)
    translator = build_translator(model, shots=1)
    actual = translator.compute_log_probabilities(
        {"sun": ["ca", "casa", "caso"], "elephant": ["bue"], "ox": []}
    )
    assert {word: set(scores) for word, scores in actual.items()} == {
        "sun": {"ca", "casa", "caso"},
        "elephant": {"bue"},
    }
    for word, scores in actual.items():
        prompt = translator.build_prompts([word])[word]
        for tokens, answer in translator.tokenize_answers(list(scores)).items():
            ids = torch.tensor([prompt.decoder + tokens])
            inputs = {"input_ids": ids}
            if prompt.encoder:
                inputs = {"input_ids": torch.tensor([prompt.encoder]), "decoder_input_ids": ids}
            steps = model.network(**inputs).logits[0, len(prompt.decoder) - 1 :].log_softmax(-1).detach()
            end_score = steps[-1, translator.prompt_builder.get_word_end_ids("")].logsumexp(0)
            expected = end_score + sum(steps[index, token] for index, token in enumerate(tokens))
            assert scores[answer] == pytest.approx(float(expected), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "encoder", "decoder", "answer"),
    [
        ("mt5", "Translate the word 'sun' into Italian: <extra_id_0>.</s>", "<pad> <extra_id_0>", "▁s o l e"),
        ("xglm", "", "</s> The English word sun in Italian is:", "▁s o l e"),
        ("mgpt", "", "Translate the English word sun into Italian:", "▁s o l e"),
        ("llama", "", "<s> The English word sun in Italian is:", "▁s o l e"),
        (
            "mbart",
            "en_XX Translate the word 'sun' into Italian:<mask>.</s>",
            "</s>en_XX Translate the word 'sun' into Italian:",
            "▁s o l e",
        ),
        (
            "chat",
            "",
            "<s> user: Translate English to Italian.</s><s> model: English: sun. Italian:",
            "▁s o l e",
        ),
    ],
)
def test_prompt_format_matches_architecture(load_model, name, encoder, decoder, answer):
    translator, tokenizer = build_translator(load_model(name), shots=0), load_model(name).tokenizer
    assert list(map(tokenizer.decode, map(list, translator.build_prompts(["Sun "])["Sun "]))) == [
        encoder,
        decoder,
    ]
    spellings = [
        " ".join(tokenizer.convert_ids_to_tokens(row)) for row in translator.tokenize_answers(["sole"])
    ]
    assert spellings == ["▁ S o l e", answer]


def test_byt5_prompt_uses_byte_sentinel(load_model):
    prompt = build_translator(load_model("byt5"), shots=0).build_prompts(["sun"])["sun"]
    assert prompt.encoder[-4:] == (ord(":") + 3, 258, ord(".") + 3, 1)
    assert prompt.decoder == (0, 258)


def test_format_prompt_matches_table_6_2():
    text = TEMPLATES["mgpt"].format_prompt("sun", [("cat", "gatto"), ("{dog}", "cane")], "English", "Italian")
    assert text == (
        "The English word cat in Italian is gatto. The English word {dog} in Italian is cane. "
        "The English word sun in Italian is"
    )


def test_word_end_ids_include_separators_and_exclude_partial_characters(load_model):
    ends = set(build_translator(load_model("byt5")).prompt_builder.get_word_end_ids("-"))
    assert {1, 257, ord(" ") + 3, ord(".") + 3} <= ends
    assert ends.isdisjoint(byte + 3 for byte in "a7-কা".encode())


def test_parse_first_word_returns_only_vocabulary_words(load_model):
    translator = build_translator(load_model("byt5"), constrained=False)

    def parse_text(text, *extra_ids):
        return translator.parse_first_word((*(byte + 3 for byte in text.encode()), *extra_ids))

    assert [
        parse_text(" 'Casa'. cane"),
        parse_text(" xyz cane"),
        parse_text("..."),
        parse_text("ca", 257, 118, 100),
    ] == [
        "casa",
        None,
        None,
        "ca",
    ]


def test_select_examples_returns_nearest_seed_last():
    source_vectors = build_vectors("a b c d", [[1, 0], [9, 1], [1, 1], [0, 1]])
    selector = ExampleSelector(
        [("d", "4"), ("c", "3"), ("b", "2"), ("b", "two"), ("a", "1")],
        source_vectors.vocabulary,
        source_vectors,
    )
    assert selector.select_examples(["a", "dd"], 2)[0] == [("c", "3"), ("b", "2")]
    assert selector.select_examples(["dd"], 1) == [[("d", "4")]]  # by spelling, since it has no vector


@given(st.lists(st.text("abAB", min_size=1, max_size=2), min_size=1), st.integers(0, 10), st.booleans())
def test_select_examples_excludes_query(queries, count, with_vectors):
    source_vectors = build_vectors("a b aa ab", np.ones((4, 2)))
    seeds = [(word, str(index)) for index, word in enumerate(queries)]
    selector = ExampleSelector(seeds, source_vectors.vocabulary, source_vectors if with_vectors else None)
    for query, examples in zip(queries, selector.select_examples(queries, count), strict=True):
        example_words = [word.lower() for word, _ in examples]
        assert query.lower() not in example_words
        assert len(set(example_words)) == min(count, len({word.lower() for word in queries}) - 1)


def test_select_examples_excludes_query_in_other_script():
    selector = ExampleSelector([("মা", "mother"), ("ঈশিং", "water")], build_vocabulary("মা ঈশিং", "mni"), None)
    assert selector.select_examples(["ꯃꯥ"], 2) == [[("ঈশিং", "water")]]


def test_translator_prompts_in_bengali_script_and_returns_meitei_mayek(load_model):
    words = ["ꯃꯥ", "ꯄꯥ", "ꯂꯝ", "ꯃꯤ"]
    translator = build_translator(load_model("llama"), build_space(words, "mni"), shots=4)
    text = load_model("llama").tokenizer.decode(list(translator.build_prompts(["sun"])["sun"].decoder))
    assert "'cat' in Manipuri is মা." in text
    assert sorted(get_candidate_words(translator.translate(["sun"]))[0]) == sorted(words)
    assert translator.reversed().translate(["ꯃꯥ"], 1)[0][0].word in ENGLISH


def test_template_maximizes_dev_mrr(load_model):
    model = load_model("llama")
    top_words = {
        name: [row[0].word for row in build_translator(model, shots=0, template=name).translate(QUERIES)]
        for name in ("llama", "mgpt", "mt5-small", "mt5-base")
    }
    alternative = next(name for name in top_words if top_words[name] != top_words["llama"])
    translator = build_translator(model, dev=list(zip(QUERIES, top_words[alternative], strict=True)), shots=0)
    assert translator.template == alternative
    assert translator.training["dev_mrr_by_template"][alternative] == 100


def test_translate_accepts_oov_words_and_skips_special_tokens(load_model):
    rows = build_translator(load_model("chat")).translate(["zebra", "sun</s>", "", "日本", "a" * 500])
    assert [bool(row) for row in rows] == [True, False, False, False, False]


def build_stub_translator(rows):
    """Return a translator without vectors that answers from `rows`."""
    base = build_space()
    return SimpleNamespace(
        source_words=base.source_words,
        target_words=base.target_words,
        seeds=base.seeds,
        translate=lambda words, k: [rows.get(word, [])[:k] for word in words],
    )


def test_rescored_translator_interpolates_z_scores(load_model):
    base = build_stub_translator({"sun": [Candidate("elefante", 900.0), Candidate("o", 100.0)]})

    def build_rescored(weight, dev=()):
        return create_rescored_translator(
            base, load_model("llama"), RescoreSettings(template="llama", weight=weight), dev
        )

    # A random model prefers the shorter word, and two standardised scores are 1 and -1.
    assert build_rescored(0.25).translate(["sun", "ox"]) == [
        [("elefante", pytest.approx(0.5)), ("o", pytest.approx(-0.5))],
        [],
    ]
    assert get_candidate_words(build_rescored(1.0).translate(["sun"], 1)) == [["o"]]
    assert build_rescored(None, [("sun", "elefante")]).weight == 0
    assert build_rescored(None, [("sun", "o")]).weight in (0.5, 0.6)
    with pytest.raises(WaheiError, match="needs development words"):
        build_rescored(None)


def test_prompted_translator_rejects_invalid_settings(load_model, tmp_path, monkeypatch):
    with pytest.raises(WaheiError, match="cannot be prompted"):
        build_translator(ModelSettings(tiny_model("bert", tmp_path)))
    with pytest.raises(WaheiError, match=r"`shots` must be at most 6, .* got 7"):
        build_translator(load_model("llama"), shots=7)
    with pytest.raises(WaheiError, match="`target_name`"):
        build_translator(load_model("llama"), build_space(language="und"))
    with pytest.raises(WaheiError, match="as unknown"):
        build_translator(load_model("llama"), build_space(["猫", "犬"], "ja"), shots=0)
    for pattern in ("gpt", "{word", "{word.real}", "{word} {other}", "{word!r}"):
        with pytest.raises(WaheiError, match="unknown template"):
            PromptSettings(template=pattern)
    monkeypatch.setattr(load_model("mgpt").network.config, "n_positions", 30)
    with pytest.raises(WaheiError, match="exceed the 30-token limit"):
        build_translator(load_model("mgpt")).translate(["sun"])
