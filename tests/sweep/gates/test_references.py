"""The slowdown gate compares each pair with its reference result.

Only a faster result, `accept` or a new version of npusweep moves that reference.
"""

import random
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from sample_run import grid_run, stored_runs
from sampling import examples, quick_sample
from typer.testing import CliRunner

from npusweep.cli.app import app
from npusweep.errors import ConfigError
from npusweep.report.run_files import store_run
from npusweep.sweep.runs.manifest import read_manifest

pytestmark = pytest.mark.usefixtures("no_pages")

WHAT_IF = ("precision: w4a16",)


def broken(folder):
    return read_manifest(folder).broken_gates


def accept(*arguments):
    return CliRunner().invoke(app, ["accept", *map(str, arguments)], catch_exceptions=False)


def lose_state(out):
    shutil.rmtree(out / ".npusweep")


@pytest.fixture
def upgrade(monkeypatch):
    return lambda version: monkeypatch.setattr("npusweep.sweep.runs.manifest.code_hash", lambda: version)


def timed(content, latency_ms, **figures):
    return {"net": {"content": content, "latency_ms": latency_ms, **figures}}


def test_a_retry_fails_again_until_the_result_is_accepted(nightly, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    good = nightly({"net": 1})
    for _ in range(3):
        slow = nightly({"net": 9}, keep_runs=1)
        assert broken(slow) == ("net on eyeriss: 8 ms slower, over the 2% allowed",)
        assert read_manifest(slow).changes[0].layers == ("conv",)
    command = f"npusweep accept {tmp_path.name}/{slow.name}"
    assert command in (slow / "summary.md").read_text()
    shown = accept(command.split()[-1])
    assert f"Accepted {slow.name} of nightly: it is now the reference for 1 pair." in shown.stdout
    assert broken(nightly({"net": 9}, keep_runs=1)) == ()
    assert not good.exists()
    assert broken(nightly({"net": 9.5}))


def test_small_slowdowns_add_up(nightly):
    nightly({"net": 100})
    assert broken(nightly({"net": 101.9})) == ()
    assert broken(nightly({"net": 101.9 * 1.019}))


def test_a_slowdown_of_exactly_the_limit_passes(nightly):
    nightly({"net": 0.3})
    assert broken(nightly({"net": 0.306})) == ()


def test_a_faster_result_becomes_the_reference(nightly):
    nightly({"net": 10}), nightly({"net": 5})
    assert broken(nightly({"net": 10})) == ("net on eyeriss: 5 ms slower, over the 2% allowed",)


def test_a_run_without_the_gate_hides_nothing(nightly):
    nightly({"net": 1}), nightly({"net": 9}, max_slowdown_percent=None)
    assert broken(nightly({"net": 9}))


@pytest.mark.parametrize("other", [{"name": "by hand"}, {"overrides": WHAT_IF}])
def test_another_sweep_or_a_what_if_neither_hides_a_slowdown_nor_causes_one(nightly, other):
    nightly({"net": 0.1}, **other)
    assert broken(nightly({"net": 1})) == ()
    nightly({"net": 0.05}, **other)
    assert broken(nightly({"net": 1})) == ()
    accept(nightly({"net": 9}, **other))
    assert broken(nightly({"net": 9}))


def test_runs_with_overrides_start_from_the_sweeps_reference_and_then_have_their_own(nightly):
    nightly({"net": 4})
    assert broken(nightly({"net": 5}, overrides=("level: basic",)))
    assert broken(nightly({"net": 2}, overrides=WHAT_IF)) == ()
    assert broken(nightly({"net": 3}, overrides=WHAT_IF))


@pytest.mark.parametrize(
    ("figures", "text"),
    [
        ({"latency_ms": 4, "fps": 118}, "throughput fell from 430 to 118 fps, over the 2% allowed"),
        ({"latency_ms": 3, "fps": 118}, "throughput fell from 430 to 118 fps, over the 2% allowed"),
        ({"latency_ms": 3, "fps": 500, "fits": False}, "no longer fits the device's memory"),
        (
            {"latency_ms": 3, "fps": 500, "uncounted_ops": ("my.Op",)},
            "may be slower by any amount, because the work of my.Op is not counted",
        ),
    ],
)
def test_a_pair_that_is_no_slower_can_still_break_the_gate(nightly, figures, text):
    good = {"net": {"latency_ms": 4, "fps": 430}}
    nightly(good)
    for _ in range(2):
        assert broken(nightly({"net": figures})) == (f"net on eyeriss: {text}",)
    assert broken(nightly(good)) == ()


def test_lost_throughput_is_said_beside_a_higher_latency(nightly):
    nightly(timed("a", 6, fps=430, contexts=1))
    slow = nightly(timed("b", 9.36, fps=118, contexts=2))
    assert "3.36 ms slower, over the 2% allowed; throughput fell from 430 to 118 fps" in broken(slow)[0]
    assert "throughput in fps: 430 → 118 (-72.6%), contexts: 1 → 2" in (slow / "summary.md").read_text(
        "utf-8"
    )


def test_small_losses_of_throughput_add_up_while_the_latency_falls(nightly):
    nightly(timed("a", 9, fps=1000))
    assert broken(nightly(timed("b", 8, fps=985))) == ()
    assert broken(nightly(timed("c", 7, fps=970)))


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("factor", [0.5, 3])
def test_a_new_npusweep_moves_the_reference_and_breaks_nothing(nightly, upgrade, factor, pinned):
    first = nightly(timed("a", 10))
    gate = {"baseline": first if pinned else None}
    upgrade("2")
    moved = read_manifest(nightly(timed("a", 10 * factor, fits=False), **gate))
    assert (moved.broken_gates, moved.unchecked_gates, moved.changes[0].cause) == ((), (), ("npusweep",))
    assert broken(nightly(timed("b", 10.1 * factor, fits=False), **gate)) == ()
    assert broken(nightly(timed("c", 10.3 * factor, fits=False), **gate))


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("factor", [0.1, 3])
@pytest.mark.parametrize("drifted_ms", [101.5, 500])
def test_a_new_npusweep_neither_forgives_nor_adds_to_an_earlier_loss(
    nightly, upgrade, factor, drifted_ms, pinned
):
    first = nightly(timed("a", 100))
    gate = {"baseline": first if pinned else None}
    was_broken = bool(broken(nightly(timed("b", drifted_ms), **gate)))
    upgrade("2")
    for _ in range(2):
        after = read_manifest(nightly(timed("b", drifted_ms * factor), **gate))
        assert bool(after.broken_gates) == was_broken
        assert after.changes[0].delta_percent == pytest.approx(drifted_ms - 100)
        assert f"{first.name} has 100 ms, and a new npusweep moved that reference" in after.changes[0].notes
    assert broken(nightly(timed("c", 103 * factor), **gate))


def test_a_model_that_got_slower_with_an_upgrade_breaks_the_gate(nightly, upgrade):
    nightly(timed("a", 1))
    upgrade("2")
    assert broken(nightly(timed("b", 9)))


def test_a_reference_outlasts_its_run(nightly):
    good = nightly({"net": 1})
    shutil.rmtree(good)
    slow = read_manifest(nightly({"net": 9}))
    assert (len(slow.broken_gates), slow.changes[0].compared_with) == (1, good.name)


def test_a_run_that_may_hold_the_reference_and_cannot_be_read_fails_the_gate(nightly, tmp_path):
    nightly({"net": 9})
    ruined = nightly({"net": 1})
    for name in ("run.json", "results.csv"):
        (ruined / name).write_text("")
    lose_state(tmp_path)
    for _ in range(2):
        doubtful = nightly({"net": 9})
        assert broken(doubtful) == (
            f"net on eyeriss: may be slower than in {ruined.name}, which can't be read",
        )
    accept(doubtful)
    assert broken(nightly({"net": 9})) == ()


@pytest.mark.parametrize("seed", quick_sample(range(examples(6)), 1))
def test_the_gate_agrees_with_a_plain_record_of_the_best_result(nightly, tmp_path, seed, monkeypatch):
    """The random history has failures, other sweeps, acceptances, pruning and the loss of derived files."""
    numbers, best_ms, today = random.Random(seed), {}, []
    monkeypatch.setattr("npusweep.sweep.gates.acceptance._now", lambda: today[-1])
    for _ in range(25):
        name = numbers.choice("ab")
        latencies_ms = {model: numbers.choice([None, 100, 101.5, 103, 150]) for model in ("x", "y")}
        folder = nightly(latencies_ms, name=name, keep_runs=numbers.choice([None, 1, 2]))
        today.append(read_manifest(folder).started)
        worked = {(name, model): ms for model, ms in latencies_ms.items() if ms}
        slower = [key[1] for key, ms in worked.items() if ms > 1.02 * best_ms.get(key, ms)]
        assert [text[0] for text in broken(folder)] == slower
        best_ms |= {key: min(ms, best_ms.get(key, ms)) for key, ms in worked.items()}
        if worked and numbers.random() < 0.2:
            accept(folder)
            best_ms |= worked
        if numbers.random() < 0.2:
            lose_state(tmp_path)


def test_accept_takes_the_newest_run_and_leaves_a_failed_pair_its_reference(nightly, tmp_path):
    nightly({"net": 1, "other": 1}), nightly({"net": 9, "other": None})
    assert "1 pair failed in this run" in accept("--out", tmp_path).stdout
    assert [text.split()[0] for text in broken(nightly({"net": 9, "other": 9}))] == ["other"]


def test_an_older_run_can_be_accepted(nightly):
    older, _ = nightly({"net": 9}), nightly({"net": 1})
    accept(older)
    assert broken(nightly({"net": 9})) == ()


def test_accept_does_not_unpin_a_baseline(nightly):
    good = nightly({"net": 1})
    slow = nightly({"net": 9}, baseline=good)
    assert "pin this run as the baseline instead" in read_manifest(slow).how_to_accept
    assert "applies until you change it" in accept(slow).stderr
    assert broken(nightly({"net": 9}, baseline=good))


def test_accept_refuses_what_has_no_results(nightly, tmp_path):
    with pytest.raises(ConfigError, match="missing: there is no such run or output folder"):
        accept(tmp_path / "missing")
    with pytest.raises(ConfigError, match="holds no run"):
        accept(tmp_path)
    with pytest.raises(ConfigError, match="every pair failed"):
        accept(nightly({"net": None}))
    assert not (stored_runs(tmp_path)[0] / "npusweep-accepted.txt").exists()


def test_accept_names_the_gates_that_stay_broken(nightly, tmp_path):
    _, slow, _ = nightly({"net": 1}), nightly({"net": 9}), nightly({"net": 9}, name="by hand")
    shown = accept(tmp_path).stdout
    assert "The slowdown gate of nightly is still broken" in shown
    assert slow.name in shown


def test_an_acceptance_outlasts_pruning_and_the_loss_of_the_references(nightly, tmp_path):
    nightly({"net": 1}).rename(tmp_path / "release-1")
    accept(nightly({"net": 9}))
    for _ in range(3):
        nightly({"net": 9}, keep_runs=1)
    lose_state(tmp_path)
    assert broken(nightly({"net": 9})) == ()


def test_a_changed_model_with_uncounted_work_cannot_pass(nightly):
    uncounted = {"uncounted_ops": ("my.Op",)}
    nightly(timed("3 by 3", 1, **uncounted))
    assert broken(nightly(timed("3 by 3", 1, **uncounted))) == ()
    for _ in range(2):
        assert "may be slower by any amount" in broken(nightly(timed("9 by 9", 1, **uncounted)))[0]


@pytest.mark.parametrize(("retrained_ms", "upgraded_ms", "is_broken"), [(10, 13, False), (15, 9, True)])
def test_an_unpinned_run_after_an_upgrade_does_not_disturb_a_pinned_gate(
    nightly, upgrade, retrained_ms, upgraded_ms, is_broken
):
    pinned = nightly(timed("a", 10))
    nightly(timed("b", retrained_ms), baseline=pinned)
    upgrade("2")
    nightly(timed("b", upgraded_ms), max_slowdown_percent=None)
    assert bool(broken(nightly(timed("b", upgraded_ms), baseline=pinned))) == is_broken


def test_a_run_on_another_device_hides_no_renamed_models_slowdown(nightly, tmp_path):
    nightly({"net_v1": 1})
    by_hand = grid_run({"net_v2": {"hailo-8": 3}})
    named = by_hand.sweep.model_copy(update={"name": "nightly"})
    store_run(replace(by_hand, sweep=named, started=by_hand.started + timedelta(hours=1)), tmp_path)
    assert "8 ms slower than net_v1" in broken(nightly({"net_v2": 9}))[0]


def test_other_overrides_do_not_clear_a_broken_gate(nightly):
    nightly({"net": 1}, overrides=WHAT_IF), nightly({"net": 9}, overrides=WHAT_IF)
    assert broken(nightly({"net": 9}, overrides=("level: all", *WHAT_IF)))
