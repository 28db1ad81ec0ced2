"""Find the layers that a GPU's toolchain runs inside one attention kernel."""

from collections.abc import Iterator
from dataclasses import replace

from npusweep.compiler.plan.plan import Group, Plan


def with_attention_kernels(plan: Plan) -> Plan:
    """Mark each layer that runs inside the kernel of attention's second product.

    They are the first product, the Softmax, and the steps that only scale, mask, split or reorder their data.
    Each keeps its own row and its arithmetic, but is not launched and moves no tensor.
    """
    inside = {
        at
        for position, group in enumerate(plan.groups)
        if group.work.category == "softmax"
        for at in _attention_around(plan, position)
    }
    groups = (
        group._replace(work=group.work._replace(is_inside_kernel=True)) if at in inside else group
        for at, group in enumerate(plan.groups)
    )
    return replace(plan, groups=tuple(groups)) if inside else plan


def _attention_around(plan: Plan, softmax: int) -> list[int]:
    """Return the positions of the marked layers, or nothing unless the Softmax is between two products."""
    steps = list(_feeding(plan, plan.groups[softmax]))
    first = next((at for at in steps if _is_attention(plan.groups[at])), None)
    readers = [plan.groups[softmax]]
    while len(readers) == 1 and not _is_attention(readers[0]) and len(readers[0].outputs) == 1:
        if readers[0] is not plan.groups[softmax] and not _is_light(readers[0]):
            return []
        readers = plan.index.consumers(readers[0].outputs[0].name)
    if first is None or len(readers) != 1 or not _is_attention(readers[0]):
        return []
    steps += [*_feeding(plan, plan.groups[first]), *_feeding(plan, readers[0])]
    return [softmax, first, *(at for at in steps if _is_light(plan.groups[at]))]


def _feeding(plan: Plan, group: Group, depth: int = 6) -> Iterator[int]:
    """Yield the producers of a group's inputs, and go on through those that are light."""
    for tensor in group.inputs:
        yield (at := plan.index.producer_at[tensor.name])
        producer = plan.groups[at]
        if depth and _is_light(producer):
            yield from _feeding(plan, producer, depth - 1)


def _is_attention(group: Group) -> bool:
    return group.work.category == "matmul" and not group.work.weights


def _is_light(group: Group) -> bool:
    """Return whether the group only scales, splits or reorders one activation."""
    is_simple = group.unit is None or group.work.category in ("movement", "elementwise")
    return is_simple and len(group.inputs) == 1 and not group.is_model_io
