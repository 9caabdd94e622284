"""The audit's page, in real Chromium."""

import shutil

from playwright.sync_api import sync_playwright

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_page_stands_alone_shows_text_as_text_and_filters(project):
    project.capture("fresh", "echo")
    project.write("app.py", 'import os\nos.system("deploy")\nos.system("echo")')
    project.write(
        f"tests/test_{HOSTILE}.py", f'def test_a(fp):\n    fp.register(["</code>{HOSTILE}"], stdout="é")'
    )
    report = project.write("audit.html", project.fieldtape("audit", "--format", "html", status=1).stdout)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Install Chromium, such as Debian's package chromium."

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        loaded, errors = [], []
        page.on("request", lambda request: loaded.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(report.as_uri())

        def visible():
            return page.locator("tbody tr:visible .tag").all_inner_texts()

        assert visible() == ["typed", "fresh", "uncovered", "covered"]
        assert page.locator("#ages .bar span").all_inner_texts() == ["1 fresh", "1 typed"]
        assert (page.locator("img").count(), HOSTILE in page.inner_text("#ledger")) == (0, True)
        page.fill("#filter", "DEPLOY")
        assert visible() == ["uncovered"]
        page.fill("#filter", "")
        page.select_option("#status", "fresh")
        assert visible() == ["fresh"]
        assert (loaded, errors) == ([report.as_uri()], [])
