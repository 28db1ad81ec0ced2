"""Convert one direction of a TFLite LSTM, to ONNX's LSTM if that can express the cell and else to a Scan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tflite import ActivationFunctionType as FusedActivation

from npusweep.frontend.tflite.axis_order import file_order
from npusweep.frontend.tflite.contents import Quantisation
from npusweep.frontend.tflite.failures import InvalidError, MalformedError
from npusweep.frontend.tflite.onnx_graph import DraftNode, DraftValue, constant
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep
from npusweep.ir.lowering.tflite_markers import CLIPPED_LSTM

# TFLite lists its gates as input, forget, cell, output. It has no peephole for the cell gate.
_INPUT, _FORGET, _CELL, _OUTPUT = range(4)
_ONNX_GATES = (_INPUT, _OUTPUT, _FORGET, _CELL)
ONNX_ACTIVATIONS = {FusedActivation.TANH: "Tanh", FusedActivation.RELU: "Relu"}
_NORMALISATION_EPSILON = 1e-8


@dataclass(frozen=True)
class LstmCell:
    """The weights of an LSTM cell. Each dictionary is keyed by gate.

    The input gate is absent if the cell couples it to the forget gate (CIFG), as one minus the forget gate.
    """

    input_weights: dict[int, ConvertedOperand]
    recurrent_weights: dict[int, ConvertedOperand]
    peepholes: dict[int, ConvertedOperand]
    biases: dict[int, ConvertedOperand]
    norms: dict[int, ConvertedOperand]
    projection: ConvertedOperand | None
    projection_bias: ConvertedOperand | None


def read_cell(step: ConversionStep, first: int, norms_at: int | None = None) -> LstmCell:
    """Read a cell's weights from the operator's seventeen inputs that start at index `first`."""
    data = step.operand()

    def by_gate(start: int, gates: Sequence[int] = range(4)) -> dict[int, ConvertedOperand]:
        return {gate: step.weights(at, data) for at, gate in enumerate(gates, start) if step.has(at)}

    projection = by_gate(first + 15, range(2))
    cell = LstmCell(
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
    step: ConversionStep,
    cell: LstmCell,
    sequence: DraftValue,
    state: Sequence[DraftValue | None],
    *,
    backward: bool = False,
) -> list[DraftValue]:
    """Run the cell over a sequence. Return every step's output, the last output and the last cell state.

    `sequence` is [time, batch, features]. `state` holds the initial output and the initial cell state, each
    None if it is all zeros.
    """
    clip, activation = step.option("CellClip"), step.option("FusedActivationFunction")
    # With tanh, a cell state that starts at zero grows by less than 1 per time step. So the clip can't take
    # effect in a sequence that is no longer than the clip value.
    may_clip = clip > 0 and (
        sequence.shape[0] > clip or activation != FusedActivation.TANH or state[1] is not None
    )
    if (
        len(cell.input_weights) < 4
        or len(cell.peepholes) not in (0, 3)
        or cell.norms
        or cell.projection
        or activation not in ONNX_ACTIVATIONS
    ):
        return _scan(step, cell, sequence, state, backward)
    units = cell.recurrent_weights[_OUTPUT].shape[0]
    biases = [cell.biases[gate] for gate in _ONNX_GATES]
    # ONNX's LSTM takes a second set of biases, for the recurrent product. TFLite has none, so they are zero.
    biases += [replace(one, value=constant(np.zeros(units, one.value.dtype.numpy()))) for one in biases]
    weights = [
        stacked(step, [cell.input_weights[gate] for gate in _ONNX_GATES]),
        stacked(step, [cell.recurrent_weights[gate] for gate in _ONNX_GATES]),
        stacked(step, biases),
    ]
    peepholes = [stacked(step, [cell.peepholes[gate] for gate in _ONNX_GATES[:3]])] if cell.peepholes else []
    if may_clip:
        return _clipped_lstm(step, [*weights, *peepholes], sequence, state, backward)
    return step.add_several(
        "LSTM",
        3,
        sequence,
        *weights,
        None,
        *(value and step.reshape(value, (1, sequence.shape[1], units)) for value in state),
        *peepholes,
        hidden_size=units,
        direction="reverse" if backward else None,
        activations=None
        if activation == FusedActivation.TANH
        else ["Sigmoid", *[ONNX_ACTIVATIONS[activation]] * 2],
    )


def stacked(step: ConversionStep, parts: Sequence[ConvertedOperand]) -> DraftValue:
    """Concatenate weights along their first axis and add a leading axis of 1, as ONNX's LSTM and RNN expect.

    Quantised constants stay quantised if their scales are per tensor or per row.
    """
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
    step: ConversionStep,
    cell: LstmCell,
    sequence: DraftValue,
    state: Sequence[DraftValue | None],
    backward: bool,
) -> list[DraftValue]:
    units, width = cell.recurrent_weights[_OUTPUT].shape
    initial = _initial_state(step, sequence, state, (width, units))
    return _scanned(step, lambda *_: cell, initial, sequence, backward)


def _clipped_lstm(
    step: ConversionStep,
    weights: Sequence[DraftValue],
    sequence: DraftValue,
    state: Sequence[DraftValue | None],
    backward: bool,
) -> list[DraftValue]:
    """Convert an LSTM that clips its cell state, which ONNX's LSTM can't do, to a Scan.

    The Scan is marked and takes its weights in the LSTM operator's format, so that it can be timed as an
    LSTM.
    """
    initial = _initial_state(step, sequence, state, [weights[1].shape[-1]] * 2)
    return _scanned(step, _unstacked, [*initial, *weights], sequence, backward, marker=CLIPPED_LSTM)


def _initial_state(
    step: ConversionStep, sequence: DraftValue, state: Sequence[DraftValue | None], widths: Sequence[int]
) -> list[DraftValue]:
    zero, shapes = np.zeros((), sequence.dtype.numpy()), [(sequence.shape[1], width) for width in widths]
    return [
        step.reshape(value, shape) if value else step.add("Expand", zero, shape)
        for value, shape in zip(state, shapes, strict=True)
    ]


def _unstacked(step: ConversionStep, weights: Sequence[DraftValue]) -> LstmCell:
    """Split weights, biases and any peepholes from the format of ONNX's LSTM into a cell's separate gates."""
    units = weights[1].shape[-1]

    def by_gate(value: DraftValue) -> dict[int, ConvertedOperand]:
        count = value.shape[1] // units
        parts = step.add_several("Split", count, step.reshape(value, value.shape[1:]), num_outputs=count)
        order = file_order(len(value.shape) - 1)
        return {
            gate: ConvertedOperand(step.graph, part, order)
            for gate, part in zip(_ONNX_GATES, parts, strict=False)
        }

    input_weights, recurrent_weights, biases, *peepholes = map(by_gate, weights)
    return LstmCell(input_weights, recurrent_weights, next(iter(peepholes), {}), biases, {}, None, None)


def _scanned(
    step: ConversionStep,
    cell_of: Callable[[ConversionStep, Sequence[DraftValue]], LstmCell],
    carried: Sequence[DraftValue],
    sequence: DraftValue,
    backward: bool,
    marker: str | None = None,
) -> list[DraftValue]:
    """Run the cell in a Scan. Return every step's output, the last output and the last cell state.

    `carried` holds the Scan's state: the initial output, the initial cell state, and then any weights from
    which `cell_of` builds the cell.
    """
    inputs = [DraftValue(f"{step.name}/carried", one.dtype, one.shape) for one in carried]
    body = step.graph.body([*inputs, DraftValue(f"{step.name}/input", sequence.dtype, sequence.shape[1:])])
    body.metadata.update({marker: "1"} if marker else {})
    inside = ConversionStep(replace(step.scope, graph=body), step.operator)
    output, cell_state = _advance(inside, cell_of(inside, inputs[2:]), inputs[0], inputs[1], body.inputs[-1])
    if (output.shape, cell_state.shape) != (inputs[0].shape, inputs[1].shape):
        raise InvalidError("its weights don't fit each other")
    body.outputs += [output, cell_state, *(inside.add("Identity", one) for one in (*inputs[2:], output))]
    results = [replace(value) for value in body.outputs]
    results[-1].shape = (sequence.shape[0], *output.shape)
    directions = {f"scan_{end}_directions": [int(backward)] for end in ("input", "output")}
    attributes = {"body": body, "num_scan_inputs": 1, **directions}
    step.append(DraftNode("Scan", step.name, [*carried, sequence], results, attributes))
    return [results[-1], *results[:2]]


def _advance(
    step: ConversionStep, cell: LstmCell, previous: DraftValue, cell_state: DraftValue, features: DraftValue
) -> tuple[DraftValue, DraftValue]:
    """Add the nodes for one time step of the cell, and return the new output and the new cell state."""

    def before_activation(gate: int, peephole_input: DraftValue) -> DraftValue:
        bias = cell.biases[gate].real()
        total = step.add(
            "Add",
            step.add(
                "Gemm", features, cell.input_weights[gate].real(), None if cell.norms else bias, transB=1
            ),
            step.add("Gemm", previous, cell.recurrent_weights[gate].real(), transB=1),
        )
        if gate in cell.peepholes:
            total = step.add("Add", total, step.add("Mul", peephole_input, cell.peepholes[gate].real()))
        if gate not in cell.norms:
            return total
        return step.add(
            "LayerNormalization", total, cell.norms[gate].real(), bias, epsilon=_NORMALISATION_EPSILON
        )

    def clipped(value: DraftValue, option: str) -> DraftValue:
        bound = step.option(option)
        return step.add("Clip", value, -bound, bound) if bound > 0 else value

    forget_gate = step.add("Sigmoid", before_activation(_FORGET, cell_state))
    input_gate = (
        step.add("Sigmoid", before_activation(_INPUT, cell_state))
        if _INPUT in cell.input_weights
        else step.add("Sub", np.ones((), forget_gate.dtype.numpy()), forget_gate)
    )
    admitted = step.add("Mul", input_gate, step.activated(before_activation(_CELL, cell_state)))
    cell_state = clipped(step.add("Add", step.add("Mul", forget_gate, cell_state), admitted), "CellClip")
    output = step.add(
        "Mul", step.add("Sigmoid", before_activation(_OUTPUT, cell_state)), step.activated(cell_state)
    )
    if cell.projection:
        bias = cell.projection_bias.real() if cell.projection_bias else None
        output = clipped(step.add("Gemm", output, cell.projection.real(), bias, transB=1), "ProjClip")
    return output, cell_state
