"""Compare each GPU code path with the CPU: seconds on both devices, and the agreement of the results.

Run from the repository root on a machine with CUDA. DATA is a directory such as `en-it`, with
source.txt.xz, target.txt.xz, train.tsv and dev.tsv. The language models have random weights, so nothing is
downloaded. `thesis-space` and `thesis-random` train at `mt.sizes.thesis` of params.yaml, on the GPU only.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
import transformers
import yaml

import wahei
from wahei.corpus.readers.dispatch import read_parallel
from wahei.datasets.cleaning import HoldOutSettings, clean_text
from wahei.datasets.raw_text import Paired, RawText
from wahei.lm.encoders import word_encoder
from wahei.mt.experiment import score_systems, train_systems
from wahei.mt.settings import Hyperparameters, MtSettings
from wahei.search.csls import Hubness, find_csls_neighbors
from wahei.search.dense import find_neighbors
from wahei.text.settings import TextSettings
from wahei.utils.arrays import normalize_rows
from wahei.vectors.training import EmbedSettings, train_vector_pair
from wahei.vectors.vectors import Vectors

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests"))

from helpers.tiny_generators import tiny_generator  # noqa: E402

HELD_OUT_PAIRS = 1000
ENCODER_WORDS = 2000
MBERT_LAYERS, MBERT_DIMENSIONS = 12, 768
PROMPTED_WORDS = 100
GENERATOR_NAMES = ("byt5", "llama")  # an encoder-decoder cache, and tree attention


class Check(NamedTuple):
    """A function of the device, and the cached properties of `Benchmark` to compute before timing it."""

    function: Callable
    input_names: tuple[str, ...] = ()
    runs_on_cpu: bool = True


class Benchmark:
    """The inputs of all checks. Each `run_` method takes a device and returns a result to compare."""

    def __init__(self, options, temp_directory):
        self.options, self.temp_directory = options, temp_directory
        self.text_paths = options.data / "source.txt.xz", options.data / "target.txt.xz"
        self.seeds, self.dev = options.data / "train.tsv", options.data / "dev.tsv"
        self.languages = options.data.name.split("-")[:2]
        raw_text = RawText([Paired(options.data.name, read_parallel(*self.text_paths))])
        held_out = HoldOutSettings(HELD_OUT_PAIRS, HELD_OUT_PAIRS)
        self.text = clean_text(
            raw_text, tuple(map(TextSettings, self.languages)), held_out, 0, temp_directory
        )
        self.vectors = train_vector_pair(self.text.corpora, EmbedSettings())
        self.space = wahei.align(*self.vectors, self.seeds, method="vecmap-supervised")

    def truncate_vectors(self, word_count):
        """Return the vectors of each language's `word_count` most frequent words."""
        return [
            Vectors(side.vocabulary.truncate(word_count), side.matrix[:word_count]) for side in self.vectors
        ]

    @cached_property
    def small_space(self):
        """A supervised space of the first `ENCODER_WORDS` words."""
        return wahei.align(*self.truncate_vectors(ENCODER_WORDS), self.seeds, method="vecmap-supervised")

    @cached_property
    def search_matrices(self):
        """Two matrices of random unit vectors."""
        shape = (2, self.options.search_words, 300)
        return list(map(normalize_rows, np.random.default_rng(0).standard_normal(shape, np.float32)))

    def score_model(self, model):
        """Return P@1 and P@5 of `model` on the development words."""
        scores = wahei.evaluate(model, self.dev)
        return {key: scores[key] for key in ("p_at_1", "p_at_5")}

    def run_search(self, device):
        """Return the IDs of the 10 nearest neighbors, searched on `device`."""
        return find_neighbors(*self.search_matrices, 10, device=device).ids

    def run_csls(self, device):
        """Return the IDs of the 10 CSLS neighbors, searched on `device`."""
        source, target = self.search_matrices
        sides = Hubness(source, target, device=device), Hubness(target, source, device=device)
        return find_csls_neighbors(np.arange(len(source) // 10), *sides, 10, device).ids

    def run_mapping(self, method, device):
        """Return the score of the space that `method` aligns on `device`."""
        return self.score_model(wahei.align(*self.vectors, self.seeds, method=method, device=device))

    def run_unsupervised(self, device):
        """Return the score of the space that VecMap aligns without seeds on `device`."""
        settings = {"method": "vecmap-unsupervised", "keep_unconverged": True, "device": device}
        return self.score_model(wahei.align(*self.vectors, **settings))

    def run_adversarial(self, device):
        """Recover a random rotation of the source vectors on `device`, so that the correct map is known."""
        source = self.truncate_vectors(5000)[0]
        rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((source.dimensions,) * 2))[0]
        target = Vectors(source.vocabulary, (source.matrix @ rotation).astype(np.float32))
        space = wahei.align(source, target, method="muse-iternorm", device=device, keep_unconverged=True)
        return {"p_at_1": wahei.evaluate(space, [(word, word) for word in source.vocabulary.words])["p_at_1"]}

    def train_embert(self, output, device):
        """Train an EMBERT model for one epoch on `device`, and return its directory `output`."""
        languages = dict(zip(("source_lang", "target_lang"), self.languages, strict=True))
        settings = {"epochs": 1, "batch": 4096, "device": device}
        wahei.embert(*self.text_paths, self.seeds, output=output, **languages, **settings)
        return output

    @cached_property
    def encoder(self):
        """The directory of the EMBERT model that both devices start from."""
        return self.train_embert(self.temp_directory / "encoder", self.options.device)

    def run_embert(self, device):
        """Return the score of an EMBERT model trained on `device`."""
        encoder = self.train_embert(self.temp_directory / f"embert-{device}", device)
        return self.score_model(wahei.llm_space(self.small_space, encoder))

    def run_tuning(self, top_layers, device):
        """Return the scores after tuning the encoder's `top_layers` on `device`, and after fusion."""
        settings = {"epochs": 2, "rate": 0.002, "top_layers": top_layers, "device": device}
        tuned = wahei.tune(self.small_space, self.encoder, **settings)
        fused = wahei.fuse(self.small_space, tuned, self.dev, device=device)
        return {"tuned": self.score_model(tuned), "fused": self.score_model(fused)}

    def run_supervised_space(self, device):
        """Return the score of the encoder's space after supervised fine-tuning on `device`."""
        settings = {"epochs": 2, "rate": 0.002, "device": device}
        return self.score_model(wahei.llm_space(self.small_space, self.encoder, supervised=True, **settings))

    def run_contextual_encoding(self, device):
        """Return the source vectors that the encoder averages over contexts on `device`."""
        settings = {"contexts": 5, "min_count": 50, "mixed_precision": False, "device": device}
        return wahei.encode(self.text_paths[0], self.languages[0], self.encoder, **settings).matrix

    @cached_property
    def large_encoder(self):
        """A BERT of mBERT's depth and width, with random weights and EMBERT's tokenizer."""
        path = self.temp_directory / "large-encoder"
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.encoder)
        tokenizer.save_pretrained(path)
        torch.manual_seed(0)
        sizes = {"num_hidden_layers": MBERT_LAYERS, "hidden_size": MBERT_DIMENSIONS}
        transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(
            path
        )
        return path

    def run_encoding(self, device):
        """Return the target vectors that the large encoder computes on `device`."""
        return wahei.llm_space(self.space, self.large_encoder, device=device).target.vectors.matrix

    def run_small_batch_encoding(self, device):
        """Return the result of `run_encoding` on `device` with batches of 2,048 tokens."""
        with patch.object(word_encoder, "get_batch_tokens", return_value=2048):
            return self.run_encoding(device)

    @cached_property
    def generators(self):
        """The directories of two tiny generators with random weights."""
        byt5, llama = (tiny_generator(name, self.temp_directory / name) for name in GENERATOR_NAMES)
        # The test tokenizer of llama covers only two scripts.
        transformers.ByT5Tokenizer().save_pretrained(llama)
        config = transformers.AutoConfig.from_pretrained(llama, vocab_size=384)
        config.tokenizer_class = "ByT5Tokenizer"
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(llama)
        return byt5, llama

    def run_prompting(self, create_translator, device):
        """Return the top translations on `device` of `create_translator`'s result for each generator."""
        words = [word for word in self.small_space.source_words.words if word.isascii() and word.isalpha()]
        top_words = []
        for path in self.generators:
            translator = create_translator(self.small_space, path, shots=1, device=device)
            rows = translator.translate(words[:PROMPTED_WORDS], 1)
            top_words += [row[0].word if row else "" for row in rows]
        return np.array(top_words)

    def run_pretraining(self, device):
        """Return the held-out loss of each generator after 100 LoRA steps on `device`."""
        losses = {}
        for name, path in zip(GENERATOR_NAMES, self.generators, strict=True):
            output = self.temp_directory / f"pretrained-{name}-{device}"
            report = wahei.pretrain(
                self.text_paths[1], path, output=output, steps=100, length=48, device=device
            )
            (losses[name],) = report["held_out_loss"].values()
        return losses

    def run_translation(self, size, system, device, frozen=False):
        """Return the test result of `system`, trained on `device` with `size` and `frozen`."""
        name = f"{system}-{size.layers}-{device}"
        output, checkpoints = self.temp_directory / name, self.temp_directory / "checkpoints"
        train = list(zip(self.text.read_lines(0), self.text.read_lines(1), strict=True))
        dev, test = self.text.held_out["dev"], self.text.held_out["test"]
        settings = MtSettings(size=size, frozen=frozen, device=device)
        train_systems(self.space, train, dev, settings, output, checkpoints, [system])
        report = score_systems(output, test[: self.options.test_pairs], device=device, systems=[system])[0]
        training = report["training"][system]
        scores = {
            metric: f"{result['score']} ± {result['margin']}"
            for metric, result in report["scores"][system].items()
        }
        return scores | {key: training[key] for key in ("sentences", "updates", "chosen_update", "dev_loss")}

    def list_checks(self):
        """Return the checks by name."""
        thesis = yaml.safe_load((ROOT / "params.yaml").read_text())["mt"]["sizes"]["thesis"]
        thesis_size = Hyperparameters(**thesis | {"epochs": self.options.epochs or thesis["epochs"]})
        small_size = Hyperparameters(epochs=2)
        encoder, generators = ("small_space", "encoder"), ("small_space", "generators")
        return {
            "search": Check(self.run_search, ("search_matrices",)),
            "csls": Check(self.run_csls, ("search_matrices",)),
            "self-learning": Check(partial(self.run_mapping, "vecmap-semi-supervised")),
            "unsupervised": Check(self.run_unsupervised),
            "adversarial": Check(self.run_adversarial),
            "mace": Check(partial(self.run_mapping, "mace")),
            "contrastive": Check(partial(self.run_mapping, "contrastive")),
            "embert": Check(self.run_embert, encoder),
            "tuning": Check(partial(self.run_tuning, None), encoder),
            "tuning-top-layer": Check(partial(self.run_tuning, 1), encoder),
            "supervised-space": Check(self.run_supervised_space, encoder),
            "contextual-encoding": Check(self.run_contextual_encoding, encoder),
            "encoding": Check(self.run_encoding, ("large_encoder",)),
            "encoding-2048": Check(self.run_small_batch_encoding, ("large_encoder",), runs_on_cpu=False),
            "prompting": Check(partial(self.run_prompting, wahei.prompt), generators),
            "prompting-unconstrained": Check(
                partial(self.run_prompting, partial(wahei.prompt, constrained=False)), generators
            ),
            "rescoring": Check(partial(self.run_prompting, partial(wahei.rescore, weight=0.5)), generators),
            "pretraining": Check(self.run_pretraining, generators),
            "translation": Check(partial(self.run_translation, small_size, "space")),
            "translation-frozen": Check(partial(self.run_translation, small_size, "space", frozen=True)),
            "thesis-space": Check(partial(self.run_translation, thesis_size, "space"), runs_on_cpu=False),
            "thesis-random": Check(partial(self.run_translation, thesis_size, "random"), runs_on_cpu=False),
        }


