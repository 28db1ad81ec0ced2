"""A model that gets 12 times slower must not pass a gate of 2%, whatever happened to the earlier runs."""

import csv
import io
import json
import random
import shutil
from dataclasses import replace

import pytest
from rich.console import Console
from sample_run import night, sample_run, stored_runs
from typer.testing import CliRunner

from npusweep.cli.app import app
from npusweep.errors import ConfigError
from npusweep.report.content.changes import state_message
from npusweep.report.run_files import store_run
from npusweep.report.terminal.run import show_run
from npusweep.sweep.runs import run_reader
from npusweep.sweep.runs.manifest import manifest_of, read_manifest
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.stored_run import check_baseline, read_run
from npusweep.sweep.runs.stored_tables import read_results

pytestmark = pytest.mark.usefixtures("no_pages")

BROKEN_GATE = ("net on eyeriss: 11 ms slower, over the 2% allowed",)
NO_EARLIER_RESULT = "the slowdown is not checked: no earlier result to compare with"


def first_change(folder):
    return read_manifest(folder).changes[0]


def broken_gates(folder):
    return read_manifest(folder).broken_gates


def summary(folder):
    return (folder / "summary.md").read_text("utf-8")


def terminal(folder):
    console = Console(file=io.StringIO(), width=200)
    show_run(console, console, read_manifest(folder))
    return console.file.getvalue()


def compare(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)


def cut_short(path, kept_bytes=300):
    path.write_bytes(path.read_bytes()[:kept_bytes])


