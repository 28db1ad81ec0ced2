"""Small graphs for the tests of lowering, planning and simulating."""

import numpy as np
import onnx

from npusweep.devices.catalogue import load_device
from npusweep.devices.extension import extended
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.loading.loader import load


def parsed(text, opset=17, **weights):
    """Parse a graph in ONNX's text syntax. Each weight is an array, or a shape that is filled with ones."""
    imports = f'["" : {opset}, "com.microsoft" : 1, "acme" : 1]'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {imports}>\n{text}")
    for name, value in weights.items():
        array = np.ones(value, np.float32) if isinstance(value, tuple) else np.asarray(value)
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    for node in model.graph.node:
        node.name = node.name or node.output[0]
    return model


def lowered(text, opset=17, **weights):
    return lower(load(parsed(text, opset, **weights), name="test"))


def device(base, **changes):
    return extended(load_device(base), changes)


def row(simulation, name):
    (found,) = [layer for layer in simulation.layers if layer.layer == name]
    return found


def rows(simulation, role="operator"):
    return [layer for layer in simulation.layers if layer.role == role]