def measure_run(function, device, repeat_count):
    """Return the minimum seconds of `repeat_count` calls of `function(device)`, and the last result."""
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        result = function(device)
        durations.append(time.perf_counter() - start_time)
    return min(durations), result


def format_agreement(expected, actual):
    """Return a comparison of the CPU's result `expected`, which may be None, and the GPU's `actual`."""
    if isinstance(actual, dict):
        return f"GPU {actual}" + (f", CPU {expected}" if expected else "")
    if expected is None:
        return ""
    if actual.dtype.kind == "f":
        return f"maximum difference {np.abs(expected - actual).max():.1e}"
    return f"{np.mean(expected == actual):.3%} identical"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checks", nargs="*", help="by default, all")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--search-words", type=int, default=100_000)
    parser.add_argument("--test-pairs", type=int, default=HELD_OUT_PAIRS)
    parser.add_argument("--epochs", type=int, help="overrides mt.sizes.thesis.epochs")
    parser.add_argument("--repeats", type=int, default=1, help="2 excludes imports and JIT compilation")
    options = parser.parse_args()
    if options.device.startswith("cuda"):
        print(torch.cuda.get_device_name(options.device))
    print(f"torch {torch.__version__}, transformers {transformers.__version__}, numpy {np.__version__}")
    find_neighbors(
        np.eye(64), np.eye(64), 1, device=options.device
    )  # excludes CUDA start-up from the timings
    with TemporaryDirectory() as temp_directory:
        benchmark = Benchmark(options, Path(temp_directory))
        print("Words:", *map(len, benchmark.vectors))
        print("| Check | GPU seconds | CPU seconds | Results |\n|---|---|---|---|")
        checks = benchmark.list_checks()
        for name in options.checks or checks:
            function, input_names, runs_on_cpu = checks[name]
            for input_name in input_names:
                getattr(benchmark, input_name)
            gpu_seconds, actual = measure_run(function, options.device, options.repeats)
            cpu_seconds, expected = (
                measure_run(function, "cpu", options.repeats) if runs_on_cpu else (np.nan, None)
            )
            agreement = format_agreement(expected, actual)
            print(f"| {name} | {gpu_seconds:.1f} | {cpu_seconds:.1f} | {agreement} |", flush=True)


if __name__ == "__main__":
    main()
