"""Recipes for elementwise operators and copies."""

from math import prod

from npusweep.compiler.decompositions.steps import Steps
from npusweep.compiler.plan.operations import Box, Operand, Recipe
from npusweep.ir.operators import kinds


def elementwise(steps: Steps) -> Recipe:
    node, result = steps.group.main, steps.result
    if steps.op == "BatchNormalization":
        by_channel = steps.constant(Box(1, 1, result.box.channels))
        steps.apply([steps.apply([steps.source, by_channel], result, "multiply"), by_channel], result, "add")
        return steps.recipe()
    tensors = steps.plan.graph.tensors
    constants = [
        steps.constant(Box(1, 1, tensors[name].elements))
        for name in node.inputs
        if name in tensors and tensors[name].constant
    ]
    first, *others = (*steps.inputs[: steps.own_inputs], *constants)
    steps.apply([first, *others[:1]], result, steps.function_of(node))
    for other in others[1:]:
        steps.apply([result, other], result, steps.function_of(node))
    return steps.recipe()


def movement(steps: Steps) -> Recipe:
    """A copy reads no more than it writes."""
    source, result = steps.source, steps.result
    if isinstance(kind := steps.group.main.kind, kinds.Transpose):
        return _transposition(steps, kind.permutation)
    if steps.op == "Concat":
        for part in steps.inputs[: steps.own_inputs]:
            steps.copy(part, result._replace(box=part.box))
    else:
        for part in steps.outputs:
            steps.copy(source._replace(box=part.box), part)
    return steps.recipe()


def _transposition(steps: Steps, permutation: kinds.Shape) -> Recipe:
    source, result, rules = steps.source, steps.result, steps.device.hardware.operation_rules

    def move(target: Operand, repeats: int = 1) -> None:
        if rules and rules.transposes_by_dma:
            steps.add("dma", [source], target, repeats=repeats)
        else:
            steps.copy(source, target._replace(box=source.box, scattered=True), repeats)

    passes = _passes(steps.group.inputs[0].shape, permutation) if steps.uses("transpose") else 1
    if passes > 1:
        move(steps.scratch(0, result.box, result.element_bytes, plain=True), passes - 1)
    move(result)
    return steps.recipe("transpositions of three axes" if passes > 1 else None)


def _passes(shape: kinds.Shape, permutation: kinds.Shape) -> int:
    """One pass permutes three axes. More are sorted by swaps, and an inner axis goes to an end and back."""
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
