"""The review page in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers.review_fixtures import MARKUP
from wahei.lexicon.html_writer import write_html

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser):
    """Return a function that opens a tab. No tab may raise an error or send a request to another server."""
    context, problems = browser.new_context(), []

    def open_page(server, word=""):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(server.url) or problems.append(request.url))
        page.goto(f"{server.url}#word={word}")
        expect(page.locator("#examples mark").first).to_be_visible()
        return page

    yield open_page
    context.close()
    assert not problems


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def enter_text(page, key, text):
    page.keyboard.press(key)
    page.keyboard.insert_text(text)
    page.keyboard.press("Enter")


def test_page_reviews_and_publishes_entry_by_keyboard(start_server, open_page):
    page = open_page(start_server())
    enter_text(page, "/", "rivers")
    expect(page.locator("#headword")).to_have_text("river")
    expect(page.locator("#examples li").first.locator("mark")).to_have_text(["river", "তুরেল"])
    press_keys(page, "x")
    expect(page.locator(".rejected bdi")).to_have_text(["তুরেল"])
    press_keys(page, "u")
    expect(page.locator(".rejected")).to_have_count(0)
    press_keys(page, "1", "Shift+1")
    expect(page.locator('#examples [aria-pressed="true"]')).to_have_count(1)
    enter_text(page, "p", "Verb")
    expect(page.locator("#message")).to_contain_text("Saved")
    enter_text(page, "p", "Noun")
    enter_text(page, "c", MARKUP)
    enter_text(page, "n", "খ\u09c7\u09beং")  # decomposed
    expect(page.locator(".accepted bdi")).to_have_text(["তুরেল", "খোং"])
    enter_text(page, "e", MARKUP)
    expect(page.locator(".accepted bdi")).to_have_text(["তুরেল", MARKUP])
    press_keys(page, "f", "Tab", "Enter", "Enter")
    expect(page.locator("#forms bdi")).to_have_text(["river"])
    enter_text(page, "h", "stream")
    expect(page.locator("#headword")).to_have_text("stream")
    expect(page.locator("img")).to_have_count(0)
    press_keys(page, "Enter", "Enter")
    expect(page.locator("#coverage")).to_contain_text("3 reviewed")

    page.get_by_role("button", name="Publish").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").press("Enter")
    assert f"stream,তুরেল,Noun,{MARKUP},😀" in download.value.path().read_text()
    page.set_input_files("#spreadsheet", {"name": "list.tsv", "mimeType": "", "buffer": "sun\tনুমিৎ".encode()})
    expect(page.locator("#coverage")).to_contain_text("4 reviewed")
    expect(page.locator("#errors")).to_be_empty()


def test_decision_survives_reload_second_tab_and_sigkill(start_server, open_page):
    server = start_server()
    other_page, page = open_page(server, "dog"), open_page(server, "dog")
    press_keys(page, "a")
    enter_text(page, "c", "checked")
    expect(other_page.locator("#note")).to_have_value("checked")
    expect(other_page.locator(".accepted bdi")).to_have_text(["হুই"])

    server.kill()
    enter_text(page, "n", "হুইনাও")
    expect(page.locator(".unsaved")).to_contain_text("Not saved")
    expect(page.locator(".accepted bdi")).to_have_text(["হুই"])
    start_server(server.port)
    page.get_by_role("button", name="Retry").click()
    expect(page.locator(".accepted bdi")).to_have_text(["হুই", "হুইনাও"])
    page.reload()
    expect(page.locator(".accepted bdi")).to_have_text(["হুই", "হুইনাও"])
    expect(page.locator("#note")).to_have_value("checked")


def test_failed_save_does_not_advance_and_narrow_page_does_not_overflow(start_server, open_page, tmp_path):
    page = open_page(start_server(), "dog")
    page.set_viewport_size({"width": 360, "height": 700})
    (tmp_path / "store.sqlite").unlink()
    press_keys(page, "Enter")
    expect(page.locator(".unsaved")).to_contain_text("decision store")
    expect(page.locator("#headword")).to_have_text("dog")
    expect(page.locator(".accepted")).to_have_count(0)
    assert page.locator("html").evaluate("element => element.scrollWidth") == 360


def test_keys_work_while_next_entry_loads_and_skips_survive_reload(start_server, open_page):
    server = start_server()
    page = open_page(server, "dog")
    with server.suspend():
        press_keys(page, "ArrowRight", "c", *"first ")
        expect(page.locator("#note")).to_have_value("first ")
        expect(page.locator("#headword")).to_have_text("dog")
    expect(page.locator("#headword")).not_to_have_text("dog")
    headword = page.locator("#headword").text_content()
    press_keys(page, *"note", "Enter")
    expect(page.locator("#message")).to_have_text(f"Saved “{headword}”")
    press_keys(page, "f", "ArrowRight")
    page.reload()
    expect(page.locator("#note")).to_have_value("first note")
    assert "dog" not in page.locator("#entries bdi").all_text_contents()
    page.select_option("#status-filter", "skipped")
    expect(page.locator("#entries bdi:first-child")).to_have_text(["dog"])
    expect(page.locator("#note")).to_have_value("")

    enter_text(page, "/", "bird")
    press_keys(page, "1")
    expect(page.locator(".accepted bdi")).to_have_text(["উচেক"])

    # The Bengali InScript layout has a letter on the slash key.
    page.dispatch_event("#entry", "keydown", {"key": "য", "code": "Slash"})
    expect(page.locator("#search")).to_be_focused()


def test_printed_dictionary_follows_direction_of_its_headwords(browser, tmp_path):
    write_html([("ئاو", [("water", 1)])], tmp_path / "book.html", "ckb", "en")
    with browser.new_page() as page:
        page.set_content((tmp_path / "book.html").read_text())
        expect(page.locator("p:dir(rtl)")).to_have_text("ئاو water")
        expect(page.locator("p:dir(ltr) b")).to_have_text("water")
