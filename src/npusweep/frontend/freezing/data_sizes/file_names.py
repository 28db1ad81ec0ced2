"""Map the keys of the user's `sizes`, which are names in the model's file, to tensors and Loops."""

from collections import defaultdict

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import graphs, values_of
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.ir.inference.node_names import node_label, operator_name
from npusweep.ir.shapes.onnx_values import all_nodes


class FileNames:
    """An index of a model's tensors and Loops by the names that they have in the user's file.

    `model` is a copy in which every value has a unique name, the same name that freezing gives it. Sibling
    subgraphs may use the same name in the file, so one name in the file may refer to several values.
    """

    def __init__(self, source: ir.Model) -> None:
        self.model = with_unique_names(source)
        self.tensors: dict[str, list[ir.Value]] = defaultdict(list)
        self.loops: dict[str, list[ir.Node]] = defaultdict(list)
        # For each unique name in the copy, the key by which `sizes` refers to that tensor or Loop.
        self.keys: dict[str, str] = {}
        for original, copy in zip(graphs(source.graph), graphs(self.model.graph), strict=True):
            for before, value in zip(values_of(original), values_of(copy), strict=True):
                if before.name and value.name:
                    self.tensors[before.name].append(value)
                    self.keys[value.name] = before.name
        for named, node in zip(all_nodes(source.graph), all_nodes(self.model.graph), strict=True):
            if operator_name(node) == "Loop":
                self.loops[passes_key(named)].append(node)
                self.keys[counter_of(node)] = passes_key(named)


def with_unique_names(model: ir.Model) -> ir.Model:
    return Editor(copy_model(model)).model


def passes_key(loop: ir.Node) -> str:
    return f"{node_label(loop)}/passes"


def counter_of(loop: ir.Node) -> str:
    """Return the name of the Loop's iteration counter, which identifies the Loop before and after freezing.

    Freezing may rename a Loop's outputs, but never the inputs of its body.
    """
    return loop.attributes["body"].as_graph().inputs[0].name or ""
