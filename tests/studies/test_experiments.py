"""Every study of studies/params.yaml at a small size, on a synthetic pair with target-side suffixes."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

import wahei
from helpers.synthetic_data import build_corpus, build_vocabulary, generate_parallel_text
from helpers.tiny_generators import tiny_generator
from helpers.tiny_models import tiny_model
from wahei import WaheiError
from wahei.corpus.centrality import compute_word_scores
from wahei.corpus.word_scores import WordScores
from wahei.dictionary.formats.wordnet import read_wordnet_pairs
from wahei.dictionary.seed_selection import rank_seeds
from wahei.evaluation.bli import evaluate_bli
from wahei.mapping.settings import AlignSettings
from wahei.mapping.space_training import fit_space
from wahei.mt import experiment
from wahei.mt.settings import MtParams
from wahei.studies.configuration import StudyParams
from wahei.studies.context import PairData, StudyContext
from wahei.studies.execution.runner import ClusterSettings, Runner
from wahei.studies.registry import STUDIES
from wahei.studies.results import StudyResult, build_curve, filter_rows, write_result
from wahei.studies.statistics import add_significance_tests, aggregate_runs
from wahei.studies.tasks import texts
from wahei.studies.tasks.correlation import compute_top_overlap
from wahei.studies.tasks.scoring import score_ranks
from wahei.studies.tasks.translation import score_sentences
from wahei.text.settings import TextSettings
from wahei.utils.settings import parse_settings
from wahei.vectors.training import EmbedSettings, train_vector_pair

ROOT = Path(__file__).parents[2]
PARAMS = YAML(typ="safe").load(ROOT / "studies/params.yaml")
ENTRIES = PARAMS["studies"] | {"errors": PARAMS["errors"]}
MT_PARAMS = MtParams([], "transformers", False, False, 4, "thesis", {"thesis": {}})
PROMPT = {"source_name": "English", "target_name": "Italian", "template": "mgpt"}
TINY_MT = {"size": {"sentences": 60, "epochs": 1, "heads": 2, "feed_forward": 8, "pieces": 60}}


@pytest.fixture(scope="module")
def pair():
    source, target, pairs = generate_parallel_text(lines=900, words=90)
    rng = np.random.default_rng(0)
    roots = {word: "".join(rng.choice(list("bdfgklmnprstaeiou"), 5)) for _, word in pairs}
    target = [
        " ".join(roots[word] + rng.choice(["", "n", "lar"], p=[0.6, 0.2, 0.2]) for word in line[:-1].split())
        for line in target
    ]
    pairs = [(word, roots[translation]) for word, translation in pairs]
    sentences = list(zip(source, target, strict=True))
    corpora, embedding = (
        (build_corpus(*source[30:]), build_corpus(*target[30:])),
        EmbedSettings(dimensions=12, min_count=3),
    )
    vectors = tuple(train_vector_pair(corpora, embedding))
    parts = pairs[:45], pairs[45:60], pairs[60:], sentences[:20], sentences[20:30]
    return PairData(
        corpora,
        vectors,
        embedding,
        *parts,
        lambda: sentences[30:],
        read_texts=lambda: (source[30:], target[30:]),
    )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    factories = {"bert": tiny_model, "mt5": tiny_model, "mgpt": tiny_generator}
    return {
        name: {"model": create_model(name, tmp_path_factory.mktemp(name))}
        for name, create_model in factories.items()
    }


@pytest.fixture(scope="module")
def run_study(pair, tmp_path_factory, request):
    runner = Runner(tmp_path_factory.mktemp("cache"), ClusterSettings(workers=0))

    def run_study(name, pair_data=pair, failure_count=0, **changes):
        study_params = parse_settings(StudyParams, PARAMS)
        defaults = study_params.resolve_study(name, MT_PARAMS).settings
        small = {
            "edits": [1],
            "runs": 1,
            "positives": ["single"],
            "random_sums": 30,
            "seeds": [15, 30] if isinstance(getattr(defaults, "seeds", None), list) else 20,
            "mace": {"epochs": 2, "negatives": 5},
            "tune": {"epochs": 1, "negatives": 3, "rate": 0.01},
            "pretrain": {"steps": 2, "batch": 2, "length": 16, "lora": 0, "rate": 0.1},
        }
        values = {key: value for key, value in small.items() if hasattr(defaults, key)}
        if getattr(defaults, "encoder", None) and "encoder" not in changes:
            values["encoder"] = request.getfixturevalue("models")["bert"]
        context = StudyContext(pair_data, runner)
        result = STUDIES[name](
            context, study_params.resolve_study(name, MT_PARAMS, values | changes).settings
        )
        assert len(result.failures) == failure_count, result.failures
        run_study.notes = context.notes
        return result

    return run_study


def get_column(rows, name):
    return [row.get(name) for row in rows]


def test_registry_studies_have_entries_and_documentation():
    assert set(ENTRIES) == set(STUDIES)
    manual = (ROOT / "docs/studies.md").read_text(encoding="utf-8")
    for name in ENTRIES:
        assert f"studies/dvc.yaml:{'study@' * (name != 'errors')}{name}`" in manual


@pytest.mark.integration
def test_compare_methods_reports_scores_and_failed_method(run_study):
    embert = {"dimensions": 8, "epochs": 1, "layers": 1}
    methods = ["numerals", "regression", "procrustes"]
    rows = run_study("methods", failure_count=1, methods=methods, embert=embert).rows
    extra_rows = ["self-learning, 25 seeds", "Li et al.", "embert", "embert, procrustes"]
    assert get_column(rows, "method") == [*methods, *extra_rows]
    assert "share no numerals" in rows[0]["error"]
    assert rows[2]["p_at_5"] > 80 > rows[5]["p_at_5"]
    assert (rows[2]["converged"], rows[3]["converged"]) == (None, True)
    assert rows[4]["gain"] == pytest.approx(rows[4]["p_at_5"] - rows[2]["p_at_5"], abs=0.02)


def test_compare_stemming_improves_precision_on_inflected_text(run_study):
    plain, any_form, stemmed = run_study("stemming", method="procrustes", stemmer={"prefix": 4}).rows
    assert plain["items"] == any_form["items"] == stemmed["items"] == 30
    assert stemmed["gain"] == pytest.approx(stemmed["p_at_5"] - any_form["p_at_5"], abs=0.02)
    assert plain["p_at_1"] < min(any_form["p_at_1"], stemmed["p_at_1"])
    assert all(
        after <= before or before == "-"
        for before, after in zip(plain["ranks"], any_form["ranks"], strict=True)
    )


def test_shuffle_target_keeps_words_in_their_sentence(run_study):
    text = build_corpus("a b c d e f. g h i j", "k", "l m n o p")
    shuffled = texts.shuffle_target((None, text), 0)
    assert shuffled.tokens.tolist() != text.tokens.tolist()
    sentences = [np.split(side.tokens, text.sentence_starts[1:-1]) for side in (text, shuffled)]
    assert [sorted(words) for words in sentences[0]] == [sorted(words) for words in sentences[1]]
    assert get_column(run_study("word-order", method="procrustes").rows, "order") == [
        "as written",
        "shuffled",
    ]


def test_frequency_studies_find_correlation_in_literal_translation(run_study):
    training, correct, wrong = run_study("frequency-correlation", method="regression").rows
    assert min(training["spearman"], correct["spearman"]) > 0.8
    assert 25 <= correct["items"] + wrong["items"] <= 30
    rows = run_study("rank-correlation", top=50).rows
    assert get_column(rows, "items") == [50] * 4
    assert min(get_column(rows, "spearman")) > 0.5
    assert ["p" in row for row in rows] == [False, True, True, True]
    assert rows[1]["gain"] == pytest.approx(rows[1]["spearman"] - rows[0]["spearman"], abs=0.002)
    result = run_study("zipf")
    assert result.rows[0]["tokens"] == result.rows[1]["tokens"]
    assert result.rows[0]["words"] < result.rows[1]["words"]
    assert {point["series"] for point in result.curves["zipf"]} == {"source und", "target und"}


def test_seed_grid_row_equals_direct_library_call(run_study, pair):
    result = run_study("seeds", seeds=[15, 30, 45, 4200])
    assert len(result.rows) == 5 * 6 * 2 + 6
    assert "all selections of 45, 4200 are the same" in run_study.notes[0]
    scores = tuple(map(compute_word_scores, pair.corpora))
    settings = AlignSettings("self-learning", 15, "eigenvector", "eigenvector")
    space = fit_space(*pair.vectors, rank_seeds(pair.train, scores, "eigenvector"), settings, scores)
    direct = score_ranks(evaluate_bli(replace(space, retrieval="nn"), pair.test).ranks)
    assert (
        filter_rows(result.rows, method="self-learning", seeds=15, variant="ECAR", **direct)[0]["lambda"]
        == space.training["lambda"]
    )
    assert len(result.curves["procrustes"]) == 12


@pytest.mark.parametrize(
    "name",
    [
        "seed-ablations",
        "frequency-or-centrality",
        "pagerank",
        pytest.param("seeds-mbert", marks=pytest.mark.integration),
    ],
)
def test_seed_grid_tests_each_variant_against_first(run_study, name):
    rows = run_study(name, methods=["regression"], seeds=[15], few_seeds={}).rows
    assert get_column(rows, "variant") == ENTRIES[name]["variants"]
    assert [bool(row["lambda"]) for row in rows] == [row["variant"].endswith("R") for row in rows]
    assert ["p_holm" in row for row in rows] == [False] + [True] * (len(rows) - 1)
    assert (rows[-1]["p_at_5"] > 60) == (name != "seeds-mbert")  # that encoder's weights are random


def test_seed_grid_limits_seed_count_and_rejects_invalid_settings(run_study):
    assert set(get_column(run_study("pagerank", seeds=[300], methods=["procrustes"]).rows, "seeds")) == {22}
    for changes, message in [
        ({"variants": ["XA"]}, "unknown variant 'XA'"),
        ({"variants": []}, "length >= 1"),
        ({"methods": ["procrusty"]}, "unknown method"),
        ({"seed": 3}, "unknown parameter `seed`"),
    ]:
        with pytest.raises(WaheiError, match=message):
            run_study("pagerank", **changes)


def test_compare_retrieval_requires_parallel_text(run_study, pair):
    assert all(row["items"] == 20 and row["p_at_5"] > 80 for row in run_study("seed-retrieval").rows)
    with pytest.raises(WaheiError, match="no parallel text"):
        run_study("seed-retrieval", pair_data=replace(pair, sentences=()))


@pytest.mark.integration
def test_unsupervised_ridge_records_lambda(run_study):
    plain, ridge = run_study("unsupervised-ridge", method="vecmap-unsupervised", ridges=["degree"]).rows
    assert (plain["lambda"], ridge["lambda"] > 0) == (None, True)


def test_compare_top_words_matches_by_dictionary_or_wordnet(run_study, pair, write_file):
    assert run_study("top-words").rows[0]["matched"] > 60
    source = write_file(
        "eng.tab", f"# A wordnet\teng\n1-n\tlemma\t{pair.corpora[0].vocabulary[0]}\n2-n\tlemma\tcat\n"
    )
    target = write_file(
        "und.tab", f"1-n\tund:lemma\t{pair.corpora[1].vocabulary[0]}\n2-n\tund:def\t0\ta pet\n"
    )
    row = run_study("top-words", wordnets=[str(source), str(target)]).rows[0]
    assert (row["judged_by"], row["items"], row["matched"]) == ("wordnet", 1, 100)
    for text, message in [("3-n\tlemma\tdog\n", "share no synset"), ("<html>\n", "is not a wordnet file")]:
        with pytest.raises(WaheiError, match=message):
            read_wordnet_pairs(source, write_file("other.tab", text))


def test_geometry_studies_score_orthogonal_maps(run_study, pair):
    rows = run_study("algebra", expressions=["s70 + s71 - s71"]).rows
    assert all(row["p_at_5"] > 50 for row in rows if "form" in row)
    assert pair.test[10][1] in rows[3]["nearest"].split()
    by_depth = filter_rows(run_study("hubness").rows, map="regularised")
    assert get_column(by_depth, "hub_mean") == sorted(get_column(by_depth, "hub_mean"))
    assert by_depth[0]["precision"] < by_depth[2]["precision"]
    first, *others = run_study("isomorphism").rows
    assert all(row | {"variant": "FA"} == first for row in others)  # as no orthogonal map can change it


def test_sweep_lambda_reports_shifts_and_singular_value(run_study, pair):
    rows = run_study("lambda", methods=["regression"], variants=["DCAR"], seeds=[30], delta=0.5, steps=1).rows
    assert np.diff(get_column(rows, "lambda")) == pytest.approx([0.5, 0.5])
    seeds = rank_seeds(pair.train, tuple(map(compute_word_scores, pair.corpora)), "degree")[:30]
    x = pair.vectors[0].matrix[[pair.vectors[0].vocabulary.find(word) for word, _ in seeds]]
    assert get_column(rows, "smallest_singular_value") == pytest.approx([np.linalg.norm(x, -2)] * 3, rel=1e-3)


@pytest.mark.integration
def test_mace_studies_aggregate_runs_with_and_without_encoder(run_study):
    static = run_study("static-mace", edits=[1, 2], positives=["single", "multiple"], runs=2).rows
    assert len(static) == 2 * (2 + 4)
    assert all(row["runs"] == len(row["ranks"].split()) == 2 for row in static)
    fused, parts = run_study("mace").rows, run_study("mace-ablations").rows
    assert len(parts) == 2 * (2 + 2 * 3)
    for row in filter_rows(fused, system="MACE single, edit 1"):
        assert filter_rows(parts, system=row["system"], ranks=row["ranks"])
    ranks = {row["system"]: row["ranks"] for row in filter_rows(parts, direction="forward")}
    assert ranks["untuned: static"] == fused[0]["ranks"]
    assert ranks["untuned: encoder"] != ranks["Li et al.: encoder"]
    assert get_column(run_study("mace-retrieval").rows, "items") == [20] * 4


@pytest.mark.integration
def test_sweeps_select_on_development_words_only(run_study, pair):
    grid = {"betas": [0.1, 1], "weights": [1, 0.2]}
    result = run_study("mace-sweeps", **grid)
    swept, final = filter_rows(result.rows, words="dev"), filter_rows(result.rows, words="test")
    assert get_column(swept, "items") == [15] * 6
    assert final[-1]["weight"] == 0.2  # the encoder's weights are random
    assert set(result.curves) == {"beta1", "beta2", "weight"}
    other = run_study("mace-sweeps", pair_data=replace(pair, test=pair.test[:9]), **grid)
    assert filter_rows(other.rows, words="dev") == swept


@pytest.mark.integration
def test_compare_encoders_tests_against_first_encoder(run_study, models):
    rows = run_study("mace-encoders", encoders=[models["bert"], models["mt5"]]).rows
    assert ["p" in row for row in rows] == [False] * 8 + [True] * 8


@pytest.mark.integration
def test_compare_language_models_covers_settings_and_shots(run_study, models):
    grid = {"encoders": [models["bert"]], "generators": [models["mgpt"]], "shots": [2, 0], "prompt": PROMPT}
    result = run_study("language-models", **grid)
    rows = filter_rows(result.rows, direction="forward")
    assert get_column(rows, "setting") == ["unsupervised", "supervised"] * 2 + ["prompted"] * 2
    assert ["p" in row for row in rows] == [False, False, True, True, False, True]
    assert rows[0]["ranks"] != rows[1]["ranks"]
    assert get_column(result.curves["shots"], "x") == [2, 0] * 2
    original = filter_rows(run_study("language-models", pretrain=None, **grid).rows, direction="forward")
    assert [rows[index]["ranks"] == original[index]["ranks"] for index in (0, 2)] == [True, False]
    rows = run_study("mace-prompting", encoder=None, generator=models["mgpt"], prompt=PROMPT).rows
    assert filter_rows(rows, system="5-shot", direction="forward")[0]["gain"] < -50  # its weights are random


@pytest.mark.integration
def test_same_root_similarity_exceeds_random_pairs(run_study):
    result = run_study("mace-closeness", encoder=None, plotted=10)
    assert all(row["cosine"] > row["cosine_at_random"] for row in result.rows)
    assert [len(points) for points in result.curves.values()] == [20] * 4


@pytest.mark.integration
def test_translation_studies_train_each_system_and_one_control(run_study, monkeypatch):
    trained_systems, train_translator = [], experiment.train_translator

    def record_training(job, *arguments):
        trained_systems.append(job.name)
        return train_translator(job, *arguments)

    monkeypatch.setattr(experiment, "train_translator", record_training)
    rows = run_study("seed-translation", variants=["FA", "ECAR"], mt=TINY_MT).rows
    assert get_column(rows, "system") == ["FA", "ECAR", "random start"]
    assert trained_systems == ["space", "space", "random"]
    assert [len(row["sentence_chrf"]) for row in rows] == [20] * 3
    assert ["chrf_p" in row for row in rows] == [False, True, True]
    rows = run_study("mace-translation", encoder=None, control=False, mt=TINY_MT).rows
    assert get_column(rows, "system") == ["Li et al.", "MACE single, edit 1"]


def test_score_sentences_ignores_case():
    assert score_sentences(["kedi", "xyz"], ["Kedi", "Kedi"], TextSettings("tr")) == [100, 0]


def test_top_overlap_ranks_only_listed_words():
    def build_scores(words, degrees):
        frequencies = np.array([0.4, 0.3, 0.2, 0.1])
        return WordScores(build_vocabulary(words), {"frequency": frequencies, "degree": np.array(degrees)})

    scores = build_scores("the cat dog owl", [9, 3, 2, 1]), build_scores("il cane gatto gufo", [9, 2, 3, 1])
    related = [("cat", "gatto"), ("dog", "cane"), ("owl", "gufo")]
    rows = compute_top_overlap(related, scores, ["frequency", "degree"], 1)
    assert get_column(rows, "matched") == [0, 100]  # cat and cane, then cat and gatto


def test_analyze_errors_classifies_stored_model_errors(run_study, pair, tmp_path):
    model = wahei.align(*pair.vectors, pair.train, method="procrustes", output=tmp_path / "model")
    rows = run_study("errors", model=str(tmp_path / "model")).rows
    assert sum(get_column(rows, "words")) == (evaluate_bli(model, pair.test).ranks > 1).sum()
    assert re.match(
        r"s\d+: (\w{5})(n|lar) [\w ]+, for \1\b", filter_rows(rows, kind="wrong inflection")[0]["examples"]
    )


def test_statistics_match_hand_computed_values():
    def build_row(system, *ranks):
        return {"system": system} | score_ranks(np.array(ranks * 4, float))

    rows = [
        build_row("a", 1, 6, np.inf),
        build_row("a", 1, 6, 10),
        build_row("b", 1, 5, 6),
        build_row("b", 1, 5, 2),
        {"error": "no"},
    ]
    first, second, failed = add_significance_tests(aggregate_runs(rows, "system"), {"system": "a"})
    assert (first["ranks"], first["p_at_5_deviation"], failed) == ("16-" * 4 + " " + "16X" * 4, 0, rows[-1])
    assert (second["p_at_5"], second["p_at_5_deviation"], second["gain"]) == pytest.approx(
        (83.33, 23.57, 50), abs=0.02
    )
    assert second["p"] == pytest.approx(2 / 2**8, abs=0.002)  # eight words differ, all one way


def test_write_result_writes_tables_and_escapes_formulas(tmp_path):
    rows = [{"word": "=1+1", "x": 1, "y": -2, "ranks": "12"}, {"word": 'ꯃ, "b"', "error": "no"}]
    write_result(
        StudyResult(rows, {"line": build_curve(rows, "x", "y"), "empty": []}),
        {"study": "s"},
        tmp_path / "r",
        tmp_path / "p",
    )
    assert json.loads((tmp_path / "r/results.json").read_bytes()) == {"about": {"study": "s"}, "rows": rows}
    with (tmp_path / "r/results.csv").open(encoding="utf-8") as stream:
        assert list(csv.reader(stream)) == [
            ["word", "x", "y", "error"],
            ["'=1+1", "1", "-2", ""],
            ['ꯃ, "b"', "", "", "no"],
        ]
    assert [path.read_text() for path in (tmp_path / "p").iterdir()] == [
        "x,y,series,mark,x_name,y_name\n1,-2,,line,x,y\n"
    ]
