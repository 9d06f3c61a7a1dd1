"""End-to-end tests of text and dictionary inputs, through the commands and the pipeline stages."""

import bz2
import gzip
import json
import lzma
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import wahei
from helpers.synthetic_data import format_tsv, generate_parallel_text
from wahei import WaheiError
from wahei.cli.main import main
from wahei.corpus.corpus import Corpus
from wahei.models.serialization.manifest import get_space
from wahei.utils.logging import configure_logging, log

pytestmark = pytest.mark.integration  # each case trains a model

ROOT = Path(__file__).parents[2]
SIDES = "source", "target"
SOURCE, TARGET, PAIRS = generate_parallel_text(150, 30)
SEEDS = PAIRS[:12]


def format_options(values, side=""):
    options = {name.replace("_", "-").replace("language", "lang"): value for name, value in values.items()}
    return " ".join(f"--{side}{name}" + f"={value}" * (value is not True) for name, value in options.items())


class Workflow:
    """Trains a model from the files in `inputs`, and captures standard error."""

    inputs = Path("inputs/own")

    def __init__(self, capsys):
        self.capsys, self.stderr = capsys, ""
        self.inputs.mkdir(parents=True)
        self.files = {"source": "source.txt", "target": "target.txt", "dictionary": "words.txt"}
        self.write_texts()
        self.write_input("dictionary", format_tsv(SEEDS))

    def write_input(self, role, content, name=None):
        self.files[role] = name or self.files[role]
        (self.inputs / self.files[role]).write_bytes(
            content.encode() if isinstance(content, str) else content
        )

    def write_texts(self, source="s1 s2", target="t2 t1"):
        self.write_input("source", "\n".join([source, *SOURCE, ""]))
        self.write_input("target", "\n".join([target, *TARGET, ""]))

    def train_model(self, language="und", method="procrustes", dimensions=8, min_count=1, **options):
        self.run_training(
            {"language": language, **options}, method, {"dimensions": dimensions, "min_count": min_count}
        )
        return wahei.load("models/maps/own")


class AlignCommandWorkflow(Workflow):
    def run(self, command):
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
        self.stderr += result.stderr
        if result.exit_code:
            raise WaheiError(result.stderr)
        return result.stdout

    def run_training(self, target, method, vectors):
        for side, text in zip(SIDES, ({"language": "en"}, target), strict=True):
            self.run(f"embed {self.inputs / self.files[side]} {format_options(text | vectors)} -o {side}.vec")
        seeds = f"-d {self.inputs / self.files['dictionary']}" * (method != "numerals")
        languages = f"--keep-unconverged --source-lang en {format_options(target, 'target-')}"
        languages += f" --target-text {self.inputs / self.files['target']}"
        self.run(f"align source.vec target.vec {seeds} --method {method} {languages} -o models/maps/own")


class InduceCommandWorkflow(AlignCommandWorkflow):
    def run_training(self, target, method, vectors):
        source, text, seeds = (self.inputs / name for name in self.files.values())
        languages = f"--source-lang en {format_options(target, 'target-')}"
        self.run(f"induce {source} {text} -d {seeds} --parallel {languages} -o models/maps/own")


class AlignStageWorkflow(Workflow):
    def run(self, stage, function, *arguments):
        configure_logging()
        script = runpy.run_module(f"wahei.stages.{stage}")
        sys.modules["wahei.stages.common"].get_params.cache_clear()
        script[function](*arguments)
        self.stderr += self.capsys.readouterr().err

    def run_training(self, target, method, vectors):
        (self.inputs / "dev.tsv").write_text(format_tsv(PAIRS[20:25]))
        (self.inputs / "test.tsv").write_text(format_tsv(PAIRS[25:]))
        pair = {
            "source": {"language": "en"},
            "target": target,
            # The first line pair holds the words under test, and is often not a translation.
            "texts": [
                {side: self.files[side] for side in SIDES} | {"parallel": True, "check_alignment": False}
            ],
            "splits": {"train": self.files["dictionary"], "dev": "dev.tsv", "test": "test.tsv"},
        }
        params = {"pair": "own", "pairs": {"own": pair}, "hold_out": {"test": 0, "dev": 0}}
        params |= {"vectors": {"own": vectors}, "maps": {"own": {"vectors": "own", "method": method}}}
        yaml = YAML(typ="safe")
        yaml.dump(yaml.load(ROOT / "params.yaml") | params, Path("params.yaml"))
        self.run("clean", "clean_pair")
        self.run("split", "write_splits")
        self.run_training_stages()

    def run_training_stages(self):
        self.run("embed", "embed_corpora", "own")
        self.run("centrality", "compute_centrality")
        self.run("select_seeds", "select_seeds")
        self.run("align", "align_vectors", "maps", "own")


