import os
import shutil
from pathlib import Path

import pytest

from gas.lab.page import write_page

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def yard_levels(tmp_path_factory):
    from gas.scene import Levels, load_level
    from tests.lab import yard

    return Levels(
        load_level(yard.write_into(tmp_path_factory.mktemp("yard")) / "levels/yard.toml"), uses=[yard]
    )


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("GAS_REQUIRE_BROWSER") else pytest.skip
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        missing("no Chromium is on PATH; on Debian, `apt-get install chromium`")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("Playwright is not installed; it comes with the extra `dev`")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    page, heard = browser.new_page(), []
    page.on("request", lambda request: heard.append(request.url))
    page.on("pageerror", lambda error: heard.append(error))
    page.on("console", lambda message: message.type == "error" and heard.append(message.text))
    page.on("dialog", lambda dialog: (heard.append(dialog.message), dialog.dismiss()))
    return page, heard


@pytest.fixture
def show(tab, tmp_path):
    page, heard = tab
    heard.clear()
    opened = []

    def show(run, *, width=1366, scheme="light", **options):
        """`run` may be a page that has been written already."""
        path = run if isinstance(run, Path) else tmp_path / f"{len(opened)}.html"
        if path is not run:
            write_page(path, run, **options)
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=scheme)
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield show
    page.evaluate("paint()")
    assert heard == opened
