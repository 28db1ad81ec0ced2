"""Compare the data structures and searches of memory planning with brute force."""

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
from npusweep.compiler.memory.cascades import cascades_ending_at, scheduled_layers
from npusweep.compiler.memory.lifetimes import LiveRange, live_ranges_of
from npusweep.compiler.memory.memory_search import MemorySearch
from npusweep.compiler.memory.occupancy import Occupancy
from npusweep.compiler.memory.segments import PricedLayer, cascade_schedule, single_layer_schedule
from npusweep.compiler.memory.sram_demand import SramDemand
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
        arena = packed([LiveRange([f"a{at}"], *random_life(rng, 12), rng.randint(0, 9)) for at in range(10)])
        positions = sorted(rng.choices(range(12), k=8))
        weights = [LiveRange([f"w{at}"], one, one, rng.randint(1, 25)) for at, one in enumerate(positions)]
        pieces = in_gaps(weights, arena)
        taken = [set() for _ in range(12)]
        for live_range, offset in arena.offsets.items():
            for position in range(live_range.first_group, live_range.last_group + 1):
                taken[position].update(range(offset, offset + live_range.bytes))
        for live_range in weights:
            lowest = [at for at in range(400) if at not in taken[live_range.first_group]][: live_range.bytes]
            own = [(at, piece) for piece, at in pieces.offsets.items() if piece.tensors == live_range.tensors]
            assert [address for at, piece in own for address in range(at, at + piece.bytes)] == lowest, seed
            taken[live_range.first_group].update(lowest)
        assert pieces.bytes >= max(map(len, taken))


def least_cycles_with(spilled, layers, priced, live_ranges, budget_bytes):
    """Return the fewest cycles over every way to split the layers into cascades and single layers.

    The free SRAM is computed from scratch for each candidate.
    """
    least = [0.0]
    for last in range(len(layers)):
        least.append(inf)
        for first, options in [(last, []), *cascades_ending_at(layers, last)]:
            links = {layer.link for layer in layers[first + 1 : last + 1]}
            start = layers[first].position if first else 0
            end = layers[last].position if last + 1 < len(layers) else inf
            room_bytes = budget_bytes - sum(
                live_range.bytes
                for live_range in set(live_ranges) - links - spilled
                if live_range.first_group <= end and live_range.last_group >= start
            )
            fitting = [one for one in options if one.rolling_bytes <= room_bytes]
            if first == last and room_bytes >= 0:
                schedule = single_layer_schedule(priced[last], priced[last].spills(spilled), room_bytes)
            elif fitting and not links & spilled:
                schedule = cascade_schedule(priced[first : last + 1], fitting, spilled, room_bytes)
            else:
                continue
            least[-1] = min(least[-1], least[first] + schedule.cycles)
    return least[-1]


@settings(max_examples=60)
@given(networks(), st.sampled_from([0.1, 0.4, 0.7, 0.95]))
def test_the_search_spills_what_trying_every_set_would(graph, share):
    # Decompositions are off, because they start so many buffers at once that the search tries only some of
    # the sets to spill.
    chip = device("ethos-u65-256", io_on_chip=True, weight_reserve_kib=0, sram_kib=1 << 20, decompositions=[])
    costs = CostModel(chip)
    plan = compile_graph(graph, costs)
    live_ranges = live_ranges_of(plan.groups, plan.extents)
    layers = scheduled_layers(plan.groups, live_ranges)
    if not layers:
        return
    priced = [PricedLayer(layer, plan, costs) for layer in layers]
    search = MemorySearch(SramDemand(layers, live_ranges, {}), priced, ends_off_chip=False)
    budget_bytes = int(share * max(segment.sram_bytes for segment in search.unconstrained))
    segments = search.fastest(budget_bytes, may_spill=True)
    sets = (
        frozenset(some) for count in range(len(live_ranges) + 1) for some in combinations(live_ranges, count)
    )
    least = min(least_cycles_with(spilled, layers, priced, live_ranges, budget_bytes) for spilled in sets)
    assert sum(segment.schedule.cycles for segment in segments) == pytest.approx(least, rel=1e-9)
    assert max(segment.sram_bytes for segment in segments) <= budget_bytes