class InduceStageWorkflow(AlignStageWorkflow):
    def run_training_stages(self):
        self.run("induce", "induce_model")
        shutil.copytree("models/maps/induce", "models/maps/own", dirs_exist_ok=True)


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    (tmp_path / "ꯋꯥꯍꯩ files").mkdir()
    monkeypatch.chdir(tmp_path / "ꯋꯥꯍꯩ files")
    for name in ("handlers", "propagate"):  # commands and stages reconfigure logging
        monkeypatch.setattr(log, name, getattr(log, name))


@pytest.fixture(params=[AlignCommandWorkflow, AlignStageWorkflow, InduceCommandWorkflow, InduceStageWorkflow])
def workflow(request, capsys):
    return request.param(capsys)


def parametrize_workflows(*workflow_types):
    return pytest.mark.parametrize("workflow", workflow_types, indirect=True)


@pytest.fixture
def stage_workflow(capsys):
    return AlignStageWorkflow(capsys)


def get_added_words(model):
    """Return the target words of `model` except the synthetic ones, however those were tokenized."""
    return {word for word in model.target_words.words if not re.fullmatch(r"t?\d*।?", word)}


@pytest.mark.parametrize(
    ("settings", "text", "words"),
    [
        ({"language": "mni"}, "মণিপুরী हिन्दी ꯃꯤꯇꯩ", "মণিপুরী हिन्दी ꯃꯤꯇꯩ"),
        ({"language": "bn"}, "\u09dfা \u09af\u09bcা ক্\u200dষ ক্\u200cষ ক্ষ ক্ষ", "\u09af\u09bcা ক্ষ"),
        ({"language": "tr"}, "İstanbul IRMAK", "istanbul ırmak"),
        ({"language": "sw"}, "ng'ombe ng’ombe", "ng'ombe"),
        ({"language": "it"}, "l'uomo", "l' uomo"),
        ({"letters": "-:", "keep_case": True}, "a:-b Qa qa", "a:-b Qa qa"),
        ({"tokenised": True}, "@@ab c.d", "@@ab c.d"),
        ({"language": "mni"}, "য়ুম। ꯃꯩ꯫", "য়ুম ꯃꯩ"),
        ({"language": "ja"}, "私は学生です。", "私 は 学生 です"),
        ({"language": "xyz"}, "Ab'c, DÉ!", "ab'c dé"),
        ({}, "a\u2028b\x85c\fd", "a b c d"),
    ],
)
def test_training_tokenizes_folds_and_stores_text_settings(workflow, settings, text, words):
    workflow.write_texts(target=f"t1 {text} t2")
    model = workflow.train_model(**settings)
    assert get_added_words(model) == set(words.split())
    assert {name: getattr(model.target_words.settings, name) for name in settings} == settings


@parametrize_workflows(AlignCommandWorkflow, AlignStageWorkflow)
def test_numerals_method_matches_digits_of_any_script(workflow):
    workflow.write_texts("s1 11 s2 12 s3", "t3 ꯱꯲ t2 ১১ t1")
    assert workflow.train_model("mni", method="numerals").training["method"] == "numerals"
    workflow.write_texts("s1 11 s2 12 s3", "t3 ꯱꯳ t2 ১৪ t1")
    with pytest.raises(WaheiError, match="share no numerals"):
        workflow.train_model("mni", method="numerals")


def test_clean_stage_splits_sentences_at_danda(stage_workflow):
    stage_workflow.write_texts(target="য়ুম। ꯃꯩ t1꯫t2")
    stage_workflow.train_model("mni")
    assert Corpus.load(Path("data/corpus/target")).sentence_starts[:4].tolist() == [0, 1, 3, 4]


def test_model_is_invariant_to_line_endings_bom_and_compression(workflow):
    expected = get_space(workflow.train_model()).target.vectors.matrix
    plain = (workflow.inputs / "target.txt").read_bytes()
    forms = {
        "crlf.txt": plain.replace(b"\n", b"\r\n"),
        "open.txt": plain[:-1],
        "bom.txt": b"\xef\xbb\xbf" + plain,
    }
    forms |= {"a.gz": gzip.compress(plain), "a.xz": lzma.compress(plain), "a.bz2": bz2.compress(plain)}
    for name, content in forms.items():
        workflow.write_input("target", content, name)
        assert (get_space(workflow.train_model()).target.vectors.matrix == expected).all(), name


def test_decoding_error_names_file_line_and_parameter(workflow):
    workflow.write_input("target", b"t1 t2\ncaf\xe9\n")
    with pytest.raises(WaheiError, match=r"target\.txt, line 2.*(--encoding|`encoding`)"):
        workflow.train_model()


