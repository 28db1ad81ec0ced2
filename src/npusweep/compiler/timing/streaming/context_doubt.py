"""Find out whether a network is so close to filling one context that the count of contexts is in doubt.

The step from one context to two is steep, because a single context is never loaded again.
"""

from dataclasses import replace

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.streaming.context_search import contexts_between, fastest_boundaries
from npusweep.compiler.timing.streaming.keys import StreamingHardware
from npusweep.compiler.timing.streaming.stage_graph import stage_graph

# The count is in doubt if a network needs between 1 ÷ DOUBT and DOUBT times what one context has room for.
DOUBT = 1.25


def fullness(plan: Plan, hardware: StreamingHardware) -> float:
    """Return the share of one context's controllers or SRAM, whichever is larger, that the plan needs."""
    return max(
        sum(context.controllers for context in plan.contexts) / hardware.pipeline.controllers,
        sum(context.memory_bytes for context in plan.contexts) / max(1, hardware.sram_bytes),
    )


def other_side_of_threshold(plan: Plan, hardware: StreamingHardware) -> tuple[str, Plan] | None:
    """Return the plan with one context if it has several, or the reverse, and say why that may happen."""
    share = fullness(plan, hardware)
    if not 1 / DOUBT < share < DOUBT:
        return None
    graph = stage_graph(plan, hardware)
    if any(graph.barriers):
        return None
    is_one = plan.context_count == 1
    room = share * (1 / DOUBT if is_one else DOUBT)
    other = hardware.with_values(
        {"sram_kib": hardware.sram_kib * room, "pipeline.controllers": hardware.pipeline.controllers * room}
    )
    boundaries = fastest_boundaries(graph, plan, other) if is_one else [0, len(graph.stages)]
    rival = replace(plan, contexts=tuple(contexts_between(boundaries, graph, plan, other)))
    counts = (
        f"{rival.context_count} contexts instead of one"
        if is_one
        else f"one context instead of {plan.context_count}"
    )
    return (
        f"the model needs {share:.0%} of a context, so it may take {counts}",
        rival,
    )
