"""Convert resource variables, in which streaming models keep their state between inferences.

A variable that the model assigns becomes an extra input and output. If it were a constant, freezing would
fold the operators that depend only on it, and their work would not be counted. A variable that is only
initialised becomes a weight.
"""

from dataclasses import replace

import numpy as np

from npusweep.frontend.tflite.contents import TfliteOperator
from npusweep.frontend.tflite.failures import InexpressibleError
from npusweep.frontend.tflite.onnx_graph import constant
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep, Converter
from npusweep.frontend.tflite.subgraphs import convert_subgraph
from npusweep.frontend.tflite.unconverted_operators import declared


def _variable_name(handle: TfliteOperator) -> str:
    return "/".join(filter(None, map(handle.options.get, ("Container", "SharedName")))) or "variable"


def _handle(step: ConversionStep) -> None:
    """Convert VAR_HANDLE to a dummy constant that has the variable's name, by which consumers look it up."""
    step.bind(
        ConvertedOperand(step.graph, constant(np.zeros((), np.int32), _variable_name(step.operator)), ())
    )


def _name_behind_handle(step: ConversionStep) -> str:
    if step.operand().content is None:
        raise InexpressibleError("its variable is chosen at run time")
    return step.operand().value.name


def _is_assigned_by_the_model(step: ConversionStep, name: str) -> bool:
    """Return whether the model assigns the variable anywhere outside its initialisation subgraphs.

    A handle that is passed into a subgraph could refer to any variable, so an assignment through it counts.
    """
    subgraphs = step.scope.conversion.contents.subgraphs
    initialising = {one.options.get("InitSubgraphIndex") for each in subgraphs for one in each.operators}
    for number, subgraph in enumerate(subgraphs):
        names = {one.outputs: _variable_name(one) for one in subgraph.operators if one.kind == "VAR_HANDLE"}
        handles = [one.inputs[:1] for one in subgraph.operators if one.kind == "ASSIGN_VARIABLE"]
        if number not in initialising and any(names.get(handle, name) == name for handle in handles):
            return True
    return False


def _read(step: ConversionStep) -> None:
    conversion, name, output = step.scope.conversion, _name_behind_handle(step), step.output()
    current = conversion.variables.get(name)
    is_initial = current is None or current.content is not None
    if is_initial and name not in conversion.carried_variables and _is_assigned_by_the_model(step, name):
        current = declared(
            conversion.main, replace(output, name=name), current.shape if current else output.shape
        )
        conversion.main.inputs.append(current.value)
        conversion.carried_variables.append(name)
        conversion.variables[name] = current
    if current is None:
        raise InexpressibleError(f"the variable '{name}' is given no value")
    step.bind(current)


def _assign(step: ConversionStep) -> None:
    if step.graph is not step.scope.conversion.main:
        raise InexpressibleError("it assigns a variable inside a loop or a branch")
    step.scope.conversion.variables[_name_behind_handle(step)] = step.operand(1)


def _call_once(step: ConversionStep) -> None:
    convert_subgraph(step.scope.conversion, step.callee("InitSubgraphIndex"), step.graph, [])


CONVERTERS: dict[str, Converter] = {
    "ASSIGN_VARIABLE": _assign,
    "CALL_ONCE": _call_once,
    "READ_VARIABLE": _read,
    "VAR_HANDLE": _handle,
}
