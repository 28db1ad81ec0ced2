"""Recipes for matrix products and recurrent layers."""

from math import isqrt

from npusweep.compiler.decompositions.steps import WIDE_BYTES, Steps
from npusweep.compiler.plan.operations import Box, Operand, Recipe
from npusweep.ir.operators import kinds

# Rows are folded into no taller an image than this.
_MOST_FOLDS = 64


def matrix_product(steps: Steps) -> Recipe:
    [loops] = steps.group.work.products
    groups, rows, depth, columns = loops.groups, loops.pixels, loops.input_channels, loops.output_channels
    source, result = steps.source, steps.result
    if steps.group.work.weights or steps.own_inputs < 2:
        # As a square image, the rows fill the array's block of pixels.
        height = max(side for side in range(1, min(isqrt(rows), _MOST_FOLDS) + 1) if rows % side == 0)
        source, result = (
            source._replace(box=Box(height, rows // height, depth)),
            result._replace(box=Box(height, rows // height, columns)),
        )
        steps.add("product", [source], result, weight_share=1 / groups, repeats=groups)
        return steps.recipe()
    second = steps.inputs[1]
    if not steps.uses("activation-product"):
        reads = [source._replace(box=Box(1, rows, depth)), second._replace(box=Box(1, columns, depth))]
        steps.add("product", reads, result._replace(box=Box(1, rows, columns)), repeats=groups)
        return steps.recipe()
    # The array takes only constant weights. So each column is multiplied out, and its products are summed.
    box = Box(groups, rows, depth)
    # The products are summed while the multiplying goes on. Vela counts one byte each way for each.
    products = steps.scratch(0, box, WIDE_BYTES, plain=True)._replace(hidden=True, counted_bytes=1)
    steps.add("elementwise", [source.viewed(box)], products, functions=("widen",), repeats=columns)
    steps.add(
        "sum", [products._replace(element_bytes=1)], result.viewed(Box(groups, rows, 1)), repeats=columns
    )
    return steps.recipe("a multiplication and a sum for each column")._replace(scratch_with_inputs=True)


def recurrent(steps: Steps, kind: kinds.Recurrent) -> Recipe:
    """In each step, every gate has two products, their sum and a table. The cell is kept in 16 bits."""
    width_bytes, hidden = steps.source.element_bytes, Box(1, kind.batch, kind.hidden_size)
    state, cell = Operand(hidden, width_bytes, "state", plain=True), Operand(hidden, 2, "state", plain=True)
    gate = steps.scratch(0, hidden._replace(height=kind.gates), 2)._replace(box=hidden)
    gate_runs, depth = kind.steps * kind.gates, kind.input_size + kind.hidden_size
    for source in (steps.source.viewed(Box(1, kind.batch, kind.input_size)), state):
        share = source.box.channels / (depth * kind.gates * kind.directions)
        steps.add("product", [source], gate, weight_share=share, repeats=gate_runs)
    if not steps.chains:
        steps.apply([gate, gate], gate, "add", repeats=gate_runs)
    steps.copy(gate, gate, repeats=kind.steps * (kind.gates - 1))
    steps.apply([cell, gate], cell, "multiply", "multiply", "add", "multiply", repeats=kind.steps)
    # The cell is read in, clipped and squashed, and the state is copied out.
    steps.copy(cell, cell, repeats=3 * kind.steps)
    steps.copy(state, steps.result.viewed(hidden), repeats=kind.steps)
    return steps.recipe("products and tables for each step")