def test_a_pair_that_failed_in_between_is_gated_against_its_last_good_result(nightly):
    good, _, failed = nightly({"net": 1}), nightly({"net": None}), nightly({"net": None})
    slow = nightly({"net": 12})
    assert broken_gates(slow) == BROKEN_GATE
    with (slow / "changes.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["verdict"], row["before_ms"], row["compared_with"]) == ("slower", "1.0", good.name)
    assert row["notes"] == f"failed in {failed.name}, so it is compared with {good.name}"
    assert first_change(failed).verdict == "not comparable"


def test_a_pair_that_is_as_fast_as_before_it_failed_is_fixed(nightly):
    nightly({"net": 1}), nightly({"net": None})
    fixed = nightly({"net": 1})
    assert summary(fixed).startswith("## npusweep: passed")
    assert "`net on eyeriss` fixed, 1.00 ms as before" in summary(fixed)


def test_a_one_off_run_with_other_models_hides_nothing(nightly):
    good = nightly({"net": 1, "a": 2, "b": 3})
    one_off = nightly({"other": 5, "a": 2})
    slow = nightly({"net": 12, "a": 2, "b": 3})
    assert broken_gates(slow) == BROKEN_GATE
    assert f"Against `{good.name}` and 1 other run: 1 slower, 1 removed, 2 unchanged." in summary(slow)
    assert read_manifest(slow).changes[1].compared_with == one_off.name


@pytest.mark.parametrize("new_name", ["release-1", "000"])
def test_a_renamed_run_keeps_its_place_in_time(nightly, tmp_path, new_name):
    nightly({"net": 30}).rename(tmp_path / "zzz")
    nightly({"net": 20})
    nightly({"net": 1}).rename(tmp_path / new_name)
    assert read_run(tmp_path).name == new_name
    slow = nightly({"net": 12})
    assert (broken_gates(slow), read_manifest(slow).compared_with) == (BROKEN_GATE, new_name)


def test_hidden_and_foreign_folders_and_a_run_from_a_wrong_clock_are_passed_over(nightly, tmp_path):
    store_run(night(9000, {"net": 20}), tmp_path)
    nightly({"net": 1})
    nightly({"net": 20}).rename(tmp_path / ".trash")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/run.json").write_text("{}")
    slow = read_manifest(nightly({"net": 12}))
    assert (slow.broken_gates, slow.comparison_notes) == (BROKEN_GATE, ())


LAYER_DAMAGE = {
    "lost": lambda path: path.unlink(),
    "empty": lambda path: path.write_text(""),
    "only its header": lambda path: path.write_bytes(path.read_bytes().splitlines(keepends=True)[0]),
    "cut in a row": lambda path: cut_short(path, -40),
    "not text": lambda path: path.write_bytes(b"\xff\x00" * 99),
}


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("damage", LAYER_DAMAGE)
def test_a_run_without_its_layers_still_gives_its_latencies(nightly, damage, pinned):
    good = nightly({"net": 1})
    LAYER_DAMAGE[damage](good / "layers.csv")
    slow = nightly({"net": 12}, baseline=good if pinned else None)
    assert (broken_gates(slow), first_change(slow).layers) == (BROKEN_GATE, ())
    assert "layers can't be compared: the earlier run's layers.csv is lost or damaged" in summary(slow)
    assert compare(good, slow, "--max-slowdown", 2).exit_code == 3


@pytest.mark.parametrize("pinned", [False, True])
def test_results_csv_stands_in_for_a_run_json_that_is_cut_short(nightly, pinned):
    good = nightly({"net": 1})
    cut_short(good / "run.json")
    check_baseline(night(0, {"net": 1}, baseline=good).sweep)
    slow = nightly({"net": 12}, baseline=good if pinned else None)
    assert (broken_gates(slow), first_change(slow).cause) == (BROKEN_GATE, ())
    assert "Its latencies are read from results.csv" in terminal(slow)
    cut_short(slow / "run.json")
    shown = compare(good, slow, "--max-slowdown", 2)
    assert (shown.exit_code, shown.stderr.count("read from results.csv")) == (3, 2)


def test_results_csv_holds_every_figure_exactly(nightly, tmp_path):
    numbers = random.Random(0)
    rounded_nowhere = nightly({f"={at}": numbers.lognormvariate(0, 9) for at in range(50)})
    for folder in (rounded_nowhere, store_run(sample_run(), tmp_path)):
        assert read_results(folder) == read_manifest(folder).results


def test_a_run_that_cannot_be_read_at_all_is_passed_over_and_refused_as_a_baseline(nightly):
    good, ruined = nightly({"net": 1}), nightly({"net": 12.125})
    cut_short(ruined / "run.json")
    cut_short(ruined / "results.csv", (ruined / "results.csv").read_bytes().index(b"12.125") + 2)
    slow = nightly({"net": 12})
    assert (broken_gates(slow), first_change(slow).compared_with) == (BROKEN_GATE, good.name)
    assert f"a run was passed over: {ruined / 'run.json'}" in summary(slow)
    nightly({"net": 1})
    assert "passed over" not in summary(nightly({"net": 12, "never worked": None}))
    with pytest.raises(ConfigError, match=r"baseline can't be used: .*run\.json"):
        check_baseline(night(0, {"net": 1}, baseline=ruined).sweep)
    with pytest.raises(ConfigError, match=r"run\.json: not a run's manifest"):
        compare(ruined, slow)


def test_the_gate_is_not_checked_if_the_only_run_cannot_be_read(nightly, tmp_path):
    (nightly({"net": 1}) / "run.json").write_text('{"schema_version": 99}')
    shutil.rmtree(tmp_path / ".npusweep")
    slow = nightly({"net": 12})
    assert first_change(slow).verdict == "not comparable"
    assert summary(slow).startswith("## npusweep: 1 gate not checked\n")
    assert "format version 99" in summary(slow)


@pytest.mark.parametrize("pinned", [False, True])
def test_the_only_model_that_came_is_compared_with_the_only_one_that_went(nightly, pinned):
    good = nightly({"net_v1": 1, "other": 2})
    slow = nightly({"net_v2": 12, "other": 2}, baseline=good if pinned else None)
    assert broken_gates(slow) == ("net_v2 on eyeriss: 11 ms slower than net_v1, over the 2% allowed",)
    assert [change.verdict for change in read_manifest(slow).changes] == ["slower", "unchanged"]
    assert "taken to replace net_v1, the only model that is gone" in summary(slow)
    assert compare(good, slow, "--max-slowdown", 2).exit_code == 3
    assert "1 removed, 1 new" in compare(good, slow).stdout


def test_a_rename_is_followed_through_failures_under_both_names(nightly):
    good, _, _ = nightly({"net_v1": 1}), nightly({"net_v1": None}), nightly({"net_v2": None})
    change = first_change(nightly({"net_v2": 12}))
    assert (change.verdict, change.renamed_from, change.compared_with) == ("slower", "net_v1", good.name)


def test_renames_are_recognised_by_content_and_by_phase_and_are_otherwise_unchecked(nightly):
    good = nightly({"a": 1, "b": 2, "c": 3, "d": 4, "llm1/prefill": 5, "llm1/decode": 6})
    later = nightly({"B": 2, "A": 1, "C": 36, "D": 48, "llm2/prefill": 60, "llm2/decode": 72}, baseline=good)
    manifest = read_manifest(later)
    old_names = [change.renamed_from for change in manifest.changes[:6]]
    assert old_names == ["b", "a", None, None, "llm1/prefill", "llm1/decode"]
    assert manifest.unchecked_gates == (f"{NO_EARLIER_RESULT} (C on eyeriss, D on eyeriss)",)


def test_an_unchecked_gate_heads_every_output_in_one_line(nightly):
    first = nightly({f"m{at}": 1 for at in range(40)})
    sentence = f"{NO_EARLIER_RESULT} (m0 on eyeriss, m1 on eyeriss, m2 on eyeriss and 37 more)"
    assert summary(first).startswith(
        f"## npusweep: 1 gate not checked\n\n**Not checked**\n\n- `{sentence}`\n\n"
    )
    lines = terminal(first).splitlines()
    assert (lines[0], lines[-1]) == (f"Warning: {sentence}", "1 gate not checked; see above.")
    assert broken_gates(first) == ()
    assert state_message(read_manifest(first)) == "All 40 pairs simulated, 1 gate not checked"


def test_a_setting_makes_unchecked_gates_fail(nightly):
    first = nightly({"net": 1}, fail_unchecked=True)
    assert broken_gates(first) == (f"{NO_EARLIER_RESULT} (net on eyeriss)",)
    assert state_message(read_manifest(first)) == "1 gate not checked, which fails the run"
    assert broken_gates(nightly({"net": 1}, fail_unchecked=True)) == ()


def test_compare_fails_on_a_newly_failing_pair_and_tells_what_it_could_not_check(nightly):
    good, failed, others = nightly({"net": 1}), nightly({"net": None}), nightly({"a": 2, "b": 3})
    shown = compare(good, failed, "--max-slowdown", 2)
    assert shown.exit_code == 3
    assert "Gate failed: net on eyeriss: worked before, and now fails: broken.onnx" in shown.stderr
    assert compare(good, failed).exit_code == 0
    for runs in ((good, others), (failed, good), (failed, failed)):
        shown = compare(*runs, "--max-slowdown", 2, "--json")
        assert (shown.exit_code, shown.stderr.startswith("Warning: ")) == (0, True)
        assert json.loads(shown.stdout)
        assert compare(*runs, "--max-slowdown", 2, "--fail-unchecked").exit_code == 3


@pytest.mark.parametrize(
    "flags", ["--max-slowdown=nan", "--max-slowdown=inf", "--max-slowdown=-1", "--fail-unchecked"]
)
def test_compare_refuses_a_gate_that_could_never_break(tmp_path, flags):
    with pytest.raises(ConfigError, match="--max-slowdown"):
        compare(tmp_path, tmp_path, flags)


def test_pruning_spares_a_last_good_result_for_as_long_as_it_is_needed(nightly, tmp_path):
    good = nightly({"net": 1, "other": 1})
    for _ in range(4):
        failed = nightly({"net": None, "other": 1}, keep_runs=1)
    assert stored_runs(tmp_path) == [good, failed]
    assert broken_gates(nightly({"net": 12, "other": 1}, keep_runs=1)) == BROKEN_GATE
    last = nightly({"net": 1, "other": 1}, keep_runs=1)
    assert stored_runs(tmp_path) == [last]
    nightly({"one-off": 1}, keep_runs=1)
    assert last.exists()
    later = nightly({"one-off": 1}, keep_runs=1)
    assert stored_runs(tmp_path) == [later]


def test_pruning_spares_the_sweep_files_baseline_when_another_is_given(nightly, tmp_path):
    own, given, _, _ = (nightly({"net": 1}) for _ in range(4))
    run = night(10, {"net": 1}, baseline=own, keep_runs=1)
    overridden = store_run(replace(run, sweep=run.sweep.against(given)), tmp_path)
    assert stored_runs(tmp_path) == [own, given, overridden]
    assert read_manifest(overridden).compared_with == given.name
    unpinned = store_run(night(11, {"net": 1}, keep_runs=1), tmp_path)
    assert stored_runs(tmp_path) == [own, given, unpinned]


@pytest.mark.slow
def test_old_runs_are_not_parsed_again_for_a_pair_that_is_new_or_never_worked(nightly, tmp_path, monkeypatch):
    for _ in range(6):
        last = nightly({"net": 1, "never worked": None})
    parsed = []
    monkeypatch.setattr(run_reader, "read_run", lambda folder: parsed.append(folder) or read_run(folder))
    monkeypatch.setattr(
        "npusweep.sweep.runs.stored_tables._table", None
    )  # no pair changes, so no layers are read
    nightly({"net": 1, "never worked": None, "new": 2})
    assert parsed == [last]


@pytest.mark.parametrize("harm", ["index", "run"])
def test_a_damaged_or_outdated_index_misleads_nobody(nightly, tmp_path, harm):
    good = nightly({"net": 1})
    replaced, _ = nightly({"net": None}), nightly({"net": None})
    if harm == "index":
        cut_short(tmp_path / ".npusweep/index", 50)
    else:
        shutil.rmtree(replaced)
        good.rename(replaced)
    assert broken_gates(nightly({"net": 12})) == BROKEN_GATE


@pytest.mark.slow
def test_no_flipped_bit_in_the_index_hides_a_result(nightly, tmp_path):
    nightly({"net": 12}), nightly({"net": 1}), nightly({"net": None}), nightly({"net": None})
    tonight = manifest_of(night(9, {"net": 1}), tmp_path / "tonight")
    sound = (tmp_path / ".npusweep/index").read_bytes()
    for place, byte in enumerate(sound):
        (tmp_path / ".npusweep/index").write_bytes(sound[:place] + bytes([byte ^ 1]) + sound[place + 1 :])
        earlier = OutputFolder(tmp_path, tonight.started).history_of(tonight.series)
        (last,) = earlier.last_results(tonight, follow_renames=False).values()
        assert last.row.latency_ms == 1


def test_a_guessed_rename_passes_no_gate_until_the_model_has_a_result_of_its_own(nightly):
    nightly({"net_v1": 100})
    doubt = "it is only a guess that the model replaces net_v1"
    guessed = read_manifest(nightly({"net_v2": 12}))
    assert guessed.unchecked_gates == (f"the slowdown is not checked: {doubt} (net_v2 on eyeriss)",)
    assert summary(nightly({"net_v2": 12})).startswith("## npusweep: passed")


def test_a_rollback_to_a_slower_model_breaks_the_gate(nightly):
    nightly({"net_v1": 12}), nightly({"net_v2": 1})
    for _ in range(2):
        (broken,) = broken_gates(nightly({"net_v1": 12}))
        assert broken == "net_v1 on eyeriss: 11 ms slower than net_v2, over the 2% allowed"


def test_a_rename_is_followed_through_two_names_that_only_failed(nightly):
    nightly({"net_v1": 1}), nightly({"net_v2": None}), nightly({"net_v3": None})
    assert "11 ms slower than net_v1" in broken_gates(nightly({"net_v4": 12}))[0]


@pytest.mark.parametrize("baseline", ["latest", "."])
def test_a_baseline_that_moves_with_each_run_is_the_last_good_result(nightly, tmp_path, baseline):
    nightly({"net": 1}), nightly({"net": None})
    for _ in range(2):
        assert broken_gates(nightly({"net": 12}, baseline=tmp_path / baseline)) == BROKEN_GATE


def test_compare_does_not_take_a_lost_row_for_a_removed_pair(nightly):
    good, slow = nightly({"other": 1, "net": 1}), nightly({"other": 1, "net": 12})
    cut_short(slow / "run.json")
    (slow / "results.csv").write_bytes(b"".join((slow / "results.csv").read_bytes().splitlines(True)[:2]))
    shown = compare(good, slow, "--max-slowdown", 2)
    assert (shown.exit_code, "net on eyeriss: may be slower by any amount" in shown.stderr) == (3, True)


def test_pruning_spares_the_last_good_result_of_a_renamed_model_that_fails(nightly):
    nightly({"net_v1": 1})
    for _ in range(4):
        nightly({"net_v2": None}, keep_runs=1)
    assert first_change(nightly({"net_v2": 12}, keep_runs=1)).before_ms == 1
