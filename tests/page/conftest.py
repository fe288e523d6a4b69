import os
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from service_helpers import PATIENCE, need

SCREENS = {"desktop": (1366, 768), "phone": (390, 780), "phone-on-its-side": (780, 360)}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=need("chromium"), args=options)


@pytest.fixture
def page(browser):
    """A tab, whose script must not fail and must load nothing from elsewhere."""
    context = browser.new_context(locale="en-GB", timezone_id="Asia/Kolkata", viewport=_viewport("desktop"))
    context.set_default_timeout(PATIENCE * 1000)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda each: each.url.startswith("data:") or "127.0.0.1" in each.url or faults.append(each)
    )
    yield page
    context.close()
    assert not faults


@pytest.fixture
def screens(page, request):
    """Gives the tab each size in turn. With EDGE_SCREENSHOTS set to a folder, it keeps a picture of each."""

    def each_screen():
        for name in SCREENS:
            page.set_viewport_size(_viewport(name))
            page.evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
            yield name
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            if folder := os.environ.get("EDGE_SCREENSHOTS"):
                page.screenshot(
                    path=Path(folder, f"{request.node.name}-{name}.png"), full_page=name == "phone"
                )

    return each_screen()


def _viewport(name):
    return dict(zip(("width", "height"), SCREENS[name], strict=True))
