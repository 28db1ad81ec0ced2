"""Calibrate `generic-cpu` on this machine, and check it on exported networks that onnxruntime times here.

The exit status is 1 if a target is missed. Run it on an idle machine.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import onnx
import pandas as pd
from accuracy_targets import TEST_FAMILIES

import npusweep

MOST_CALIBRATION_S, MOST_MEDIAN_PERCENT, LEAST_NEAR_PERCENT = 300, 10, 80
NEAR_PERCENT, MOST_MACS = 20, 1e10
# onnxruntime would hold a larger network's weights several times over, which takes too much memory.
MOST_WEIGHTS = 1.6e9
ROUNDS, RUNS = 3, 5


def onnxruntime_ms(path: Path) -> float:
    """Time a network on one thread, without any of the code that the calibration times its probes with."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(path, options)
    types = {one.name: one.type.tensor_type.elem_type for one in onnx.load(path).graph.input}
    feed = {
        one.name: np.ones(one.shape, onnx.helper.tensor_dtype_to_np_dtype(types[one.name]))
        for one in session.get_inputs()
    }
    times_s = []
    for _ in range(2 + RUNS):
        start = perf_counter()
        session.run(None, feed)
        times_s.append(perf_counter() - start)
    return 1000 * median(times_s[2:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[2] / "shared/exports"
    parser.add_argument(
        "--exports", type=Path, default=default, help="a folder of networks with an index.csv"
    )
    parser.add_argument("--csv", type=Path, help="a file for each network's figures")
    arguments = parser.parse_args()
    index = pd.read_csv(arguments.exports / "index.csv").query("macs < @MOST_MACS")
    table = index[index.weights < MOST_WEIGHTS][["network", "family"]]
    paths = [arguments.exports / f"{name}.onnx" for name in table.network]
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "npusweep", "calibrate", "generic-cpu", "--measure", "onnxruntime"]
        start = perf_counter()
        subprocess.run([*command, "-o", "here.yaml"], cwd=folder, check=True)
        calibration_s = perf_counter() - start
        table["measured_ms"] = np.median([list(map(onnxruntime_ms, paths)) for _ in range(ROUNDS)], axis=0)
        graphs = (npusweep.lower(npusweep.freeze(npusweep.load(path), verify=False)) for path in paths)
        results = [npusweep.simulate(graph, Path(folder, "here.yaml")) for graph in graphs]
    for column in ("latency_ms", "latency_low_ms", "latency_high_ms"):
        table[column] = [getattr(one, column) for one in results]
    table["error"] = 100 * (table.latency_ms / table.measured_ms - 1)
    if arguments.csv:
        table.to_csv(arguments.csv, index=False)

    print(f"\nCalibration took {calibration_s:.0f} s (at most {MOST_CALIBRATION_S}).")
    print(f"{len(index) - len(table)} networks with over {MOST_WEIGHTS:,.0f} weights are left out.")
    for label, rows in (("All", table), ("Test families", table[table.family.isin(TEST_FAMILIES)])):
        print(
            f"{label}: {len(rows)} networks, median error {rows.error.abs().median():.1f}%, "
            f"{(rows.error.abs() <= NEAR_PERCENT).mean():.0%} within {NEAR_PERCENT}%, "
            f"{rows.measured_ms.between(rows.latency_low_ms, rows.latency_high_ms).mean():.0%} in their range"
        )
    errors = table.error.abs()
    print(table.loc[errors.nlargest(8).index].round(2).to_string(index=False))
    is_met = (
        errors.median() <= MOST_MEDIAN_PERCENT and 100 * (errors <= NEAR_PERCENT).mean() >= LEAST_NEAR_PERCENT
    )
    return int(not is_met or calibration_s > MOST_CALIBRATION_S)


if __name__ == "__main__":
    sys.exit(main())
