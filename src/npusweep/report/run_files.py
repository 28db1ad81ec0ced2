"""The files that make up a run."""

from pathlib import Path

from npusweep.report.csv_tables import write_csv
from npusweep.report.page import render_page
from npusweep.results.manifest import manifest_of, write_manifest
from npusweep.results.records import Run
from npusweep.results.schema import LayerRow, PassRow, ResultRow, layer_rows, pass_rows

REPORT_FILE = "report.html"


def write_run_files(run: Run, folder: Path) -> None:
    manifest = manifest_of(run)
    write_csv(folder / "results.csv", ResultRow, manifest.results)
    write_csv(folder / "layers.csv", LayerRow, [row for pair in run.pairs for row in layer_rows(pair)])
    write_csv(folder / "passes.csv", PassRow, [row for model in run.models for row in pass_rows(model)])
    write_manifest(manifest, folder)
    (folder / REPORT_FILE).write_text(render_page(run, manifest), encoding="utf-8")
