"""Convert the operators that run other subgraphs: IF, WHILE and STABLEHLO_COMPOSITE."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.axis_order import file_order
from npusweep.frontend.tflite.contents import Subgraph, TfliteTensor
from npusweep.frontend.tflite.converters.trip_count import trip_count
from npusweep.frontend.tflite.failures import InexpressibleError, MalformedError
from npusweep.frontend.tflite.onnx_graph import DraftGraph, DraftNode, DraftValue, constant
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep, Converter
from npusweep.frontend.tflite.subgraphs import add_output, convert_subgraph


def _call(
    step: ConversionStep, option: str, graph: DraftGraph, inputs: Sequence[ConvertedOperand]
) -> list[ConvertedOperand]:
    return convert_subgraph(step.scope.conversion, step.callee(option), graph, inputs)


def _run_iteration(
    step: ConversionStep, body: Subgraph, graph: DraftGraph, state: Sequence[ConvertedOperand]
) -> list[ConvertedOperand]:
    """Convert one iteration of a WHILE's body into `graph`, and return the new state.

    The state is the WHILE's inputs followed by the body's variable tensors. LiteRT keeps those variables from
    one iteration to the next, though it resets them for any other call of a subgraph.
    """
    states, count = step.scope.conversion.states, len(step.operator.inputs)
    variables = _variable_tensors(body)
    states.update(zip(variables, state[count:], strict=True))
    try:
        return [*_call(step, "BodySubgraphIndex", graph, state[:count]), *(states[one] for one in variables)]
    finally:
        for tensor in variables:
            del states[tensor]


def _variable_tensors(subgraph: Subgraph) -> list[TfliteTensor]:
    return [tensor for tensor in subgraph.tensors if tensor.is_variable]


def _bind_all(step: ConversionStep, results: Sequence[ConvertedOperand]) -> None:
    if len(results) != len(step.operator.outputs):
        raise MalformedError(f"it has {len(step.operator.outputs)} outputs, and its subgraph {len(results)}")
    for at, result in enumerate(results):
        step.bind(result, at)


def _check_has_no_effect(body: DraftGraph) -> None:
    if body.effects:
        raise InexpressibleError(f"ONNX can't keep the side effect of {body.effects[0].name} in its subgraph")


def _like(operand: ConvertedOperand, graph: DraftGraph, name: str) -> ConvertedOperand:
    """Create a new operand with the same type and shape as `operand`, in the file's axis order."""
    if operand.widened_to:
        return ConvertedOperand(
            graph, DraftValue(name, operand.widened_to, operand.shape), file_order(operand.rank)
        )
    value = DraftValue(name, operand.value.dtype, operand.shape)
    return replace(operand, graph=graph, value=value, order=file_order(operand.rank))


def _types(values: Sequence[DraftValue]) -> list[tuple[ir.DataType, tuple[int, ...]]]:
    return [(value.dtype, value.shape) for value in values]


def _composite(step: ConversionStep) -> None:
    _bind_all(step, _call(step, "DecompositionSubgraphIndex", step.graph, step.operands()))


def _if(step: ConversionStep) -> None:
    condition, *inputs = step.operands()
    options = {"then_branch": "ThenSubgraphIndex", "else_branch": "ElseSubgraphIndex"}
    if condition.content is not None:
        taken = options["then_branch" if condition.content.item() else "else_branch"]
        _bind_all(step, _call(step, taken, step.graph, inputs))
        return
    branches = {attribute: step.graph.body() for attribute in options}
    for attribute, branch in branches.items():
        results = _call(step, options[attribute], branch, inputs)
        _check_has_no_effect(branch)
        for result in results:
            add_output(branch, result, f"{step.name}/{attribute}")
    if _types(branches["then_branch"].outputs) != _types(branches["else_branch"].outputs):
        raise InexpressibleError("its branches give results of different shapes")
    outputs = [_like(result, step.graph, step.name) for result in results]
    step.append(
        DraftNode(
            "If", step.name, [condition.reshaped(()).stored()], [one.value for one in outputs], dict(branches)
        )
    )
    _bind_all(step, outputs)


def _while(step: ConversionStep) -> None:
    conversion, state = step.scope.conversion, step.operands()
    test, body = (
        conversion.contents.subgraphs[step.callee(f"{part}SubgraphIndex")] for part in ("Cond", "Body")
    )
    if _variable_tensors(test):
        raise InexpressibleError("its condition keeps state")
    trips = trip_count(test, body, [operand.content for operand in state])
    # Carry only the values that the body changes. It reads unchanged values, such as weights, from the outer
    # graph.
    carried = [
        at for at, pair in enumerate(zip(body.inputs, body.outputs, strict=True)) if pair[0] != pair[1]
    ]
    count = len(state)
    state += map(step.scope.held_value, _variable_tensors(body))
    carried += range(count, len(state))
    kept, had_guessed = len(conversion.kept), conversion.has_guessed

    counter, going = (
        DraftValue(f"{step.name}/pass", ir.DataType.INT64, ()),
        DraftValue(f"{step.name}/goes", ir.DataType.BOOL, ()),
    )
    graph = step.graph.body([counter, going])
    inner = [_like(one, graph, one.value.name) if at in carried else one for at, one in enumerate(state)]
    graph.inputs += [inner[at].value for at in carried]
    results = _run_iteration(step, body, graph, inner)
    goes_on = ConvertedOperand(graph, going, ()) if trips is not None else _condition(step, graph, results)
    add_output(graph, goes_on, f"{step.name}/goes_on")
    for at in carried:
        add_output(graph, results[at], f"{step.name}/next")

    keeps_shapes = _types(graph.outputs[1:]) == _types(graph.inputs[2:])
    if trips is not None and (not keeps_shapes or len(conversion.kept) > kept):
        # Unroll the loop. The counter is then a constant in each iteration, and so are the sizes that depend
        # on it.
        del conversion.kept[kept:]
        conversion.has_guessed = had_guessed
        for _ in range(trips):
            state = _run_iteration(step, body, step.graph, state)
        _bind_all(step, state[:count])
        return
    _check_has_no_effect(graph)
    if not keeps_shapes:
        raise InexpressibleError("its state changes shape from one iteration to the next")
    limit = None if trips is None else constant(np.array(trips, np.int64), f"{step.name}/passes")
    enters = _condition(step, step.graph, state).stored() if trips is None else constant(np.array(True))
    outputs = [_like(one, step.graph, step.name) if at in carried else one for at, one in enumerate(state)]
    initial = [state[at].as_in_file() for at in carried]
    values = [outputs[at].value for at in carried]
    step.append(DraftNode("Loop", step.name, [limit, enters, *initial], values, {"body": graph}))
    _bind_all(step, outputs[:count])


def _condition(
    step: ConversionStep, graph: DraftGraph, state: Sequence[ConvertedOperand]
) -> ConvertedOperand:
    (condition,) = _call(step, "CondSubgraphIndex", graph, state[: len(step.operator.inputs)])
    return condition.reshaped(())


CONVERTERS: dict[str, Converter] = {"IF": _if, "STABLEHLO_COMPOSITE": _composite, "WHILE": _while}
