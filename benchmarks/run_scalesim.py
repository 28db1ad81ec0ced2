"""Time SCALE-Sim on one convolution and print the result as JSON. Run by simulate_peers.py.

Arguments: the padded input's side, the kernel's side, input channels, output channels.
"""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

CONFIG = """
[general]
run_name = layer
[run_presets]
InterfaceBandwidth = CALC
UseRamulatorTrace = False
[architecture_presets]
ArrayHeight = 32
ArrayWidth = 32
Dataflow = ws
IfmapSramSzkB = 256
FilterSramSzkB = 256
OfmapSramSzkB = 128
IfmapOffset = 0
FilterOffset = 10000000
OfmapOffset = 20000000
ReadRequestBuffer = 32
WriteRequestBuffer = 32
[layout]
IfmapCustomLayout = False
IfmapSRAMBankBandwidth = 10
IfmapSRAMBankNum = 10
IfmapSRAMBankPort = 2
FilterCustomLayout = False
FilterSRAMBankBandwidth = 10
FilterSRAMBankNum = 10
FilterSRAMBankPort = 2
[sparsity]
SparsitySupport = False
"""


def main() -> None:
    side, kernel, channels, filters = sys.argv[1:]
    Path("array.cfg").write_text(CONFIG)
    Path("layer.csv").write_text(f"header\nconv,{side},{side},{kernel},{kernel},{channels},{filters},1,\n")
    Path("layout.csv").write_text("header\n")
    simulator = import_module("scalesim.scale_sim").scalesim(
        save_disk_space=True, verbose=False, config="array.cfg", topology="layer.csv", layout="layout.csv"
    )
    started_s = time.process_time()
    simulator.run_scale(top_path="outputs")
    cpu_s = time.process_time() - started_s
    [layer] = simulator.runner.single_layer_sim_object_list
    _, total_cycles, stall_cycles, *_ = layer.get_compute_report_items()
    print(json.dumps({"cpu_s": cpu_s, "cycles": int(total_cycles - stall_cycles)}))


if __name__ == "__main__":
    main()
