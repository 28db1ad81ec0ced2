"""Try layouts that suit off-chip memory, which is slow for short bursts, if a plan is short of SRAM."""

from dataclasses import replace

from npusweep.compiler.memory.activation_memory import place_activations
from npusweep.compiler.memory.sram_fitting import fit_into_sram
from npusweep.compiler.passes.cost_keys import find_cost_keys
from npusweep.compiler.passes.layouts import search_layouts, with_layouts
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import latency_ms_of


def try_off_chip_layouts(plan: Plan, costs: CostModel) -> Plan:
    """Return the faster of this plan and a plan whose layouts are chosen as if every activation spilled.

    Neither set of layouts depends on the SRAM's size, so more SRAM still never makes a plan slower.
    """
    if not plan.short_of_sram or costs.device.hardware.dram_mib == 0:
        return plan
    unconstrained = place_activations(plan, costs)
    spilled = tuple(buffer._replace(memory="dram") for buffer in unconstrained.activations)
    off_chip = find_cost_keys(replace(unconstrained, activations=spilled), costs)
    other_search = search_layouts(off_chip, costs)
    solution, other_solution = plan.layout_search.solution, other_search.solution
    if other_solution.picks == solution.picks:
        return plan
    other = with_layouts(off_chip, costs, other_search)
    activations = tuple(
        buffer._replace(layout=laid_out.layout)
        for buffer, laid_out in zip(unconstrained.activations, other.activations, strict=True)
    )
    other = fit_into_sram(replace(other, activations=activations, cost_keys=plan.cost_keys), costs)
    if latency_ms_of(other, costs) >= latency_ms_of(plan, costs):
        return plan
    # The minimum SRAM, and the savings from layout planning and from free I/O layouts, are still reported for
    # the plan whose activations are on chip.
    search = plan.layout_search._replace(solution=solution._replace(proven=other_solution.proven))
    return replace(other, min_sram_bytes=plan.min_sram_bytes, layout_search=search)
