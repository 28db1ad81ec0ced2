"""Write a run's files, and add them to the output folder."""

from collections.abc import Callable
from pathlib import Path

from npusweep.report.csv_tables import write_csv, write_layers_csv, write_results_csv
from npusweep.report.html.index_file import write_index
from npusweep.report.html.index_page import render_index
from npusweep.report.html.page import render_page
from npusweep.report.html.run_links import REPORT_FILE, RunLinks, links_of, unlink_pruned
from npusweep.report.markdown_summary import summary_markdown
from npusweep.sweep.gates.evaluation import evaluate_run
from npusweep.sweep.runs.manifest import Manifest, manifest_of, write_manifest
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.pruning import prune
from npusweep.sweep.runs.records import Run
from npusweep.sweep.runs.schema import AdviceRow, ChangeRow, PassRow, advice_rows, pass_rows
from npusweep.sweep.runs.store import add_run, locked
from npusweep.sweep.runs.stored_tables import LAYERS_FILE, RESULTS_FILE

SUMMARY_FILE = "summary.md"


def write_run_files(run: Run, folder: Path, manifest: Manifest, links: RunLinks) -> None:
    write_results_csv(folder / RESULTS_FILE, manifest.results)
    write_layers_csv(folder / LAYERS_FILE, run.pairs)
    write_csv(folder / "passes.csv", PassRow, [row for model in run.models for row in pass_rows(model)])
    write_csv(folder / "advice.csv", AdviceRow, [row for pair in run.pairs for row in advice_rows(pair)])
    write_csv(folder / "changes.csv", ChangeRow, manifest.changes)
    write_manifest(manifest, folder)
    (folder / SUMMARY_FILE).write_text(summary_markdown(manifest), encoding="utf-8")
    (folder / REPORT_FILE).write_text(render_page(run, manifest, links), encoding="utf-8")


def store_run(run: Run, out: Path, when_stored: Callable[[Path], None] = lambda _: None) -> Path:
    """Compare the run with its sweep's earlier runs, add it to the output folder, and return its folder.

    Old runs are then pruned if the sweep sets `keep_runs`, and the index page is rewritten.
    """
    with locked(out):
        earlier = OutputFolder(out, run.started)
        with add_run(out, run.started) as (staging, folder):
            evaluation = evaluate_run(run, manifest_of(run, folder), earlier)
            links = links_of(evaluation.manifest, evaluation.history.folders_by_name(), earlier)
            write_run_files(run, staging, evaluation.manifest, links)
        when_stored(folder)
        evaluation.references.save()
        earlier.add(folder, evaluation.manifest)
        earlier.save_index()
        if run.sweep.keep_runs is not None:
            unlink_pruned(out, prune(OutputFolder(out), run.sweep.name, run.sweep.keep_runs))
        write_index(out, render_index(out))
    return folder
