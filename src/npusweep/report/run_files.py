"""Write a run's files, and add them to the output folder."""

from pathlib import Path

from npusweep.report.csv_tables import write_csv, write_layers_csv
from npusweep.report.index_page import render_index
from npusweep.report.page import render_page
from npusweep.report.summary import summary_markdown
from npusweep.results.baseline import LAYERS_FILE, run_folder
from npusweep.results.gates import gated_manifest
from npusweep.results.manifest import write_manifest
from npusweep.results.records import Run
from npusweep.results.schema import ChangeRow, PassRow, ResultRow, pass_rows
from npusweep.results.store import LATEST, add_run, prune, replace_file

REPORT_FILE = "report.html"
INDEX_FILE = "index.html"
SUMMARY_FILE = "summary.md"


def write_run_files(run: Run, folder: Path, previous: Path | None = None) -> None:
    manifest = gated_manifest(run, previous)
    write_csv(folder / "results.csv", ResultRow, manifest.results)
    write_layers_csv(folder / LAYERS_FILE, run.pairs)
    write_csv(folder / "passes.csv", PassRow, [row for model in run.models for row in pass_rows(model)])
    write_csv(folder / "changes.csv", ChangeRow, manifest.changes)
    write_manifest(manifest, folder)
    (folder / SUMMARY_FILE).write_text(summary_markdown(manifest), encoding="utf-8")
    (folder / REPORT_FILE).write_text(render_page(run, manifest), encoding="utf-8")


def store_run(run: Run, out: Path) -> Path:
    """Add the run to the output folder, compared with the one before, and prune old ones if asked to."""

    def write(folder: Path) -> None:
        write_run_files(run, folder, out / LATEST if (out / LATEST).exists() else None)

    folder = add_run(out, run.started, write)
    if run.sweep.keep_runs is not None:
        baselines = (run.sweep.compare.baseline, run.sweep.replaced_baseline)
        prune(out, run.sweep.keep_runs, spared=[run_folder(Path(path)) for path in baselines if path])
    replace_file(out, INDEX_FILE, lambda: render_index(out))
    return folder
