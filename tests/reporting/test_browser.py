import os
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from wahei.reporting import fonts
from wahei.reporting.page import build_page
from wahei.reporting.view_model import ReportModel

pytestmark = pytest.mark.integration


MARKUP = [
    "<script>document.title='ran'</script>", "</script><b>bold", "<img/src=x/onerror=alert(1)>",
    "</title></svg><u>a", '"><i>b', "{{7*7}}a", "&amp;a", "<!--a", "w" * 300,
]  # fmt: skip


@pytest.fixture
def open_report(browser, write_file):
    """Opens a report offline. On teardown, asserts that there were no logs or other requests."""
    page = browser.new_page(offline=True)
    events = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda payload: events.append(str(payload)))
    page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
    page_urls = []

    def open_report(*arguments, **options):
        page_urls.append(write_file("মণিপুরী page.html", build_page(*arguments, **options).html).as_uri())
        page.goto(page_urls[-1])
        page.wait_for_selector("#entries li")
        return page

    yield open_report
    page.close()
    assert events == page_urls


def get_headwords(page):
    return page.locator(".headword").all_text_contents()


def test_search_ignores_case_accents_and_script(open_report, report_model):
    page = open_report(report_model)
    for query, first in {
        " WATER ": "water", "riv": "river", "cafe": "café", "cafe\u0301": "café",
        "তুরেল": "তুরেল", "ꯇꯨꯔꯦꯜ": "তুরেল", "\u09df\u09c1\u09ae": "য়ুম",
    }.items():  # fmt: skip
        page.fill("#search", query)
        assert get_headwords(page)[0] == first
    page.fill("#search", "(.*")
    assert get_headwords(page) == []
    expect(page.locator("#status")).to_contain_text("No such word")


def test_controls_change_listing_direction_and_script(open_report, report_model, test_pairs):
    page = open_report(report_model, test_pairs)
    page.select_option("#listing", "test")
    assert get_headwords(page) == ["water", "mother", "fire", "rice"]
    page.select_option("#listing", "score")
    assert "house" not in get_headwords(page)
    page.select_option("#listing", "frequency")
    page.select_option("#direction", "1")
    assert get_headwords(page)[5] == "তুরেল"
    page.select_option("#script", "Mtei")
    assert get_headwords(page)[5] == "ꯇꯨꯔꯦꯜ"


def test_entry_list_is_paginated(open_report, make_space):
    words = [f"w{number}" for number in range(20)]
    page = open_report(ReportModel.from_translator(make_space(words, [f"t{word}" for word in words])))
    page.select_option("#listing", "frequency")
    assert get_headwords(page) == words[: len(get_headwords(page))] != words
    page.click("#more")
    assert get_headwords(page) == words
    expect(page.locator("#more")).to_be_hidden()


def test_sense_shows_score_format_and_example(open_report, report_model):
    score = report_model.translator.translate(["water"], 1)[0][0].score
    page = open_report(report_model)
    page.fill("#search", "water")
    expect(page.locator(".sense small").first).to_have_text(f"{score:.2f}")

    page = open_report(
        replace(
            report_model,
            is_calibrated=True,
            example=lambda word, translation: (f"{word.title()}!", f"{translation}।"),
        )
    )
    page.fill("#search", "water")
    entry = page.locator("#entries li").first
    expect(entry.locator(".sense small").first).to_have_text(f"{score:.0%}")
    expect(entry.locator("mark")).to_have_text(["Water", "ঈশিং"])
    entry.locator(".sense").nth(1).click()
    expect(entry.locator(".example p")).to_have_text(["Water!", "য়ুম।"])
    page.fill("#search", "ঈশিং")
    expect(entry.locator(".example p")).to_have_text(["ঈশিং।", "Water!"])


def test_report_escapes_markup_and_fits_narrow_viewport(open_report, make_space):
    markup = " ".join(MARKUP)
    space = make_space(MARKUP, MARKUP[::-1], ('"><b>', "<u>"), training={markup: markup})
    report_model = replace(ReportModel.from_translator(space), example=lambda *_: (markup, markup))
    page = open_report(report_model, list(zip(MARKUP, MARKUP, strict=True)), title=markup, note=markup)
    page.select_option("#listing", "frequency")
    page.click("#more")
    assert get_headwords(page) == MARKUP
    assert page.locator("h1").text_content() == page.locator(".example p").first.text_content() == markup
    assert page.title().startswith(markup)
    assert set(page.locator(".map text").all_text_contents()) >= set(MARKUP[3:-1])
    assert set(page.locator("#errors bdi").all_text_contents()) <= set(MARKUP)
    assert (page.locator("img, u").count(), page.locator("script").count()) == (0, 2)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def get_rendered_fonts(page, selector):
    session = page.context.new_cdp_session(page)
    page.evaluate("document.fonts.ready.then(() => document.body.offsetHeight)")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": selector})["nodeIds"]
    node_fonts = (session.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"] for node in nodes)
    return {font["postScriptName"].partition("-")[0] for font_list in node_fonts for font in font_list}


def test_embedded_fonts_render_both_scripts(open_report, report_model, monkeypatch):
    if len(fonts.load_embedded_fonts(["মৈ", "ꯃꯩ"])) < 2 and not os.environ.get("CI"):
        pytest.skip("Noto Sans Bengali and Meetei Mayek are not installed")
    expected_fonts = {"NotoSansBengali", "NotoSansMeeteiMayek"}
    page = open_report(report_model, title="মৈꯃꯩ")
    assert get_rendered_fonts(page, "h1") == expected_fonts
    assert get_rendered_fonts(page, ".map text[lang=mni]") == expected_fonts
    assert get_rendered_fonts(page, ".sense bdi") == expected_fonts
    monkeypatch.setattr(fonts, "FONT_DIRECTORIES", ())
    assert not expected_fonts & get_rendered_fonts(open_report(report_model), ".map text[lang=mni]")


def test_search_finds_headword_by_inflected_form_and_finds_phrases(open_report, entry_model):
    page = open_report(ReportModel.from_translator(entry_model))
    entry = page.locator("#entries li").first
    page.fill("#search", "Mice")
    assert get_headwords(page) == ["mouse"]
    expect(entry.locator(".forms mark bdi")).to_have_text("mice")
    expect(entry.locator(".heading small")).to_have_text(f"word · {entry_model.find_entry('mouse').count}×")
    for query in ("ice  cream", "cream"):
        page.fill("#search", query)
        assert "ice cream" in get_headwords(page)
    page.fill("#search", "ice cream")
    expect(entry.locator(".example mark")).to_have_text(["ice", "cream", "কুলফি"])
    page.fill("#search", "ꯀꯨꯜꯐꯤ")
    assert get_headwords(page)[0] == "কুলফি"
    page.fill("#search", "")
    page.select_option("#kind", "phrase")
    assert get_headwords(page) == ["ice cream"]
