"""Decompositions of matrix products and recurrent layers."""

from math import isqrt

from npusweep.compiler.decompositions.builder import WIDE_BYTES, DecompositionBuilder
from npusweep.compiler.plan.operations import Box, Decomposition, Operand
from npusweep.ir.operators import kinds

# A matrix's rows are folded into an image of at most this height.
_MOST_FOLDS = 64


def matrix_product(builder: DecompositionBuilder) -> Decomposition:
    [loops] = builder.group.work.products
    groups, rows, depth, columns = loops.groups, loops.pixels, loops.input_channels, loops.output_channels
    source, result = builder.source, builder.result
    if builder.group.work.weights or builder.own_inputs < 2:
        # The matrix's rows are folded into a nearly square image, so that they fill the array's block of
        # pixels.
        height = max(side for side in range(1, min(isqrt(rows), _MOST_FOLDS) + 1) if rows % side == 0)
        source, result = (
            source._replace(box=Box(height, rows // height, depth)),
            result._replace(box=Box(height, rows // height, columns)),
        )
        builder.add("product", [source], result, weight_share=1 / groups, repeats=groups)
        return builder.finish()
    second = builder.inputs[1]
    if not builder.uses("activation-product"):
        reads = [source._replace(box=Box(1, rows, depth)), second._replace(box=Box(1, columns, depth))]
        builder.add("product", reads, result._replace(box=Box(1, rows, columns)), repeats=groups)
        return builder.finish()
    # The MAC array takes only constant weights. So each column of the result is computed by an elementwise
    # multiplication followed by a sum.
    box = Box(groups, rows, depth)
    # The sum overlaps with the multiplication. Vela counts one byte written and one byte read per product.
    products = builder.scratch(0, box, WIDE_BYTES, plain=True)._replace(hidden=True, counted_bytes=1)
    builder.add("elementwise", [source.viewed(box)], products, functions=("widen",), repeats=columns)
    builder.add(
        "sum", [products._replace(element_bytes=1)], result.viewed(Box(groups, rows, 1)), repeats=columns
    )
    return builder.finish("a multiplication and a sum for each column")._replace(scratch_with_inputs=True)


def recurrent(builder: DecompositionBuilder, kind: kinds.Recurrent) -> Decomposition:
    """Decompose a recurrent layer.

    In each time step, every gate takes two matrix products, their sum and a table look-up. The cell state is
    kept in 16 bits.
    """
    width_bytes, hidden = builder.source.element_bytes, Box(1, kind.batch, kind.hidden_size)
    state, cell = Operand(hidden, width_bytes, "state", plain=True), Operand(hidden, 2, "state", plain=True)
    gate = builder.scratch(0, hidden._replace(height=kind.gates), 2)._replace(box=hidden)
    gate_runs, depth = kind.steps * kind.gates, kind.input_size + kind.hidden_size
    for source in (builder.source.viewed(Box(1, kind.batch, kind.input_size)), state):
        share = source.box.channels / (depth * kind.gates * kind.directions)
        builder.add("product", [source], gate, weight_share=share, repeats=gate_runs)
    if not builder.chains:
        builder.apply([gate, gate], gate, "add", repeats=gate_runs)
    builder.copy(gate, gate, repeats=kind.steps * (kind.gates - 1))
    builder.apply([cell, gate], cell, "multiply", "multiply", "add", "multiply", repeats=kind.steps)
    # Three copies load the cell state, clip it and apply tanh. A fourth writes the hidden state to the
    # output.
    builder.copy(cell, cell, repeats=3 * kind.steps)
    builder.copy(state, builder.result.viewed(hidden), repeats=kind.steps)
    return builder.finish("products and tables for each step")
