"""The audit's page, in real Chromium."""

import datetime as dt
import shutil

import pytest
from playwright.sync_api import sync_playwright

from fieldtape.replay.audit.formats import html
from fieldtape.replay.audit.ledger import Finding, Fixture, Ledger

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, such as Debian's package chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_the_page_stands_alone_shows_text_as_text_and_filters(project, browser):
    project.capture("fresh", "echo")
    project.write("app.py", 'import os\nos.system("deploy")\nos.system("echo")')
    project.write(
        f"tests/test_{HOSTILE}.py", f'def test_a(fp):\n    fp.register(["</code>{HOSTILE}"], stdout="é")'
    )
    report = project.write("audit.html", project.fieldtape("audit", "--format", "html", status=1).stdout)
    page, loaded, errors = browser.new_page(), [], []
    page.on("request", lambda request: loaded.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(report.as_uri())

    def visible():
        return page.locator("section:visible .tag").all_inner_texts()

    assert visible() == ["typed", "uncovered", "fresh", "covered"]
    assert page.locator("#ages .bar span").all_inner_texts() == ["1 fresh", "1 typed"]
    assert (page.locator("img").count(), HOSTILE in page.text_content("section.typed")) == (0, True)
    assert "invents an answer" not in page.content()
    page.fill("#filter", "DEPLOY")
    assert visible() == ["uncovered"]
    page.fill("#filter", "")
    page.select_option("#status", "fresh")
    assert visible() == ["fresh"]
    assert (loaded, errors) == ([report.as_uri()], [])


def test_a_long_group_is_folded_under_one_step_and_a_contradiction_shows_both_sides(browser):
    ledger = Ledger(dt.datetime(2026, 8, 25, tzinfo=dt.UTC))
    sides = {"call": "hermes chat", "typed": "a JSON object", "real": HOSTILE}
    ledger.findings.append(
        Finding("contradicted", "test_a.py", "is contradicted", "Add the line", 3, **sides)
    )
    for number in range(3000):
        ledger.fixtures.append(Fixture(f"old/{number}.yaml", "", "stale", "git", ledger.as_of, "capture"))
        ledger.findings.append(Finding("stale", f"old/{number}.yaml", "is stale: old", f"capture {number}"))
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.set_content(html.render(ledger))
    assert [text.strip() for text in page.locator("dd").all_text_contents()] == list(sides.values())
    assert page.locator(".step code").all_inner_texts() == ["Add the line", "fieldtape refresh --stale"]
    assert page.locator("section.stale > ul > li").count() == 8
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.fill("#filter", "2999")
    assert page.locator("li:visible code").all_text_contents() == ["old/2999.yaml"]
