import subprocess
import sys

import pytest

SCRIPT = """
import sys

import psutil

from npusweep.frontend.freezing.warm_up import freeze_graph, load, lower, warm_up

import onnxruntime

threads = psutil.Process().num_threads()
warm_up()
print(psutil.Process().num_threads() - threads)
loaded = set(sys.modules)
lower(freeze_graph(load(sys.argv[1])))
print(sorted(set(sys.modules) - loaded))
"""


@pytest.mark.slow
def test_it_starts_no_thread_and_leaves_a_model_nothing_to_import(shared):
    model = shared / "topologies" / "tiny_kws.onnx"
    finished = subprocess.run(
        [sys.executable, "-c", SCRIPT, model], capture_output=True, text=True, check=True
    )
    assert finished.stdout.splitlines() == ["0", "[]"]
