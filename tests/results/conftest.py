import pytest


@pytest.fixture
def no_pages(monkeypatch):
    """Skips the HTML pages, which take most of the time to store a small run and have tests of their own."""
    monkeypatch.setattr("npusweep.report.run_files.render_page", lambda *_: "")
    monkeypatch.setattr("npusweep.report.run_files.render_index", lambda *_: "")
