"""The plug-in `cut_outputs`, which ends a model at named tensors, for example to drop post-processing."""

import onnx_ir as ir

from npusweep.formats.field_types import OneOrMore, Text
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import values_of
from npusweep.frontend.freezing.settings import changes_results


@changes_results
def cut_outputs(model: ir.Model, *, tensors: OneOrMore[Text]) -> None:
    """Make `tensors` the model's outputs, and remove the nodes that only the old outputs needed."""
    made = {value.name: value for node in model.graph for value in node.outputs if value.name}
    for name in tensors:
        if name not in made:
            raise ValueError(f"the frozen model computes no tensor called '{name}'.{suggestion(name, made)}")
    model.graph.outputs.clear()
    model.graph.outputs.extend(made[name] for name in dict.fromkeys(tensors))
    Editor(model).release(values_of(model.graph))
