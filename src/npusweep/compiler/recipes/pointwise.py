"""Recipes for elementwise operators and copies."""

from npusweep.compiler.recipes.steps import Steps, function_of
from npusweep.operators import kinds
from npusweep.plan.operations import Box, Recipe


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
    steps.apply([first, *others[:1]], result, function_of(node.op))
    for other in others[1:]:
        steps.apply([result, other], result, function_of(node.op))
    return steps.recipe()


def movement(steps: Steps) -> Recipe:
    """A copy reads no more than it writes."""
    source, result, blocks = steps.source, steps.result, steps.device.blocks
    if isinstance(steps.group.main.kind, kinds.Transpose) and blocks and blocks.transposes_by_dma:
        steps.add("dma", [source], result)
    elif isinstance(steps.group.main.kind, kinds.Transpose):
        steps.copy(source, result._replace(box=source.box, scattered=True))
    elif steps.op == "Concat":
        for part in steps.inputs[: steps.own_inputs]:
            steps.copy(part, result._replace(box=part.box))
    else:
        for part in steps.outputs:
            steps.copy(source._replace(box=part.box), part)
    return steps.recipe()
