import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner

import wahei
from helpers.synthetic_data import build_vocabulary, format_tsv, generate_parallel_text
from helpers.tiny_generators import tiny_generator
from wahei.cli.main import main
from wahei.models.serialization.manifest import get_space, save_model
from wahei.models.shared_space import SharedSpace
from wahei.vectors.vectors import Vectors

ENGLISH = ["cat", "dog", "house", "sea", "mother", "sun", "red", "ox"]
ITALIAN = ["gatto", "cane", "casa", "mare", "madre", "sole", "rosso", "bue"]
PAIRS = list(zip(ENGLISH, ITALIAN, strict=True))


def run_command(command, expect_failure=False):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert bool(result.exit_code) == expect_failure, result.output
    return result.stderr if expect_failure else result.stdout


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch, write_file):
    """`model` translates every word correctly, and has the first six as seeds."""
    monkeypatch.chdir(tmp_path)
    matrix = np.eye(len(PAIRS), dtype=np.float32)
    sides = Vectors(build_vocabulary(ENGLISH, "en"), matrix), Vectors(build_vocabulary(ITALIAN, "it"), matrix)
    save_model(replace(SharedSpace.from_aligned(*sides), seeds=PAIRS[:6]), "model")
    write_file("test.tsv", format_tsv(PAIRS))


@pytest.mark.parametrize(("flag", "words"), [("", ITALIAN), ("--reverse", ENGLISH)])
def test_llm_translate_generates_only_vocabulary_words(flag, words):
    tiny_generator("llama", "llm")
    translations = json.loads(
        run_command(f"llm translate model zebra --llm llm -k 8 --beams 8 --format json {flag}")
    )
    assert sorted(candidate["target"] for candidate in translations["zebra"]) == sorted(words)


def test_llm_evaluate_with_zero_weight_equals_evaluate():
    tiny_generator("mt5", "llm")
    scores = json.loads(
        run_command("llm evaluate model test.tsv --llm llm --rescore --weight 0 --format json")
    )
    assert scores == json.loads(run_command("evaluate model test.tsv --format json"))
    assert (scores["words"], scores["p_at_1"]) == (2, 100)


@pytest.mark.parametrize("name", ["mt5", "byt5", "xglm", "mbart", "mgpt", "llama"])
@pytest.mark.integration
def test_llm_space_supervised_fits_seed_pairs(name):
    tiny_generator(name, "llm")
    run_command("llm space model --llm llm -o untuned")
    run_command("llm space model --llm llm -o tuned --supervised --negatives 7 --epochs 20 --rate 0.02")

    def count_correct(model):
        translations = wahei.translate(model, ENGLISH[:6], 1)
        return sum(translations[word][0].word == translation for word, translation in PAIRS[:6])

    assert count_correct("untuned") < count_correct("tuned") == 6


@pytest.mark.integration
def test_llm_pretrain_output_can_be_prompted(write_file):
    tiny_generator("llama", "llm")
    write_file("text.txt", "ox: rosso. " * 300)
    report = json.loads(
        run_command(
            "llm pretrain text.txt --llm llm -o new --steps 40 --batch 4 --length 16 --lora 0 --rate 0.03"
        )
    )
    losses = report["held_out_loss"]["text.txt"]
    assert losses["after"] < losses["before"] / 2
    command = "llm translate model ox --template {word}: --shots 0 -k 1 --llm"
    assert "rosso" not in run_command(f"{command} llm")
    assert "rosso" in run_command(f"{command} new")


@pytest.mark.integration
def test_llm_functions_accept_induced_dictionary(write_file):
    source, target, pairs = generate_parallel_text()
    texts = write_file("en.txt", "\n".join(source)), write_file("no.txt", "\n".join(target))
    induced = wahei.induce(*texts, pairs[:60], source_lang="en", target_lang="no", parallel=True)
    llm = tiny_generator("byt5", "llm")
    assert wahei.llm_space(induced, llm, supervised=True, epochs=0).seeds == induced.seeds
    rescored = wahei.rescore(induced, llm, weight=0, shots=2)
    assert wahei.translate(rescored, "s99")["s99"][0].word == "t99"
    assert rescored.prompted.select_examples(["s99"]) == wahei.prompt(
        get_space(induced), llm, shots=2
    ).select_examples(["s99"])


def test_llm_translate_reports_out_of_memory_in_one_message(monkeypatch):
    tiny_generator("llama", "llm")
    monkeypatch.setattr(
        "wahei.lm.generation.beam_search.create_decoder_state",
        lambda *_: torch.empty(1 << 60, dtype=torch.uint8),
    )
    assert "out of memory. Try a smaller batch" in run_command(
        "llm translate model ox --llm llm", expect_failure=True
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("translate model --llm ./llm", "no words to translate"),
        ("translate model ox --llm ./llm", "no such directory"),
        ("translate model ox --llm ./llm --weight 0.5", "need --rescore"),
        ("translate model ox --llm ./llm --rescore", "needs development words"),
        ("translate model ox --llm ./llm --beams 1", "beams"),
        ("translate model ox --llm ./llm --new-tokens 3", "--free"),
        ("space model --llm ./llm -o new --epochs 2", "needs --supervised"),
        ("space model --llm ./llm -o model", "input"),
        ("pretrain absent.txt --llm ./llm -o new", "absent.txt"),
    ],
)
def test_llm_commands_name_invalid_arguments(command, message):
    assert message in run_command(f"llm {command}", expect_failure=True)
