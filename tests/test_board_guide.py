"""Follow docs/use/your-own-device.md, with a simulated board behind stand-ins for ssh, scp and adb."""

import os
import re
import shutil

import pandas as pd
import pytest
from graphs import device
from in_process import npusweep_in_process
from manual import blocks_of, commands_in
from repository import ROOT
from simulated_board import board_command, latency_ms, script

from npusweep.analysis.probes import timers
from npusweep.devices.catalogue import load_device

BLOCKS = list(blocks_of(ROOT / "docs/use/your-own-device.md"))
NETWORKS = ROOT / "reference/networks"
COMMANDS = [words for block in BLOCKS if block.language == "sh" for words in commands_in(block)]
ON_THIS_CPU = [words for words in COMMANDS if "this-cpu.yaml" in words]

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    """Yield a folder with the page's files, and delete it afterwards, because probes take much space."""
    for block in BLOCKS:
        if named := re.search(r"^# (\S+\.(?:yaml|sh))$", block.text, re.MULTILINE):
            (tmp_path / named[1]).write_text(block.text, encoding="utf-8")
        elif block.language == "csv":
            (tmp_path / "measured.csv").write_text(block.text, encoding="utf-8")
    (tmp_path / "models").symlink_to(NETWORKS)
    yield tmp_path
    shutil.rmtree(tmp_path)


def succeeds(words, project, **variables):
    done = npusweep_in_process(*words, cwd=project, **variables)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def test_this_machines_cpu_is_calibrated(project, monkeypatch):
    # The benchmarks check how well the result predicts, so one brief timing of each probe will do here.
    monkeypatch.setattr(timers, "_LEAST_RUNNING_S", 0)
    monkeypatch.setattr(timers, "_FEWEST_RUNS", 1)
    monkeypatch.setattr("npusweep.analysis.probes.timing_rounds._MOST_TIMINGS", 1)
    _, inspected = (succeeds(words, project) for words in ON_THIS_CPU)
    assert pd.read_csv(project / "this-cpu-probes/timed.csv").latency_ms.gt(0).all()
    assert load_device(project / "this-cpu.yaml").evidence.kind == "measured"
    assert "this-cpu" in inspected


def test_each_way_to_time_the_board_finds_its_speed(project):
    by_ssh, by_adb, write_form, by_hand, by_networks = (one for one in COMMANDS if one not in ON_THIS_CPU)
    board = device(project / "our-board.yaml", efficiency=0.6, dram_bandwidth_gb_s=5)
    assert "npusweep calibrate our-board.yaml probes/measurements.csv" in succeeds(write_form, project)
    form = pd.read_csv(project / "probes/measurements.csv")
    models = [project / f"probes/{name}.onnx" for name in form.network]
    tools = board_command(project / "tools", models, board).parent
    script(tools / "scp", f'ln -sf "$2" "{tools}/pushed"')
    script(tools / "ssh", f'"$2" "{tools}/pushed"')
    script(
        tools / "adb",
        f'if [ "$1" = push ]; then ln -sf "$2" "{tools}/pushed"; else "$2" "{tools}/pushed"; fi',
    )
    form["latency_ms"] = [None if "volume" in path.stem else latency_ms(path, board) for path in models]
    form.to_csv(project / "probes/measurements.csv", index=False, sep=";", decimal=",")

    assert "Left out, because they have no time: probe_volume." in succeeds(by_hand, project)
    for words in (by_ssh, by_adb, by_networks):
        succeeds(words, project, PATH=f"{tools}{os.pathsep}{os.environ['PATH']}")

    network = NETWORKS / "silu_detector_192.onnx"
    assert latency_ms(network, project / "our-board.yaml") < 0.8 * latency_ms(network, board)
    for words in (by_ssh, by_adb, by_hand):
        assert latency_ms(network, project / words[-1]) == pytest.approx(latency_ms(network, board), rel=0.05)
    assert load_device(project / by_networks[-1]).evidence.networks == 3
