"""The data structures and searches of memory planning, against brute force."""

import random
from itertools import combinations
from math import inf

import pytest
from graphs import device
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import networks

from npusweep.compiler.compile import compile_graph
from npusweep.compiler.memory.addresses import in_gaps, packed
from npusweep.compiler.memory.cascades import cascades_ending_at, steps_of
from npusweep.compiler.memory.lifetimes import Draft, drafts_of
from npusweep.compiler.memory.memory_search import MemorySearch
from npusweep.compiler.memory.occupancy import Occupancy
from npusweep.compiler.memory.sram_demand import SramDemand
from npusweep.compiler.memory.stretches import PricedStep, alone, in_stripes
from npusweep.compiler.timing.cost_model import CostModel


def random_life(rng, group_count):
    return sorted(rng.choices(range(group_count), k=2))


def test_occupancy_equals_a_sum_for_each_group():
    for seed in range(300):
        rng = random.Random(seed)
        in_use = [0] * rng.randint(1, 40)
        occupancy = Occupancy(len(in_use))
        for _ in range(30):
            (first, last), size_bytes = random_life(rng, len(in_use)), rng.choice([0, 1, 5, 90, 1 << 70])
            in_use[first : last + 1] = [size + size_bytes for size in in_use[first : last + 1]]
            assert occupancy.add(first, last, size_bytes) == max(in_use[first : last + 1]), seed


def test_pieces_take_exactly_the_lowest_free_addresses():
    for seed in range(300):
        rng = random.Random(seed)
        arena = packed([Draft([f"a{at}"], *random_life(rng, 12), rng.randint(0, 9)) for at in range(10)])
        positions = sorted(rng.choices(range(12), k=8))
        weights = [Draft([f"w{at}"], one, one, rng.randint(1, 25)) for at, one in enumerate(positions)]
        pieces = in_gaps(weights, arena)
        taken = [set() for _ in range(12)]
        for draft, offset in arena.offsets.items():
            for position in range(draft.first_group, draft.last_group + 1):
                taken[position].update(range(offset, offset + draft.bytes))
        for draft in weights:
            lowest = [at for at in range(400) if at not in taken[draft.first_group]][: draft.bytes]
            own = [(at, piece) for piece, at in pieces.offsets.items() if piece.tensors == draft.tensors]
            assert [address for at, piece in own for address in range(at, at + piece.bytes)] == lowest, seed
            taken[draft.first_group].update(lowest)
        assert pieces.bytes >= max(map(len, taken))


def least_cycles_with(spilled, steps, priced, drafts, budget_bytes):
    """Over every way to cut the steps into stretches, with the bytes of each counted afresh."""
    least = [0.0]
    for last in range(len(steps)):
        least.append(inf)
        for first, options in [(last, []), *cascades_ending_at(steps, last)]:
            links = {step.link for step in steps[first + 1 : last + 1]}
            start = steps[first].position if first else 0
            end = steps[last].position if last + 1 < len(steps) else inf
            room_bytes = budget_bytes - sum(
                draft.bytes
                for draft in set(drafts) - links - spilled
                if draft.first_group <= end and draft.last_group >= start
            )
            fitting = [one for one in options if one.rolling_bytes <= room_bytes]
            if first == last and room_bytes >= 0:
                run = alone(priced[last], priced[last].spills(spilled), room_bytes)
            elif fitting and not links & spilled:
                run = in_stripes(priced[first : last + 1], fitting, spilled, room_bytes)
            else:
                continue
            least[-1] = min(least[-1], least[first] + run.cycles)
    return least[-1]


@settings(max_examples=60)
@given(networks(), st.sampled_from([0.1, 0.4, 0.7, 0.95]))
def test_the_search_spills_what_trying_every_set_would(graph, share):
    # A decomposition starts so many buffers at once that the search tries only some sets of them.
    chip = device("ethos-u65-256", io_on_chip=True, weight_reserve_kib=0, sram_kib=1 << 20, decompositions=[])
    costs = CostModel(chip)
    plan = compile_graph(graph, costs)
    drafts = drafts_of(plan.groups, plan.extents)
    steps = steps_of(plan.groups, drafts)
    if not steps:
        return
    priced = [PricedStep(step, plan, costs) for step in steps]
    search = MemorySearch(SramDemand(steps, drafts, {}), priced, ends_off_chip=False)
    budget_bytes = int(share * max(stretch.sram_bytes for stretch in search.ample))
    stretches = search.fastest(budget_bytes, may_spill=True)
    sets = (frozenset(some) for count in range(len(drafts) + 1) for some in combinations(drafts, count))
    least = min(least_cycles_with(spilled, steps, priced, drafts, budget_bytes) for spilled in sets)
    assert sum(stretch.run.cycles for stretch in stretches) == pytest.approx(least, rel=1e-9)
    assert max(stretch.sram_bytes for stretch in stretches) <= budget_bytes
