"""Time ZigZag on its own ResNet-18 and print the result as JSON. Run by simulate_peers.py."""

import json
import time
from importlib import import_module
from importlib.resources import files


def main() -> None:
    api = import_module("zigzag.api")
    inputs = files("zigzag") / "inputs"
    started_s = time.process_time()
    _, cycles, _ = api.get_hardware_performance_zigzag(
        workload=str(inputs / "workload/resnet18.onnx"),
        accelerator=str(inputs / "hardware/tpu_like.yaml"),
        mapping=str(inputs / "mapping/tpu_like.yaml"),
        dump_folder="outputs",
        loma_show_progress_bar=False,
    )
    print(json.dumps({"cpu_s": time.process_time() - started_s, "cycles": round(cycles)}))


if __name__ == "__main__":
    main()
