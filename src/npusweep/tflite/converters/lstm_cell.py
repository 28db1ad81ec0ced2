"""One direction of an LSTM over a sequence: ONNX's LSTM where that can express the cell, and else a Scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from tflite import ActivationFunctionType as Activation

from npusweep.tflite.contents import Quantisation
from npusweep.tflite.failures import InvalidError, MalformedError
from npusweep.tflite.onnx_graph import Node, Value, constant
from npusweep.tflite.operand import Operand
from npusweep.tflite.step import Step

# TFLite lists its gates as input, forget, cell, output. It has no peephole for the cell gate.
_INPUT, _FORGET, _CELL, _OUTPUT = range(4)
_ONNX_GATES = (_INPUT, _OUTPUT, _FORGET, _CELL)
ONNX_ACTIVATIONS = {Activation.TANH: "Tanh", Activation.RELU: "Relu"}
# Keras's converter always clips the cell at 10. ONNX's LSTM can't, and a Scan would be costed as host work.
# Tanh is flat out there, so only a cell that goes past the clip and then comes back differs without it.
_DISTANT_CLIP = 8.0
_NORMALISATION_EPSILON = 1e-8


@dataclass(frozen=True)
class Cell:
    """The dictionaries are by gate. The input gate is missing where it is one minus the forget gate."""

    input_weights: dict[int, Operand]
    recurrent_weights: dict[int, Operand]
    peepholes: dict[int, Operand]
    biases: dict[int, Operand]
    norms: dict[int, Operand]
    projection: Operand | None
    projection_bias: Operand | None


def read_cell(step: Step, first: int, norms_at: int | None = None) -> Cell:
    """From the seventeen inputs that start at `first`."""
    data = step.operand()

    def by_gate(start: int, gates: Sequence[int] = range(4)) -> dict[int, Operand]:
        return {gate: step.weights(at, data) for at, gate in enumerate(gates, start) if step.has(at)}

    projection = by_gate(first + 15, range(2))
    cell = Cell(
        by_gate(first),
        by_gate(first + 4),
        by_gate(first + 8, (_INPUT, _FORGET, _OUTPUT)),
        by_gate(first + 11),
        {} if norms_at is None else by_gate(norms_at),
        projection.get(0),
        projection.get(1),
    )
    if (
        not {_FORGET, _CELL, _OUTPUT}
        <= set(cell.input_weights)
        == set(cell.recurrent_weights)
        <= set(cell.biases)
    ):
        raise MalformedError("it lacks the weights or the bias of a gate")
    units, width = cell.recurrent_weights[_OUTPUT].shape
    for parts, shape in (
        (cell.input_weights, (units, data.shape[-1])),
        (cell.recurrent_weights, (units, width)),
    ):
        if any(part.shape != shape for part in parts.values()):
            raise InvalidError(f"its gates' weights are not all {list(shape)}")
    return cell


def run_cell(
    step: Step, cell: Cell, sequence: Value, state: Sequence[Value | None], *, backward: bool = False
) -> list[Value]:
    """The output at each step, the last output and the last cell state.

    `sequence` is [time, batch, features]. `state` is the first output and cell state, None for zeros.
    """
    clip, activation = step.option("CellClip"), step.option("FusedActivationFunction")
    # From zero, a cell of tanh grows by less than one a step.
    may_clip = clip > 0 and (
        sequence.shape[0] > clip or activation != Activation.TANH or state[1] is not None
    )
    if (
        len(cell.input_weights) < 4
        or len(cell.peepholes) not in (0, 3)
        or cell.norms
        or cell.projection
        or activation not in ONNX_ACTIVATIONS
        or (may_clip and (clip < _DISTANT_CLIP or activation != Activation.TANH))
    ):
        return _scan(step, cell, sequence, state, backward)
    if may_clip:
        step.scope.conversion.notes.append(f"An LSTM's clipping of its cell state at ±{clip:g} is left out.")
    units = cell.recurrent_weights[_OUTPUT].shape[0]
    biases = [cell.biases[gate] for gate in _ONNX_GATES]
    # ONNX has a second bias, for the recurrent product.
    biases += [replace(one, value=constant(np.zeros(units, one.value.dtype.numpy()))) for one in biases]
    return step.add_several(
        "LSTM",
        3,
        sequence,
        stacked(step, [cell.input_weights[gate] for gate in _ONNX_GATES]),
        stacked(step, [cell.recurrent_weights[gate] for gate in _ONNX_GATES]),
        stacked(step, biases),
        None,
        *(value and step.reshape(value, (1, sequence.shape[1], units)) for value in state),
        stacked(step, [cell.peepholes[gate] for gate in _ONNX_GATES[:3]]) if cell.peepholes else None,
        hidden_size=units,
        direction="reverse" if backward else None,
        activations=None
        if activation == Activation.TANH
        else ["Sigmoid", *[ONNX_ACTIVATIONS[activation]] * 2],
    )


def stacked(step: Step, parts: Sequence[Operand]) -> Value:
    """The parts one below the other, under a new first axis. Quantised ones stay quantised."""
    first, contents = parts[0], [part.content for part in parts if part.content is not None]
    by_row = [one for part in parts if (one := part.quantisation) and not one.block_size and not one.axis]
    is_uniform = len({part.value.dtype for part in parts}) == 1 and len(contents) == len(parts)
    if not is_uniform or len(by_row) != (len(parts) if first.quantisation else 0):
        joined = step.add("Concat", *(part.real() for part in parts), axis=0)
        return step.reshape(joined, (1, *joined.shape))
    quantisation = None
    if by_row:
        scale = np.concatenate([np.broadcast_to(one.scale, first.shape[:1]) for one in by_row])
        zero_point = np.concatenate([np.broadcast_to(one.zero_point, first.shape[:1]) for one in by_row])
        quantisation = Quantisation(scale, zero_point, axis=1)
    value = constant(np.concatenate(contents)[None], first.value.name)
    return replace(first, value=value, order=tuple(range(len(value.shape))), quantisation=quantisation).real()


def _scan(
    step: Step, cell: Cell, sequence: Value, state: Sequence[Value | None], backward: bool
) -> list[Value]:
    steps, batch, features = sequence.shape
    units, width = cell.recurrent_weights[_OUTPUT].shape
    shapes = {"output": (batch, width), "cell": (batch, units), "input": (batch, features)}
    zero = np.zeros((), sequence.dtype.numpy())
    initial = [
        step.reshape(value, shape) if value else step.add("Expand", zero, shape)
        for value, shape in zip(state, shapes.values(), strict=False)
    ]
    body = step.graph.body(
        [Value(f"{step.name}/{name}", sequence.dtype, shape) for name, shape in shapes.items()]
    )
    inside = Step(replace(step.scope, graph=body), step.operator)
    output, memory = _advance(inside, cell, *body.inputs)
    if (output.shape, memory.shape) != (shapes["output"], shapes["cell"]):
        raise InvalidError("its weights don't fit each other")
    body.outputs += [output, memory, inside.add("Identity", output)]
    results = [replace(value) for value in (output, memory)]
    results.append(replace(output, shape=(steps, *output.shape)))
    directions = {f"scan_{end}_directions": [int(backward)] for end in ("input", "output")}
    step.append(
        Node(
            "Scan",
            step.name,
            [*initial, sequence],
            results,
            {"body": body, "num_scan_inputs": 1, **directions},
        )
    )
    return [results[2], *results[:2]]


def _advance(step: Step, cell: Cell, previous: Value, memory: Value, features: Value) -> tuple[Value, Value]:
    def before_activation(gate: int, peeped: Value) -> Value:
        bias = cell.biases[gate].real()
        total = step.add(
            "Add",
            step.add(
                "Gemm", features, cell.input_weights[gate].real(), None if cell.norms else bias, transB=1
            ),
            step.add("Gemm", previous, cell.recurrent_weights[gate].real(), transB=1),
        )
        if gate in cell.peepholes:
            total = step.add("Add", total, step.add("Mul", peeped, cell.peepholes[gate].real()))
        if gate not in cell.norms:
            return total
        return step.add(
            "LayerNormalization", total, cell.norms[gate].real(), bias, epsilon=_NORMALISATION_EPSILON
        )

    def clipped(value: Value, option: str) -> Value:
        bound = step.option(option)
        return step.add("Clip", value, -bound, bound) if bound > 0 else value

    forget = step.add("Sigmoid", before_activation(_FORGET, memory))
    admit = (
        step.add("Sigmoid", before_activation(_INPUT, memory))
        if _INPUT in cell.input_weights
        else step.add("Sub", np.ones((), forget.dtype.numpy()), forget)
    )
    fresh = step.add("Mul", admit, step.activated(before_activation(_CELL, memory)))
    memory = clipped(step.add("Add", step.add("Mul", forget, memory), fresh), "CellClip")
    output = step.add("Mul", step.add("Sigmoid", before_activation(_OUTPUT, memory)), step.activated(memory))
    if cell.projection:
        bias = cell.projection_bias.real() if cell.projection_bias else None
        output = clipped(step.add("Gemm", output, cell.projection.real(), bias, transB=1), "ProjClip")
    return output, memory
