import pytest
from sample_run import night

from npusweep.report.run_files import store_run


@pytest.fixture
def no_pages(monkeypatch):
    """Skip the HTML pages, which take most of the time to store a small run and have tests of their own."""
    monkeypatch.setattr("npusweep.report.run_files.render_page", lambda *_: "")
    monkeypatch.setattr("npusweep.report.run_files.render_index", lambda *_: "")
    monkeypatch.setattr("npusweep.report.run_files.write_index", lambda *_: None)


@pytest.fixture
def nightly(tmp_path):
    """Return a function that stores the next night's run under a 2% gate, and returns that run's folder."""
    days = iter(range(1000))

    def store(latencies_ms, **keys):
        return store_run(night(next(days), latencies_ms, **{"max_slowdown_percent": 2} | keys), tmp_path)

    return store
