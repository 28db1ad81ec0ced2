import random
from dataclasses import replace
from itertools import pairwise

import pytest

from npusweep.compiler.timing.layer import Layer
from npusweep.sweep.comparison import alignment
from npusweep.sweep.comparison.alignment import aligned
from npusweep.sweep.comparison.layer_changes import largest_layer_changes, match_layers


def longest_common_length(old, new):
    row = [0] * (len(new) + 1)
    for one in old:
        above, row = row, [0]
        for at, other in enumerate(new):
            row.append(above[at] + 1 if one == other else max(above[at + 1], row[at]))
    return row[-1]


@pytest.mark.parametrize("halved", [False, True])
def test_an_alignment_is_a_common_subsequence_and_the_longest_unless_halved(monkeypatch, halved):
    if halved:
        monkeypatch.setattr(alignment, "_MAX_CELLS", 20)
    numbers = random.Random(0)
    for _ in range(500):
        old, new = (numbers.choices("abcd", k=numbers.randrange(25)) for _ in range(2))
        places = aligned(old, new)
        assert all(old[in_old] == new[in_new] for in_old, in_new in places)
        assert all(one[0] < other[0] and one[1] < other[1] for one, other in pairwise(places))
        assert halved or len(places) == longest_common_length(old, new)


def layer(name, op, latency_ms, macs=0):
    return Layer(name, op, "npu", None, macs, 1, 1, latency_ms, 0, "compute")


def heads(scale):
    """Return the layers of a detector's three heads, largest first.

    In each head, the Conv is slower than the Softmax.
    """
    return [
        [
            layer(f"conv{at}", "Conv", 4 * size * scale, size * scale),
            layer(f"bins{at}", "Softmax", 3 * size * scale),
        ]
        for at, size in enumerate((16, 4, 1))
    ]


def test_branches_that_run_in_another_order_at_another_size_keep_their_partners():
    before = [one for head in heads(16) for one in head]
    after = [one for head in reversed(heads(25)) for one in head]
    movers = largest_layer_changes(match_layers(before, after), 0)
    assert movers == [("conv0", 576), ("bins0", 432), ("conv1", 144), ("bins1", 108)]


def test_renumbered_layers_at_another_size_are_matched_in_order():
    # The second head now has the MACs that the first head had. The added Pad gives each layer the name that
    # the next layer had.
    before = [one for head in heads(1) for one in head]
    after = [layer("pad", "Pad", 1), *(one for head in heads(4) for one in head)]
    before, after = (
        [replace(one, layer=f"n{at}") for at, one in enumerate(side)] for side in (before, after)
    )
    assert set(match_layers(before, after)) == {(None, after[0]), *zip(before, after[1:], strict=True)}


@pytest.mark.slow
def test_one_layer_added_to_twenty_thousand_alike_is_found():
    before = [layer(f"n{at}", ("Conv", "Add")[at % 2], 1) for at in range(20_000)]
    after = [layer("first", "Pad", 2), *before[:9000], layer("added", "Sin", 5), *before[9000:-1]]
    renumbered = [replace(one, layer=f"m{at}") for at, one in enumerate(after)]
    assert largest_layer_changes(match_layers(before, after), 0) == [
        ("added", 5),
        ("first", 2),
        ("n19999", -1),
    ]
    assert largest_layer_changes(match_layers(before, renumbered), 0)[:2] == [("m9001", 5), ("m0", 2)]