def test_clean_stage_keeps_alignment_after_unicode_line_breaks_and_empty_side(stage_workflow):
    stage_workflow.write_texts("s1\u2028s2\x85s3\fs4\nalone", "t4 t3 t2 t1\n")
    stage_workflow.train_model()
    source, target = (Path(f"data/text/{side}.txt").read_text("utf-8").splitlines() for side in SIDES)
    assert (source[:2], target[:2]) == (["s1 s2 s3 s4", SOURCE[0]], ["t4 t3 t2 t1", TARGET[0]])
    assert (
        len(source) == len(target) == json.loads(Path("data/text/pairing.json").read_bytes())["paired_lines"]
    )
    dropped = json.loads(Path("data/text/dropped.jsonl").read_text("utf-8").splitlines()[0])
    assert dropped == {"file": "target.txt", "line": 2, "reason": "no words", "source": "alone", "target": ""}


@parametrize_workflows(InduceCommandWorkflow)
def test_induce_keeps_alignment_after_unicode_line_breaks_and_empty_side(workflow):
    workflow.write_texts("s1\u2028s2\x85s3\fs4\nalone", "t4 t3 t2 t1\n")
    model = workflow.train_model()
    assert model.training["sentence_pairs"] == len(SOURCE) + 1
    assert set(model.examples.sentences) <= {
        ("s1 s2 s3 s4", "t4 t3 t2 t1"),
        *zip(SOURCE, TARGET, strict=True),
    }


@parametrize_workflows(AlignStageWorkflow, InduceCommandWorkflow)
def test_training_rejects_parallel_files_of_unequal_length(workflow):
    workflow.write_texts("s1\ns2")
    with pytest.raises(WaheiError, match=r"has 152 lines.*has 151"):
        workflow.train_model()
    assert not Path("models").exists()


@parametrize_workflows(AlignCommandWorkflow, AlignStageWorkflow)
def test_embed_uses_last_word_of_single_line_document(workflow):
    workflow.write_texts(target=" ".join(TARGET * 12).replace("।", "") + " t1 last t2")
    model = workflow.train_model()
    last_word_id = model.target_words.find("last")
    assert (model.target.vectors.matrix[last_word_id] ** 2).sum() == pytest.approx(1)


@parametrize_workflows(AlignCommandWorkflow, AlignStageWorkflow)
def test_embed_reduces_dimensions_or_fails_on_small_corpus(workflow):
    assert workflow.train_model(dimensions=300).target.vectors.dimensions <= len(PAIRS)
    assert "has few words" in workflow.stderr
    with pytest.raises(WaheiError, match="Use more text, or lower"):
        workflow.train_model(min_count=10_000)


@parametrize_workflows(InduceCommandWorkflow)
@pytest.mark.parametrize("parallel", ["", "--parallel"])
def test_induce_translates_the_last_words_of_a_document_on_one_line(workflow, parallel):
    source, target, pairs = generate_parallel_text(1600, 30)
    for role, lines, word in (("source", source, "s"), ("target", target, "t")):
        # One word has a new spelling in the last 100 sentences.
        workflow.write_input(
            role, " ".join([*lines[:-100], *(re.sub(rf"{word}7\b", word * 3, line) for line in lines[-100:])])
        )
    workflow.run(
        f"induce {workflow.inputs}/source.txt {workflow.inputs}/target.txt -d {workflow.inputs}/words.txt "
        f"--source-lang en --target-lang und {parallel} -o model"
    )
    translations = wahei.translate("model", ["sss", pairs[20][0]], 1)
    assert [candidates[0].word for candidates in translations.values()] == ["ttt", pairs[20][1]]


@parametrize_workflows(InduceCommandWorkflow)
def test_induce_accepts_three_line_corpus(workflow):
    workflow.write_input("source", "s1 s20\ns20 s2\ns1 s2")
    workflow.write_input("target", "t20 t1\nt2 t20\nt2 t1")
    assert workflow.train_model().translate(["s20"])[0][0].word == "t20"


@parametrize_workflows(InduceCommandWorkflow)
def test_induce_accepts_one_file_of_sentence_pairs(workflow):
    Path("both.txt").write_text(
        "".join(map("{} ||| {}\n".format, SOURCE, TARGET, strict=True)), encoding="utf-8"
    )
    workflow.run("induce both.txt both.txt --source-lang en --target-lang und -o model")
    assert {word[0] for word in wahei.load("model").target_words.words} == {"t"}


def format_seeds(row, header=""):
    return header + "".join(row.format(*pair) + "\n" for pair in SEEDS)


