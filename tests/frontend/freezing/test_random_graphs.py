import pytest
from onnx_text import frozen_soundly, operators
from random_graphs import random_graph
from sampling import quick_sample

from npusweep.frontend.freezing.settings import GraphFreezingConfig


@pytest.mark.parametrize("seed", quick_sample(range(120), 40))
def test_a_random_graph_keeps_its_outputs_and_does_not_grow(seed):
    graph = random_graph(seed)
    assert len(operators(frozen_soundly(graph))) <= len(operators(graph))


@pytest.mark.parametrize("switches", quick_sample(range(16), 6))
def test_any_mix_of_switches_is_sound(switches):
    config = GraphFreezingConfig(*(bool(switches >> bit & 1) for bit in range(4)))
    for seed in range(3):
        frozen_soundly(random_graph(1000 + 3 * switches + seed), config)


@pytest.mark.parametrize("seed", range(2000, 2030))
def test_a_graph_with_unknown_sizes_keeps_its_outputs(seed):
    graph = random_graph(seed)
    pinned = random_graph(seed)
    for value in (*graph.graph.input, *graph.graph.output):
        for axis, dim in enumerate(value.type.tensor_type.shape.dim):
            if value.name != "x" or axis == 0 or seed % 2:
                dim.dim_param = f"{value.name}_{axis}"
    frozen_soundly(graph, meaning=pinned)
