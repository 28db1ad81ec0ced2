"""Small models, and a plug-in that misbehaves on any model whose graph is named after a fault."""

import numpy as np
import onnx

_PLUGIN = """
import ctypes, os, pathlib, re, resource, sys, time

def strike(model):
    assert "prefect" not in sys.modules
    fault = model.graph.name
    if fault == "crash":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    if fault == "quit":
        os._exit(0)
    if fault == "hang" and not pathlib.Path(__file__).with_name("mended").exists():
        pathlib.Path(__file__).with_name("hanging").touch()
        re.match("(a+)+b", "a" * 99)  # holds the interpreter's lock, as native code does
    if fault in ("hog", "spike"):
        held = b"x" * 500 * 2**20
        time.sleep(600 if fault == "hog" else 0)
    return model
"""
_CHAIN = """
<ir_version: 8, opset_import: ["" : 17]>
%s (float[N, 8, 32, 32] x) => (float[N, 8, 32, 32] y) {
    [stem] a = Conv<pads = [1, 1, 1, 1]>(x, w0)
    [r0] b = Relu(a)
    [middle] c = Conv<pads = [1, 1, 1, 1]>(b, w1)
    [r1] d = Relu(c)
    [head] y = Conv(d, w2)
}
"""


def write_plugin(folder):
    (folder / "faults.py").write_text(_PLUGIN)


def write_chain(path, name="good", width=16, seed=0, external=False):
    """Write a model of three convolutions, in which the node `middle` has `width` output channels."""
    model = onnx.parser.parse_model(_CHAIN % name)
    random = np.random.default_rng(seed)
    for index, shape in enumerate([(32, 8, 3, 3), (width, 32, 3, 3), (8, width, 1, 1)]):
        weights = random.normal(0, 0.1, shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, f"w{index}"))
    path.parent.mkdir(exist_ok=True)
    path.with_name("weights.bin").unlink(missing_ok=True)
    onnx.save(model, path, save_as_external_data=external, location="weights.bin")
    return path