@pytest.mark.parametrize(
    "content",
    [
        format_seeds("{} {}"),
        format_seeds("{},{}"),
        format_seeds("{};{}"),
        format_seeds('"{}", "{}" ,a note\n,,', "My list\n\nEnglish,Italian,Notes\n"),
        format_seeds(" {} \t {} ") * 2,
    ],
    ids=["space", "comma", "semicolon", "title, header and quotes", "padded and repeated"],
)
def test_seeds_are_invariant_to_delimiter_and_header(workflow, content):
    workflow.write_input("dictionary", content)
    assert sorted(workflow.train_model().seeds) == sorted(SEEDS)


def test_seeds_are_read_from_spreadsheet(workflow):
    workbook = openpyxl.Workbook()
    for row in [("My list",), (), ("source", "target"), *SEEDS]:
        workbook.active.append(row)
    workflow.files["dictionary"] = "words.xlsx"
    workbook.save(workflow.inputs / "words.xlsx")
    assert sorted(workflow.train_model().seeds) == sorted(SEEDS)


def test_seeds_match_capitalized_and_null_like_words_and_count_phrases(workflow):
    workflow.write_texts("Paris null NA nan ice cream", "Parigi nullo na nan gelato crema")
    additional_pairs = [("Paris", "Parigi"), ("null", "nullo"), ("NA", "nan"), ("NA", "na")]
    workflow.write_input("dictionary", format_tsv([*SEEDS, *additional_pairs, ("ice cream", "gelato")]))
    seeds = set(workflow.train_model("it").seeds) - {("ice cream", "gelato")}  # `induce` keeps phrases
    assert seeds - set(SEEDS) == {(a.lower(), b.lower()) for a, b in additional_pairs}
    assert re.search("1 (more than one word|pairs? with a phrase)", workflow.stderr)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [([pair[::-1] for pair in SEEDS], "seem swapped"), ([("talo", "kissa")], "no pair of")],
)
def test_training_reports_swapped_or_unmatched_dictionary(workflow, pairs, message):
    workflow.write_input("dictionary", format_tsv(pairs))
    with pytest.raises(WaheiError, match=message):
        workflow.train_model()


@pytest.mark.parametrize(("corpus_spelling", "dictionary_spelling"), [("মণিপুর", "ꯃꯅꯤꯄꯨꯔ"), ("ꯃꯅꯤꯄꯨꯔ", "মণিপুর")])
def test_manipuri_seeds_match_corpus_in_other_script(workflow, corpus_spelling, dictionary_spelling):
    workflow.write_texts("s1 Manipur s2", f"t2 {corpus_spelling} t1")
    workflow.write_input("dictionary", format_tsv([*SEEDS, ("manipur", dictionary_spelling)]))
    assert ("manipur", corpus_spelling) in workflow.train_model("mni").seeds


@parametrize_workflows(AlignCommandWorkflow, InduceCommandWorkflow)
def test_evaluate_excludes_seed_words_and_accepts_every_gold_translation(workflow):
    first = wahei.translate(workflow.train_model(), ["s25"])["s25"][0].word
    wrong_translation = "t1" if first == "t0" else "t0"
    Path("test.tsv").write_text(
        format_tsv([*SEEDS[:3], ("s25", wrong_translation), ("s25", first), ("s25", first)])
    )
    scores = json.loads(workflow.run("evaluate models/maps/own test.tsv --format json"))
    assert (scores["seed_words_left_out"], scores["words"], scores["p_at_1"]) == (3, 1, 100)


def test_split_stage_rejects_seeds_among_test_words(stage_workflow):
    stage_workflow.write_input("dictionary", format_tsv([*SEEDS, *PAIRS[25:28]]))
    with pytest.raises(WaheiError, match="train and test dictionaries share 3 source words"):
        stage_workflow.train_model()


LIFT_ENTRY = (
    '<entry><lexical-unit><form lang="mni"><text>{1}</text></form></lexical-unit>'
    '<sense><gloss lang="en"><text>{0}</text></gloss></sense></entry>'
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.lift", format_seeds(LIFT_ENTRY, "<lift>") + "</lift>"),
        ("words.db", format_seeds("\\lx {1}\n\\ge {0}")),
    ],
    ids=["LIFT", "Toolbox"],
)
def test_field_dictionary_is_reversed_when_glosses_are_in_source_language(workflow, name, content):
    workflow.write_input("dictionary", content, name)
    assert sorted(workflow.train_model("mni").seeds) == sorted(SEEDS)


def test_seed_matches_any_form_of_stem_class(workflow):
    roots = ["paint", "clean", "climb", "shout"]
    workflow.write_texts("s1 painted s2", " ".join(f"{root} {root} {root}ed" for root in roots) + " a b c")
    workflow.write_input("dictionary", format_tsv([*SEEDS, ("painted", "painted")]))
    model = workflow.train_model(stem=True)
    assert get_added_words(model) == {*roots, "a", "b", "c"}
    assert ("painted", "paint") in model.seeds
