"""English against a synthetic language that inflects by prefixes and infixes."""

import csv
import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import wahei
from wahei.cli.main import main
from wahei.entries.inducer import Decisions
from wahei.models.retraining import Retrainer
from wahei.models.serialization.manifest import save_model

VERBS = [
    "walk", "jump", "cook", "paint", "wash", "clean", "open", "call", "help", "kick", "lift", "pull", "push",
    "plant", "climb", "count", "fill", "follow", "guard", "hunt", "join", "kiss", "mix", "order", "pick",
    "pour", "reach", "repair", "roll", "test", "touch", "turn", "visit", "warn", "watch", "weigh",
]  # fmt: skip
NOUNS = [
    "dog", "cat", "bird", "goat", "tree", "stone", "river", "road", "house", "boat", "table", "chair", "door",
    "window", "basket", "garden", "bottle", "spoon", "shirt", "drum", "lamp", "rope", "hill", "cloud",
]  # fmt: skip
FIXED_TERMS = {
    "spreadsheet": "folyo elektru",
    "prime minister": "ulopangu",
    "e-mail": "surat",
    "Tomba": "Tomba",
    "1891": "1891",
    "radar": "radar",
}


def create_stems():
    rng = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdgklprstv" for vowel in "aeiou"]
    return {word: "".join(rng.choice(syllables, 3)) for word in VERBS + NOUNS}


STEMS = create_stems()
# The citation form of a verb has the infix -um-, and never occurs in the text.
CITATIONS = {word: f"{stem[0]}um{stem[1:]}" if word in VERBS else stem for word, stem in STEMS.items()}
SEEDS = [(word, CITATIONS[word]) for word in VERBS[12:] + NOUNS[12:]]
UNSEEN_VERBS, UNSEEN_NOUNS = VERBS[:12], NOUNS[:12]


def create_lines():
    rng = np.random.default_rng(1)
    verb_forms = [
        (lambda verb: f"{verb}ed", lambda stem: f"{stem[0]}in{stem[1:]}"),
        (lambda verb: f"{verb}ing", lambda stem: f"ag{stem}"),
        (lambda verb: verb, lambda stem: f"ma{stem}"),
    ]
    lines = []
    for _ in range(900):
        verb, (inflect_source, inflect_target) = rng.choice(VERBS), verb_forms[rng.integers(3)]
        pairs = [(inflect_source(verb), inflect_target(STEMS[verb]))]
        for noun in rng.choice(NOUNS, 3, replace=False):
            pairs.append((f"{noun}s", f"ba{STEMS[noun]}") if rng.random() < 0.4 else (noun, STEMS[noun]))
        if rng.random() < 0.3:
            pairs.insert(rng.integers(1, 5), list(FIXED_TERMS.items())[rng.integers(len(FIXED_TERMS))])
        lines.append([" ".join(side) for side in zip(*pairs, strict=True)])
    return [[f"{line[0].upper()}{line[1:]}." for line in side] for side in zip(*lines, strict=True)]


SOURCE_LINES, TARGET_LINES = create_lines()


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("entries") / "model"
    wahei.induce(
        SOURCE_LINES,
        TARGET_LINES,
        SEEDS,
        source_lang="en",
        target_lang="qaa",
        parallel=True,
        output=directory,
    )
    return directory


@pytest.fixture(scope="module")
def model(model_directory):
    return wahei.load(model_directory)


def translate_best(model, queries):
    return [candidates[0].word for candidates in model.translate(queries, 1)]


def export_rows(model, path, **options):
    wahei.export(model, lexicon=path, **options)
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_headword_gets_a_citation_form_that_the_text_lacks(model):
    assert not any(CITATIONS[verb] in line.lower() for verb in VERBS for line in TARGET_LINES)
    expected = [CITATIONS[word] for word in UNSEEN_VERBS + UNSEEN_NOUNS]
    assert translate_best(model, UNSEEN_VERBS + UNSEEN_NOUNS) == expected


def test_inflected_query_gets_its_matching_form_and_names_its_headword(model):
    assert translate_best(model, ["dogs", "walking"]) == [f"ba{STEMS['dog']}", f"ag{STEMS['walk']}"]
    assert [model.find_headword(query) for query in ("Dogs", "walked", "dog", "zzz")] == [
        "dog",
        "walk",
        None,
        None,
    ]


def test_entry_pools_the_counts_of_its_forms(model):
    words = " ".join(SOURCE_LINES).lower().replace(".", "").split()
    entry = model.find_entry("walked")
    assert dict(entry.forms) == {form: words.count(form) for form in ("walk", "walked", "walking")}
    assert (entry.headword, entry.kind, entry.count) == ("walk", "word", sum(dict(entry.forms).values()))


