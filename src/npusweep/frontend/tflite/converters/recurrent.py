"""Convert LSTM, RNN and SVDF. TFLite keeps their state in variable tensors, which start at zero."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from tflite import ActivationFunctionType as FusedActivation
from tflite import LSTMKernelType

from npusweep.frontend.tflite.converters.lstm_cell import read_cell, run_cell, stacked
from npusweep.frontend.tflite.converters.products import bias_of
from npusweep.frontend.tflite.failures import InexpressibleError, InvalidError
from npusweep.frontend.tflite.onnx_graph import DraftValue, constant
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep, Converter

_SWAP_TIME_AND_BATCH = (1, 0, 2)
# The name, alpha and beta that ONNX's RNN uses for each TFLite activation.
_RNN_ACTIVATIONS: dict[int, tuple[str, list[float] | None, list[float] | None]] = {
    FusedActivation.NONE: ("Affine", [1.0], [0.0]),
    FusedActivation.RELU: ("Relu", None, None),
    FusedActivation.TANH: ("Tanh", None, None),
}


def _sequence(step: ConversionStep) -> DraftValue:
    """Return the operator's input as [time, batch, features].

    A single-step operator gets a time axis of 1.
    """
    data = step.operand()
    if data.rank == 2:
        return data.reshaped((1, *data.shape)).real()
    if data.rank != 3:
        raise InvalidError(f"its input is {list(data.shape)}, but must have 2 or 3 dimensions")
    return (data if step.option("TimeMajor", True) else data.transposed(_SWAP_TIME_AND_BATCH)).real()


def _write_sequence(step: ConversionStep, value: DraftValue, at: int = 0) -> None:
    """Make a sequence the operator's output `at`, in the layout that the operator declares.

    `value` is [time, batch, units], with or without ONNX's axis for the direction.
    """
    output = step.stored_as(step.output(at), value)
    if step.operand().rank == 2:
        step.bind(output.reshaped(value.shape[-2:]), at)
        return
    output = output.reshaped((value.shape[0], *value.shape[-2:]))
    step.bind(output if step.option("TimeMajor", True) else output.transposed(_SWAP_TIME_AND_BATCH), at)


def _write_both_directions(step: ConversionStep, values: Sequence[DraftValue]) -> None:
    if step.option("MergeOutputs"):
        parts = [step.reshape(value, (value.shape[0], *value.shape[-2:])) for value in values]
        values = [step.add("Concat", *parts, axis=2)]
    for at, value in enumerate(values):
        _write_sequence(step, value, at)


def _state(step: ConversionStep, at: int) -> DraftValue | None:
    """Return the state held in input `at`, or None if the input is absent or still has its initial zeros."""
    if not step.has(at):
        return None
    index = step.operator.inputs[at]
    operand, tensor = step.operand(at), step.scope.subgraph.tensors[index]
    is_fresh = tensor.content is None and operand is step.scope.conversion.constants.get(tensor)
    return None if is_fresh else operand.real()


def _keep_state(step: ConversionStep, at: int, value: DraftValue) -> None:
    """Store the new state in the variable tensor at input `at`, if anything will read that tensor again."""
    if not step.has(at):
        return
    index, subgraph = step.operator.inputs[at], step.scope.subgraph
    tensor, states = subgraph.tensors[index], step.scope.conversion.states
    consumers = sum(index in operator.inputs for operator in subgraph.operators)
    if tensor in states or index in subgraph.outputs or consumers > 1:
        step.scope.operands[index] = step.stored_as(tensor, value).reshaped(tensor.shape)
    if tensor in states:
        states[tensor] = step.scope.operands[index]


def _lstm_direction(
    step: ConversionStep, sequence: DraftValue, first: int, state_at: int, *, backward: bool = False
) -> DraftValue:
    is_bidirectional = step.operator.kind.startswith("BIDIRECTIONAL")
    cell = read_cell(step, first, norms_at=None if is_bidirectional else 20)
    state = [_state(step, at) for at in (state_at, state_at + 1)]
    outputs, *last = run_cell(step, cell, sequence, state, backward=backward)
    for at, value in enumerate(last, state_at):
        _keep_state(step, at, value)
    return outputs


def _lstm(step: ConversionStep) -> None:
    if step.option("KernelType") == LSTMKernelType.BASIC:
        _basic_lstm(step)
    elif step.option("DiagonalRecurrentTensors"):
        raise InexpressibleError("its recurrent weights are diagonal")
    elif len(step.operator.outputs) != 1:
        raise InexpressibleError("it has its state among its outputs, as only the earliest files do")
    else:
        _write_sequence(step, _lstm_direction(step, _sequence(step), 1, 18))


def _basic_lstm(step: ConversionStep) -> None:
    """Convert the BASIC kernel: one time step, one matrix for all gates, and state in ordinary tensors."""
    data = step.operand()
    weights = step.weights(2, data)
    joined = step.add("Concat", data.real(), step.operand(1).real(), axis=-1)
    gates = step.add(
        "Gemm", joined, weights.real(), bias_of(step, 3, data, weights, weights.shape[0]), transB=1
    )
    input_gate, candidate, forget_gate, output_gate = step.add_several(
        "Split", 4, gates, axis=1, num_outputs=4
    )
    cell_state = step.add(
        "Add",
        step.add("Mul", step.add("Sigmoid", input_gate), step.add("Tanh", candidate)),
        step.add("Mul", step.add("Sigmoid", forget_gate), step.operand(4).real()),
    )
    output = step.add("Mul", step.add("Sigmoid", output_gate), step.add("Tanh", cell_state))
    for at, value in enumerate((output, cell_state, joined, gates)):
        step.write(value, at=at)


def _bidirectional_lstm(step: ConversionStep) -> None:
    if step.has(39):
        raise InexpressibleError("it has an auxiliary input")
    direction = partial(_lstm_direction, step, _sequence(step))
    _write_both_directions(step, [direction(1, 35), direction(18, 37, backward=True)])


def _rnn_direction(
    step: ConversionStep, sequence: DraftValue, first: int, *, backward: bool = False
) -> DraftValue:
    if step.option("FusedActivationFunction") not in _RNN_ACTIVATIONS:
        raise InexpressibleError("ONNX's RNN lacks its activation")
    activation, alpha, beta = _RNN_ACTIVATIONS[step.option("FusedActivationFunction")]
    weights, recurrent, bias = (step.weights(at, step.operand()) for at in range(first, first + 3))
    units, state = weights.shape[0], _state(step, first + 3)
    if (weights.shape, recurrent.shape, bias.shape) != ((units, sequence.shape[2]), (units, units), (units,)):
        raise InvalidError("its weights don't fit its input or each other")
    # ONNX's RNN takes a second bias, for the recurrent product. TFLite has none, so it is zero.
    no_bias = replace(bias, value=constant(np.zeros(units, bias.value.dtype.numpy())))
    outputs, last = step.add_several(
        "RNN",
        2,
        sequence,
        *(stacked(step, parts) for parts in ([weights], [recurrent], [bias, no_bias])),
        None,
        state and step.reshape(state, (1, sequence.shape[1], units)),
        hidden_size=units,
        direction="reverse" if backward else None,
        activations=[activation],
        activation_alpha=alpha,
        activation_beta=beta,
    )
    _keep_state(step, first + 3, last)
    return outputs


def _rnn(step: ConversionStep) -> None:
    _write_sequence(step, _rnn_direction(step, _sequence(step), 1))


def _bidirectional_rnn(step: ConversionStep) -> None:
    if step.has(9):
        raise InexpressibleError("it has an auxiliary input")
    direction = partial(_rnn_direction, step, _sequence(step))
    _write_both_directions(step, [direction(1), direction(5, backward=True)])


def _svdf(step: ConversionStep) -> None:
    """Convert SVDF to a Gemm that gives each filter's newest value and a grouped Conv over their history."""
    data, rank = step.operand(), step.option("Rank")
    feature_weights, time_weights = step.weights(1, data), step.weights(2, data)
    (batch, _), (filters, memory) = data.shape, time_weights.shape
    state = step.operand(4)
    if _state(step, 4) is None:
        # Repeat the initial state for each batch item, since the user may have pinned another batch size than
        # the file's.
        state = replace(state, value=constant(np.repeat(np.asarray(state.content)[:1], batch, axis=0)))
    tensor = replace(step.scope.subgraph.tensors[step.operator.inputs[4]], name=f"{step.name}/history")

    newest = step.stored_as(tensor, step.add("Gemm", data.real(), feature_weights.real(), transB=1))
    history: ConvertedOperand = newest.reshaped((batch, filters, 1))
    if memory > 1:
        older = step.add("Slice", state.reshaped((batch, filters, memory)).stored(), [1], [memory], [2])
        parts = [replace(history, value=older).real(), history.real()]
        history = step.stored_as(tensor, step.add("Concat", *parts, axis=2))
    _keep_state(step, 4, history.real())

    units = filters // rank
    kernel = time_weights.reshaped((units, rank, memory)).real()
    result = step.add(
        "Conv", history.real(), kernel, bias_of(step, 3, history, time_weights, units), group=units
    )
    # LiteRT's integer SVDF kernel ignores the fused activation, and only saturates to the output's range.
    result = result if data.quantisation else step.activated(result)
    step.bind(step.stored_as(step.output(), result).reshaped((batch, units)))


CONVERTERS: dict[str, Converter] = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": _bidirectional_lstm,
    "BIDIRECTIONAL_SEQUENCE_RNN": _bidirectional_rnn,
    "LSTM": _lstm,
    "RNN": _rnn,
    "SVDF": _svdf,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": _lstm,
    "UNIDIRECTIONAL_SEQUENCE_RNN": _rnn,
}
