"""Write a run's files, and add them to the output folder."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from npusweep.report.csv_tables import write_csv, write_layers_csv
from npusweep.report.index_page import render_index
from npusweep.report.page import render_page
from npusweep.report.run_links import INDEX_FILE, REPORT_FILE, links_of, unlink_pruned
from npusweep.report.summary import summary_markdown
from npusweep.results.baseline import run_folder
from npusweep.results.gates import gated_manifest, pairs_failing_slowdown_gate
from npusweep.results.history import History
from npusweep.results.manifest import Manifest, write_manifest
from npusweep.results.records import Run
from npusweep.results.schema import AdviceRow, ChangeRow, PassRow, ResultRow, advice_rows, pass_rows
from npusweep.results.store import LATEST, add_run, mark_unreported, prune, replace_file, stored_runs
from npusweep.results.stored_tables import LAYERS_FILE, RESULTS_FILE

SUMMARY_FILE = "summary.md"


def write_run_files(
    run: Run, folder: Path, history: History | None = None, out: Path | None = None
) -> Manifest:
    """`out` is the output folder that the run will be in, if any."""
    history = history or History(())
    manifest = gated_manifest(run, history)
    links = links_of(manifest, history.folders_by_name(), out)
    write_csv(folder / RESULTS_FILE, ResultRow, manifest.results)
    write_layers_csv(folder / LAYERS_FILE, run.pairs)
    write_csv(folder / "passes.csv", PassRow, [row for model in run.models for row in pass_rows(model)])
    write_csv(folder / "advice.csv", AdviceRow, [row for pair in run.pairs for row in advice_rows(pair)])
    write_csv(folder / "changes.csv", ChangeRow, manifest.changes)
    write_manifest(manifest, folder)
    (folder / SUMMARY_FILE).write_text(summary_markdown(manifest), encoding="utf-8")
    (folder / REPORT_FILE).write_text(render_page(run, manifest, links), encoding="utf-8")
    return manifest


def store_run(run: Run, out: Path, when_stored: Callable[[Path], None] = lambda _: None) -> Path:
    """Add the run to the output folder, compared with earlier ones, and prune old ones if asked to.

    Call `mark_reported` once the user has its verdict. Until then, a retry breaks the slowdown gate again.
    """
    gate = run.sweep.compare
    # The runs that unreported pairs, and renamed ones that failed, will be compared with again.
    retry_needs: set[Path] = set()

    def write(folder: Path) -> None:
        history = _history(gate.baseline, out, run.started)
        changes = write_run_files(run, folder, history, out).changes
        history.save_index()
        if failing := set(pairs_failing_slowdown_gate(changes, gate)):
            mark_unreported(folder, sorted(failing))
        names = {
            one.compared_with
            for one in changes
            if one.key in failing or (one.renamed_from and one.after_ms is None)
        }
        retry_needs.update((out / name).resolve() for name in names if name)

    folder = add_run(out, run.started, write)
    when_stored(folder)
    if (keep := run.sweep.keep_runs) is not None:
        pinned = {run_folder(Path(path)) for path in (gate.baseline, run.sweep.replaced_baseline) if path}
        before = stored_runs(out)
        prune(out, keep, lambda: pinned | retry_needs | _needed_by_newest(out, keep, run.started))
        unlink_pruned(out, {one.name for one in before if not one.exists()})
    replace_file(out, INDEX_FILE, lambda: render_index(out))
    return folder


def _history(baseline: str | None, out: Path, now: datetime) -> History:
    """The output folder and its `latest` move on with every run, so as a baseline they pin nothing."""
    if baseline:
        path = Path(baseline)
        if (path.parent if path.name == LATEST else path).resolve() != out.resolve():
            return History.pinned(path)
    return History.of_folder(out, now)


def _needed_by_newest(out: Path, keep: int, now: datetime) -> set[Path]:
    """One more run counts than is kept, so that a one-off run can't cost the nightly one its results."""
    history = History.of_folder(out, now)
    needed = history.needed_by(stored_runs(out)[-keep - 1 :])
    history.save_index()
    return needed
