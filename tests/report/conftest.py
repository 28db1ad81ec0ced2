"""Opens reports by file://, once in Chromium and once in Firefox."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from npusweep.report.run_files import store_run

TIMEOUT_MS = 30_000
# Neither browser has a proxy or can resolve a name, so their own services reach nothing.
CHROMIUM_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
FIREFOX_OFFLINE = {
    "network.proxy.type": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
}


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def launch_chromium(playwright):
    program = shutil.which("chromium") or lacking("chromium on PATH")
    return playwright.chromium.launch(executable_path=program, args=CHROMIUM_OFFLINE)


def launch_firefox(playwright):
    """A stock Firefox, driven through WebDriver BiDi. It ignores `emulate_media`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or lacking("firefox-esr on PATH")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=FIREFOX_OFFLINE
    )


# Not for the session: while Playwright runs, its event loop keeps the worker's other tests from starting one.
@pytest.fixture(scope="module", params=[launch_chromium, launch_firefox], ids=["chromium", "firefox"])
def browser(request):
    with sync_playwright() as playwright:
        launched = request.param(playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def tab(browser):
    """One for the module, since Firefox takes longer to open a window than most tests take."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(TIMEOUT_MS)
    expect.set_options(timeout=TIMEOUT_MS)
    return page


@pytest.fixture
def open_report(tab, tmp_path):
    """Stores runs and opens the last one's page. Afterwards, checks that it logged and fetched nothing."""
    trouble = []

    def note(found):
        trouble.append(str(found))

    def note_if_foreign(request):
        if not request.url.startswith((tmp_path.as_uri(), "data:")):
            trouble.append(request.url)

    listeners = {"console": note, "pageerror": note, "dialog": note, "request": note_if_foreign}
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(color_scheme="light")

    def open_page(*runs):
        for run in runs:
            folder = store_run(run, tmp_path)
        tab.goto((folder / "report.html").as_uri())
        return tab

    yield open_page
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []
