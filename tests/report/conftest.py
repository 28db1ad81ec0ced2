"""Open reports by file:// in Chromium, and also in Firefox for the tests that are marked `firefox`."""

import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from sampling import EVERY_CASE

from npusweep.report.run_files import store_run

TIMEOUT_MS = 30_000
# Neither browser has a proxy or can resolve a host name, so their background services reach nothing.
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
# A larger heap is collected less often, so Plotly's compiled code survives from one page to the next.
CHROMIUM_THRIFTY = ["--js-flags=--no-flush-bytecode --min-semi-space-size=64 --initial-old-space-size=1024"]
# Firefox would otherwise start spare content processes, and change to another one for each page.
FIREFOX_THRIFTY = {
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.file": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
}


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def launch_chromium(playwright):
    program = shutil.which("chromium") or lacking("chromium on PATH")
    return playwright.chromium.launch(executable_path=program, args=CHROMIUM_OFFLINE + CHROMIUM_THRIFTY)


def launch_firefox(playwright):
    """Launch a stock Firefox, which is driven through WebDriver BiDi and ignores `emulate_media`."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or lacking("firefox-esr on PATH")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=FIREFOX_OFFLINE | FIREFOX_THRIFTY
    )


class Browsers(ExitStack):
    """The running browsers. Each starts when it is first needed, and runs until this stack is closed."""

    def __init__(self):
        super().__init__()
        self._playwright, self._tabs = None, {}

    def tab_of(self, name):
        """Return the browser's only tab. Firefox takes longer to open a window than most tests take."""
        if self._playwright is None:
            self._playwright = self.enter_context(sync_playwright())
            expect.set_options(timeout=TIMEOUT_MS)
        if name not in self._tabs:
            self._tabs[name] = self.enter_context(LAUNCHERS[name](self._playwright)).new_page(offline=True)
            self._tabs[name].set_default_timeout(TIMEOUT_MS)
        return self._tabs[name]

    def close(self):
        self._playwright, self._tabs = None, {}
        super().close()


LAUNCHERS = {"chromium": launch_chromium, "firefox": launch_firefox}
BROWSERS = Browsers()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    """Close the browsers after the last of a series of tests that use them.

    A session fixture would last too long: while Playwright runs, no other test can start an event loop.
    """
    try:
        return (yield)
    finally:
        if nextitem is None or "tab" not in nextitem.fixturenames:
            BROWSERS.close()


def pytest_generate_tests(metafunc):
    if "tab" in metafunc.fixturenames:
        in_both = EVERY_CASE or metafunc.definition.get_closest_marker("firefox")
        metafunc.parametrize("tab", list(LAUNCHERS) if in_both else ["chromium"], indirect=True)


@pytest.fixture
def tab(request):
    return BROWSERS.tab_of(request.param)


@pytest.fixture
def tmp_path(request, tmp_path, tmp_path_factory):
    """Give every browser test the same, emptied folder.

    Chromium reuses the compiled Plotly only for a page at the same address, which saves a second each time.
    """
    if "tab" not in request.fixturenames:
        return tmp_path
    folder = tmp_path_factory.getbasetemp() / "pages"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@pytest.fixture
def open_report(tab, tmp_path):
    """Yield a function that stores runs and opens the last run's page.

    After the test, check that the page logged nothing and fetched nothing from outside its folder.
    """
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