def test_lexemes_are_learned_across_prefixes_and_infixes(model):
    stem, backward = STEMS["jump"], model.reversed()
    entry = backward.find_entry(f"ag{stem}")
    assert entry.headword == CITATIONS["jump"]
    assert {form.word for form in entry.forms} == {f"ag{stem}", f"ma{stem}", f"{stem[0]}in{stem[1:]}"}
    assert translate_best(backward, [entry.headword, STEMS["cat"]]) == ["jump", "cat"]


def test_phrases_translate_as_wholes_in_both_directions(model):
    assert translate_best(model, ["spreadsheet", "Prime  Minister"]) == ["folyo elektru", "ulopangu"]
    assert translate_best(model.reversed(), ["folyo elektru", "ulopangu"]) == [
        "spreadsheet",
        "prime minister",
    ]


def test_query_may_have_a_space_for_a_hyphen(model):
    assert translate_best(model, ["e-mail", "e mail"]) == ["surat", "surat"]


def test_unseen_form_of_a_phrase_is_guessed_from_its_headword():
    lines = [*SOURCE_LINES[:300], "Ministers."], [*TARGET_LINES[:300], "Pangu."]
    model = wahei.induce(*lines, source_lang="en", target_lang="qaa", parallel=True)
    (guess,) = model.translate(["prime ministers"], 1)[0]
    assert (guess.word, guess.guessed_from) == ("ulopangu", "prime minister")


def test_examples_highlight_the_aligned_words(model):
    examples = model.find_examples("walk", CITATIONS["walk"], 4)
    assert len({example.source.text for example in examples}) == 4
    for source, target in examples:
        assert TARGET_LINES[SOURCE_LINES.index(source.text)] == target.text
        assert [source.text[start:end][:4] for start, end in source.highlights] == ["Walk"]
        assert [target.text[start:end][-5:] for start, end in target.highlights] == [STEMS["walk"][1:]]
    _, target = model.find_examples("spreadsheet", "folyo elektru", 1)[0]
    assert [target.text[start:end] for start, end in target.highlights] == ["folyo", "elektru"]
    assert model.find_examples("walk", "zzzzzz") == []


def test_default_export_has_headwords_without_names_numbers_or_copies(model, tmp_path):
    rows = {row["source"]: row for row in export_rows(model, tmp_path / "lexicon.tsv")}
    nouns_in_ing = {"filling", "following", "hunting", "warning"}
    assert rows.keys() - {"prime", "minister", *nouns_in_ing} == {
        *VERBS,
        *NOUNS,
        "spreadsheet",
        "prime minister",
        "e-mail",
    }
    assert list(rows["dog"])[:6] == [
        "source",
        "target",
        "confidence",
        "verdict",
        "source example",
        "target example",
    ]
    entry = model.find_entry("dog")
    assert (rows["dog"]["count in text"], rows["prime minister"]["entry kind"]) == (
        str(entry.count),
        "phrase",
    )
    assert rows["dog"]["forms in text"] == "dog ({}), dogs ({})".format(*dict(entry.forms).values())


def test_export_includes_names_numbers_and_copies_on_request(model, tmp_path):
    rows = export_rows(model, tmp_path / "lexicon.tsv", include_all=True)
    assert {(row["source"], row["target"], row["entry kind"]) for row in rows} >= {
        ("Tomba", "Tomba", "name"),
        ("1891", "1891", "number"),
        ("radar", "radar", "word"),
    }


def test_export_keeps_core_vocabulary_below_the_other_thresholds(model, tmp_path, monkeypatch):
    # Each noun occurs about 110 times, and each verb about 25 times.
    for name, value in {"BEST_CONFIDENCE": 2, "FREQUENT_CONFIDENCE": 2, "CORE_COUNT": 70}.items():
        monkeypatch.setattr(f"wahei.lexicon.entry_selection._MIN_{name}", value)
    headwords = {row["source"] for row in export_rows(model, tmp_path / "lexicon.tsv")}
    assert headwords >= set(UNSEEN_NOUNS)
    assert headwords.isdisjoint(UNSEEN_VERBS)


def test_export_keeps_a_reviewers_edit_of_the_forms(model, tmp_path):
    path = tmp_path / "lexicon.tsv"
    export_rows(model, path)
    path.write_text(path.read_text().replace("dogs (", "doggies ("))
    (row,) = (row for row in export_rows(model, path, min_confidence=1) if row["source"] == "dog")
    assert "doggies" in row["forms in text"]


def test_evaluate_scores_phrases_under_their_own_key(model):
    pairs = [("dog", STEMS["dog"]), ("spreadsheet", "folyo elektru"), ("prime minister", "wrong")]
    scores = wahei.evaluate(model, pairs)
    assert (scores["words"], scores["p_at_1"]) == (1, 100)
    assert (scores["phrases"]["headwords"], scores["phrases"]["p_at_1"]) == (2, 50)
    assert (scores["entries"]["headwords"], scores["entries"]["p_at_1"]) == (3, pytest.approx(66.7, abs=0.1))


def test_translate_command_names_the_headword(model_directory):
    def run(*options):
        return CliRunner().invoke(main, ["translate", str(model_directory), "dogs", *options]).stdout

    assert run().startswith("dogs  (a form of dog)\n")
    assert json.loads(run("--format", "json"))["dogs"][0]["headword"] == "dog"
    assert [line.split("\t")[-1] for line in run("--format", "tsv").splitlines()[:2]] == ["headword", "dog"]


def test_retrainer_reproduces_the_stored_model_from_its_seeds(model):
    queries = ["dog", "walk", "walked", "spreadsheet"]
    assert Retrainer(model).retrain(Decisions(SEEDS)).translate(queries) == model.translate(queries)


def test_retrainer_learns_another_citation_form_and_corrected_headwords(model):
    accepted = [(verb, f"ag{STEMS[verb]}") for verb in VERBS[12:]]
    decisions = Decisions(accepted, [("cat", STEMS["cat"])], {"dogs": "dogs", "boat": "ship"})
    retrained = Retrainer(model).retrain(decisions)
    assert translate_best(retrained, UNSEEN_VERBS) == [f"ag{STEMS[verb]}" for verb in UNSEEN_VERBS]
    assert STEMS["cat"] not in dict(retrained.translate(["cat"], 10)[0])
    assert [retrained.find_headword(word) for word in ("dogs", "boats")] == [None, "ship"]


def test_reversed_model_survives_saving(model, tmp_path):
    save_model(model.reversed(), tmp_path / "reversed")
    loaded = wahei.load(tmp_path / "reversed")
    assert loaded.translate(["ulopangu"]) == model.reversed().translate(["ulopangu"])
    assert loaded.example("ulopangu", "prime minister") == model.reversed().example(
        "ulopangu", "prime minister"
    )
    assert "ulopangu" in loaded.example("ulopangu", "prime minister")[0]


def test_load_detects_any_truncated_or_missing_file(model_directory, tmp_path):
    directory = shutil.copytree(model_directory, tmp_path / "model")
    for path in sorted(directory.glob("target-*")):
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(wahei.WaheiError, match="is damaged"):
            wahei.load(directory)
        path.unlink()
        with pytest.raises(wahei.WaheiError, match=path.name):
            wahei.load(directory)
        path.write_bytes(content)


@pytest.mark.parametrize(
    "name", ["translation-terms", "term-headwords", "tokens", "link-tokens", "text-starts"]
)
def test_load_detects_an_index_out_of_range(model_directory, tmp_path, name):
    path = shutil.copytree(model_directory, tmp_path / "model") / f"source-{name}.npy"
    array = np.load(path)
    array[1] = 10**9
    np.save(path, array)
    with pytest.raises(wahei.WaheiError, match=f"{path.name} points outside"):
        wahei.load(path.parent)


def test_entries_are_found_and_spelled_in_both_manipuri_scripts(tmp_path):
    words = {
        "water": "ꯏꯁꯤꯡ",
        "house": "ꯌꯨꯝ",
        "big": "ꯑꯆꯧꯕ",
        "family": "ꯏꯃꯨꯡ ꯃꯅꯨꯡ",
        "king": "ꯅꯤꯡꯊꯧ",
        "road": "ꯂꯝꯕꯤ",
    }
    rng = np.random.default_rng(0)
    sentences = [rng.choice(list(words), 3, replace=False) for _ in range(150)]
    source, target = (
        [" ".join(line) for line in sentences],
        [" ".join(map(words.get, line)) for line in sentences],
    )
    model = wahei.induce(source, target, source_lang="en", target_lang="mni", parallel=True)
    assert wahei.translate(model, "family", 1, script="Beng")["family"][0].word == "ইমুং মনুং"
    assert translate_best(model.reversed(), ["ইমুং মনুং", "ꯏꯃꯨꯡ ꯃꯅꯨꯡ"]) == ["family", "family"]
    rows = {row["source"]: row for row in export_rows(model, tmp_path / "lexicon.tsv", script="Beng")}
    assert rows["family"]["target"] == "ইমুং মনুং"
    assert "ꯏꯃꯨꯡ ꯃꯅꯨꯡ" in rows["family"]["target example"]


def test_lemmatizer_error_is_corrected_by_the_translations(model):
    assert [model.find_headword(form) for form in ("guarded", "mixed")] == ["guard", "mix"]
