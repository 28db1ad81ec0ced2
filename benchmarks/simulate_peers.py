"""Compare the time of `simulate` with ZigZag (on ResNet-18) and SCALE-Sim (on one of its layers).

Needs uv.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from simulate_speed import NETWORKS, Timing, lowered, time_simulate

from npusweep import simulate

DEVICE = "systolic-32x32-ws"
ZIGZAG_TARGET = 1_000
SCALESIM_TARGET = 10_000
# The 3 x 3 convolution of ResNet-18's first stage. SCALE-Sim has no padding, so both get the padded input.
SIDE, KERNEL, CHANNELS, FILTERS = 58, 3, 64, 64


@dataclass(frozen=True)
class PeerRun:
    cpu_s: float
    cycles: int


def run_peer(script: str, requirements: list[str], *arguments: int) -> PeerRun:
    environment = ["uv", "run", "--no-project", "--isolated", *(f"--with={each}" for each in requirements)]
    command = [*environment, "python", str(Path(__file__).resolve().with_name(script)), *map(str, arguments)]
    # Both peers write their reports into the working folder.
    with tempfile.TemporaryDirectory(prefix="npusweep-peer-") as folder:
        finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(f"{script} failed:\n{finished.stderr}")
    return PeerRun(**json.loads(finished.stdout.splitlines()[-1]))


def is_fast_enough(name: str, peer: PeerRun, ours: Timing, target: int) -> bool:
    print(f"{name}: {peer.cpu_s:.1f} s")
    for call, ours_ms in (("first call", ours.first_ms), ("best repeat", ours.best_repeat_ms)):
        print(f"  npusweep, {call}: {ours_ms:.2f} ms, {peer.cpu_s * 1000 / ours_ms:,.0f} times faster")
    if not (met := peer.cpu_s * 1000 / ours.first_ms >= target):
        print(f"Missed: the first call is under {target:,} times faster than {name}")
    return met


def beside_zigzag() -> bool:
    ours = time_simulate(NETWORKS / "resnet18_224.onnx", DEVICE)
    return is_fast_enough("ZigZag", run_peer("run_zigzag.py", ["zigzag-dse==3.10.0"]), ours, ZIGZAG_TARGET)


def save_layer(path: Path) -> None:
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 17]>'
        f"layer (float[1,{CHANNELS},{SIDE},{SIDE}] x) => (float[1,{FILTERS},?,?] y) {{ y = Conv(x, w) }}"
    )
    weights = np.random.default_rng(0).standard_normal((FILTERS, CHANNELS, KERNEL, KERNEL), np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, path)


def beside_scalesim() -> bool:
    with tempfile.TemporaryDirectory(prefix="npusweep-layer-") as folder:
        path = Path(folder, "layer.onnx")
        save_layer(path)
        ours = time_simulate(path, DEVICE)
        [cycles] = (layer.compute_cycles for layer in simulate(lowered(path), DEVICE).layers if layer.macs)
    peer = run_peer("run_scalesim.py", ["scalesim==3.0.0", "numpy==2.2.*"], SIDE, KERNEL, CHANNELS, FILTERS)
    fast_enough = is_fast_enough("SCALE-Sim", peer, ours, SCALESIM_TARGET)
    print(f"Compute cycles: {peer.cycles:,} in SCALE-Sim, {cycles:,} in npusweep")
    if cycles != peer.cycles:
        print("Missed: the compute cycles differ")
    return fast_enough and cycles == peer.cycles


def main() -> int:
    comparisons = {"zigzag": beside_zigzag, "scalesim": beside_scalesim}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=comparisons, help="Compare with this tool only.")
    chosen = parser.parse_args().peer
    met = [compare() for name, compare in comparisons.items() if chosen in (None, name)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
