"""Decompositions of elementwise operators, copies and transpositions."""

from math import prod

from npusweep.compiler.decompositions.builder import DecompositionBuilder
from npusweep.compiler.plan.operations import Box, Decomposition, Operand
from npusweep.ir.operators import kinds


def elementwise(builder: DecompositionBuilder) -> Decomposition:
    node, result = builder.group.main, builder.result
    if builder.op == "BatchNormalization":
        by_channel = builder.constant(Box(1, 1, result.box.channels))
        builder.apply(
            [builder.apply([builder.source, by_channel], result, "multiply"), by_channel], result, "add"
        )
        return builder.finish()
    tensors = builder.plan.graph.tensors
    constants = [
        builder.constant(Box(1, 1, tensors[name].elements))
        for name in node.inputs
        if name in tensors and tensors[name].constant
    ]
    first, *others = (*builder.inputs[: builder.own_inputs], *constants)
    builder.apply([first, *others[:1]], result, builder.function_of(node))
    for other in others[1:]:
        builder.apply([result, other], result, builder.function_of(node))
    return builder.finish()


def movement(builder: DecompositionBuilder) -> Decomposition:
    """Decompose an operator that only moves data. Each copy reads only as much as it writes."""
    source, result = builder.source, builder.result
    if isinstance(kind := builder.group.main.kind, kinds.Transpose):
        return _transposition(builder, kind.permutation)
    if builder.op == "Concat":
        for part in builder.inputs[: builder.own_inputs]:
            builder.copy(part, result._replace(box=part.box))
    else:
        for part in builder.outputs:
            builder.copy(source._replace(box=part.box), part)
    return builder.finish()


def _transposition(builder: DecompositionBuilder, permutation: kinds.Shape) -> Decomposition:
    source, result, rules = builder.source, builder.result, builder.device.hardware.operation_rules

    def move(target: Operand, repeats: int = 1) -> None:
        if rules and rules.transposes_by_dma:
            builder.add("dma", [source], target, repeats=repeats)
        else:
            builder.copy(source, target._replace(box=source.box, scattered=True), repeats)

    passes = _passes(builder.group.inputs[0].shape, permutation) if builder.uses("transpose") else 1
    if passes > 1:
        move(builder.scratch(0, result.box, result.element_bytes, plain=True), passes - 1)
    move(result)
    return builder.finish("transpositions of three axes" if passes > 1 else None)


def _passes(shape: kinds.Shape, permutation: kinds.Shape) -> int:
    """Return the number of passes over the tensor that a transposition takes.

    One pass can permute the last three axes. Any other permutation is done by swapping pairs of axes. A swap
    takes one pass, plus two for each inner axis that must be moved to an end and back.
    """
    last = len(shape) - 1
    if prod(shape[:-3]) == 1 and permutation[:-3] == tuple(range(last - 2)):
        return 1
    axes, passes = list(range(len(shape))), 0
    for near, wanted in enumerate(permutation):
        if (far := axes.index(wanted)) != near:
            at_an_end = (near, far) in ((0, 1), (last - 1, last))
            passes += 1 if at_an_end else 1 + 2 * (near != 0) + 2 * (far != last)
            axes[near], axes[far] = wanted, axes[near]
    return passes
