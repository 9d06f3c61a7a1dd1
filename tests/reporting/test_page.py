import re
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import wahei
from helpers.synthetic_data import format_tsv, generate_parallel_text
from wahei.cli.main import main
from wahei.evaluation.bidirectional import score_model
from wahei.models.serialization.manifest import save_model
from wahei.reporting.page import build_page
from wahei.reporting.run import Method, Run
from wahei.reporting.view_model import ReportModel


def get_section_text(html, section):
    section_html = re.search(f'<section id="{section}">(.*?)</section>', html, re.DOTALL)[1]
    return " ".join(re.sub("<[^>]*>", " ", section_html).split())


def get_section_ids(html):
    return re.findall('<section id="(.*?)"', html)


def test_report_command_shows_scores_of_evaluate(
    report_model, test_pairs, write_file, tmp_path, read_lexicon
):
    model, page = tmp_path / "মডেল 1", tmp_path / "new/page.html"
    save_model(report_model.space, model)
    test = write_file("test.tsv", format_tsv(test_pairs))
    result = CliRunner().invoke(
        main, ["report", str(model), "-o", str(page), "--test", str(test), "--words=1"]
    )
    assert (result.exit_code, result.stdout) == (0, "")
    html = page.read_text("utf-8")
    for reverse in (False, True):
        scores = wahei.evaluate(model, test, reverse=reverse)
        low, high = scores["intervals"]["p_at_1"]
        assert f"P@1 {scores['p_at_1']:.1f} {low:.1f}–{high:.1f}" in get_section_text(html, "scores")
    assert "5 words, 80.0% covered" in get_section_text(html, "scores")
    assert "1 seed word" in get_section_text(html, "scores")
    assert "mother ইমা" in get_section_text(html, "errors")
    assert len(read_lexicon(html)["sides"][0]["entries"]) == 4


@pytest.mark.integration
def test_report_shows_confidence_and_optional_examples_of_induced_model(write_file, tmp_path, read_lexicon):
    source, target, pairs = generate_parallel_text()
    texts = write_file("source.txt", "\n".join(source)), write_file("target.txt", "\n".join(target))
    model, page = tmp_path / "model", tmp_path / "page.html"
    wahei.induce(*texts, pairs[:60], source_lang="en", target_lang="no", parallel=True, output=model)
    wahei.report(model, page, test=pairs[60:])
    html = page.read_text("utf-8")
    assert "Calibration" in get_section_text(html, "scores")
    assert "map" in get_section_ids(html)
    lexicon = read_lexicon(html)
    for side, (source_side, target_side) in enumerate((lexicon["sides"], lexicon["sides"][::-1])):
        best = wahei.translate(model, source_side["words"], 1, reverse=bool(side))
        for word, ((translation, confidence, _, example, _), *_), *_ in source_side["entries"]:
            pair = source_side["words"][word], target_side["words"][translation]
            assert best[pair[0]] == [(pair[1], pytest.approx(confidence, abs=1e-3))]
            if example is not None:
                sentences = lexicon["examples"][example]
                assert tuple(sentences) in zip(source, target, strict=True)
                assert re.search(rf"\b{pair[0]}\b", sentences[side])
                assert re.search(rf"\b{pair[1]}\b", sentences[1 - side])
    top_senses = [senses[0] for side in lexicon["sides"] for _, senses, *_ in side["entries"]]
    assert sum(example is not None for _, _, _, example, _ in top_senses) > 120

    wahei.report(model, page, examples=False)
    assert read_lexicon(page.read_text("utf-8"))["examples"] == []


def test_build_page_without_test_omits_scores_and_is_deterministic(report_model):
    html = build_page(report_model).html
    assert get_section_ids(html) == ["dictionary", "map", "about"]
    assert html == build_page(report_model).html


def test_report_accepts_minimal_translator_and_omits_map(report_model, test_pairs, tmp_path):
    def to_minimal_translator(model):
        members = {
            name: getattr(model, name) for name in ("source_words", "target_words", "seeds", "translate")
        }
        return SimpleNamespace(**members, reversed=lambda: to_minimal_translator(model.reversed()))

    wahei.report(to_minimal_translator(report_model.space), tmp_path / "page.html", test=test_pairs)
    html = (tmp_path / "page.html").read_text("utf-8")
    assert get_section_ids(html) == ["scores", "dictionary", "errors", "about"]
    assert "English → Manipuri P@1 40.0" in get_section_text(html, "scores")


def test_build_page_supports_one_word_model(make_space):
    html = build_page(
        ReportModel.from_translator(make_space(["a"], ["b"], ("und", "und"))), [("a", "b")]
    ).html
    assert get_section_ids(html) == ["scores", "dictionary", "about"]
    assert "Source → Target P@1 100.0" in get_section_text(html, "scores")


def test_build_page_skips_direction_with_only_seeds(report_model):
    scores = get_section_text(build_page(report_model, [("water", "য়ুম")]).html, "scores")
    assert "English → Manipuri" in scores
    assert "Manipuri → English" not in scores


def test_build_page_warns_about_unconverged_model(make_space, report_model):
    assert (
        "did not converge"
        in build_page(ReportModel.from_translator(make_space(training={"converged": False}))).html
    )
    assert "did not converge" not in build_page(report_model).html


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("test.tsv", {}, "must end in .html"),
        ("page.html", {"words": 0}, "at least 1"),
        ("page.html", {"test": "absent.tsv"}, "absent.tsv"),
        ("page.html", {"test": [("ঈশিং", "water")]}, "swapped"),
    ],
)
def test_report_rejects_invalid_arguments_and_keeps_output(report_model, write_file, name, options, cause):
    output = write_file(name, "mine")
    with pytest.raises(wahei.WaheiError, match=cause):
        wahei.report(report_model.space, output, force=True, **options)
    assert output.read_text() == "mine"


def test_build_page_orders_methods_by_dev_score(report_model, test_pairs):
    method = Method.from_metrics("weak", score_model(report_model.space, test_pairs, test_pairs, []))
    methods = [
        method,
        method._replace(name="lost", dev_mrr=99, is_converged=False),
        method._replace(name="<good>", dev_mrr=90, retrieval=12.34),
    ]
    metric = {"score": 7.0, "margin": 0.5}
    translation = {
        "direction": "en-mni", "backend": "marian", "test_sentences": 1000, "signatures": {"bleu": "nrefs:1"},
        "scores": {"copy": {"bleu": metric | {"p": 0.04}, "chrf": metric}},
    }  # fmt: skip
    corpus = {"source": {"lines": 3}, "target": {"lines": 3}}
    html = build_page(
        report_model, test_pairs, run=Run(methods, "<good>", corpus, {"weak": translation})
    ).html
    table = get_section_text(html, "methods")
    assert re.search(r"&lt;good&gt; 40.0 .* 12.3 90.0 weak 40.0 .* – 56.7 lost not converged", table)
    assert "Copy of the source 7.0 ± 0.5 0.040 7.0 ± 0.5 –" in get_section_text(html, "translation")
